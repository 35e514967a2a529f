"""The shipped classifier's network: `compact` with one more convolution, for more classes."""

from torch import nn

from signsight.runs.recipe import Recipe
from signsight.training.networks.layers import conv_norm_relu, stack, widths


def build(recipe: Recipe, channels: int, classes: int) -> nn.Module:
    a, b, c, d, e, f, g = widths(recipe, 32, 48, 96, 128, 160, 192, 320)
    # From 46 pixels the maps shrink to 22, 20, 18, 9, 7, 5 and 3 a side. Each batch norm follows
    # its convolution at once, so that the whole trunk runs in int8.
    return stack(
        *conv_norm_relu(channels, a, 4, stride=2),
        *conv_norm_relu(a, b, 3),
        *conv_norm_relu(b, c, 3),
        nn.MaxPool2d(2),
        *conv_norm_relu(c, d, 3),
        *conv_norm_relu(d, e, 3),
        *conv_norm_relu(e, f, 3),
        *conv_norm_relu(f, g, 1),
        nn.AdaptiveAvgPool2d(1),
        nn.Flatten(),
        nn.Dropout(recipe.network.dropout),
        nn.Linear(g, classes),
    )
