"""GoogLeNet cut down for 32x32 pictures: six inception blocks."""

import torch
from torch import Tensor, nn

from signsight.runs.recipe import Recipe
from signsight.training.networks import layers

# 1x1; 3x3 reduce and out; 5x5 reduce and out; after the pool.
_STAGES = [
    [(64, 96, 128, 16, 32, 32), (128, 128, 192, 32, 96, 64)],
    [(192, 96, 208, 16, 48, 64), (160, 112, 224, 24, 64, 64)],
    [(256, 160, 320, 32, 128, 128), (384, 192, 384, 48, 128, 128)],
]


class Inception(nn.Module):
    def __init__(self, inputs: int, widths: list[int]) -> None:
        super().__init__()
        one, reduce3, three, reduce5, five, pooled = widths
        self.outputs = one + three + five + pooled
        self.one = layers.stack(*layers.conv_relu(inputs, one, 1))
        self.three = layers.stack(
            *layers.conv_relu(inputs, reduce3, 1), *layers.conv_relu(reduce3, three, 3, padded=True)
        )
        self.five = layers.stack(
            *layers.conv_relu(inputs, reduce5, 1), *layers.conv_relu(reduce5, five, 5, padded=True)
        )
        self.pooled = layers.stack(nn.MaxPool2d(3, 1, 1), *layers.conv_relu(inputs, pooled, 1))

    def forward(self, x: Tensor) -> Tensor:
        return torch.cat([branch(x) for branch in self.children()], 1)


def build(recipe: Recipe, channels: int, classes: int) -> nn.Module:
    (width,) = layers.widths(recipe, 64)
    sequence = [nn.Conv2d(channels, width, 3, stride=2, padding=1), nn.ReLU(inplace=True)]
    for stage in _STAGES:
        for base in stage:
            sequence.append(block := Inception(width, layers.widths(recipe, *base)))
            width = block.outputs
        sequence.append(nn.AdaptiveAvgPool2d(1) if stage is _STAGES[-1] else nn.MaxPool2d(3, 2))
    head = [nn.Flatten(), nn.Dropout(recipe.network.dropout), nn.Linear(width, classes)]
    return layers.he_initialised(layers.stack(*sequence, *head))
