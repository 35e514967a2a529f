"""Rendered pictures to train a classifier on, beside a data set's own."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.random import Generator
from PIL import Image

from signsight.boxes import Boxes, intersections, sizes
from signsight.catalog import GTSRB, SIGNS, Label, lined_up
from signsight.datasets.dataset import Dataset, Ids
from signsight.datasets.synthetic.chance import pick
from signsight.datasets.synthetic.crops import lure_crop, sign_crop, signless_crop
from signsight.datasets.synthetic.designs import Designs
from signsight.datasets.synthetic.faces import decoy, drawn_faces, other_faces, real_faces
from signsight.datasets.synthetic.scenery import Backdrop, Scenery
from signsight.errors import UsageError
from signsight.images import Pixels
from signsight.progress import progress_bar
from signsight.recognition.recognizer import Recognizer

_REJECTED = 0.34


@dataclass(frozen=True)
class Material:
    """What rendering draws on, besides the data set."""

    designs: Designs = field(default_factory=lambda: Designs({}))
    backgrounds: Sequence[Sequence[Backdrop]] = ()
    crops: Dataset | None = None
    """For a detector: real signs to cut out and paste."""
    own: Mapping[str, list[Image.Image]] = field(default_factory=dict)
    """The drawings of the data set's classes that have nothing else, by lower-case name."""
    strangers: Sequence[Image.Image] = ()
    """Designs of signs to reject."""

    def count(self, asked: int) -> int:
        """How many pictures to render. With no designs, only the third to reject is left."""
        return (asked if self.designs.files else round(_REJECTED * asked)) + self.own_count

    @property
    def own_count(self) -> int:
        """How many more pictures to render for the classes that are only a drawing."""
        return 150 * len(self.own)

    def labels_with(self, own: tuple[Label, ...]) -> tuple[Label, ...]:
        """A data set's classes, then the further catalogued signs that have a design."""
        designed, names = self.designs.by_code(), {label.name for label in own}
        further = [label for label in SIGNS if label.code in designed and label.name not in names]
        return lined_up([*own, *further]) if further else own

    def drawings(self, labels: Sequence[Label]) -> dict[int, list[Image.Image]]:
        designed = self.designs.by_code()
        found = (
            (x.code and designed.get(x.code)) or self.own.get(x.name.casefold()) for x in labels
        )
        return {class_id: designs for class_id, designs in enumerate(found) if designs}


def render_supplement(
    material: Material,
    dataset: Dataset,
    size: int,
    count: int,
    faces_each: int,
    rejects: bool,
    random: Generator,
) -> tuple[Pixels, Ids]:
    """(count, size, size, 3) pictures and their classes. What is to be rejected comes one past."""
    labels = material.labels_with(dataset.labels)
    drawings, train = material.drawings(labels), dataset.split("train")
    # Classes with photos are rendered twice as often as the rest. Otherwise the look of a photo
    # would tell the network which classes to choose among.
    photographed = {i: designs for i, designs in drawings.items() if i < len(dataset.labels)}
    signs = [
        *drawn_faces(drawings, labels, material.designs, faces_each, random),
        *drawn_faces(photographed, labels, material.designs, faces_each, random),
        *(
            real_faces(train, drawings, len(photographed) * faces_each, random)
            if dataset.layout == "GTSRB"
            else []
        ),
    ]
    if not signs and not rejects:
        raise UsageError("data.rendered needs something to render: give --designs DIR")
    others = other_faces(
        material.designs, rejects * (1 + count // 30 + 100 * (count < 10_000)), len(labels), random
    )
    strangers = {len(labels): material.strangers} if material.strangers and rejects else {}
    others += drawn_faces(strangers, [*labels, Label("")], material.designs, len(others), random)
    scenery = Scenery(material.backgrounds, random, clutter=min(400, 10 + count // 300))
    lures = _lures(scenery) if rejects else []
    rejected = (_REJECTED if material.designs.files else 1 - material.own_count / count) * rejects
    pictures = np.empty((count, size, size, 3), np.uint8)
    class_ids = np.full(count, len(labels))
    with progress_bar() as progress:
        for index in progress.track(range(count), description="Rendering"):
            if random.random() >= rejected:
                face = pick(signs, random)
                pictures[index] = sign_crop(face, scenery, size, 22, random)
                class_ids[index] = face.class_id
            elif (kind := random.random()) < 0.33:
                # A blur is likelier to be a known sign than an odd one, so these stay legible.
                pictures[index] = sign_crop(pick(others, random), scenery, size, 30, random)
            elif kind < 0.45:
                face = decoy(pick(signs or others, random), scenery.patch(48, random), random)
                pictures[index] = sign_crop(face, scenery, size, 22, random)
            elif kind < 0.8 and lures:
                pictures[index] = lure_crop(*pick(lures, random), size, random)
            else:
                pictures[index] = signless_crop(signs or others, scenery, size, random)
    return pictures, class_ids


def _lures(scenery: Scenery) -> list[tuple[Image.Image, Boxes]]:
    """What the shipped detector takes for signs in the scenery: the hardest things to reject."""
    recognizer, lures = Recognizer(threads=1), []
    unmarked_classes = np.array([label not in SIGNS[: len(GTSRB)] for label in recognizer.labels])
    for picture, marks in (backdrop for album in scenery.albums for backdrop in album):
        boxes, scores = recognizer.detector.find(picture, 0.02)
        boxes, scores = boxes[:60], scores[:60]
        rows = recognizer.classifier.read(picture, boxes)
        # Scenes leave most kinds of sign unmarked, and tiny ones of any kind.
        may_be_sign = (rows[:, unmarked_classes].sum(1) > 0.3) & (scores > 0.3)
        may_be_sign |= (rows.max(1) > 0.9) & (scores > 0.8) & (sizes(boxes).max(1) < 22)
        free = ~intersections(boxes, np.concatenate([marks, boxes[may_be_sign]])).any(1)
        # Those that the classifier falls for as well come up more often.
        for box, named in zip(boxes[free, None], rows[free].max(1), strict=True):
            lures += [(picture, box)] * (1 + round(3 * named))
    return lures
