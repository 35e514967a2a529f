"""The page's sample pictures. All are drawn, so none needs a file or a licence."""

from collections.abc import Callable, Mapping
from functools import cache, partial
from io import BytesIO

import numpy as np
from PIL import Image, ImageDraw

from signsight.datasets.artwork import sign_face
from signsight.datasets.drawn import scene

STREET_SIGNS = {"274-50": (1130, 300, 150), "306": (905, 372, 92), "131": (268, 338, 124)}
"""By StVO number: the x and y of the sign's middle, and its size."""

_WIDTH, _HEIGHT, _HORIZON, _VANISHING_X = 1360, 800, 470, 640
_FINE = 2
"""Pillow draws without antialiasing, so the street is drawn this many times too large."""


def street(signs: Mapping[str, tuple[int, int, int]] = STREET_SIGNS) -> Image.Image:
    """A country road of 1360x800 pixels, with these signs beside it."""
    sky = np.linspace((104, 162, 224), (255, 255, 250), _HEIGHT).astype(np.uint8)[:, None]
    picture = Image.fromarray(sky).resize((_WIDTH * _FINE, _HEIGHT * _FINE))
    pen = ImageDraw.Draw(picture)

    def fill(colour: str, *points: tuple[float, float]) -> None:
        pen.polygon([(x * _FINE, y * _FINE) for x, y in points], colour)

    def strip(colour: str, left: float, right: float, far: float = 0, near: float = 1) -> None:
        """Along the road. `left` and `right` are where it would meet the picture's lower edge."""
        corners = [(left, far), (right, far), (right, near), (left, near)]
        depth = _HEIGHT - _HORIZON
        fill(
            colour,
            *[(_VANISHING_X + (x - _VANISHING_X) * t, _HORIZON + depth * t) for x, t in corners],
        )

    xs = np.linspace(0, _WIDTH, 120)
    for colour, rise, wave, phase in [("#a3bccf", 110, 170, 1), ("#86ab9c", 58, 120, 4)]:
        ridge = _HORIZON - rise * (1 + 0.4 * np.sin(xs / wave + phase) + 0.1 * np.sin(xs / 47))
        fill(colour, (0, _HEIGHT), *zip(xs, ridge, strict=True), (_WIDTH, _HEIGHT))
    strip("#8db463", -1e6, 1e6)
    strip("#c9c46e", -9000, -1500)
    strip("#79a456", 2300, 6000)
    strip("#b9b29b", -10, 1190)
    strip("#5a606a", 50, 1130)
    strip("#eceae2", 84, 104)
    strip("#eceae2", 1076, 1096)
    for distance in range(12):
        strip("#eceae2", 580, 600, 1 / (1.45 + distance * 1.1), 1 / (1.05 + distance * 1.1))
    for x, tall in [(520, 50), (760, 58), (470, 76), (806, 84), (400, 110), (1005, 150),
                    (1290, 280), (84, 300)]:  # fmt: skip
        foot = _HORIZON + tall * 0.2
        fill("#5b4636", *_upright(x, foot - tall / 4, foot, tall / 16))
        for tier, colour in enumerate(["#2c5a40", "#336849", "#3b7552"]):
            base, half = foot - tall * (0.12 + 0.22 * tier), tall * (0.24 - 0.05 * tier)
            fill(colour, (x - half, base), (x + half, base), (x, base - tall * 0.46))
    for x, y, size in signs.values():
        fill("#8a8d91", *_upright(x, y, _HORIZON + size * 1.15, size / 14))

    picture = picture.reduce(_FINE)
    for code, (x, y, size) in signs.items():
        face = sign_face(code).resize((size, size), Image.Resampling.LANCZOS)
        picture.paste(face, (x - size // 2, y - size // 2), face)
    return picture


def _upright(x: float, top: float, bottom: float, width: float) -> list[tuple[float, float]]:
    left, right = x - width / 2, x + width / 2
    return [(left, top), (right, top), (right, bottom), (left, bottom)]


_PAINTERS: dict[str, Callable[[], Image.Image]] = {
    "street": street,
    "stop": partial(scene, "206", 0, 320),
    "yield": partial(scene, "205", 0, 320),
    "keep-right": partial(scene, "222", 0, 320),
    "empty-road": partial(street, {}),
}
NAMES = tuple(_PAINTERS)


@cache
def jpeg(name: str) -> bytes:
    _PAINTERS[name]().save(encoded := BytesIO(), "jpeg", quality=92)
    return encoded.getvalue()
