"""What the training loop needs in order to fit a detector."""

import math
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from signsight import boxes
from signsight.boxes import Boxes
from signsight.catalog import SIGNS
from signsight.datasets.scenes import SceneSet, backdrops
from signsight.datasets.synthetic.faces import Face, drawn_faces, other_faces, real_faces
from signsight.datasets.synthetic.scenery import Scenery
from signsight.datasets.synthetic.streets import Street, part_of, training_part
from signsight.datasets.synthetic.supplement import Material
from signsight.errors import SignsightError
from signsight.images import Pixels
from signsight.recognition.classifier import Classifier
from signsight.recognition.detector import SIZES, STRIDE, propose
from signsight.recognition.model_file import MODEL_NAME
from signsight.runs.recipe import Recipe
from signsight.training.augmentation import rephotograph, to_batch
from signsight.training.fitting import Fit, Step
from signsight.training.graphs import write_detector
from signsight.training.hardware import Hardware
from signsight.training.networks.detector import decoded

_SCENES_AT_ONCE = 600
_NONE = np.zeros((0, 4))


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
            for street in (Street(*backdrops([scene])[0], _NONE),)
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
        faces = drawn_faces(drawings, SIGNS, material.designs, each, self.random)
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
        self._loaded = self._loaded or [Street(*pair, _NONE) for pair in backdrops(chosen)]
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
            found, scores = propose(street.picture, self._cells, 0.15)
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
        """The summed loss, the signs found with a fitting box, and the signs to find."""
        with self.hardware.autocast():
            cells = self.network(batch).float()
        with batch.device:
            return _measure(cells, *_padded(parts))


def _padded(parts: Sequence[Street]) -> tuple[Tensor, Tensor]:
    """(n, most, 4) boxes, and (n, most) that tells the marked from the doubtful and from padding."""
    most = max(1, *(len(part.signs) + len(part.doubtful) for part in parts))
    padded = np.tile(np.float32([-999, -999, -998, -998]), (len(parts), most, 1))
    for row, part in zip(padded, parts, strict=True):
        row[: len(part.signs) + len(part.doubtful)] = np.concatenate([part.signs, part.doubtful])
    counts = torch.tensor([len(part.signs) for part in parts])
    return torch.tensor(padded), torch.arange(most) < counts[:, None]


def _measure(cells: Tensor, corners: Tensor, marked: Tensor) -> Tensor:
    side = cells.shape[1] * STRIDE
    line = torch.arange(STRIDE / 2, side, STRIDE)
    grid = torch.stack(torch.meshgrid(line, line, indexing="xy"), 2).view(1, -1, 1, 2)
    centre, size = (corners[..., :2] + corners[..., 2:]) / 2, corners[..., 2:] - corners[..., :2]
    length = size.amax(2)
    visible = (corners[..., 2:].clamp(0, side) - corners[..., :2].clamp(0, side)).prod(2)
    wanted = (
        marked
        & (length >= SIZES[0] - 1)
        & (length <= SIZES[1] + 4)
        & (visible > 0.7 * size.prod(2))
    )
    # (n, cells, boxes): up to 1 a cell is the sign's own. Up to 2.2 it may answer either way.
    away = ((grid - centre[:, None]).abs() / (size[:, None] / 5).clamp(min=0.55 * STRIDE)).amax(3)
    away = away.masked_fill(length[:, None] > 1.5 * SIZES[1], torch.inf)
    distance, owner = away.min(2)
    is_wanted = wanted.gather(1, owner)
    positive, near = (distance <= 1) & is_wanted, distance <= 2.2
    pick = owner[..., None].expand(-1, -1, 2)
    true_centre, true_size = centre.gather(1, pick), size.gather(1, pick).clamp(min=1)
    cells = cells.flatten(1, 2)
    # Large signs own more cells than small ones, and should not count for more.
    weight = (32 / true_size.amax(2)).clamp(max=2)
    score_loss = binary_cross_entropy_with_logits(
        cells[..., 0], positive.float(), torch.where(positive, weight, ~near), reduction="sum"
    )
    boxed = decoded(cells[:, None])[:, 0]
    miss = ((grid[:, :, 0] + boxed[..., 1:3] - true_centre).abs() / true_size).sum(2)
    miss = miss + 0.5 * (cells[..., 3:] - (true_size / 32).log()).abs().sum(2)
    box_loss = (miss * weight * torch.where(positive, 3, 0.5 * (near & is_wanted))).sum()
    hits = positive & (boxed[..., 0] > 0.5) & (miss < 0.35)
    found = torch.zeros_like(length).scatter_add(1, owner, hits.float()) > 0
    return torch.stack([score_loss + box_loss, found.sum(), wanted.sum()])
