"""LeNet-5, with dropout between its two hidden dense layers."""

from torch import nn

from signsight.runs.recipe import Recipe
from signsight.training.networks import layers, lenet


def build(recipe: Recipe, channels: int, classes: int) -> nn.Module:
    features = lenet.trunk(recipe, channels)
    first, second = layers.widths(recipe, 120, 84)
    network = layers.stack(
        *features,
        nn.Flatten(),
        *layers.dense_relu(layers.flat_size(features, channels, recipe), first),
        nn.Dropout(recipe.network.dropout),
        *layers.dense_relu(first, second),
        nn.Linear(second, classes),
    )
    return layers.he_initialised(network)
