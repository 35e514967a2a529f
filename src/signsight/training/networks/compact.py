"""signsight's own network: six convolutions, shaped for speed on a CPU."""

from torch import nn

from signsight.runs.recipe import Recipe
from signsight.training.networks.layers import stack, widths


def build(recipe: Recipe, channels: int, classes: int) -> nn.Module:
    small, medium, large = widths(recipe, 32, 64, 128)
    return stack(
        nn.Conv2d(channels, small, 4, stride=2, padding=1, bias=False),
        *_activation(small),
        *_block(small, small),
        *_block(small, medium, pool=True),
        *_block(medium, medium),
        *_block(medium, large, pool=True),
        *_block(large, large),
        nn.AdaptiveAvgPool2d(1),
        nn.Flatten(),
        nn.Dropout(recipe.network.dropout),
        nn.Linear(large, classes),
    )


def _block(inputs: int, outputs: int, *, pool: bool = False) -> list[nn.Module]:
    # Pooling first leaves batch norm and ReLU a quarter of the values.
    pooling = [nn.MaxPool2d(2)] if pool else []
    return [nn.Conv2d(inputs, outputs, 3, padding=1, bias=False), *pooling, *_activation(outputs)]


def _activation(width: int) -> list[nn.Module]:
    return [nn.BatchNorm2d(width), nn.ReLU(inplace=True)]
