"""Sign faces drawn from plain shapes. Coordinates run from -1 to 1, with y down."""

import math
from collections.abc import Callable, Sequence
from functools import cache, partial

from PIL import Image, ImageDraw, ImageFont

_SIDE = 512
_RED, _BLUE, _YELLOW, _GREEN = "#c1121c", "#154889", "#f7b500", "#008754"
_WHITE, _BLACK = "#f4f4f0", "#16161a"

Point = tuple[float, float]


def _arc(y: float, radius: float, start: int, end: int) -> list[Point]:
    angles = (math.radians(start + (end - start) * step / 16) for step in range(17))
    return [(0.5 + 0.5 * math.cos(angle), y + radius * math.sin(angle)) for angle in angles]


# One stroke each in a unit square, in the manner of the DIN lettering on German signs.
_DIGITS: dict[str, list[Point]] = {
    "0": [*_arc(0.26, 0.26, 180, 360), *_arc(0.74, 0.26, 0, 180), (0, 0.26)],
    "1": [(0.2, 0.17), (0.8, 0), (0.8, 1)],
    "3": [*_arc(0.24, 0.24, 195, 460), *_arc(0.74, 0.26, 260, 525)],
    "5": [(0.98, 0), (0.08, 0), (0.08, 0.47), *_arc(0.68, 0.32, 235, 520)],
    "7": [(0, 0.14), (0, 0), (1, 0), (0.3, 1)],
}


def _in_pixels(points: Sequence[Point]) -> list[Point]:
    return [((x + 1) * _SIDE / 2, (y + 1) * _SIDE / 2) for x, y in points]


class _Face:
    def __init__(self) -> None:
        self.image = Image.new("RGBA", (_SIDE, _SIDE))
        self._pen = ImageDraw.Draw(self.image)

    def polygon(self, points: Sequence[Point], colour: str, turn: float = 0) -> None:
        """`turn` is in degrees, clockwise about the centre."""
        cos, sin = math.cos(math.radians(turn)), math.sin(math.radians(turn))
        turned = [(x * cos - y * sin, x * sin + y * cos) for x, y in points]
        self._pen.polygon(_in_pixels(turned), colour)

    def regular(
        self, sides: int, radius: float, colour: str, turn: float = 0, y: float = 0
    ) -> None:
        angles = [math.radians(turn + 360 * corner / sides) for corner in range(sides)]
        self.polygon([(radius * math.sin(a), y - radius * math.cos(a)) for a in angles], colour)

    def disc(self, radius: float, colour: str, y: float = 0) -> None:
        self.regular(96, radius, colour, y=y)

    def bar(self, width: float, top: float, bottom: float, colour: str, turn: float = 0) -> None:
        half = width / 2
        self.polygon([(-half, top), (half, top), (half, bottom), (-half, bottom)], colour, turn)

    def stroke(self, points: Sequence[Point], width: float, colour: str) -> None:
        self._pen.line(_in_pixels(points), colour, round(width * _SIDE / 2), joint="curve")

    def text(self, text: str, width: float, height: float, colour: str) -> None:
        font = ImageFont.load_default(200)
        letters = Image.new("L", (200 * len(text), 300))
        ImageDraw.Draw(letters).text((10, 10), text, 255, font, stroke_width=4)
        size = round(width * _SIDE / 2), round(height * _SIDE / 2)
        corner = (_SIDE - size[0]) // 2, (_SIDE - size[1]) // 2
        self.image.paste(colour, corner, letters.crop(letters.getbbox()).resize(size))


def _no_vehicles(face: _Face) -> None:
    face.disc(1, _WHITE)
    face.disc(0.97, _RED)
    face.disc(0.73, _WHITE)


def _speed_limit(limit: str, face: _Face) -> None:
    _no_vehicles(face)
    width, height, pitch = (0.36, 0.66, 0.56) if len(limit) == 2 else (0.26, 0.58, 0.43)
    left = -(pitch * (len(limit) - 1) + width) / 2 - 0.05 * limit.startswith("1")
    for place, digit in enumerate(limit):
        line = [(left + place * pitch + x * width, (y - 0.5) * height) for x, y in _DIGITS[digit]]
        face.stroke(line, 0.115, _BLACK)


def _priority_road(face: _Face) -> None:
    for radius, colour in [(1, _BLACK), (0.98, _WHITE), (0.63, _BLACK), (0.6, _YELLOW)]:
        face.regular(4, radius, colour)


def _triangle(face: _Face, up: bool = True) -> None:
    for radius, colour in [(1.15, _WHITE), (1.09, _RED), (0.76, _WHITE)]:
        face.regular(3, radius, colour, turn=0 if up else 180, y=0.27 if up else -0.27)


def _stop(face: _Face) -> None:
    face.regular(8, 1.07, _WHITE, turn=22.5)
    face.regular(8, 1, _RED, turn=22.5)
    face.text("STOP", 1.56, 0.66, _WHITE)


def _no_entry(face: _Face) -> None:
    face.disc(1, _WHITE)
    face.disc(0.97, _RED)
    face.bar(1.6, -0.17, 0.17, _WHITE)


def _caution(face: _Face) -> None:
    _triangle(face)
    face.polygon([(-0.08, -0.18), (0.08, -0.18), (0.05, 0.36), (-0.05, 0.36)], _BLACK)
    face.disc(0.08, _BLACK, y=0.51)


def _traffic_signals(face: _Face) -> None:
    _triangle(face)
    for y, colour in [(-0.06, _RED), (0.22, _YELLOW), (0.5, _GREEN)]:
        face.disc(0.12, colour, y=y)


def _end_of_limits(face: _Face) -> None:
    face.disc(1, _WHITE)
    face.disc(0.96, _BLACK)
    face.disc(0.93, _WHITE)
    for x in (-0.2, -0.1, 0, 0.1, 0.2):
        stripe = [(x - 0.025, -0.93), (x + 0.025, -0.93), (x + 0.025, 0.93), (x - 0.025, 0.93)]
        face.polygon(stripe, _BLACK, turn=45)


def _arrow(turn: float, face: _Face) -> None:
    face.disc(1, _WHITE)
    face.disc(0.96, _BLUE)
    face.bar(0.26, -0.5, 0.78, _WHITE, turn)
    face.polygon([(0, -0.82), (0.42, -0.35), (0.42, 0), (0, -0.42), (-0.42, 0), (-0.42, -0.35)],
                 _WHITE, turn)  # fmt: skip


_PAINTERS: dict[str, Callable[[_Face], None]] = {
    **{f"274-{limit}": partial(_speed_limit, limit) for limit in ("30", "50", "70", "100")},
    "306": _priority_road,
    "205": partial(_triangle, up=False),
    "206": _stop,
    "250": _no_vehicles,
    "267": _no_entry,
    "101": _caution,
    "131": _traffic_signals,
    "282": _end_of_limits,
    "209-30": partial(_arrow, 0),
    "222": partial(_arrow, 135),
    "222-10": partial(_arrow, -135),
}
CODES = tuple(_PAINTERS)


@cache
def sign_face(code: str) -> Image.Image:
    """The RGBA face of the sign with this StVO number."""
    face = _Face()
    _PAINTERS[code](face)
    return face.image.reduce(2)  # Pillow draws without antialiasing.
