"""Rendered pictures to train a classifier on, beside a data set's own."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.random import Generator
from PIL import Image

from signsight.catalog import SIGNS, Label, lined_up
from signsight.datasets.dataset import Dataset, Ids
from signsight.datasets.synthetic.chance import pick
from signsight.datasets.synthetic.crops import sign_crop
from signsight.datasets.synthetic.designs import Designs
from signsight.datasets.synthetic.faces import drawn_faces, other_faces, real_faces
from signsight.datasets.synthetic.rejects import Rejects
from signsight.datasets.synthetic.scenery import Backdrop, Scenery
from signsight.errors import UsageError
from signsight.images import Pixels
from signsight.progress import progress_bar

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
        *drawn_faces(drawings, labels, faces_each, random),
        *drawn_faces(photographed, labels, faces_each, random),
        *(
            real_faces(train, drawings, len(photographed) * faces_each, random)
            if dataset.layout == "GTSRB"
            else []
        ),
    ]
    if not signs and not rejects:
        raise UsageError("data.rendered needs something to render: give --designs DIR")
    scenery = Scenery(material.backgrounds, random, clutter=min(600, 10 + count // 300))
    rejected = (_REJECTED if material.designs.files else 1 - material.own_count / count) * rejects
    others = [other_faces(material.designs, 100 + count // 30, len(labels), random)]
    if material.strangers:
        strangers = {len(labels): material.strangers}
        others.append(drawn_faces(strangers, [*labels, Label("")], 150, random))
    unwanted = Rejects(signs, others, scenery, size) if rejects else None
    pictures = np.empty((count, size, size, 3), np.uint8)
    class_ids = np.full(count, len(labels))
    with progress_bar() as progress:
        for index in progress.track(range(count), description="Rendering"):
            if unwanted and random.random() < rejected:
                pictures[index] = unwanted.render(random)
            else:
                face = pick(signs, random)
                pictures[index] = sign_crop(face, scenery, size, 22, random)
                class_ids[index] = face.class_id
    return pictures, class_ids
