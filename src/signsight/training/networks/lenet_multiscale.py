"""LeNet whose classifier sees the features of two stages, after Sermanet and LeCun."""

import torch
from torch import Tensor, nn

from signsight.runs.recipe import Recipe
from signsight.training.networks import layers, lenet


class Multiscale(nn.Module):
    """Joins its input to one more convolution of it, both flattened."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.conv, self.relu = layers.conv_relu(inputs, outputs, 5)

    def forward(self, x: Tensor) -> Tensor:
        return torch.cat([x.flatten(1), self.relu(self.conv(x)).flatten(1)], 1)


def build(recipe: Recipe, channels: int, classes: int) -> nn.Module:
    features = [*lenet.trunk(recipe, channels), Multiscale(*layers.widths(recipe, 16, 400))]
    network = layers.stack(
        *features,
        nn.Dropout(recipe.network.dropout),
        nn.Linear(layers.flat_size(features, channels, recipe), classes),
    )
    for parameter in network.parameters():
        if parameter.ndim > 1:
            nn.init.trunc_normal_(parameter, std=0.1, a=-0.2, b=0.2)
        else:
            nn.init.zeros_(parameter)
    return network
