"""Signs that no model knows. Without them, any red triangle would get the nearest name."""

import numpy as np
from numpy.random import Generator
from PIL import Image, ImageOps

from signsight.datasets.synthetic import lettering
from signsight.datasets.synthetic.blanks import (
    about,
    frame,
    scribble,
    slash,
    speed,
)
from signsight.datasets.synthetic.chance import pick
from signsight.datasets.synthetic.designs import SIDE, Designs
from signsight.datasets.synthetic.lettering import stamp

_ODD_LIMITS = ("3", "6", "7", "8", "12", "15", "25", "35", "45", "55", "65", "75", "140")
# Supplementary plates whose pictogram is on no catalogued sign of that frame.
_SPARE_PICTOGRAMS = {
    "triangle": "1010-12 1010-51 1010-54 1010-56 1010-57 1010-58 1010-61 1010-66 1000-31",
    "ring": "1010-56 1010-61 1010-68 1000-11 1000-20 1000-21 1000-30 1000-31 1000-31",
    "disc": "1010-50 1010-51 1010-56 1010-61 1010-62 1010-68",
}
_FRAMES = ("triangle",) * 5 + ("ring",) * 3 + ("disc", "square", "board", "diamond", "badge")


def invented(designs: Designs, random: Generator) -> Image.Image:
    """A sign in a familiar frame, with a meaning that the catalogue lacks."""
    kind = pick(_FRAMES, random)
    if kind == "ring" and random.random() < 0.2:
        return speed(pick(("274", "274", "278"), random), pick(_ODD_LIMITS, random), random)
    face, ink = frame(kind, random)
    spare = [name for name in _SPARE_PICTOGRAMS.get(kind, "").split() if name in designs.files]
    if spare and random.random() < 0.35:
        mask = _pictogram(designs.files[pick(spare, random)])
    elif kind == "square" and random.random() < 0.3:
        mask = lettering.text(str(10 * random.integers(2, 14)), random)
    else:
        makers = [lettering.symbol, scribble, scribble] + [lettering.word] * (kind != "triangle")
        mask = pick(makers, random)(random)
    reach = {"triangle": 0.38, "diamond": 0.45, "ring": 0.55}.get(kind, 0.65)
    size = reach * np.sqrt(np.array(mask.size) / max(mask.size)) ** 1.5
    stamp(face, mask, ink, about(tuple(size), random), (0.5, 0.65 if kind == "triangle" else 0.5))
    if kind == "ring" and random.random() < 0.4:
        slash(face, random)
    return face


def _pictogram(plate: Image.Image) -> Image.Image:
    mask = ImageOps.invert(ImageOps.crop(plate, SIDE // 16).convert("L"))
    return mask.crop(mask.point(lambda value: value > 128).getbbox())
