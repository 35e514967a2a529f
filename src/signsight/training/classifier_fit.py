"""What the training loop needs in order to fit a classifier."""

import math
import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, one_hot, pad

from signsight.catalog import Label, with_mirrors
from signsight.datasets.dataset import Dataset, Ids
from signsight.datasets.synthetic.material import Material
from signsight.datasets.synthetic.supplement import render_supplement
from signsight.errors import SignsightError
from signsight.evaluation.calibration import fit_temperature
from signsight.images import Pixels
from signsight.recognition.model_file import MODEL_NAME, ModelInfo
from signsight.runs.folder import Run
from signsight.runs.recipe import Recipe
from signsight.training import sampling
from signsight.training.augmentation import augment, to_batch, to_pixels
from signsight.training.fitting import Fit, Step
from signsight.training.graphs import write_classifier
from signsight.training.hardware import Hardware, sent
from signsight.training.memory import Memory, halves
from signsight.training.non_signs import non_signs
from signsight.training.teachers import Teacher


class ClassifierFit(Fit):
    def __init__(
        self,
        dataset: Dataset,
        material: Material,
        recipe: Recipe,
        hardware: Hardware,
        teachers: Sequence[Run] = (),
    ) -> None:
        train = dataset.split("train")
        self._holds_out = "validation" in dataset.splits or recipe.data.split_by != "sign"
        validation = dataset.split("validation") if self._holds_out else train
        trained = set(train.class_ids)
        if len(trained) + recipe.network.rejects < 2 or not trained & set(validation.class_ids):
            raise SignsightError(
                f"{dataset.source} needs training pictures of two or more classes, "
                "and validation pictures of the same classes"
            )
        labels = with_mirrors(material.labels_with(dataset.labels), recipe.data.mirrors)
        super().__init__(labels, recipe, hardware)
        self.dataset, self.digest = dataset, dataset.training_digest()
        self._teachers = [Teacher(x, labels, recipe.network.rejects, hardware) for x in teachers]
        self.digest += "".join(f"-{teacher.digest:08x}" for teacher in self._teachers)
        self.pictures, self.class_ids = sampling.filled(dataset, recipe)
        self._showings = sampling.showings(self.class_ids, recipe.data)
        self._validation = validation.pictures, validation.class_ids
        if not self._holds_out:
            batch, class_ids = self._load(sampling.examples(self.class_ids, 3, self.random))
            self._validation = to_pixels(batch[: len(class_ids)]), class_ids.cpu().numpy()
        self._calibration = self._validation
        if recipe.data.rendered:
            self._add_rendered(material)
        self.steps = math.ceil(round(self._showings.sum()) / recipe.schedule.batch_size)

    def _add_rendered(self, material: Material) -> None:
        data, size, rejects = self.recipe.data, self.recipe.input.size, self.recipe.network.rejects
        count = material.count(data.rendered)
        held = min(count // 20, 2000)
        pictures, class_ids = render_supplement(
            material, self.dataset, size, count + held, data.faces, rejects, self.random
        )
        self._calibration = (
            np.concatenate([self._calibration[0], pictures[:held]]),
            np.concatenate([self._calibration[1], class_ids[:held]]),
        )
        showings = np.full(count, (data.rendered_per_epoch or data.rendered) / data.rendered)
        for class_id, label in enumerate(self.labels):
            drawing, renderings = self.class_ids == class_id, class_ids[held:] == class_id
            # The renderings of a drawing take its place, and nearly all of its turns.
            if label.name.casefold() in material.own and renderings.any():
                showings[renderings] += 0.9 * self._showings[drawing].sum() / renderings.sum()
                self._showings[drawing] *= 0.1
        self.pictures = np.concatenate([self.pictures, pictures[held:]])
        self.class_ids = np.concatenate([self.class_ids, class_ids[held:]])
        self._showings = np.concatenate([self._showings, showings])
        self.digest += f"-{zlib.crc32(pictures.data):08x}"

    def describe(self) -> str:
        count, checked = len(self.dataset.split("train")), len(self._validation[1])
        rendered = f" and {len(self.pictures) - count:,} made-up ones" * bool(
            self.recipe.data.rendered
        )
        caution = " altered copies of them, as there are too few to hold any out" * (
            not self._holds_out
        )
        return (
            f"{count:,} pictures{rendered} of {len(self.labels)} classes, "
            f"validating on {checked:,}{caution}"
        )

    def epoch_steps(self) -> Iterator[Step]:
        for indices in self._batches(sampling.epoch_order(self._showings)):
            batch, class_ids = self._load(indices)
            with self.hardware.autocast():
                logits = self.network(batch).float()
            signs, others = logits[: len(class_ids)], logits[len(class_ids) :]
            targets = self._targets(signs.detach(), class_ids)
            if self._teachers:
                answers = torch.stack([x.answers(batch[: len(signs)]) for x in self._teachers])
                targets = targets.lerp(answers.mean(0), self.recipe.optimiser.distillation)
            loss = cross_entropy(signs, targets, reduction="sum")
            # For a non-sign, the target is rejection or else the same probability for every class.
            rest = others.log_softmax(1)
            rest = rest[:, -1] if self.recipe.network.rejects else rest.mean(1)
            right = signs.argmax(1) == class_ids
            sums = torch.stack([loss, right.sum(), loss.new_full((), len(right))])
            yield (loss - rest.sum()) / len(batch), sums

    def _targets(self, logits: Tensor, class_ids: Tensor) -> Tensor:
        """Smoothed labels, (n, classes)."""
        spread = torch.full_like(logits, 1 / logits.shape[1])
        if self.recipe.network.rejects:
            # An even spread would teach that nothing rejected resembles one class more than
            # another, and the guesses for a defaced sign would be arbitrary.
            resemblance = pad(logits[:, :-1].softmax(1), (0, 1))
            spread = torch.where(class_ids[:, None] == len(self.labels), resemblance, spread)
        exact = one_hot(class_ids, logits.shape[1]).float()
        return exact.lerp(spread, self.recipe.optimiser.label_smoothing)

    def validate(self) -> tuple[float, float]:
        with self.hardware.autocast():
            logits = compute_logits(self.network, self._validation[0])
        class_ids = torch.from_numpy(self._validation[1])
        right = logits.argmax(1) == class_ids
        return cross_entropy(logits, class_ids).item(), right.double().mean().item()

    def temperature(self) -> float:
        pictures, class_ids = self._calibration
        return fit_temperature(compute_logits(self.network, pictures).numpy(), class_ids)

    def export(self, folder: Path) -> float:
        recipe, temperature = self.recipe, self.temperature()
        spread_out = np.linspace(0, len(self.pictures) - 1, 1024, dtype=int)
        write_classifier(
            self.network,
            folder / MODEL_NAME,
            ModelInfo(self.labels, recipe.input.size, recipe.export.unknown_below),
            temperature,
            self.pictures[spread_out] if recipe.export.int8 else None,
        )
        if recipe.export.remembered and not recipe.lacking("export.remembered"):
            self.remember().write(folder)
        return temperature

    def remember(self) -> Memory:
        return Memory.of(self.early_features())

    @torch.no_grad()
    def early_features(self) -> Tensor:
        """Of pictures as an epoch would show them, up to twenty a class."""
        self.seed()
        count = min(self.recipe.export.remembered, 20 * len(np.unique(self.class_ids)))
        early = halves(self.network.eval())[0]
        order = sampling.epoch_order(self._showings)[:count]
        batches = [self._load(indices)[0] for indices in self._batches(order)]
        with self.hardware.autocast():
            return torch.cat([early(batch) for batch in batches])

    def _batches(self, order: Ids) -> list[Ids]:
        size = self.recipe.schedule.batch_size
        batches = np.split(order, range(size, len(order), size))
        # A last batch of a few pictures would upset batch norm, so the last two share evenly.
        return [*batches[:-2], *np.array_split(np.concatenate(batches[-2:]), len(batches[-2:]))]

    def _load(self, indices: Ids) -> tuple[Tensor, Tensor]:
        """Augmented pictures and their classes. Non-signs follow them, with no class."""
        settings, device = self.recipe.augmentation, self.hardware.device
        batch = to_batch(self.pictures[indices], device)
        class_ids = sent(torch.from_numpy(self.class_ids[indices]), device)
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
    size = 64 if device.type == "cpu" else 512  # Few enough to stay in a processor's cache.
    batches = (pictures[start : start + size] for start in range(0, len(pictures), size))
    return torch.cat([network(to_batch(batch, device)).float().cpu() for batch in batches])
