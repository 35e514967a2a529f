"""The pictograms of warning signs as masks, each time in another hand.

Points are complex numbers in a unit square, with y pointing down.
"""

from collections.abc import Callable, Iterable

import numpy as np
from numpy.random import Generator
from PIL import Image, ImageDraw, ImageOps

from signsight.datasets.synthetic.chance import pick

_UNIT, _RIM = 80, 30


class Sketch:
    def __init__(self, random: Generator) -> None:
        self.random = random
        self._mask = Image.new("L", (_UNIT + 2 * _RIM,) * 2)
        self._pen = ImageDraw.Draw(self._mask)

    def between(self, low: float, high: float) -> float:
        return self.random.uniform(low, high)

    def maybe(self, chance: float) -> bool:
        return self.random.random() < chance

    def near(self, *points: complex, by: float = 0.025) -> list[complex]:
        return [point + complex(*self.random.normal(0, by, 2)) for point in points]

    def dot(self, centre: complex, radius: float, ink: int = 255) -> None:
        self._pen.circle(_placed([centre])[0], radius * _UNIT, ink)

    def shape(self, points: Iterable[complex], ink: int = 255) -> None:
        self._pen.polygon(_placed(points), ink)

    def line(self, points: Iterable[complex], width: float) -> None:
        self._pen.line(_placed(points), 255, max(1, round(width * _UNIT)), "curve")

    def limb(self, points: list[complex], width: float) -> None:
        """A line with round ends."""
        self.line(points, width)
        for end in (points[0], points[-1]):
            self.dot(end, width / 2)

    def arrow(self, path: list[complex], width: float, head: float) -> None:
        way = (path[-1] - path[-2]) / abs(path[-1] - path[-2]) * head
        self.line(path, width)
        self.shape([path[-1] + way * corner for corner in (0.9, -0.1 + 0.65j, -0.1 - 0.65j)])

    def mask(self) -> Image.Image:
        return self._mask.crop(self._mask.getbbox())


def _placed(points: Iterable[complex]) -> list[tuple[float, float]]:
    return [(_RIM + _UNIT * point.real, _RIM + _UNIT * point.imag) for point in points]


def _down(angle: float) -> complex:
    """Turned from straight down towards the right."""
    return complex(np.sin(angle), np.cos(angle))


def _person(pen: Sketch, x: float, height: float, pace: float, weight: float) -> complex:
    """Going left. Returns the hand that swings behind."""
    hip, lean = complex(x, 1 - 0.44 * height), pace * pen.between(-0.1, 0.55)
    shoulder = hip - 0.3 * height * _down(lean)
    pen.limb([hip, shoulder], 1.9 * weight * height)
    pen.dot(shoulder - height * (0.1 + weight) * _down(lean), height * pen.between(0.07, 0.11))
    for side in (-1, 1):
        swing = side * pace * pen.between(0.5, 1.1)
        knee = hip + 0.24 * height * _down(swing)
        foot = knee + 0.24 * height * _down(swing + pace * pen.between(0, 1.2))
        pen.limb([hip, knee, foot], weight * height)
        elbow = shoulder + 0.17 * height * _down(1.3 * swing)
        hand = elbow + 0.17 * height * _down(1.3 * swing - pace * pen.between(0, 1.2))
        pen.limb([shoulder, elbow, hand], 0.7 * weight * height)
    if pen.maybe(0.3):  # A skirt or a coat.
        pen.shape([shoulder, hip + height * (0.1j - 0.17), hip + height * (0.1j + 0.17)])
    return hand


def _pedestrian(pen: Sketch) -> None:
    _person(pen, 0.5, 1, pen.between(0.3, 0.6), pen.between(0.07, 0.11))


def _children(pen: Sketch) -> None:
    pace, weight = pen.between(0.3, 1), pen.between(0.07, 0.15)
    heights = pen.random.permutation([1, pen.between(0.65, 0.9)])
    for x, height in zip((0.25, pen.between(0.65, 0.85)), heights, strict=True):
        hand = _person(pen, x, height, pace, weight)
        if pen.maybe(0.25):  # A school bag.
            pen.line([hand, hand + 0.13j], 0.15)


def _worker(pen: Sketch) -> None:
    weight = pen.between(0.07, 0.12)
    hip, shoulder, hand, blade = pen.near(0.25 + 0.52j, 0.47 + 0.27j, 0.52 + 0.6j, 0.76 + 0.8j)
    pen.limb([hip, shoulder], 1.9 * weight)
    pen.dot(shoulder + pen.between(0.08, 0.15) - 0.15j, pen.between(0.065, 0.09))
    pen.limb([hip, *pen.near(0.17 + 0.77j), 0.05 + 1j], weight)
    pen.limb([hip, *pen.near(0.42 + 0.72j), 0.4 + 1j], weight)
    pen.limb([shoulder, hand], 0.7 * weight)
    pen.limb([shoulder, *pen.near(0.22 + 0.25j, 0.18 + 0.42j)], 0.7 * weight)
    pen.line([0.15 + 0.38j, blade], 0.04)
    pen.shape([0.58 + 1.03j, *pen.near(0.78 + 0.75j, 0.9 + 0.64j, 1.02 + 0.76j), 1.2 + 1.03j])


def _bend(pen: Sketch) -> None:
    """To the left."""
    radius, width = pen.between(0.12, 0.45), pen.between(0.15, 0.27)
    turn = np.linspace(0, pen.between(0.85, 1.6), 7)
    arc = complex(0.7 - radius, pen.between(0.35, 0.5)) + radius * np.exp(-1j * turn)
    path = [0.7 + 1j, *arc, arc[-1] - 1j * np.exp(-1j * turn[-1]) * pen.between(0.45, 0.55)]
    path[-1] += (arc[-1] - path[-1]) * radius
    _road(pen, path, width)


def _double_bend(pen: Sketch) -> None:
    """First to the left."""
    slope = pen.between(-0.15, 0.2) * 1j
    path = [0.7 + 1.05j, *pen.near(0.7 + 0.55j - slope, 0.3 + 0.5j + slope, 0.3 + 0.1j)]
    _road(pen, [*path, path[-1] + pen.between(0, 0.15) - 0.1j], pen.between(0.14, 0.22))


def _road(pen: Sketch, path: list[complex], width: float) -> None:
    pen.arrow(path, width, width * pick((0.01, 0.01, 0.75, 1.5), pen.random))
    if pen.maybe(0.4):  # A forked foot.
        pen.shape([path[0] + width * corner for corner in (0.1j - 0.6, -0.5j, 0.1j + 0.6)], 0)


def _bumps(pen: Sketch) -> None:
    along, count = np.linspace(0, 1, 40), pick((2, 2, 2, 3), pen.random)
    start, floor = pen.between(0, 0.12), pen.between(0.03, 0.14)
    waves = np.sin(np.pi * count * ((along - start) / (1 - 2 * start)).clip(0, 1))
    top = floor + 0.2 * np.abs(waves) ** pen.between(0.6, 2)
    pen.shape([0.5j, *(along + 1j * (0.5 - top)), 1 + 0.5j])


def _skid(pen: Sketch) -> None:
    tilt = np.exp(1j * pen.between(-0.45, 0.45)) * pen.between(0.85, 1.15)

    def car(*points: complex) -> list[complex]:
        return [0.5 + 0.28j + tilt * point for point in points]

    pen.shape(car(-0.25 + 0.14j, -0.25, -0.17 - 0.22j, 0.17 - 0.22j, 0.25, 0.25 + 0.14j))
    pen.shape(car(-0.18 - 0.04j, -0.13 - 0.18j, 0.13 - 0.18j, 0.18 - 0.04j), 0)
    along, width, crossed = np.linspace(0, 1, 16), pen.between(0.04, 0.1), pen.maybe(0.6)
    waves, phase, spread = pen.between(5, 9), pen.between(0, 6), pen.between(0.08, 0.3)
    for side in (-1, 1):
        pen.line(car(0.17 * side + 0.1j, 0.17 * side + 0.24j), 0.1)
        sway = spread * along**0.5 * np.sin(waves * along + phase + crossed * side)
        pen.line(0.5 + side * (0.17 + 0.1 * along) + sway + 1j * (0.6 + 0.4 * along), width)


def _exclamation(pen: Sketch) -> None:
    top, foot = 0.12, pen.between(0.04, 0.12)
    pen.shape([0.5 - top + 0.1j, 0.5 + top + 0.1j, 0.5 + foot + 0.68j, 0.5 - foot + 0.68j])
    if pen.maybe(0.6):
        pen.dot(0.5 + 0.1j, top)
    pen.dot(0.5 + 0.9j, pen.between(0.1, 0.13))


def _snowflake(pen: Sketch) -> None:
    width, twig = pen.between(0.04, 0.09), pen.between(0.1, 0.2)
    forks = pick(((0.3,), (0.25,), (0.2, 0.35)), pen.random)
    for way in np.exp(1j * np.pi * (np.arange(6) / 3 + pick((0, 1 / 6), pen.random))):
        pen.line([0.5 + 0.5j, 0.5 + 0.5j + way / 2], width)
        for fork in forks:
            twigs = fork + twig * np.array([0.65 + 0.75j, 0, 0.65 - 0.75j])
            pen.line(0.5 + 0.5j + way * twigs, 0.85 * width)


def _deer(pen: Sketch) -> None:
    rump, chest, head = pen.near(0.72 + 0.66j, 0.36 + 0.52j, 0.25 + 0.27j, by=0.03)
    pen.limb([rump, chest], pen.between(0.14, 0.21))
    pen.limb([chest, head], 0.1)
    pen.limb([head, *pen.near(head - 0.12 + 0.03j)], 0.06)
    for _ in range(2):
        pen.line([chest, *pen.near(0.14 + 0.54j, 0.1 + 0.7j, by=0.05)], 0.045)
        pen.line([rump, *pen.near(0.84 + 0.8j, 1.02 + 0.95j, by=0.04)], 0.06)
        (tip,) = pen.near(head + 0.1 - 0.22j, by=0.06)
        pen.line([head, tip], 0.03)
        pen.line([(head + tip) / 2, *pen.near(tip - 0.1)], 0.025)


def _bicycle(pen: Sketch) -> None:
    width, radius = pen.between(0.025, 0.05), pen.between(0.18, 0.21)
    front, back = 0.2 + 0.8j, 0.8 + 0.8j
    for hub in (front, back):
        pen.dot(hub, radius)
        pen.dot(hub, radius - width, 0)
    bar, saddle, pedal = pen.near(0.31 + 0.5j, 0.63 + 0.52j, 0.53 + 0.8j, by=0.015)
    pen.line([front, bar, saddle, back, pedal, bar, bar - 0.1j, bar - 0.1j + 0.09], width)
    pen.line([pedal, saddle - 0.07j, saddle - 0.07j + 0.08], width)
    if pen.maybe(0.4):
        shoulder, knee = pen.near(0.48 + 0.17j, 0.47 + 0.55j)
        pen.limb([bar - 0.1j, shoulder, saddle - 0.1j, knee, pedal], pen.between(0.06, 0.11))
        pen.dot(shoulder - 0.06 - 0.13j, 0.07)


def _narrowing(pen: Sketch, sides: tuple[int, ...]) -> None:
    width, pinch, (high, low) = pen.between(0.09, 0.16), 0.17, pen.near(0.38j, 0.65j, by=0.04)
    for side in (-1, 1):
        outer, inner = 0.5 + side * 0.3, 0.5 + side * (0.3 - pinch * (side in sides))
        pen.line([inner, inner + 1j * high.imag, outer + 1j * low.imag, outer + 1j], width)


def _priority(pen: Sketch) -> None:
    width, bar = pen.between(0.2, 0.32), pen.between(0.5, 0.62) * 1j
    pen.arrow([0.5 + 1j, 0.5 + 0.25j], width, 0.75 * width)
    pen.shape([0.5 + 1j + width * corner for corner in (0.1j - 0.6, -0.4j, 0.1j + 0.6)], 0)
    pen.line([0.12 + bar, 0.88 + bar], pen.between(0.07, 0.15))


def roundabout(random: Generator) -> Image.Image:
    pen = Sketch(random)
    width, length, start = pen.between(0.09, 0.16), pen.between(1, 1.35), pen.between(-0.4, 0.4)
    for third in range(3):
        angles = start + third * 2 * np.pi / 3 - np.linspace(0, length, 8)
        pen.arrow([*(0.5 + 0.5j + 0.4 * np.exp(1j * angles))], width, 0.12 + 0.8 * width)
    return pen.mask()


# How to draw it, its size on the sign, and the chance that it is mirrored.
_WARNINGS: dict[str, tuple[Callable[[Sketch], None], tuple[float, float], float]] = {
    "101": (_exclamation, (0.11, 0.5), 0),
    "101-51": (_snowflake, (0.35, 0.4), 0),
    "103-10": (_bend, (0.25, 0.41), 0),
    "103-20": (_bend, (0.25, 0.41), 1),
    "105-10": (_double_bend, (0.21, 0.46), 0),
    "105-20": (_double_bend, (0.21, 0.46), 1),
    "112": (_bumps, (0.5, 0.17), 0),
    "114": (_skid, (0.4, 0.44), 0.5),
    "120": (lambda pen: _narrowing(pen, (-1, 1)), (0.25, 0.42), 0),
    "121-10": (lambda pen: _narrowing(pen, (1,)), (0.23, 0.42), 0),
    "121-20": (lambda pen: _narrowing(pen, (-1,)), (0.23, 0.42), 0),
    "123": (_worker, (0.45, 0.4), 0.25),
    "133": (_pedestrian, (0.25, 0.47), 0.5),
    "136": (_children, (0.42, 0.4), 0.5),
    "138": (_bicycle, (0.43, 0.33), 0.5),
    "142": (_deer, (0.42, 0.4), 0.5),
    "301": (_priority, (0.29, 0.46), 0),
}
WARNINGS = _WARNINGS.keys()


def warning(code: str, random: Generator) -> tuple[Image.Image, tuple[float, float]]:
    """The mask, and its size in shares of the sign."""
    (draw, size, mirrored), pen = _WARNINGS[code], Sketch(random)
    draw(pen)
    return ImageOps.mirror(pen.mask()) if pen.maybe(mirrored) else pen.mask(), size
