"""LeNet-5, with dropout before the last layer."""

from torch import nn

from signsight.runs.recipe import Recipe
from signsight.training.networks import layers


def build(recipe: Recipe, channels: int, classes: int) -> nn.Module:
    features = trunk(recipe, channels)
    first, second = layers.widths(recipe, 120, 80)
    network = layers.stack(
        *features,
        nn.Flatten(),
        *layers.dense_relu(layers.flat_size(features, channels, recipe), first),
        *layers.dense_relu(first, second),
        nn.Dropout(recipe.network.dropout),
        nn.Linear(second, classes),
    )
    return layers.he_initialised(network)


def trunk(recipe: Recipe, channels: int) -> list[nn.Module]:
    first, second = layers.widths(recipe, 6, 16)
    return [
        *layers.conv_relu(channels, first, 5),
        nn.MaxPool2d(2),
        *layers.conv_relu(first, second, 5),
        nn.MaxPool2d(2),
    ]
