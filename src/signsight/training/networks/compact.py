"""signsight's own network: six convolutions, shaped for speed on a CPU."""

from torch import nn

from signsight.runs.recipe import Recipe
from signsight.training.networks.layers import conv_norm_relu, stack, widths


def build(recipe: Recipe, channels: int, classes: int) -> nn.Module:
    a, b, c, d, e = widths(recipe, 32, 64, 128, 192, 256)
    # Nothing is padded, so the work goes to the middle of the picture, where the sign is. From 38
    # pixels the maps shrink to 18, 16, 7, 5 and 3 a side.
    return stack(
        *conv_norm_relu(channels, a, 4, stride=2),
        *conv_norm_relu(a, a, 3),
        # Pooling first leaves batch norm and ReLU a quarter of the values.
        *(pooled := conv_norm_relu(a, b, 3))[:1],
        nn.MaxPool2d(2),
        *pooled[1:],
        *conv_norm_relu(b, c, 3),
        *conv_norm_relu(c, d, 3),
        *conv_norm_relu(d, e, 1),
        nn.AdaptiveAvgPool2d(1),
        nn.Flatten(),
        nn.Dropout(recipe.network.dropout),
        nn.Linear(e, classes),
    )
