"""Optimisers and learning-rate schedules."""

import math
from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor, nn

from signsight.runs.recipe import Optimiser, Schedule


class Muon(torch.optim.Optimizer):
    """Momentum whose update of each convolution is made orthogonal (Jordan et al., 2024).

    PyTorch's own takes only matrices and always computes in bfloat16, which most processors lack.
    """

    def __init__(self, filters: Iterable[Tensor], settings: Optimiser, dtype: torch.dtype) -> None:
        super().__init__(filters, {"lr": settings.filter_rate})
        self.settings, self.dtype = settings, dtype

    @torch.no_grad()
    def step(self) -> None:  # type: ignore[override]
        momentum, (group,) = self.settings.momentum, self.param_groups
        for weight in group["params"]:
            if not self.state[weight]:
                self.state[weight]["velocity"] = torch.zeros_like(weight)
            gradient = weight.grad.add_(weight, alpha=self.settings.l2)
            velocity = self.state[weight]["velocity"].mul_(momentum).add_(gradient)
            # Channels last, as the filters lie in memory, so that flattening copies nothing.
            update = gradient.add_(velocity, alpha=momentum).permute(0, 2, 3, 1)
            update = _orthogonalised(update.flatten(1).to(self.dtype)).view(update.shape)
            weight.mul_(1 - group["lr"] * self.settings.weight_decay)
            weight.sub_(update.permute(0, 3, 1, 2), alpha=group["lr"])


def _orthogonalised(matrix: Tensor) -> Tensor:
    """Newton-Schulz steps that move every singular value close to 1."""
    x = matrix / (matrix.norm() + 1e-7)
    for _ in range(4):
        gram = x @ x.T
        x = torch.addmm(x, torch.addmm(gram, gram, gram, beta=-4.775, alpha=2.0315), x, beta=3.4445)
    return x


def build_optimisers(
    network: nn.Module, settings: Optimiser, dtype: torch.dtype
) -> list[torch.optim.Optimizer]:
    """Muon takes the convolution filters alone, and leaves the other parameters to Adam."""
    trained = [parameter for parameter in network.parameters() if parameter.requires_grad]
    filters = [p for p in trained if p.ndim == 4 and settings.name == "muon"]
    rest = [p for p in trained if p.ndim != 4 or settings.name != "muon"]
    groups: list[dict[str, Any]] = [
        {"params": [p for p in rest if p.ndim > 1], "weight_decay": settings.l2},
        {"params": [p for p in rest if p.ndim <= 1]},
    ]
    first: torch.optim.Optimizer
    if settings.name == "sgd":
        first = torch.optim.SGD(groups, settings.rate, settings.momentum)
    else:
        first = torch.optim.Adam(groups, settings.rate, (settings.momentum, 0.999), fused=True)
    optimisers: list[torch.optim.Optimizer] = [first]
    if filters:
        optimisers.append(Muon(filters, settings, dtype))
    for optimiser in optimisers:
        for group in optimiser.param_groups:
            group["initial_lr"] = group["lr"]
    return optimisers


def rate_factor(schedule: Schedule, step: int, steps_per_epoch: int) -> float:
    """The share of the recipe's rate that this step uses."""
    done = step / (steps_per_epoch * schedule.epochs)
    decayed = {
        "none": 1.0,
        "linear": 1 - done,
        "cosine": (1 + math.cos(math.pi * done)) / 2,
        "exponential": schedule.decay_per_epoch ** (step / steps_per_epoch),
    }[schedule.decay]
    return decayed * min(1, (step + 1) / (schedule.warmup_steps + 1))
