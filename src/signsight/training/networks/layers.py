"""The pieces that the networks share."""

from collections import Counter, OrderedDict

import torch
from torch import nn

from signsight.errors import UsageError
from signsight.runs.recipe import Recipe

_SHORT_NAMES = {"Conv2d": "conv", "MaxPool2d": "pool", "BatchNorm2d": "norm", "Linear": "dense",
                "AdaptiveAvgPool2d": "average"}  # fmt: skip


def stack(*layers: nn.Module) -> nn.Sequential:
    """A sequence whose layers are named by kind: conv1, relu1, pool1, conv2, ..."""
    seen: Counter[str] = Counter()
    named = OrderedDict()
    for layer in layers:
        kind = _SHORT_NAMES.get(type(layer).__name__, type(layer).__name__.lower())
        seen[kind] += 1
        named[f"{kind}{seen[kind]}"] = layer
    return nn.Sequential(named)


def widths(recipe: Recipe, *base: int) -> list[int]:
    return [max(1, round(width * recipe.network.width)) for width in base]


def conv_relu(inputs: int, outputs: int, kernel: int, *, padded: bool = False) -> list[nn.Module]:
    padding = kernel // 2 if padded else 0
    return [nn.Conv2d(inputs, outputs, kernel, padding=padding), nn.ReLU(inplace=True)]


def conv_norm_relu(
    inputs: int, outputs: int, kernel: int, *, stride: int = 1, padded: bool = False
) -> list[nn.Module]:
    convolution = nn.Conv2d(inputs, outputs, kernel, stride, kernel // 2 * padded, bias=False)
    return [convolution, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True)]


def dense_relu(inputs: int, outputs: int) -> list[nn.Module]:
    return [nn.Linear(inputs, outputs), nn.ReLU(inplace=True)]


def flat_size(layers: list[nn.Module], channels: int, recipe: Recipe) -> int:
    """How many values these layers leave of one picture."""
    size = recipe.input.size
    try:
        return nn.Sequential(*layers)(torch.zeros(1, channels, size, size)).numel()
    except RuntimeError:
        raise UsageError(f"input.size = {size} is too small for {recipe.network.name}") from None


def he_initialised(network: nn.Sequential) -> nn.Sequential:
    """Without batch norm, PyTorch's default weights let the signal fade from layer to layer."""
    for layer in network.modules():
        if isinstance(layer, nn.Conv2d | nn.Linear) and layer.bias is not None:
            nn.init.kaiming_normal_(layer.weight, nonlinearity="relu")
            nn.init.zeros_(layer.bias)
    return network
