"""Read the folders that rendering draws on."""

from collections.abc import Sequence

import numpy as np

from signsight import images
from signsight.datasets.loading import load_dataset, locate
from signsight.datasets.scene_loading import holds_scenes, open_scenes
from signsight.datasets.scenes import backdrops
from signsight.datasets.synthetic.designs import Designs, read_designs
from signsight.datasets.synthetic.scenery import Backdrop
from signsight.datasets.synthetic.supplement import Material
from signsight.errors import SignsightError
from signsight.files import PathLike

_MOST_BACKGROUNDS = 600


def read_material(
    designs: PathLike | None, backgrounds: Sequence[PathLike], crops: PathLike | None
) -> Material:
    return Material(
        read_designs(designs) if designs else Designs({}),
        [_read_backgrounds(album) for album in backgrounds],
        load_dataset(crops, 64) if crops else None,
    )


def _read_backgrounds(data: PathLike) -> list[Backdrop]:
    """The training scenes of a data set with boxes, or a folder of pictures with no sign."""
    if holds_scenes(data):
        with open_scenes(data) as scenes:
            return backdrops(scenes.split("train")[:_MOST_BACKGROUNDS])
    found = []
    for path in list(images.find_pictures([locate(data)[1]]))[:_MOST_BACKGROUNDS]:
        try:
            picture = images.load(path, least_side=800)
        except SignsightError as error:
            raise SignsightError(f"{path}: {error}") from None
        picture.thumbnail((1200, 1200))
        found.append((picture, np.zeros((0, 4))))
    return found
