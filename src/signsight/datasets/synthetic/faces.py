"""The faces that are pasted into scenery: designs restyled and worn, and real signs cut out."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from operator import mul

import numpy as np
from numpy.random import Generator
from PIL import Image, ImageFilter
from scipy import ndimage

from signsight.catalog import Label
from signsight.datasets.dataset import Split
from signsight.datasets.synthetic.blanks import ARROWS, TURNS
from signsight.datasets.synthetic.chance import pick
from signsight.datasets.synthetic.designs import SIDE, Designs
from signsight.datasets.synthetic.inventions import invented
from signsight.datasets.synthetic.lots import in_lots
from signsight.datasets.synthetic.variants import variant
from signsight.datasets.synthetic.wear import worn

_Y, _X = np.mgrid[-1 : 1 : SIDE * 1j, -1 : 1 : SIDE * 1j].astype(np.float32)
# White, black, and the red and blue of the designs. Four colours fix one affine map.
_PALETTE = np.array([(255, 255, 255), (0, 0, 0), (193, 18, 28), (21, 72, 137)], float)
_FROM_PALETTE = np.linalg.inv(np.c_[_PALETTE, np.ones(4)])
_POINTING = (*ARROWS, *TURNS, "108", "110")
_ON_GANTRIES = ("101", "114", "123", "274", "276", "277", "278", "280", "281", "282")
_LOT = 40


@dataclass(frozen=True)
class Face:
    picture: Image.Image
    """RGBA, filled by the sign and at most 80 pixels a side."""
    aspect: float
    """The sign's width over its height."""
    class_id: int
    """One past the last class for a sign that has none."""
    board: int | None = None
    """The grey of the board that it is shown on, if any."""
    may_hang_askew: bool = False
    """False where a turn could make it another sign."""


def drawn_faces(
    drawings: Mapping[int, Sequence[Image.Image]],
    labels: Sequence[Label],
    each: int,
    random: Generator,
) -> list[Face]:
    """`each` faces for every class id that has drawings."""

    def draw(class_id: int, random: Generator) -> Face:
        code, design = labels[class_id].code, pick(drawings[class_id], random)
        face = variant(code, design, random) if code else design
        if code and code.partition("-")[0] in _ON_GANTRIES and random.random() < 0.1:
            return _lit_up(face, class_id, random)
        made = _restyled(face, class_id, random, foreign=bool(code))
        return replace(made, may_hang_askew=bool(code) and code not in _POINTING)

    return list(in_lots(draw, [i for i in drawings for _ in range(each)], _LOT, random))


def other_faces(designs: Designs, count: int, class_id: int, random: Generator) -> list[Face]:
    """Signs without a class: invented ones, and the designs that are not catalogued."""
    others = designs.by_code().get(None, [])

    def draw(index: int, random: Generator) -> Face:
        design = pick(others, random) if others and index % 5 == 0 else invented(designs, random)
        return replace(_restyled(design, class_id, random, foreign=True), may_hang_askew=True)

    return list(in_lots(draw, range(count), _LOT, random))


def real_faces(
    crops: Split, outlines: Mapping[int, Sequence[Image.Image]], count: int, random: Generator
) -> list[Face]:
    """Signs cut out of crops along their design's outline.

    The crops must have GTSRB's border: a tenth of the sign, and at least five pixels.
    """
    usable = np.isin(crops.class_ids, list(outlines)) & (crops.native_sizes.min(1) >= 36)
    weights = usable / np.bincount(crops.class_ids)[crops.class_ids]
    if not usable.any():
        return []

    def cut(index: int, random: Generator) -> Face:
        side, native = crops.pictures.shape[1], crops.native_sizes[index]
        x, y = (side * np.maximum(5 / native, 1 / 12)).tolist()
        sign = Image.fromarray(crops.pictures[index]).resize(
            (64, 64), Image.Resampling.BICUBIC, (x, y, side - x, side - y)
        )
        sign = Image.eval(sign, partial(mul, 235 / max(40, int(np.asarray(sign).max()))))
        sign = worn(sign, random) if random.random() < 0.3 else sign
        outline = outlines[int(crops.class_ids[index])][0]
        sign.putalpha(outline.getchannel("A").resize(sign.size))
        return Face(sign, outline.width / outline.height, int(crops.class_ids[index]))

    chosen = random.choice(len(crops), count, p=weights / weights.sum())
    return list(in_lots(cut, chosen.tolist(), _LOT, random))


def _restyled(design: Image.Image, class_id: int, random: Generator, *, foreign: bool) -> Face:
    face = design.resize((SIDE, SIDE), Image.Resampling.BILINEAR)
    if random.random() < 0.75:
        face = _bent(face, random)
    alpha, paint = face.getchannel("A"), face.convert("RGB")
    if random.random() < 0.5:  # Bolder or lighter strokes.
        pixels, extreme = np.asarray(paint), pick((np.minimum, np.maximum), random)
        for axis in (0, 1):
            pixels = extreme(pixels, np.roll(pixels, 1, axis))
        paint = Image.fromarray(pixels)
    if random.random() < 0.3:
        paint = worn(paint, random)
    paint = _repainted(paint.reduce(2), random, foreign=foreign)
    if random.random() < 0.15:
        paint = paint.filter(ImageFilter.GaussianBlur(random.uniform(0.5, 1.2)))
    paint.putalpha(alpha.reduce(2))
    return Face(paint, design.width / design.height, class_id)


def _lit_up(design: Image.Image, class_id: int, random: Generator) -> Face:
    """As a gantry shows it: thin strokes of lamps on black, and white where the sign is black."""
    pixels = np.asarray(_bent(design.resize((SIDE, SIDE)), random)).astype(int)
    solid = pixels[..., 3] > 128
    red = solid & (pixels[..., 0] - pixels[..., 1] > 70)
    ink = solid & ~red & (pixels[..., :3].max(2) < 170)
    red = ndimage.binary_erosion(red, iterations=int(random.integers(1, 5)))
    ink = ndimage.binary_erosion(ink) if random.random() < 0.6 else ink
    pitch = random.uniform(40, 90)
    lamps = np.sin(pitch * _X) * np.sin(pitch * _Y) > pick((-2, -0.2), random)
    lit = np.full((SIDE, SIDE, 3), random.uniform(0, 50))
    lit[red & lamps] = random.uniform((200, 20, 20), (255, 110, 100))
    lit[ink & lamps] = random.uniform((220, 200, 150), 255)
    paint = Image.fromarray(lit.astype(np.uint8)).reduce(2)
    paint.putalpha(Image.fromarray(pixels[..., 3].astype(np.uint8)).reduce(2))
    return Face(paint, design.width / design.height, class_id, round(lit[0, 0, 0]))


def _bent(face: Image.Image, random: Generator) -> Image.Image:
    """Grow, shift and ripple the pictogram, and with it narrow or widen the border."""
    solid = np.asarray(face.getchannel("A")) > 128
    middle = _Y[solid].mean() if solid.any() else 0
    # 1 in the middle of the sign, and 0 on its outline, which therefore stays as it is.
    inside = np.minimum(_depth(solid, 0), _depth(solid, 1))
    weight = np.sqrt(inside / max(inside.max(), 1)).astype(np.float32)
    ripples = random.normal(0, random.uniform(0, 0.045), (2, 6, 6)).astype(np.float32)
    x, y = (np.asarray(Image.fromarray(r).resize(face.size, 3)) for r in ripples)
    zoom = random.uniform(-0.16, 0.2) + random.uniform(-0.08, 0.08, 2)
    columns = _X + weight * (zoom[0] * _X + random.normal(0, 0.06) * (_Y - middle) + x)
    rows = _Y + weight * (zoom[1] * (_Y - middle) + y + random.normal(0, 0.02))
    places = (((np.stack([rows, columns]) + 1) * (SIDE - 1) / 2).round()).clip(0, SIDE - 1)
    packed = np.asarray(face).view(np.uint32).ravel()[(places[0] * SIDE + places[1]).astype(int)]
    return Image.fromarray(packed.view(np.uint8).reshape(SIDE, SIDE, 4))


def _depth(solid: np.ndarray, axis: int) -> np.ndarray:
    before = solid.cumsum(axis, np.int16)
    return np.minimum(before, before.max(axis, keepdims=True) - before)


def _repainted(paint: Image.Image, random: Generator, *, foreign: bool) -> Image.Image:
    white, black = np.full(3, random.uniform(200, 255)), np.full(3, random.uniform(0, 55))
    red = random.uniform((150, 0, 0), (255, 60, 55))
    blue = np.array([random.uniform(0, 0.25), random.uniform(0.2, 0.68), 1]) * random.uniform(
        110, 245
    )
    if random.random() < 0.15:  # Bleached by the sun.
        red, blue = (ink + random.uniform(0, 0.55) * (white - ink) for ink in (red, blue))
    matrix = (_FROM_PALETTE @ np.stack([white, black, red, blue])).T
    pixels = np.asarray(paint).astype(np.float32)
    painted = pixels @ matrix[:, :3].T.astype(np.float32) + matrix[:, 3].astype(np.float32)
    # The affine map would take yellow and green far from themselves.
    keep = ((pixels[..., 1] - pixels[..., 2] - 10) / 40).clip(0, 1)[..., None]
    painted += keep * (pixels * random.uniform((0.85, 0.75, 1), (1.05, 1.2, 1.5)) - painted)
    is_red = (pixels[..., 0] - pixels[..., 1:].max(2) > 100).mean() > 0.12
    has_ink = (pixels[24:60, 24:56].max(2) < 80).mean() > 0.05
    if foreign and is_red and has_ink and random.random() < 0.12:  # As in Sweden or Poland.
        painted *= np.array([1, random.uniform(0.7, 0.92), random.uniform(0, 0.3)])
    return Image.fromarray(painted.clip(0, 255).astype(np.uint8))
