"""AlexNet cut down for 32x32 pictures."""

from torch import nn

from signsight.runs.recipe import Recipe
from signsight.training.networks import layers


def build(recipe: Recipe, channels: int, classes: int) -> nn.Module:
    a, b, c, d, e, first, second = layers.widths(recipe, 9, 32, 48, 64, 96, 400, 160)
    features = [
        *layers.conv_relu(channels, a, 5),
        nn.MaxPool2d(2),
        *layers.conv_relu(a, b, 3),
        nn.MaxPool2d(2),
        *layers.conv_relu(b, c, 3, padded=True),
        *layers.conv_relu(c, d, 3, padded=True),
        *layers.conv_relu(d, e, 3, padded=True),
        nn.MaxPool2d(2),
    ]
    network = layers.stack(
        *features,
        nn.Flatten(),
        *layers.dense_relu(layers.flat_size(features, channels, recipe), first),
        nn.Dropout(recipe.network.dropout),
        *layers.dense_relu(first, second),
        nn.Dropout(recipe.network.dropout),
        nn.Linear(second, classes),
    )
    return layers.he_initialised(network)
