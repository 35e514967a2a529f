"""What the training loop needs in order to fit a detector."""

import math
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from signsight import boxes
from signsight.boxes import NO_BOXES, Boxes
from signsight.catalog import SIGNS
from signsight.datasets.scenes import SceneSet, backdrops
from signsight.datasets.synthetic.faces import Face, drawn_faces, other_faces, real_faces
from signsight.datasets.synthetic.material import Material
from signsight.datasets.synthetic.scenery import Scenery
from signsight.datasets.synthetic.streets import Street, part_of, training_part
from signsight.errors import SignsightError
from signsight.images import Pixels
from signsight.recognition.classifier import Classifier
from signsight.recognition.detector import propose, pyramid
from signsight.recognition.model_file import MODEL_NAME
from signsight.runs.recipe import Recipe
from signsight.training.augmentation import rephotograph, to_batch
from signsight.training.detector_loss import measure
from signsight.training.fitting import Fit, Step
from signsight.training.graphs import write_detector
from signsight.training.hardware import Hardware
from signsight.training.networks.detector import decoded

_SCENES_AT_ONCE = 600


class DetectorFit(Fit):
    def __init__(
        self, data: SceneSet, material: Material, recipe: Recipe, hardware: Hardware
    ) -> None:
        super().__init__((), recipe, hardware)
        self.data, self.digest = data, data.training_digest()
        self._scenes, validation = data.split("train"), data.split("validation")
        self._validation = [
            part_of(
                street, box, min(1, 48 / boxes.sizes(box).max()), recipe.input.size, self.random
            )
            for scene in validation[:_SCENES_AT_ONCE]
            for street in (Street(*backdrops([scene])[0], NO_BOXES),)
            for box in street.signs[:, None]
        ]
        if not self._validation or not any(len(scene.boxes) for scene in self._scenes):
            raise SignsightError(f"{data.source} needs boxes in its training and validation scenes")
        self._faces, self._backgrounds = self._make_faces(material), material.backgrounds
        self._judge = Classifier()
        self._loaded: list[Street] = []
        count = max(len(self._scenes), recipe.data.least_per_epoch)
        self.steps = math.ceil(count / recipe.schedule.batch_size)

    def describe(self) -> str:
        return f"{len(self._scenes):,} scenes, validating on {len(self._validation):,} signs"

    def epoch_steps(self) -> Iterator[Step]:
        streets, lures = self._survey(self._streets())
        signs = [(street, box) for street in streets for box in street.signs[:, None]]
        scenery = Scenery(self._backgrounds, self.random, clutter=min(150, 4 + self.steps // 4))
        side, batch_size = self.recipe.input.size, self.recipe.schedule.batch_size
        self.network.train()
        for _ in range(self.steps):
            parts = [
                training_part(streets, signs, lures, self._faces, scenery, side, self.random)
                for _ in range(batch_size)
            ]
            sums = self._measure(rephotograph(self._batch(parts), self.recipe.augmentation), parts)
            yield sums[0] / batch_size, sums

    @torch.no_grad()
    def validate(self) -> tuple[float, float]:
        self.network.eval()
        batches = [self._validation[i : i + 32] for i in range(0, len(self._validation), 32)]
        sums = torch.stack([self._measure(self._batch(parts), parts) for parts in batches]).sum(0)
        loss, found = (sums[:2] / sums[2].clamp(min=1)).tolist()
        return loss, found

    def export(self, folder: Path) -> float:
        examples = np.stack([np.asarray(part.picture) for part in self._validation[:256]])
        write_detector(
            self.network, folder / MODEL_NAME, examples if self.recipe.export.int8 else None
        )
        return 1

    def _make_faces(self, material: Material) -> list[Face]:
        each, drawings = self.recipe.data.faces, material.drawings(SIGNS)
        faces = drawn_faces(drawings, SIGNS, each, self.random)
        faces += other_faces(material.designs, max(10 * each, len(faces) // 3), 0, self.random)
        if material.crops:
            outlines = material.drawings(material.crops.labels)
            faces += real_faces(material.crops.split("train"), outlines, len(faces), self.random)
        return faces

    def _streets(self) -> list[Street]:
        """The scenes of this epoch: all, or as many as fit in memory."""
        chosen = self._scenes
        if len(chosen) > _SCENES_AT_ONCE:
            self._loaded = []
            chosen = [chosen[i] for i in self.random.permutation(len(chosen))[:_SCENES_AT_ONCE]]
        self._loaded = self._loaded or [Street(*pair, NO_BOXES) for pair in backdrops(chosen)]
        return self._loaded

    def _survey(self, streets: list[Street]) -> tuple[list[Street], list[tuple[Street, Boxes]]]:
        """Sort what the detector finds beside the marks into unmarked signs and false alarms.

        Data sets mark only their own classes, so the shipped classifier is asked about the rest.
        """
        if not self.history:
            return streets, []
        self.network.eval()
        surveyed, lures = [], []
        for street in streets:
            found, scores = propose(pyramid(street.picture), self._cells, 0.15)
            inside = boxes.intersections(found, street.signs).sum(1) / boxes.areas(found)
            found, scores = found[inside < 0.3], scores[inside < 0.3]
            named = self._judge.read(street.picture, found).max(1)
            is_sign = (named > 0.9) & (scores > 0.7) & (boxes.sizes(found).min(1) >= 16)
            signs = np.concatenate([street.signs, found[is_sign]])
            # Plates and direction boards have no class, but hang under a sign or are plain to see.
            under = boxes.intersections(
                found, signs + boxes.sizes(signs)[:, [0, 1, 0, 1]] * (0, 1, 0, 1)
            )
            is_doubtful = ~is_sign & ((named > 0.4) | (scores > 0.9) | under.any(1))
            surveyed.append(Street(street.picture, signs, found[is_doubtful]))
            lures += [(surveyed[-1], box) for box in found[~is_sign & ~is_doubtful][:, None]]
        return surveyed, lures

    @torch.no_grad()
    def _cells(self, pixels: Pixels) -> NDArray[np.float32]:
        with self.hardware.autocast():
            cells = self.network(to_batch(pixels[None], self.hardware.device))
        return decoded(cells.float())[0].cpu().numpy()

    def _batch(self, parts: Sequence[Street]) -> Tensor:
        return to_batch(np.stack([np.asarray(p.picture) for p in parts]), self.hardware.device)

    def _measure(self, batch: Tensor, parts: Sequence[Street]) -> Tensor:
        with self.hardware.autocast():
            cells = self.network(batch).float()
        return measure(cells, parts)
