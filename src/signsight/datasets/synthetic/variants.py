"""Signs as other countries, decades and makers draw them, and signs that no model knows.

With one design a class, a network would learn that very drawing, and would give any red triangle
the nearest name.
"""

import numpy as np
from numpy.random import Generator
from PIL import Image, ImageDraw, ImageFilter, ImageOps

from signsight.datasets.artwork import CODES, sign_face
from signsight.datasets.synthetic import lettering
from signsight.datasets.synthetic.chance import colour, pick
from signsight.datasets.synthetic.designs import SIDE, Designs, cut_out
from signsight.datasets.synthetic.lettering import stamp

_RED, _BLUE, _WHITE, _BLACK = "#c1121c", "#154889", "#ffffff", "#000000"
_ARROWS = {"209-30": 0, "211": -90, "211-10": 90, "222": -135, "222-10": 135}
_TURNS = ("209", "209-10", "214", "214-10")
_BANS = ("251", "253", "254", "255", "257-51", "259")
# The unit, and the number's size and centre.
_MEASURES = {
    "262": ("t", (0.56, 0.34), (0.5, 0.5)),
    "263": ("t", (0.3, 0.24), (0.5, 0.33)),
    "264": ("m", (0.46, 0.36), (0.5, 0.5)),
    "265": ("m", (0.58, 0.32), (0.5, 0.5)),
    "266": ("m", (0.26, 0.14), (0.5, 0.66)),
}
# The plates that lend their figure to other countries' forms of these warnings.
_FIGURES = {"114": "1010-50", "133": "1010-53", "136": "1010-53", "138": "1010-52"}
_ODD_LIMITS = ("3", "6", "7", "8", "12", "15", "25", "35", "45", "55", "65", "75", "140")
# Supplementary plates whose pictogram is on no catalogued sign of that frame.
_SPARE_PICTOGRAMS = {
    "triangle": "1010-12 1010-51 1010-54 1010-56 1010-57 1010-58 1010-61 1010-66 1000-31",
    "ring": "1010-56 1010-61 1010-68 1000-11 1000-20 1000-21 1000-30 1000-31 1000-31",
    "disc": "1010-50 1010-51 1010-56 1010-61 1010-62 1010-68",
}
_FRAMES = ("triangle",) * 5 + ("ring",) * 3 + ("disc", "square", "board", "diamond", "badge")


def variant(code: str, design: Image.Image, designs: Designs, random: Generator) -> Image.Image:
    """The design itself, or a look-alike with the same meaning."""
    face, (family, _, number) = design.copy(), code.partition("-")
    if random.random() < (0.2 if code in _MEASURES else 0.5):
        return face
    if family in ("274", "275", "278", "279"):
        return _speed(family, number, random)
    if code in _ARROWS or code in _TURNS:
        return _direction(code, random)
    if code in _FIGURES and _FIGURES[code] in designs.files and random.random() < 0.7:
        return _warning(code, _pictogram(designs.files[_FIGURES[code]]), random)
    if code == "240":  # Abroad the bicycle is on top.
        halves = [
            design.crop((0.2 * SIDE, y * SIDE, 0.8 * SIDE, (y + 0.37) * SIDE)) for y in (0.53, 0.1)
        ]
        face, _ = _frame("disc", random)
        for half, y in zip(halves, (0.3, 0.71), strict=True):
            stamp(
                face,
                half.getchannel("R").point(lambda v: 255 * (v > 140)),
                _WHITE,
                (0.6, 0.37),
                (0.5, y),
            )
    elif code in _MEASURES:
        unit, size, centre = _MEASURES[code]
        value = f"{random.integers(2, 41)}" if unit == "t" else f"{random.integers(18, 50) / 10:g}"
        value = f"{value[0]},5" if unit == "t" and random.random() < 0.5 else value
        stamp(face, Image.new("L", (1, 1), 255), _WHITE, (size[0] + 0.04, size[1] + 0.04), centre)
        written = lettering.text(value.replace(".", pick(",.", random)) + unit, random)
        stamp(face, written, _BLACK, size, centre)
    elif code == "206":
        ImageDraw.Draw(face).rectangle(_scaled(0.07, 0.29, 0.93, 0.71), _pixel(face, 0.5, 0.15))
        stamp(face, lettering.text("STOP", random), _WHITE, _about((0.76, 0.32), random))
    elif code == "205" and random.random() < 0.4:
        words = lettering.text(pick(("YIELD", "GIVE WAY"), random), random)
        stamp(face, words, pick((_RED, _BLACK), random), _about((0.38, 0.13), random), (0.5, 0.28))
    elif code == "267":
        _adorn_bar(face, random)
    elif code in _BANS and random.random() < 0.4:
        _slash(face, random)
    return face


def invented(designs: Designs, random: Generator) -> Image.Image:
    """A sign in a familiar frame, with a meaning that the catalogue lacks."""
    kind = pick(_FRAMES, random)
    if kind == "ring" and random.random() < 0.2:
        return _speed(pick(("274", "274", "278"), random), pick(_ODD_LIMITS, random), random)
    face, ink = _frame(kind, random)
    spare = [name for name in _SPARE_PICTOGRAMS.get(kind, "").split() if name in designs.files]
    if spare and random.random() < 0.35:
        mask = _pictogram(designs.files[pick(spare, random)])
    elif kind == "square" and random.random() < 0.3:
        mask = lettering.text(str(10 * random.integers(2, 14)), random)
    else:
        makers = [lettering.symbol, _scribble, _scribble] + [lettering.word] * (kind != "triangle")
        mask = pick(makers, random)(random)
    reach = {"triangle": 0.38, "diamond": 0.45, "ring": 0.55}.get(kind, 0.65)
    size = reach * np.sqrt(np.array(mask.size) / max(mask.size)) ** 1.5
    stamp(face, mask, ink, _about(tuple(size), random), (0.5, 0.65 if kind == "triangle" else 0.5))
    if kind == "ring" and random.random() < 0.4:
        _slash(face, random)
    return face


def drawn_designs() -> dict[str, Image.Image]:
    """The signs that signsight can draw with no file, by StVO number."""
    random = np.random.default_rng(0)
    speeds = {f"274-{n}": _speed("274", str(n), random) for n in range(20, 131, 10)}
    turns = {code: _direction(code, random) for code in _TURNS}
    return speeds | turns | {code: cut_out(sign_face(code)) for code in CODES}


def _scaled(*shares: float) -> list[float]:
    return [share * SIDE for share in shares]


def _pixel(face: Image.Image, x: float, y: float) -> tuple[int, ...]:
    return tuple(np.asarray(face)[int(y * face.height), int(x * face.width)].tolist())


def _about(size: tuple[float, ...], random: Generator) -> tuple[float, float]:
    return size[0] * random.uniform(0.88, 1.1), size[1] * random.uniform(0.88, 1.12)


def _frame(kind: str, random: Generator) -> tuple[Image.Image, str | tuple[int, ...]]:
    """An empty sign, and the colour of its pictogram."""
    face = Image.new("RGBA", (SIDE, SIDE))
    pen, rim = ImageDraw.Draw(face), pick((0, 2, 3, 4), random)
    whole, inner = (0, 0, SIDE - 1, SIDE - 1), (rim, rim, SIDE - 1 - rim, SIDE - 1 - rim)
    border = round(SIDE * random.uniform(0.08, 0.135))
    if kind == "triangle":
        for inset, fill in ((0, _WHITE), (rim, _RED), (rim + 0.8 * border, _WHITE)):
            pen.regular_polygon((SIDE / 2, 0.6 * SIDE, 0.62 * SIDE - 2 * inset), 3, fill=fill)
        return face.crop(face.getbbox()), _BLACK
    if kind == "diamond":
        pen.regular_polygon((SIDE / 2, SIDE / 2, SIDE / 2), 4, 45, "#f7b500", _BLACK, 4)
    elif kind == "board":
        pen.rounded_rectangle(whole, 10, pick((_WHITE, _WHITE, "#f7b500"), random), _BLACK, 4)
    elif kind == "square":
        pen.rounded_rectangle(whole, 10, pick((_BLUE, _BLUE, "#008754"), random), _WHITE, rim)
    elif kind == "badge":
        pen.ellipse(whole, colour(random), colour(random), border)
        return face, colour(random)
    else:
        pen.ellipse(whole, _WHITE)
        outline, width = {"ring": (_RED, border), "end": (_BLACK, 3)}.get(kind, (_BLUE, 0))
        pen.ellipse(inner, _BLUE if kind == "disc" else _WHITE, outline, width)
    return face, _WHITE if kind in ("disc", "square") else _BLACK


def _speed(family: str, number: str, random: Generator) -> Image.Image:
    face, ink = _frame({"274": "ring", "278": "end"}.get(family, "disc"), random)
    ink = pick(("#888888", "#555555", _BLACK), random) if family == "278" else ink
    width, height = _about(((0.26, 0.42), (0.5, 0.39), (0.6, 0.34))[len(number) - 1], random)
    digits = lettering.text(number, random)
    if family == "274" and random.random() < 0.12:
        stamp(face, digits, ink, (0.85 * width, 0.8 * height), (0.5, 0.43))
        unit = lettering.text(pick(("km", "km/h"), random), random)
        stamp(face, unit, ink, (0.3, 0.13), (0.5, 0.7))
    elif len(number) == 2 and family in ("274", "278") and random.random() < 0.1:  # Until 1988.
        stamp(face, digits, ink, (0.75 * width, 0.9 * height), (0.41, 0.5))
        stamp(face, lettering.text("km", random), ink, (0.2, 0.15), (0.72, 0.59))
    else:
        stamp(face, digits, ink, (width, height))
    pen = ImageDraw.Draw(face)
    if family == "279":
        pen.line(_scaled(0.17, 0.83, 0.83, 0.17), _RED, int(random.integers(10, 18)))
    if family == "278":
        count = pick((1, 3, 5, 5), random)
        for step in 0.035 * (np.arange(count) - count // 2):
            line = _scaled(0.17 + step, 0.83 + step, 0.83 + step, 0.17 + step)
            pen.line(line, _BLACK, 18 if count == 1 else 3)
    return face


def _direction(code: str, random: Generator) -> Image.Image:
    face, ink = _frame("disc", random)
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

    if code in _ARROWS:
        arrow([0.5 + 0.86j, 0.5 + 0.1j])
        mask = mask.rotate(_ARROWS[code], Image.Resampling.BILINEAR)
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


def _pictogram(plate: Image.Image) -> Image.Image:
    mask = ImageOps.invert(ImageOps.crop(plate, SIDE // 16).convert("L"))
    return mask.crop(mask.point(lambda value: value > 128).getbbox())


def _warning(code: str, figure: Image.Image, random: Generator) -> Image.Image:
    face, ink = _frame("triangle", random)
    figure = figure.filter(ImageFilter.MaxFilter(3)) if random.random() < 0.4 else figure
    figure = figure.rotate(random.uniform(-12, 12), Image.Resampling.BILINEAR, expand=True)
    figure = ImageOps.mirror(figure) if random.random() < 0.5 else figure
    pen = ImageDraw.Draw(face)
    if code == "114":
        stamp(face, figure, ink, _about((0.25, 0.25), random), (0.5, 0.53))
        along = np.linspace(0, 1, 12)
        for x in (0.42, 0.56):
            sway = (
                0.06 * np.sin(along * random.uniform(5, 9) + random.uniform(0, 6)) * (0.5 + along)
            )
            skid = np.c_[(x + sway) * face.width, (0.67 + 0.17 * along) * face.height]
            pen.line(skid.ravel().tolist(), ink, int(random.integers(3, 6)), "curve")
    elif code == "136":
        side = pick((-1, 1), random)
        stamp(face, figure, ink, _about((0.23, 0.41), random), (0.5 + 0.06 * side, 0.65))
        stamp(face, figure, ink, _about((0.19, 0.29), random), (0.5 - 0.12 * side, 0.71))
    elif code == "138":  # With its rider.
        stamp(face, figure, ink, _about((0.42, 0.26), random), (0.5, 0.73))
        rider = _scaled(0.5, 0.68, 0.47, 0.58, 0.54, 0.53, 0.49, 0.44, 0.43, 0.53)
        pen.line(rider, ink, int(random.integers(3, 8)), "curve")
        pen.circle((0.48 * SIDE, 0.39 * SIDE), 5, ink)
    else:
        stamp(face, figure, ink, _about((0.26, 0.46), random), (0.5, 0.62))
    return face


def _adorn_bar(face: Image.Image, random: Generator) -> None:
    """A no-entry sign bears words in some countries, and street art in many."""
    if random.random() < 0.3:
        for words, y in zip(
            pick((("DO NOT", "ENTER"), ("NO", "ENTRY")), random), (0.27, 0.73), strict=True
        ):
            size = _about((0.1 * len(words), 0.14), random)
            stamp(face, lettering.text(words, random), _WHITE, size, (0.5, y))
    else:
        figure = pick((_scribble, lettering.symbol), random)(random)
        extent, centre = random.uniform(0.2, 0.6, 2), random.uniform(0.38, 0.62, 2)
        stamp(
            face,
            figure,
            pick((_BLACK, _BLACK, None), random) or colour(random),
            tuple(extent),
            tuple(centre),
        )


def _slash(face: Image.Image, random: Generator) -> None:
    ImageDraw.Draw(face).line(_scaled(0.2, 0.2, 0.8, 0.8), _RED, int(random.integers(8, 17)))


def _scribble(random: Generator) -> Image.Image:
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
