"""Signs as other countries, decades and makers draw them.

With one design a class, a network would learn that very drawing.
"""

import numpy as np
from numpy.random import Generator
from PIL import Image, ImageDraw, ImageOps

from signsight.datasets.artwork import CODES, sign_face
from signsight.datasets.synthetic import lettering, pictograms
from signsight.datasets.synthetic.blanks import (
    ARROWS,
    BLACK,
    RED,
    TURNS,
    WHITE,
    about,
    direction,
    frame,
    scaled,
    scribble,
    slash,
    speed,
)
from signsight.datasets.synthetic.chance import colour, pick
from signsight.datasets.synthetic.designs import SIDE, cut_out
from signsight.datasets.synthetic.lettering import stamp

_BANS = ("251", "253", "254", "255", "257-51", "259")
# The unit, and the number's size and centre.
_MEASURES = {
    "262": ("t", (0.56, 0.34), (0.5, 0.5)),
    "263": ("t", (0.3, 0.24), (0.5, 0.33)),
    "264": ("m", (0.46, 0.36), (0.5, 0.5)),
    "265": ("m", (0.58, 0.32), (0.5, 0.5)),
    "266": ("m", (0.26, 0.14), (0.5, 0.66)),
}


def variant(code: str, design: Image.Image, random: Generator) -> Image.Image:
    """The design itself, or a look-alike with the same meaning."""
    face, (family, _, number) = design.copy(), code.partition("-")
    if random.random() < (0.2 if code in _MEASURES else 0.5):
        return face
    if family in ("274", "275", "278", "279"):
        return speed(family, number, random)
    if code in ARROWS or code in TURNS:
        return direction(code, random)
    if code in pictograms.WARNINGS:
        return _warning(code, random)
    if code == "131":
        return _signals(random)
    if code == "215":
        face, ink = frame("disc", random)
        stamp(face, pictograms.roundabout(random), ink, about((0.74, 0.74), random))
        return ImageOps.mirror(face) if random.random() < 0.2 else face  # Driving on the left.
    if code == "240":  # Abroad the bicycle is on top.
        halves = [
            design.crop((0.2 * SIDE, y * SIDE, 0.8 * SIDE, (y + 0.37) * SIDE)) for y in (0.53, 0.1)
        ]
        face, _ = frame("disc", random)
        for half, y in zip(halves, (0.3, 0.71), strict=True):
            stamp(
                face,
                half.getchannel("R").point(lambda v: 255 * (v > 140)),
                WHITE,
                (0.6, 0.37),
                (0.5, y),
            )
    elif code in _MEASURES:
        unit, size, centre = _MEASURES[code]
        value = f"{random.integers(2, 41)}" if unit == "t" else f"{random.integers(18, 50) / 10:g}"
        value = f"{value[0]},5" if unit == "t" and random.random() < 0.5 else value
        stamp(face, Image.new("L", (1, 1), 255), WHITE, (size[0] + 0.04, size[1] + 0.04), centre)
        if "," in value and random.random() < 0.3:  # As in Belgium and France: 3t5.
            value, unit = value.replace(",", unit), ""
        written = lettering.text(value.replace(".", pick(",.", random)) + unit, random)
        stamp(face, written, BLACK, size, centre)
    elif code == "206":
        ImageDraw.Draw(face).rectangle(scaled(0.07, 0.29, 0.93, 0.71), _pixel(face, 0.5, 0.15))
        stamp(face, lettering.text("STOP", random), WHITE, about((0.76, 0.32), random))
    elif code == "205" and random.random() < 0.4:
        words = lettering.text(pick(("YIELD", "GIVE WAY"), random), random)
        stamp(face, words, pick((RED, BLACK), random), about((0.38, 0.13), random), (0.5, 0.28))
    elif code == "267":
        _adorn_bar(face, random)
    elif code in _BANS and random.random() < 0.4:
        slash(face, random)
    return face


def drawn_designs() -> dict[str, Image.Image]:
    """The signs that signsight can draw with no file, by StVO number."""
    random = np.random.default_rng(0)
    speeds = {f"274-{n}": speed("274", str(n), random) for n in range(20, 131, 10)}
    turns = {code: direction(code, random) for code in TURNS}
    return speeds | turns | {code: cut_out(sign_face(code)) for code in CODES}


def _pixel(face: Image.Image, x: float, y: float) -> tuple[int, ...]:
    return tuple(np.asarray(face)[int(y * face.height), int(x * face.width)].tolist())


def _warning(code: str, random: Generator) -> Image.Image:
    face, ink = frame("triangle", random)
    mask, size = pictograms.warning(code, random)
    width, height = about(size, random)
    stamp(face, mask, ink, (width, height), (0.5, random.uniform(0.8, 0.86) - height / 2))
    return face


def _signals(random: Generator) -> Image.Image:
    face, ink = frame("triangle", random)
    pen, radius = ImageDraw.Draw(face), random.uniform(0.055, 0.072) * SIDE
    heights = 0.62 * face.height + 2.2 * radius * np.array([-1, 0, 1])
    if random.random() < 0.6:
        reach = 1.3 * radius
        box = (SIDE / 2 - reach, heights[0] - reach, SIDE / 2 + reach, heights[2] + reach)
        pen.rounded_rectangle(box, random.uniform(0, reach), ink)
    for y, lamp in zip(heights, (RED, "#f7b500", "#008754"), strict=True):
        pen.circle((SIDE / 2, y), radius, lamp)
    return face


def _adorn_bar(face: Image.Image, random: Generator) -> None:
    """A no-entry sign bears words in some countries, and street art in many."""
    if random.random() < 0.3:
        for words, y in zip(
            pick((("DO NOT", "ENTER"), ("NO", "ENTRY")), random), (0.27, 0.73), strict=True
        ):
            size = about((0.1 * len(words), 0.14), random)
            stamp(face, lettering.text(words, random), WHITE, size, (0.5, y))
    else:
        figure = pick((scribble, lettering.symbol), random)(random)
        extent, centre = random.uniform(0.2, 0.6, 2), random.uniform(0.38, 0.62, 2)
        stamp(
            face,
            figure,
            pick((BLACK, BLACK, None), random) or colour(random),
            tuple(extent),
            tuple(centre),
        )
