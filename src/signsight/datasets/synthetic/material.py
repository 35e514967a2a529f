"""Read the folders that rendering draws on."""

from collections.abc import Sequence

import numpy as np
from PIL import Image

from signsight import images
from signsight.boxes import NO_BOXES
from signsight.datasets.dataset import Dataset
from signsight.datasets.loading import load_dataset, locate, open_data
from signsight.datasets.scene_loading import holds_scenes, open_scenes
from signsight.datasets.scenes import backdrops
from signsight.datasets.synthetic.designs import Designs, cut_out, is_drawing, read_designs
from signsight.datasets.synthetic.scenery import Backdrop
from signsight.datasets.synthetic.supplement import Material
from signsight.errors import SignsightError, first_few
from signsight.files import PathLike
from signsight.progress import console

_MOST_BACKGROUNDS = 600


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
