"""A small ResNet that looks at every pixel. It is slow, and meant to teach a quick network."""

from torch import Tensor, nn

from signsight.runs.recipe import Recipe
from signsight.training.networks.layers import conv_norm_relu, stack, widths


class Block(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.branch = stack(
            *conv_norm_relu(width, width, 3, padded=True),
            *conv_norm_relu(width, width, 3, padded=True),
        )

    def forward(self, features: Tensor) -> Tensor:
        return features + self.branch(features)


def build(recipe: Recipe, channels: int, classes: int) -> nn.Module:
    a, b, c, d = widths(recipe, 32, 96, 192, 384)
    return stack(
        *conv_norm_relu(channels, a, 3),
        *conv_norm_relu(a, b, 3, stride=2, padded=True),
        Block(b),
        *conv_norm_relu(b, c, 3, stride=2, padded=True),
        Block(c),
        *conv_norm_relu(c, d, 3, stride=2, padded=True),
        Block(d),
        nn.AdaptiveAvgPool2d(1),
        nn.Flatten(),
        nn.Dropout(recipe.network.dropout),
        nn.Linear(d, classes),
    )
