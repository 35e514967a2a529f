"""Empty signs, and the numbers, arrows and strokes that go on them."""

import numpy as np
from numpy.random import Generator
from PIL import Image, ImageDraw, ImageOps

from signsight.datasets.synthetic import lettering
from signsight.datasets.synthetic.chance import colour, pick
from signsight.datasets.synthetic.designs import SIDE
from signsight.datasets.synthetic.lettering import stamp

RED, BLUE, WHITE, BLACK = "#c1121c", "#154889", "#ffffff", "#000000"
ARROWS = {"209-30": 0, "211": -90, "211-10": 90, "222": -135, "222-10": 135}
TURNS = ("209", "209-10", "214", "214-10")


def frame(kind: str, random: Generator) -> tuple[Image.Image, str | tuple[int, ...]]:
    """An empty sign, and the colour of its pictogram."""
    face = Image.new("RGBA", (SIDE, SIDE))
    pen, rim = ImageDraw.Draw(face), pick((0, 2, 3, 4), random)
    whole, inner = (0, 0, SIDE - 1, SIDE - 1), (rim, rim, SIDE - 1 - rim, SIDE - 1 - rim)
    border = round(SIDE * random.uniform(0.08, 0.135))
    if kind == "triangle":
        for inset, fill in ((0, WHITE), (rim, RED), (rim + 0.8 * border, WHITE)):
            pen.regular_polygon((SIDE / 2, 0.6 * SIDE, 0.62 * SIDE - 2 * inset), 3, fill=fill)
        return face.crop(face.getbbox()), BLACK
    if kind == "diamond":
        pen.regular_polygon((SIDE / 2, SIDE / 2, SIDE / 2), 4, 45, "#f7b500", BLACK, 4)
    elif kind == "board":
        pen.rounded_rectangle(whole, 10, pick((WHITE, WHITE, "#f7b500"), random), BLACK, 4)
    elif kind == "square":
        pen.rounded_rectangle(whole, 10, pick((BLUE, BLUE, "#008754"), random), WHITE, rim)
    elif kind == "badge":
        pen.ellipse(whole, colour(random), colour(random), border)
        return face, colour(random)
    else:
        pen.ellipse(whole, WHITE)
        outline, width = {"ring": (RED, border), "end": (BLACK, 3)}.get(kind, (BLUE, 0))
        pen.ellipse(inner, BLUE if kind == "disc" else WHITE, outline, width)
    return face, WHITE if kind in ("disc", "square") else BLACK


def speed(family: str, number: str, random: Generator) -> Image.Image:
    face, ink = frame({"274": "ring", "278": "end"}.get(family, "disc"), random)
    ink = pick(("#888888", "#555555", BLACK), random) if family == "278" else ink
    width, height = about(((0.26, 0.42), (0.5, 0.39), (0.6, 0.34))[len(number) - 1], random)
    digits = lettering.text(number, random)
    if family == "274" and random.random() < 0.12:
        stamp(face, digits, ink, (0.85 * width, 0.8 * height), (0.5, 0.43))
        unit = lettering.text(pick(("km", "km/h", "kmph"), random), random)
        stamp(face, unit, ink, (0.3, 0.13), (0.5, 0.7))
    elif len(number) == 2 and family in ("274", "278") and random.random() < 0.15:  # Until 1988.
        stamp(face, digits, ink, (0.8 * width, random.uniform(0.85, 1.2) * height), (0.4, 0.5))
        stamp(face, lettering.text("km", random), ink, (0.2, 0.15), (0.72, 0.59))
    else:
        stamp(face, digits, ink, (width, height))
    pen = ImageDraw.Draw(face)
    if family == "279":
        pen.line(scaled(0.17, 0.83, 0.83, 0.17), RED, int(random.integers(10, 18)))
    if family == "278":
        count = pick((1, 3, 5, 5), random)
        for step in 0.035 * (np.arange(count) - count // 2):
            line = scaled(0.17 + step, 0.83 + step, 0.83 + step, 0.17 + step)
            pen.line(line, BLACK, 18 if count == 1 else 3)
    return face


def direction(code: str, random: Generator) -> Image.Image:
    face, ink = frame("disc", random)
    shaft, wing, head, notch = random.uniform((0.1, 0.14, 0.18, 0), (0.2, 0.26, 0.34, 0.12))
    mask = Image.new("L", face.size)
    pen = ImageDraw.Draw(mask)

    def arrow(path: list[complex], scale: float = 1) -> None:
        tip, way = path[-1], (path[-1] - path[-2]) / abs(path[-1] - path[-2]) * scale
        neck = tip - way * (head - notch / 2)
        wings = [tip - way * (head + side * wing) for side in (1j, -1j)]
        line, outline = (
            [(z.real * SIDE, z.imag * SIDE) for z in points]
            for points in ([*path[:-1], neck + 0.03 * way], [tip, wings[0], neck, wings[1]])
        )
        pen.line(line, 255, round(shaft * scale * SIDE), "curve")
        pen.polygon(outline, 255)

    if code in ARROWS:
        arrow([0.5 + 0.86j, 0.5 + 0.1j])
        mask = mask.rotate(ARROWS[code], Image.Resampling.BILINEAR)
    else:
        forks = code.startswith("214")
        x, y, radius = random.uniform(0.33, 0.4), 0.58 if forks else 0.39, random.uniform(0.04, 0.2)
        bend = complex(x + radius, y + radius) - radius * np.exp(1j * np.linspace(0, np.pi / 2, 6))
        arrow([complex(x, 0.84), *bend, complex(0.88, y)], 0.8 if forks else 0.9)
        if forks:
            arrow([complex(x, 0.84), complex(x, 0.11)], 0.8)
        mask = ImageOps.mirror(mask) if code.endswith("-10") else mask
    face.paste(ink, mask=mask)
    return face


def slash(face: Image.Image, random: Generator) -> None:
    ImageDraw.Draw(face).line(scaled(0.2, 0.2, 0.8, 0.8), RED, int(random.integers(8, 17)))


def scribble(random: Generator) -> Image.Image:
    """A pictogram of nothing: a fence, or a few bodies and strokes."""
    mask = Image.new("L", (64, 64))
    pen = ImageDraw.Draw(mask)
    if random.random() < 0.15:
        for x in np.linspace(6, 58, random.integers(3, 7)):
            pen.line((x, 12, x, 52), 255, 5)
        for y in random.uniform(18, 48, 2):
            pen.line((0, y, 64, y), 255, 4)
        return mask
    for _ in range(random.integers(3, 8)):
        (left, top), (width, height) = random.uniform(0, 40, 2), random.uniform(8, 34, 2)
        if random.random() < 0.4:
            pen.line(random.uniform(4, 60, 4).tolist(), 255, int(random.integers(3, 9)))
        else:
            shape = pick((pen.ellipse, pen.rectangle), random)
            shape((left, top, left + width, top + height), pick((255, 255, 255, 0), random), 255, 3)
    return mask.crop(mask.getbbox())


def scaled(*shares: float) -> list[float]:
    return [share * SIDE for share in shares]


def about(size: tuple[float, ...], random: Generator) -> tuple[float, float]:
    return size[0] * random.uniform(0.88, 1.1), size[1] * random.uniform(0.88, 1.12)
