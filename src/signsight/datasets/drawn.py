"""`drawn`: a small data set of signs that needs no download."""

from functools import partial

import numpy as np
from PIL import Image, ImageFilter

from signsight.catalog import BY_CODE, lined_up
from signsight.datasets.artwork import CODES, sign_face
from signsight.datasets.dataset import Item, Listing

_TRACKS = {"train": range(20), "test": range(20, 26)}
_FRAMES = 4
_SCENERY = np.array(
    [(150, 185, 225), (215, 220, 225), (70, 105, 60), (45, 65, 45), (135, 125, 110)]
)


def listing() -> Listing:
    items = [
        Item(
            f"{split}/{code}/{track:05}_{frame:05}",
            partial(_frame, code, track, frame),
            split,
            class_id,
            f"{track:05}",
        )
        for split, tracks in _TRACKS.items()
        for class_id, code in enumerate(CODES)
        for track in tracks
        for frame in range(_FRAMES)
    ]
    return Listing("drawn", lined_up(BY_CODE[code] for code in CODES), items)


def scene(code: str, track: int, side: int) -> Image.Image:
    """A sign on its post before blurred scenery. The track number decides light and pose."""
    random = np.random.default_rng([CODES.index(code), track])
    colours = _SCENERY[random.integers(len(_SCENERY), size=(4, 4))] * random.uniform(0.8, 1.1)
    picture = Image.fromarray(colours.astype(np.uint8)).resize(
        (side, side), Image.Resampling.BICUBIC
    )
    picture.paste("#8a8d91", (round(side * 0.47), side // 2, round(side * 0.53), side))
    width, height = (side * random.uniform(0.78, 0.88) * random.uniform(0.94, 1, 2)).astype(int)
    face = sign_face(code).resize((width, height), Image.Resampling.BOX)
    face = face.rotate(random.uniform(-6, 6), Image.Resampling.BICUBIC, expand=True)
    x, y = (side - np.array(face.size)) / 2 + random.uniform(-0.03, 0.03, 2) * side
    picture.paste(face, (round(x), round(y)), face)
    return picture


def _frame(code: str, track: int, frame: int) -> Image.Image:
    """As in GTSRB, the frames of a track approach one sign."""
    random = np.random.default_rng([CODES.index(code), track, 1])
    light = random.uniform(0.3, 1.1) * random.uniform(0.9, 1.1, 3)
    side = 28 + 12 * frame
    picture = scene(code, track, side).filter(ImageFilter.GaussianBlur(random.uniform(0, 0.8)))
    noisy = np.asarray(picture) * light + random.normal(0, 3, (side, side, 3))
    return Image.fromarray(noisy.clip(0, 255).astype(np.uint8))
