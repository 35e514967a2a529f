"""What the training loop needs in order to fit a classifier."""

import math
import zlib
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from signsight.catalog import Label
from signsight.datasets.dataset import Dataset, Ids
from signsight.datasets.synthetic.supplement import Material, render_supplement
from signsight.errors import SignsightError
from signsight.evaluation.calibration import fit_temperature
from signsight.images import Pixels
from signsight.recognition.model_file import MODEL_NAME, ModelInfo
from signsight.runs.recipe import Recipe
from signsight.training import sampling
from signsight.training.augmentation import augment, to_batch
from signsight.training.export import export_classifier
from signsight.training.fitting import Fit, Step
from signsight.training.hardware import Hardware
from signsight.training.non_signs import non_signs


class ClassifierFit(Fit):
    def __init__(
        self, dataset: Dataset, recipe: Recipe, hardware: Hardware, material: Material | None = None
    ) -> None:
        trained, validated = (
            set(dataset.split(name).class_ids) for name in ("train", "validation")
        )
        if len(trained) < 2 or not trained & validated:
            raise SignsightError(
                f"{dataset.source} needs training pictures of two or more classes, "
                "and validation pictures of the same classes"
            )
        material = material or Material()
        super().__init__(material.labels_with(dataset.labels), recipe, hardware)
        self.dataset, self.digest = dataset, dataset.training_digest()
        self.pictures, self.class_ids = sampling.filled(dataset, recipe)
        self._showings = sampling.showings(self.class_ids, recipe.data)
        validation = dataset.split("validation")
        self._calibration = validation.pictures, validation.class_ids
        if recipe.data.rendered:
            self._add_rendered(material)
        self.steps = math.ceil(round(self._showings.sum()) / recipe.schedule.batch_size)

    def _add_rendered(self, material: Material) -> None:
        data, size, rejects = self.recipe.data, self.recipe.input.size, self.recipe.network.rejects
        held = min(data.rendered // 20, 2000)
        pictures, class_ids = render_supplement(
            material, self.dataset, size, data.rendered + held, data.faces, rejects, self.random
        )
        self._calibration = (
            np.concatenate([self._calibration[0], pictures[:held]]),
            np.concatenate([self._calibration[1], class_ids[:held]]),
        )
        self.pictures = np.concatenate([self.pictures, pictures[held:]])
        self.class_ids = np.concatenate([self.class_ids, class_ids[held:]])
        share = (data.rendered_per_epoch or data.rendered) / data.rendered
        self._showings = np.concatenate([self._showings, np.full(data.rendered, share)])
        self.digest += f"-{zlib.crc32(pictures.data):08x}"

    def describe(self) -> str:
        counts = (len(self.dataset.split(name)) for name in ("train", "validation"))
        rendered = self.recipe.data.rendered
        more = f" and {rendered:,} rendered ones" if rendered else ""
        return (
            f"{next(counts):,} pictures{more} of {len(self.labels)} classes, "
            f"validating on {next(counts):,}"
        )

    def epoch_steps(self) -> Iterator[Step]:
        smoothing = self.recipe.optimiser.label_smoothing
        for indices in self._batches(sampling.epoch_order(self._showings)):
            batch, class_ids = self._load(indices)
            with self.hardware.autocast():
                logits = self.network(batch).float()
            signs, others = logits[: len(class_ids)], logits[len(class_ids) :]
            loss = cross_entropy(signs, class_ids, reduction="sum", label_smoothing=smoothing)
            # For a non-sign, the target is rejection or else the same probability for every class.
            rest = others.log_softmax(1)
            rest = rest[:, -1] if self.recipe.network.rejects else rest.mean(1)
            right = signs.argmax(1) == class_ids
            sums = torch.stack([loss, right.sum(), loss.new_tensor(len(right))])
            yield (loss - rest.sum()) / len(batch), sums

    def validate(self) -> tuple[float, float]:
        validation = self.dataset.split("validation")
        with self.hardware.autocast():
            logits = compute_logits(self.network, validation.pictures)
        class_ids = torch.from_numpy(validation.class_ids)
        right = logits.argmax(1) == class_ids
        return cross_entropy(logits, class_ids).item(), right.double().mean().item()

    def export(self, folder: Path) -> float:
        recipe, (pictures, class_ids) = self.recipe, self._calibration
        temperature = fit_temperature(compute_logits(self.network, pictures).numpy(), class_ids)
        spread_out = np.linspace(0, len(self.pictures) - 1, 1024, dtype=int)
        export_classifier(
            self.network,
            folder / MODEL_NAME,
            ModelInfo(self.labels, recipe.input.size, recipe.export.unknown_below),
            temperature,
            self.pictures[spread_out] if recipe.export.int8 else None,
        )
        return temperature

    def _batches(self, order: Ids) -> list[Ids]:
        size = self.recipe.schedule.batch_size
        batches = np.split(order, range(size, len(order), size))
        # A last batch of a few pictures would upset batch norm, so the last two share evenly.
        return [*batches[:-2], *np.array_split(np.concatenate(batches[-2:]), len(batches[-2:]))]

    def _load(self, indices: Ids) -> tuple[Tensor, Tensor]:
        """Augmented pictures and their classes. Non-signs follow them, with no class."""
        settings, device = self.recipe.augmentation, self.hardware.device
        batch = to_batch(self.pictures[indices], device)
        class_ids = torch.from_numpy(self.class_ids[indices]).to(device)
        if settings.applies_to == "all":
            batch, class_ids = augment(
                batch, class_ids, settings, [*self.labels, Label("rejected")]
            )
        if count := math.ceil(len(batch) * self.recipe.data.non_signs):
            batch = torch.cat([batch, non_signs(batch[:count])])
        return batch, class_ids


@torch.no_grad()
def compute_logits(network: nn.Module, pictures: Pixels) -> Tensor:
    """(n, side, side, 3) in, (n, classes) on the CPU out."""
    device = next(network.eval().parameters()).device
    batches = (pictures[start : start + 64] for start in range(0, len(pictures), 64))
    return torch.cat([network(to_batch(batch, device)).float().cpu() for batch in batches])
