"""What stands behind a sign, and what a picture shows when it shows none."""

from collections.abc import Sequence
from functools import cache
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from numpy.random import Generator
from PIL import Image, ImageDraw, ImageFilter, ImageOps

from signsight import images
from signsight.boxes import NO_BOXES, Boxes, intersections
from signsight.datasets.synthetic import lettering
from signsight.datasets.synthetic.chance import colour, log_uniform, pick
from signsight.datasets.synthetic.lots import in_lots

Backdrop = tuple[Image.Image, Boxes]
"""A picture, and the (n, 4) boxes of the signs on it."""

_SAMPLES = {
    "sklearn": ("datasets/images/china.jpg", "datasets/images/flower.jpg"),
    "matplotlib": (
        "mpl-data/sample_data/grace_hopper.jpg",
        "mpl-data/sample_data/Minduka_Present_Blue_Pack.png",
        "mpl-data/sample_data/logo2.png",
    ),
}


class Scenery:
    """Patches of the given albums of photos, of sample pictures, and of made-up clutter."""

    def __init__(
        self, albums: Sequence[Sequence[Backdrop]], random: Generator, clutter: int = 60
    ) -> None:
        made = [(x, NO_BOXES) for x in in_lots(_clutter, [320] * clutter, 4, random)]
        self.albums = [*albums, made, _samples()]
        # Of two albums, each counts the same, however many pictures it has.
        self._sources = [*albums] * 4 + [made] * 3 + [_samples()]

    def patch(self, side: int, random: Generator) -> Image.Image:
        """A square that shows no marked sign."""
        if random.random() < 0.08:
            return _plain(side, random)
        while True:
            picture, boxes = pick(pick(self._sources, random), random)
            reach = min(log_uniform(side / 3, side * 6, random), *picture.size)
            x, y = random.random(2) * (np.array(picture.size) - reach)
            box = x, y, x + reach, y + reach
            if not len(boxes) or not intersections(np.array([box]), boxes).any():
                break
        patch = picture.resize((side, side), Image.Resampling.BILINEAR, box, reducing_gap=1.5)
        return recoloured(patch, random)


def recoloured(patch: Image.Image, random: Generator) -> Image.Image:
    """Other seasons, things of other colours, and old photos."""
    if (kind := random.random()) < 0.3:
        bands = patch.split()
        order = random.permutation(3) if kind < 0.24 else [random.integers(3)] * 3
        patch = Image.merge("RGB", [bands[index] for index in order])
    if random.random() < 0.5:
        patch = ImageOps.autocontrast(patch, preserve_tone=random.random() < 0.7)
    return (
        patch.transpose(Image.Transpose(int(random.integers(7))))
        if random.random() < 0.4
        else patch
    )


@cache
def _samples() -> list[Backdrop]:
    return [
        (images.load(_home(package) / name), NO_BOXES)
        for package, names in _SAMPLES.items()
        for name in names
    ]


def _home(package: str) -> Path:
    """Found without importing the package, which would take a second."""
    if (found := find_spec(package)) is None:
        raise ModuleNotFoundError(name=package)
    return Path(str(found.origin)).parent


def _plain(side: int, random: Generator) -> Image.Image:
    """Paper or sky."""
    if random.random() < 0.5:
        return Image.new(
            "RGB", (side, side), pick(((255,) * 3, (255,) * 3, colour(random)), random)
        )
    sky = random.uniform((20, 70, 150), (170, 200, 255)) + random.normal(0, 25, (3, 2, 1))
    return Image.fromarray(sky.clip(0, 255).astype(np.uint8)).resize((side, side), 3)


def _clutter(side: int, random: Generator) -> Image.Image:
    """Shapes and words of all sizes that hide each other, which gives the statistics of a photo."""
    picture = _plain(side, random)
    pen = ImageDraw.Draw(picture)
    palette = [colour(random) for _ in range(random.integers(2, 12))] + [(255,) * 3, (0,) * 3]
    palette.append(pick(((200, 25, 30), (25, 80, 170), (245, 190, 20), (60, 120, 40)), random))
    # Many small shapes of one kind are a texture: gravel, twigs, leaves or stars.
    only = random.uniform(0, 0.85) if random.random() < 0.4 else None
    largest, count = (side / 3, (10, 400)) if only is None else (side / 12, (100, 1500))
    if only is not None and random.random() < 0.4:
        picture.paste(pick(palette, random), (0, 0, side, side))
    reaches = [log_uniform(3, largest, random) for _ in range(int(log_uniform(*count, random)))]
    for reach in sorted(reaches, reverse=True):
        centre, kind = random.uniform(0, side, 2), only or random.random()
        ink, edge = pick(palette, random), pick(palette, random)
        half = reach * np.exp(random.normal(0, 0.25, 2))
        box = [*(centre - half), *(centre + half)]
        corners = (centre + reach * random.normal(size=(random.integers(3, 6), 2))).ravel().tolist()
        if kind < 0.3:
            pen.ellipse(box, ink, edge, int(reach * random.uniform(-0.3, 0.4)))
        elif kind < 0.45:
            pen.rectangle(box, ink, edge, int(reach * random.uniform(0, 0.2)))
        elif kind < 0.65:
            pen.polygon(corners, ink)
        elif kind < 0.85:
            pen.line(corners, ink, 1 + int(reach * random.uniform(0, 0.2)))
        else:
            mask = pick((lettering.word, lettering.symbol), random)(random)
            size = 2 * reach / side * np.array(mask.size) / max(mask.size)
            lettering.stamp(picture, mask, ink, tuple(size), tuple(centre / side))
    if random.random() < 0.25:
        return picture
    picture = picture.filter(ImageFilter.GaussianBlur(log_uniform(0.3, 3, random)))
    grain = sum(
        np.asarray(Image.fromarray(random.normal(size=(n, n)).astype("f")).resize(picture.size, 2))
        for n in (5, 20, 80, 200)
    )
    shaded = np.asarray(picture) * np.exp(grain * random.uniform(0, 0.25))[..., None]
    return Image.fromarray(shaded.clip(0, 255).astype(np.uint8))
