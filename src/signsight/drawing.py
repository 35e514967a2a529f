"""Text, thumbnails and contact sheets with Pillow alone, so that the plain install can draw."""

import math
import textwrap
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont, ImageOps

from signsight.errors import UsageError
from signsight.files import replacing

INK, GREY, RED = "#1c2430", "#5f6b7a", "#b3261e"
_SUFFIXES = (".png", ".jpg", ".jpeg", ".webp", ".pdf")


@cache
def _font(size: int, plain: bool) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    """Pillow's own font has little beyond ASCII, so other text needs one of the system's."""
    for name in () if plain else ("DejaVuSans.ttf", "Arial Unicode.ttf", "arial.ttf"):
        try:
            return ImageFont.truetype(name, size)
        except OSError:
            continue
    return ImageFont.load_default(size)


def write(
    pen: ImageDraw.ImageDraw,
    at: tuple[int, int],
    text: str,
    size: int,
    width: int,
    colour: str = INK,
) -> None:
    """One line of text, cut short to fit `width`."""
    text = _line(text, size, width)
    pen.text(at, text, colour, _font(size, text.isascii()))


def tag(text: str, size: int, width: int, colour: str) -> Image.Image:
    """One line of dark text on a patch of `colour`, at most `width` wide."""
    border = max(2, size // 4)
    text = _line(text, size, width - 2 * border)
    font = _font(size, text.isascii())
    patch = Image.new(
        "RGB", (math.ceil(font.getlength(text)) + 2 * border, size + 2 * border), colour
    )
    ImageDraw.Draw(patch).text((border, patch.height / 2), text, "black", font, anchor="lm")
    return patch


def _line(text: str, size: int, width: int) -> str:
    text = " ".join(text[:200].encode(errors="replace").decode().split())
    font = _font(size, text.isascii())
    while len(text) > 4 and font.getlength(text) > width:
        text = text[:-4] + "..."
    return text


def fitted(picture: Image.Image, side: int) -> Image.Image:
    """The picture with its longer edge at `side`. Tiny ones keep their pixels visible."""
    method = Image.Resampling.NEAREST if max(picture.size) * 2 <= side else Image.Resampling.LANCZOS
    width, height = (max(1, round(length * side / max(picture.size))) for length in picture.size)
    return picture.resize((width, height), method)


def thumbnail(picture: Image.Image, side: int) -> Image.Image:
    """The picture fitted into a white square."""
    return ImageOps.pad(fitted(picture, side), (side, side), color="white")


def sheet(tiles: Sequence[Image.Image], columns: int, gap: int = 20) -> Image.Image:
    """Tiles in rows, on white."""
    columns = min(columns, len(tiles))
    width, height = (max(tile.size[axis] for tile in tiles) + gap for axis in (0, 1))
    size = columns * width + gap, math.ceil(len(tiles) / columns) * height + gap
    page = Image.new("RGB", size, "white")
    for index, tile in enumerate(tiles):
        page.paste(tile, (gap + index % columns * width, gap + index // columns * height))
    return page


def captioned(
    tile: Image.Image, lines: Sequence[tuple[str, str]], width: int, size: int = 15
) -> Image.Image:
    """A tile with lines of (text, colour) to its right, `width` wide in all."""
    result = Image.new("RGB", (width, max(tile.height, len(lines) * (size + 5))), "white")
    result.paste(tile)
    pen, left = ImageDraw.Draw(result), tile.width + 10
    top = (result.height - len(lines) * (size + 5)) // 2
    for row, (text, colour) in enumerate(lines):
        write(pen, (left, top + row * (size + 5)), text, size, width - left, colour)
    return result


def wrapped(text: str, letters: int) -> list[tuple[str, str]]:
    """Up to three lines for `captioned`."""
    return [(line, INK) for line in textwrap.wrap(text, letters)[:3]]


def check_picture_name(path: Path) -> None:
    if path.suffix.lower() not in _SUFFIXES:
        raise UsageError(f"{path} must end in one of {', '.join(_SUFFIXES)}")


def save(picture: Image.Image, path: Path) -> None:
    check_picture_name(path)
    with replacing(path) as draft:
        picture.save(draft)
