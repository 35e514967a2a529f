"""The training loop, which classifiers and detectors share."""

import math
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from functools import cached_property
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from signsight.catalog import Label
from signsight.errors import SignsightError
from signsight.runs.folder import Epoch
from signsight.runs.recipe import Recipe
from signsight.training.hardware import Hardware
from signsight.training.networks import build_network
from signsight.training.optimisers import build_optimisers, rate_factor

Step = tuple[Tensor, Tensor]
"""A batch's objective, and three sums for the record: loss, right answers and examples."""


class Fit(ABC):
    """A network on its way through a recipe, one `run_epoch` at a time."""

    steps: int
    """In one epoch."""
    digest: str
    """Identifies all that the network learns from."""

    def __init__(self, labels: tuple[Label, ...], recipe: Recipe, hardware: Hardware) -> None:
        self.labels, self.recipe, self.hardware = labels, recipe, hardware
        self.history: list[Epoch] = []
        self.kept_weights: dict[str, Tensor] = {}
        self.seed()
        self.network: nn.Sequential = build_network(recipe, len(labels)).to(hardware.device)

    @cached_property
    def optimisers(self) -> list[torch.optim.Optimizer]:
        """Built on first use, when a subclass has settled which layers learn."""
        return build_optimisers(self.network, self.recipe.optimiser, self.hardware.dtype)

    @abstractmethod
    def describe(self) -> str:
        """What it trains and validates on."""

    @abstractmethod
    def epoch_steps(self) -> Iterator[Step]:
        """Run the network on each batch of the next epoch."""

    @abstractmethod
    def validate(self) -> tuple[float, float]:
        """Loss and accuracy."""

    @abstractmethod
    def export(self, folder: Path) -> float:
        """Write the model file into the run's folder, and return its temperature."""

    @property
    def best(self) -> Epoch:
        return max(self.history, key=lambda e: (e.validation_accuracy, -e.validation_loss))

    @property
    def kept(self) -> Epoch:
        return self.best if self.recipe.schedule.keep == "best" else self.history[-1]

    @property
    def done(self) -> bool:
        schedule, epochs = self.recipe.schedule, len(self.history)
        stalled = epochs > 0 and 0 < schedule.patience <= epochs - self.best.epoch
        return stalled or epochs >= schedule.epochs

    def run_epoch(self, on_step: Callable[[], object]) -> Epoch:
        started, recipe = time.perf_counter(), self.recipe
        self.seed(len(self.history) + 1)
        self.network.train()
        totals = torch.zeros(3, device=self.hardware.device)
        for step, (objective, sums) in enumerate(
            self.epoch_steps(), len(self.history) * self.steps
        ):
            objective.backward()
            factor = rate_factor(recipe.schedule, step, self.steps)
            self._update(factor)
            totals += sums.detach()
            on_step()

        train_loss, train_accuracy = (totals[:2] / totals[2].clamp(min=1)).tolist()
        validation_loss, validation_accuracy = self.validate()
        if not math.isfinite(train_loss + validation_loss):
            raise SignsightError("training diverged; try a lower optimiser.rate, with a new --out")
        self.history.append(
            Epoch(
                len(self.history) + 1,
                round(train_loss, 6),
                round(train_accuracy, 6),
                round(validation_loss, 6),
                round(validation_accuracy, 6),
                recipe.optimiser.rate * factor,
                round(time.perf_counter() - started, 2),
            )
        )
        if self.kept is self.history[-1]:
            weights = self.network.state_dict().items()
            self.kept_weights = {name: w.cpu().contiguous().clone() for name, w in weights}
        return self.history[-1]

    def seed(self, epoch: int = 0) -> None:
        # Each epoch has a seed of its own, so a resumed run draws what an unbroken one would.
        seeds = np.random.SeedSequence([self.recipe.seed, epoch])
        torch.manual_seed(seeds.generate_state(1)[0])
        self.random = np.random.default_rng(seeds)

    def _update(self, factor: float) -> None:
        for optimiser in self.optimisers:
            for group in optimiser.param_groups:
                group["lr"] = group["initial_lr"] * factor
            optimiser.step()
        self.network.zero_grad()
