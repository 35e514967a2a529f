"""signsight's own network: six convolutions, shaped for speed on a CPU."""

from torch import nn

from signsight.runs.recipe import Recipe
from signsight.training.networks.layers import stack, widths


def build(recipe: Recipe, channels: int, classes: int) -> nn.Module:
    a, b, c, d, e = widths(recipe, 32, 64, 128, 192, 256)
    # Nothing is padded, so the work goes to the middle of the picture, where the sign is. From 38
    # pixels the maps shrink to 18, 16, 7, 5 and 3 a side.
    return stack(
        *_block(channels, a, 4, stride=2),
        *_block(a, a, 3),
        *_block(a, b, 3, pool=True),
        *_block(b, c, 3),
        *_block(c, d, 3),
        *_block(d, e, 1),
        nn.AdaptiveAvgPool2d(1),
        nn.Flatten(),
        nn.Dropout(recipe.network.dropout),
        nn.Linear(e, classes),
    )


def _block(
    inputs: int, outputs: int, kernel: int, *, stride: int = 1, pool: bool = False
) -> list[nn.Module]:
    # Pooling first leaves batch norm and ReLU a quarter of the values.
    pooling = [nn.MaxPool2d(2)] if pool else []
    convolution = nn.Conv2d(inputs, outputs, kernel, stride, bias=False)
    return [convolution, *pooling, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True)]
