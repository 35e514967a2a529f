"""The training loop."""

import math
import time
from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from signsight.datasets.dataset import Dataset, Ids
from signsight.errors import SignsightError
from signsight.images import Pixels
from signsight.runs.folder import Epoch
from signsight.runs.recipe import Recipe
from signsight.training import sampling
from signsight.training.augmentation import augment, to_batch
from signsight.training.hardware import Hardware
from signsight.training.networks import build_network
from signsight.training.non_signs import non_signs
from signsight.training.optimisers import build_optimisers, rate_factor


class Fit:
    """A network on its way through a recipe, one `run_epoch` at a time."""

    def __init__(self, dataset: Dataset, recipe: Recipe, hardware: Hardware) -> None:
        self.dataset, self.recipe, self.hardware = dataset, recipe, hardware
        self.history: list[Epoch] = []
        self.kept_weights: dict[str, Tensor] = {}
        trained, validated = (
            set(dataset.split(name).class_ids) for name in ("train", "validation")
        )
        if len(trained) < 2 or not trained & validated:
            raise SignsightError(
                f"{dataset.source} needs training pictures of two or more classes, "
                "and validation pictures of the same classes"
            )
        self._seed()
        self.network = build_network(recipe, len(dataset.labels)).to(hardware.device)
        self.optimisers = build_optimisers(self.network, recipe.optimiser, hardware.dtype)
        self._pictures, self._class_ids = sampling.filled(dataset, recipe)
        self._showings = sampling.showings(self._class_ids, recipe.data)
        self.steps = math.ceil(round(self._showings.sum()) / recipe.schedule.batch_size)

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
        self._seed(len(self.history) + 1)
        self.network.train()
        order = sampling.epoch_order(self._showings)
        totals = torch.zeros(2, device=self.hardware.device)
        for step, indices in enumerate(self._batches(order), len(self.history) * self.steps):
            batch, class_ids = self._load(indices)
            with self.hardware.autocast():
                logits = self.network(batch).float()
            signs, others = logits[: len(class_ids)], logits[len(class_ids) :]
            loss = cross_entropy(
                signs, class_ids, reduction="sum", label_smoothing=recipe.optimiser.label_smoothing
            )
            # For a non-sign, the target is the same probability for every class.
            ((loss - others.log_softmax(1).mean(1).sum()) / len(batch)).backward()
            factor = rate_factor(recipe.schedule, step, self.steps)
            self._update(factor)
            totals += torch.stack([loss.detach(), (signs.argmax(1) == class_ids).sum()])
            on_step()

        train_loss, train_accuracy = (totals / len(order)).tolist()
        validation_loss, validation_accuracy = self._validate()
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

    def _seed(self, epoch: int = 0) -> None:
        # Each epoch has a seed of its own, so a resumed run draws what an unbroken one would.
        torch.manual_seed(np.random.SeedSequence([self.recipe.seed, epoch]).generate_state(1)[0])

    def _batches(self, order: Ids) -> list[Ids]:
        size = self.recipe.schedule.batch_size
        batches = np.split(order, range(size, len(order), size))
        # A last batch of a few pictures would upset batch norm, so the last two share evenly.
        return [*batches[:-2], *np.array_split(np.concatenate(batches[-2:]), len(batches[-2:]))]

    def _load(self, indices: Ids) -> tuple[Tensor, Tensor]:
        """Augmented pictures and their classes. Non-signs follow them, with no class."""
        settings, device = self.recipe.augmentation, self.hardware.device
        batch = to_batch(self._pictures[indices], device)
        class_ids = torch.from_numpy(self._class_ids[indices]).to(device)
        if settings.applies_to == "all":
            batch, class_ids = augment(batch, class_ids, settings, self.dataset.labels)
        if count := math.ceil(len(batch) * self.recipe.data.non_signs):
            batch = torch.cat([batch, non_signs(batch[:count])])
        return batch, class_ids

    def _update(self, factor: float) -> None:
        for optimiser in self.optimisers:
            for group in optimiser.param_groups:
                group["lr"] = group["initial_lr"] * factor
            optimiser.step()
        self.network.zero_grad()

    def _validate(self) -> tuple[float, float]:
        validation = self.dataset.split("validation")
        with self.hardware.autocast():
            logits = compute_logits(self.network, validation.pictures)
        class_ids = torch.from_numpy(validation.class_ids)
        right = logits.argmax(1) == class_ids
        return cross_entropy(logits, class_ids).item(), right.double().mean().item()


@torch.no_grad()
def compute_logits(network: nn.Module, pictures: Pixels) -> Tensor:
    """(n, side, side, 3) in, (n, classes) on the CPU out."""
    device = next(network.eval().parameters()).device
    batches = (pictures[start : start + 64] for start in range(0, len(pictures), 64))
    return torch.cat([network(to_batch(batch, device)).float().cpu() for batch in batches])
