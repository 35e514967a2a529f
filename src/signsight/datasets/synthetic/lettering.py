"""Text and symbols as masks, in the typefaces that Matplotlib and Pillow bring along."""

from functools import cache
from pathlib import Path

import matplotlib
from numpy.random import Generator
from PIL import Image, ImageDraw, ImageFont

from signsight.datasets.synthetic.chance import pick

_FONTS = Path(matplotlib.get_data_path(), "fonts", "ttf")
_TYPEFACES = ("DejaVuSans", "DejaVuSans-Bold", "cmss10", "cmss10", None, None)
# Nothing here resembles a snowflake, an arrow, a cross or an exclamation mark, which signs show.
_SYMBOLS = (
    "☁☂☃☄★☎☕☘☚☝☠☢☣☤☥☪☮☯☹☺☻☽♀♂♔♚♛♜♞♟♠♣♥♨♪♫♻♿⚐⚑⚒⚓⚔⚖⚗⚘⚙⚛⚜✂✆✇✈✉✌✍✎✔❖❦"
    "#$%&?@ABCDEFGKMNRSWXYZ§ΩΨЖЩ≈≋∰⌘▤▥▦▩◧◩"
)


@cache
def _font(name: str | None) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    return ImageFont.truetype(_FONTS / f"{name}.ttf", 64) if name else ImageFont.load_default(64)


@cache
def _set(text: str, typeface: str | None, weight: int) -> Image.Image:
    mask = Image.new("L", (80 * len(text) + 40, 120))
    ImageDraw.Draw(mask).text((20, 16), text, 255, _font(typeface), stroke_width=weight)
    return mask.crop(mask.getbbox())


def text(words: str, random: Generator) -> Image.Image:
    typeface = pick(_TYPEFACES, random)
    weight = 0 if typeface == "DejaVuSans-Bold" else int(random.integers(1, 4))
    return _set(words, typeface, weight)


def word(random: Generator) -> Image.Image:
    """One of a few hundred nonsense words."""
    length, seed = random.integers((3, 0), (10, 40)).tolist()
    letters = "".join(chr(97 + (seed * 7 + place**2 * (seed + 3)) % 26) for place in range(length))
    return text(letters.upper() if seed % 2 else letters.title(), random)


def symbol(random: Generator) -> Image.Image:
    return _set(pick(_SYMBOLS, random), "DejaVuSans", int(random.integers(3)))


def stamp(
    face: Image.Image,
    mask: Image.Image,
    colour: str | tuple[int, ...],
    size: tuple[float, float],
    centre: tuple[float, float] = (0.5, 0.5),
) -> None:
    """Paint through a mask. Its size and centre are shares of the face."""
    width, height = max(1, round(size[0] * face.width)), max(1, round(size[1] * face.height))
    corner = round(centre[0] * face.width - width / 2), round(centre[1] * face.height - height / 2)
    face.paste(colour, corner, mask.resize((width, height), Image.Resampling.BILINEAR))
