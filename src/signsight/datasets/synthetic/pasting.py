"""Put a face into a picture as a camera would see it: slanted, lit, and on its post."""

import math
from io import BytesIO

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from PIL import Image, ImageDraw

from signsight.datasets.synthetic import lettering
from signsight.datasets.synthetic.chance import colour, log_uniform, pick
from signsight.datasets.synthetic.faces import Face

_CORNERS = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)], float)


def posed(face: Face, side: float, random: Generator) -> Image.Image:
    """The face turned in space, as RGBA that it fills. Its longer edge is about `side`."""
    boldness = pick((0.15, 0.15, 0.4, 0.4, 0.7, 1, 1, 1.15), random)
    turn = random.normal(0, 0.23) * boldness
    if face.may_hang_askew and random.random() < 0.06:
        turn = random.uniform(-0.75, 0.75)
    cos, sin = math.cos(turn), math.sin(turn)
    squeeze = np.array([face.aspect, 1]) * np.cos(random.uniform(0, (1.05, 0.7)) * boldness)
    shear, (tilt_x, tilt_y) = random.normal(0, 0.2) * boldness, random.normal(0, 0.08, 2) * boldness
    forward = np.array([(cos, -sin, 0), (sin, cos, 0), (0, 0, 1)]) @ np.array(
        [(squeeze[0], 0, 0), (shear * squeeze[0], squeeze[1], 0), (tilt_x, tilt_y, 1)]
    )
    corners = np.c_[_CORNERS, np.ones(4)] @ forward.T
    corners = corners[:, :2] / corners[:, 2:]
    low, extent = corners.min(0), np.ptp(corners, axis=0)
    picture = face.picture
    if side < 0.7 * picture.width:  # The transform does not antialias.
        picture = picture.resize((round(side * 1.2),) * 2, Image.Resampling.BILINEAR)
    scale, half = side / 2 / squeeze.max(), picture.width / 2
    backward = (
        np.array([(half, 0, half), (0, half, half), (0, 0, 1)])
        @ np.linalg.inv(forward)
        @ np.array([(1 / scale, 0, low[0]), (0, 1 / scale, low[1]), (0, 0, 1)])
    )
    size = tuple(np.ceil(extent * scale).astype(int).tolist())
    data = (backward / backward[2, 2]).ravel()[:8].tolist()
    sign = picture.transform(size, Image.Transform.PERSPECTIVE, data, Image.Resampling.BILINEAR)
    sign = sign.crop(sign.getbbox())
    sign.info["board"] = face.board
    return sign


def paste(
    picture: Image.Image,
    sign: Image.Image,
    centre: tuple[float, float],
    random: Generator,
    *,
    alone: bool = True,
) -> NDArray[np.float64]:
    """Paste a posed sign, and return its box. Only one that is `alone` may get a post."""
    left, top = round(centre[0] - sign.width / 2), round(centre[1] - sign.height / 2)
    right, bottom = left + sign.width, top + sign.height
    pen = ImageDraw.Draw(picture)
    if (board := sign.info["board"]) is not None:
        rim = sign.width * random.uniform(0.03, 0.25) * alone
        pen.rectangle((left - rim, top - rim, right + rim, bottom + rim), (board,) * 3)
    elif random.random() < 0.5 and alone:
        foot = centre[0] + random.normal(0, 0.1) * sign.width, bottom + 3 * sign.height
        grey = (int(random.integers(40, 200)),) * 3
        pen.line((*centre, *foot), grey, max(1, round(sign.height * random.uniform(0.07, 0.16))))
    gain = log_uniform(0.3, 1.25, random) if random.random() < 0.6 else 1
    haze = random.uniform(0, 70) * (random.random() < 0.3)
    lit = Image.blend(Image.new("RGB", sign.size, (round(haze),) * 3), sign.convert("RGB"), gain)
    picture.paste(lit, (left, top), sign)
    return np.array([left, top, right, bottom], float)


def add_plate(picture: Image.Image, box: NDArray[np.float64], random: Generator) -> None:
    """A supplementary plate under a sign's box."""
    left, top, right, bottom = box.tolist()
    plate = Image.new(
        "RGB", (48, 28), pick(((255,) * 3, (204,) * 3, (153,) * 3, colour(random)), random)
    )
    ImageDraw.Draw(plate).rectangle((1, 1, 46, 26), outline="black")
    lettering.stamp(plate, lettering.word(random), "black", (0.8, 0.4))
    width, height = (right - left) * random.uniform((0.7, 0.35), (1.1, 0.7))
    corner = round((left + right - width) / 2), round(bottom + (bottom - top) * random.random() / 9)
    picture.paste(plate.resize((math.ceil(width), math.ceil(height))), corner)


def compressed(picture: Image.Image, random: Generator) -> Image.Image:
    encoded = BytesIO()
    picture.save(encoded, "JPEG", quality=int(random.integers(25, 90)))
    return Image.open(encoded, formats=["JPEG"]).convert("RGB")
