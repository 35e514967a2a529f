"""What rendering draws on, and how it is read from folders."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
from PIL import Image

from signsight import images
from signsight.boxes import NO_BOXES
from signsight.catalog import SIGNS, Label, lined_up
from signsight.datasets.dataset import Dataset
from signsight.datasets.loading import load_dataset, locate, open_data
from signsight.datasets.scene_loading import holds_scenes, open_scenes
from signsight.datasets.scenes import backdrops
from signsight.datasets.synthetic.designs import Designs, cut_out, is_drawing, read_designs
from signsight.datasets.synthetic.scenery import Backdrop
from signsight.errors import SignsightError, first_few
from signsight.files import PathLike
from signsight.progress import console

_MOST_BACKGROUNDS = 600
REJECTED = 0.34
"""The share of rendered pictures that are to be rejected."""


@dataclass(frozen=True)
class Material:
    """What rendering draws on, besides the data set."""

    designs: Designs = field(default_factory=lambda: Designs({}))
    backgrounds: Sequence[Sequence[Backdrop]] = ()
    crops: Dataset | None = None
    """For a detector: real signs to cut out and paste."""
    own: Mapping[str, list[Image.Image]] = field(default_factory=dict)
    """The drawings of the data set's classes that have nothing else, by lower-case name."""
    kindred: Mapping[str, list[Image.Image]] = field(default_factory=dict)
    """Designs that belong to a class of photos, by its lower-case name."""
    strangers: Sequence[Image.Image] = ()
    """Designs of signs to reject."""

    def count(self, asked: int) -> int:
        """How many pictures to render. With no designs, only the third to reject is left."""
        return (asked if self.designs.files else round(REJECTED * asked)) + self.own_count

    @property
    def own_count(self) -> int:
        """How many more pictures to render for the data set's own classes."""
        return 150 * len({*self.own, *self.kindred})

    def labels_with(self, own: tuple[Label, ...]) -> tuple[Label, ...]:
        """A data set's classes, then the further catalogued signs that have a design."""
        designed, names = self.designs.by_code(), {label.name for label in own}
        further = [label for label in SIGNS if label.code in designed and label.name not in names]
        return lined_up([*own, *further]) if further else own

    def drawings(self, labels: Sequence[Label]) -> dict[int, list[Image.Image]]:
        designed = self.designs.by_code()
        found = (
            (x.code and designed.get(x.code))
            or [*self.own.get(x.name.casefold(), []), *self.kindred.get(x.name.casefold(), [])]
            for x in labels
        )
        return {class_id: designs for class_id, designs in enumerate(found) if designs}


def read_material(
    designs: PathLike | None,
    backgrounds: Sequence[PathLike],
    crops: PathLike | None,
    dataset: Dataset | None = None,
) -> Material:
    return Material(
        read_designs(designs) if designs else Designs({}),
        [_read_backgrounds(album) for album in backgrounds],
        load_dataset(crops, 64) if crops else None,
        _own_drawings(dataset) if dataset else {},
    )


def _own_drawings(dataset: Dataset) -> dict[str, list[Image.Image]]:
    """Of the classes that have at most three pictures, all of them drawings."""
    train = dataset.split("train")
    counts = np.bincount(train.class_ids)
    few = np.flatnonzero((counts > 0) & (counts <= 3))
    if not len(few) or dataset.layout == "drawn":
        return {}
    drawings = {}
    with open_data(dataset.source) as tree:
        for class_id in few:
            names = [
                n for n in train.names[train.class_ids == class_id].tolist() if n in tree.files
            ]
            pictures = [images.load(tree.files[name](), keep_alpha=True) for name in names]
            if pictures and all(map(is_drawing, pictures)):
                drawings[dataset.labels[class_id].name.casefold()] = list(map(cut_out, pictures))
    if drawings:
        console.print(f"Given as drawings, which will be rendered: {first_few(drawings)}")
    return drawings


def _read_backgrounds(data: PathLike) -> list[Backdrop]:
    """The training scenes of a data set with boxes, or a folder of pictures with no sign."""
    if holds_scenes(data):
        with open_scenes(data) as scenes:
            return backdrops(scenes.split("train")[:_MOST_BACKGROUNDS])
    found: list[Backdrop] = []
    for path in list(images.find_pictures([locate(data)[1]]))[:_MOST_BACKGROUNDS]:
        try:
            picture = images.load(path, least_side=800)
        except SignsightError as error:
            raise SignsightError(f"{path}: {error}") from None
        picture.thumbnail((1200, 1200))
        found.append((picture, NO_BOXES))
    return found
