"""The detector: for each cell of 8 by 8 pixels, whether a sign is centred there, and its box.

It sees about 150 pixels across. Larger signs are found on smaller copies of the picture.
"""

import torch
from torch import Tensor, nn

from signsight.runs.recipe import Recipe
from signsight.training.networks.layers import conv_norm_relu, stack, widths


class _Detector(nn.Module):
    def __init__(self, channels: int, fine: int, coarse: int) -> None:
        super().__init__()
        self.fine = stack(
            *conv_norm_relu(channels, fine, 4, stride=4),
            *conv_norm_relu(fine, fine, 3, stride=2, padded=True),
            *conv_norm_relu(fine, fine, 3, padded=True),
        )
        self.coarse = stack(
            *conv_norm_relu(fine, coarse, 3, stride=2, padded=True),
            *conv_norm_relu(coarse, coarse, 3, padded=True),
            *conv_norm_relu(coarse, coarse, 3, padded=True),
            *conv_norm_relu(coarse, fine, 1),
            nn.Upsample(scale_factor=2),
        )
        self.head = stack(*conv_norm_relu(fine, fine, 3, padded=True))
        self.cells = nn.Linear(fine, 5)
        self.cells.bias.data[0] = -4  # Signs are rare.

    def forward(self, pictures: Tensor) -> Tensor:
        fine = self.fine(pictures)
        return self.cells(self.head(fine + self.coarse(fine)).permute(0, 2, 3, 1))


def build(recipe: Recipe, channels: int, _classes: int) -> nn.Module:
    return _Detector(channels, *widths(recipe, 32, 64))


def decoded(cells: Tensor) -> Tensor:
    """(n, rows, columns, 5): the score, the way from the cell's middle to the box's, its size."""
    score, way, size = cells.split([1, 2, 2], 3)
    return torch.cat([score.sigmoid(), 16 * way, 32 * size.exp()], 3)
