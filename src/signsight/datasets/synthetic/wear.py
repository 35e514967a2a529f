"""What weather and passers-by do to a sign."""

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from PIL import Image, ImageDraw

from signsight.datasets.synthetic import lettering
from signsight.datasets.synthetic.chance import colour, pick


def worn(paint: Image.Image, random: Generator) -> Image.Image:
    """RGB in and out."""
    paint = paint.copy()
    pick((_scrawl, _scrawl, _plaster, _plaster, _peel, _peel), random)(paint, random)
    return paint


def _scrawl(paint: Image.Image, random: Generator) -> None:
    """Graffiti, dirt and watermarks."""
    pen, side = ImageDraw.Draw(paint, "RGBA"), paint.width
    for _ in range(random.integers(1, 5)):
        (x, y), (width, height) = random.uniform(0, side, 2), random.uniform(0.03, 0.2, 2) * side
        ink, kind = (*colour(random), int(random.integers(100, 256))), random.random()
        if kind < 0.35:
            pick((pen.ellipse, pen.rectangle), random)((x, y, x + width, y + height), ink)
        elif kind < 0.65:
            path = random.normal((x, y), side / 8, (4, 2)).ravel().tolist()
            pen.line(path, ink, 1 + side // 100)
        else:
            faint = lettering.word(random).point(lambda value: value // 2)
            place = random.uniform(0.3, 0.7), y / side
            lettering.stamp(paint, faint, ink[:3], (random.uniform(0.5, 1), 0.14), place)


def _plaster(paint: Image.Image, random: Generator) -> None:
    """Printed stickers. The more there are, the smaller, so that the sign stays legible."""
    count = int(random.integers(1, 10))
    for _ in range(count):
        size = (paint.width * random.uniform(0.1, 0.27, 2) / count**0.2).astype(int)
        paper = pick(((235,) * 3, colour(random)), random)
        print_ = Image.fromarray(random.integers(0, 256, (5, 5), np.uint8)).resize(tuple(size), 3)
        sticker = Image.new("RGBA", print_.size, paper)
        sticker.paste((*colour(random), 255), mask=print_)
        sticker = sticker.rotate(random.uniform(0, 90), expand=True)
        corner = paint.width * random.normal(0.5, 0.2, 2) - np.array(sticker.size) / 2
        paint.paste(sticker, tuple(corner.astype(int)), sticker)


def _peel(paint: Image.Image, random: Generator) -> None:
    """Flaking paint, cracks, rust, moss and snow."""
    field = _noise(5, paint, random) + random.uniform(0.5, 2) * _noise(24, paint, random)
    field = -np.abs(_noise(7, paint, random)) if random.random() < 0.3 else field
    gone = field > np.quantile(field, random.uniform(0.78, 0.96))
    under = pick(((240,) * 3, (240,) * 3, (170,) * 3, (130, 70, 35), (80, 90, 60)), random)
    paint.paste(under, mask=Image.fromarray(gone * np.uint8(random.integers(140, 256))))


def _noise(cells: int, paint: Image.Image, random: Generator) -> NDArray[np.float32]:
    coarse = Image.fromarray(random.normal(size=(cells, cells)).astype(np.float32))
    return np.asarray(coarse.resize(paint.size, Image.Resampling.BICUBIC))
