"""Rendered pictures for a classifier: one sign each, framed as a detector or a person would."""

from collections.abc import Sequence

import numpy as np
from numpy.random import Generator
from PIL import Image

from signsight import images
from signsight.boxes import Boxes, sizes, widened
from signsight.datasets.synthetic.chance import log_uniform, pick
from signsight.datasets.synthetic.faces import Face
from signsight.datasets.synthetic.pasting import add_plate, compressed, paste, posed
from signsight.datasets.synthetic.scenery import Scenery, recoloured
from signsight.images import Pixels

_SIGN = 56


def sign_crop(face: Face, scenery: Scenery, size: int, least: int, random: Generator) -> Pixels:
    """(size, size, 3). The camera sees the crop with `least` pixels a side, or more."""
    sign = posed(face, _SIGN, random)
    margins = random.uniform(-0.02, 0.2) + random.normal(0, 0.035, 4).clip(-0.05, 0.1)
    extent, has_plate = np.array(sign.size, float), random.random() < 0.2
    if has_plate and random.random() < 0.3:  # Framed together, the two look like a zone sign.
        margins[3] += random.uniform(0.15, 0.5)
    elif random.random() < 0.06:  # Cut off by the edge of the picture.
        margins[random.integers(4)] = random.uniform(-0.2, -0.05)
    if random.random() < 0.35:  # A person's crop is nearer to a square than the sign is.
        extent += random.random() * (extent.max() - extent)
    width, height = (extent * (1 + margins[:2] + margins[2:])).round().astype(int).tolist()
    picture = scenery.patch(max(width, height), random).crop((0, 0, width, height))
    box = paste(picture, sign, tuple(extent * (0.5 + margins[:2])), random)
    if has_plate:
        add_plate(picture, box, random)
    return _photographed(picture, size, least, random)


def signless_crop(faces: Sequence[Face], scenery: Scenery, size: int, random: Generator) -> Pixels:
    """Scenery, or scenery with signs too small, too large or too far off to be its subject."""
    side = _SIGN
    patches = [scenery.patch(side, random) for _ in range(pick((1, 2), random))]
    picture = max(patches, key=Image.Image.entropy)
    if faces and (kind := random.random()) < 0.6:
        share = random.uniform(0.15, 0.36) if kind < 0.24 else random.uniform(0.5, 1.3)
        off = random.uniform(-0.35, 0.35, 2)
        if kind > 0.48:
            share = random.uniform(2.6, 5)
            off *= share * 0.8
        elif share >= 0.5:
            off[random.integers(2)] = pick((-1, 1), random) * random.uniform(0.5, 0.5 + share / 3)
        sign = posed(pick(faces, random), side * share, random)
        paste(picture, sign, tuple(side * (0.5 + off)), random)
    return _photographed(picture, size, 16, random)


def lure_crop(picture: Image.Image, box: Boxes, size: int, random: Generator) -> Pixels:
    """Around a (1, 4) box that the detector proposes, where there is no sign."""
    jitter = random.normal(0, 0.04, 4) * np.tile(sizes(box), 2)
    reach = (widened(box, random.uniform(0.03, 0.17)) + jitter).clip(0, np.tile(picture.size, 2))
    left, top, right, bottom = reach[0].round().astype(int).tolist()
    crop = picture.crop((left, top, max(right, left + 2), max(bottom, top + 2)))
    return _photographed(recoloured(crop, random), size, 20, random)


def _photographed(picture: Image.Image, size: int, least: int, random: Generator) -> Pixels:
    scale = log_uniform(least, 90, random) / max(picture.size)
    if scale < 1:
        small = [max(4, round(length * scale)) for length in picture.size]
        picture = picture.resize(tuple(small), Image.Resampling.BILINEAR)  # type: ignore[arg-type]
    if min(picture.size) > 20 and random.random() < 0.3:
        picture = compressed(picture, random)
    return images.resize(picture, size)
