"""The one door for pictures: any source in, upright RGB out, and one way to resize it."""

import os
import struct
from collections.abc import Iterable, Iterator
from functools import cache
from io import BytesIO
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image, ImageChops, UnidentifiedImageError

from signsight.errors import SignsightError, needs_extra
from signsight.files import PathLike, walk

Pixels = NDArray[np.uint8]
Source = PathLike | bytes | Image.Image | NDArray[Any]

RESIZE_FILTER = "bilinear"
MAX_PIXELS = 250_000_000
# Pillow's own guard would refuse the photos of a 200-megapixel phone.
if Image.MAX_IMAGE_PIXELS is not None:
    Image.MAX_IMAGE_PIXELS = max(Image.MAX_IMAGE_PIXELS, MAX_PIXELS)

# Naming the formats keeps out those that Pillow reads by running another program, such as EPS.
_FORMATS = ("JPEG", "PNG", "PPM", "BMP", "GIF", "WEBP", "TIFF", "AVIF")
_HEIC_BRANDS = (b"ftypheic", b"ftypheix", b"ftypmif1")
_SUFFIXES = (
    ".jpg", ".jpeg", ".jpe", ".jfif", ".png", ".ppm", ".pgm", ".pnm", ".bmp", ".gif", ".webp",
    ".tif", ".tiff", ".avif", ".heic", ".heif", ".hif", ".pbm",
)  # fmt: skip
_TURNS = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}
_FULL_SIZE = "signsight.full_size"
_TOO_LARGE = f"the picture is larger than the limit of {MAX_PIXELS // 10**6} megapixels"


def is_picture(name: str) -> bool:
    return name.lower().endswith(_SUFFIXES)


def find_pictures(paths: Iterable[PathLike]) -> Iterator[str]:
    """Each path itself or, for a folder, the pictures below it.

    A folder that is closed or has no picture stands for itself, so that loading it reports that.
    """
    for path in paths:
        closed: set[str] = set()
        # Path.is_dir raises for a name that is too long, and takes "" for the current folder.
        found = walk(path, closed=closed) if os.path.isdir(path) else ()  # noqa: PTH112
        pictures = (
            entry.path
            for entry in found
            if (entry.path in closed if entry.is_dir() else is_picture(entry.name))
        )
        yield next(pictures, os.fspath(path))
        yield from pictures


def load(source: Source, *, least_side: int | None = None, keep_alpha: bool = False) -> Image.Image:
    """Turn a path, encoded bytes, a Pillow image or an array into an upright RGB picture.

    With `least_side`, a large JPEG may come back smaller, down to that many pixels a side, which
    is several times faster. With `keep_alpha`, a picture with transparency comes back as RGBA.
    """
    if isinstance(source, np.ndarray):
        return _to_rgb(_from_array(source), keep_alpha)
    if not isinstance(source, str | os.PathLike | bytes | Image.Image):
        kind = type(source).__name__
        raise SignsightError(f"expected a path, bytes, a Pillow image or an array, not a {kind}")
    try:
        if isinstance(source, Image.Image):
            return _to_rgb(_upright(source), keep_alpha)
        with BytesIO(source) if isinstance(source, bytes) else _open(source) as file:
            return _to_rgb(_decode(file, least_side), keep_alpha)
    except UnidentifiedImageError:
        raise SignsightError("not a picture in a format that signsight reads") from None
    except Image.DecompressionBombError:
        raise SignsightError(_TOO_LARGE) from None
    except (SignsightError, MemoryError):
        raise
    except Exception as error:  # A damaged file can make Pillow raise nearly anything.
        reason = getattr(error, "strerror", None) or f"damaged picture: {error}"
        raise SignsightError(" ".join(reason.split())) from None


def stored_size(content: bytes) -> tuple[int, int]:
    """Width and height from the header alone, or zeros for what `load` will refuse."""
    try:
        return _identify(BytesIO(content)).size
    except Image.DecompressionBombError:
        return MAX_PIXELS, MAX_PIXELS
    except Exception:  # `load` meets the same fault, and names it.
        return 0, 0


def full_size(picture: Image.Image) -> tuple[int, int]:
    """The upright size that a picture from `load` would have had without `least_side`."""
    return picture.info.get(_FULL_SIZE, picture.size)


def fitted_size(size: tuple[float, float], max_side: int) -> tuple[int, int]:
    """Reduced, if need be, until the longer edge is `max_side`."""
    factor = min(1, max_side / max(size))
    return max(1, round(size[0] * factor)), max(1, round(size[1] * factor))


def resize(
    picture: Image.Image, side: int, box: tuple[float, float, float, float] | None = None
) -> Pixels:
    """The picture, or the part of it in `box`, as a network sees it: (side, side, 3)."""
    method = Image.Resampling[RESIZE_FILTER.upper()]
    # A part that is many times too large is first shrunk by whole factors, which is quicker.
    return np.asarray(picture.resize((side, side), method, box, box and 2.0))


def _open(path: PathLike) -> IO[bytes]:
    try:
        return open(path, "rb")  # noqa: PTH123  Making a Path takes as long as opening the file.
    except OSError:
        if os.path.isdir(path) and os.access(path, os.R_OK):  # noqa: PTH112
            raise SignsightError("a folder with no picture, where a picture was expected") from None
        raise


def _identify(file: IO[bytes]) -> Image.Image:
    header = file.read(12)
    if not header:
        raise SignsightError("the file is empty")
    return Image.open(file, formats=_heic_formats() if header[4:] in _HEIC_BRANDS else _FORMATS)


def _decode(file: IO[bytes], least_side: int | None) -> Image.Image:
    picture = _identify(file)
    if picture.width * picture.height > MAX_PIXELS:
        raise SignsightError(_TOO_LARGE)
    if not least_side or min(picture.size) < 2 * least_side:
        picture.load()
        return _upright(picture) if picture.info or picture.mode == "CMYK" else picture
    stored = picture.size
    picture.draft(None, (least_side, least_side))
    upright = _upright(picture)
    upright.info[_FULL_SIZE] = stored if upright.size == picture.size else stored[::-1]
    return upright


def _upright(picture: Image.Image) -> Image.Image:
    # ImageOps.exif_transpose also rewrites the other tags, and fails on any that is malformed.
    picture.load()
    try:
        turn = _TURNS.get(picture.getexif().get(ExifTags.Base.Orientation, 1))
    except (SyntaxError, ValueError, struct.error):  # The pixels are whole, and viewers show them.
        turn = None
    if picture.mode == "CMYK" and picture.format == "JPEG" and "adobe" not in picture.info:
        picture = ImageChops.invert(picture)  # Pillow takes all inks for inverted, as Adobe's are.
    if turn is not None:
        picture = picture.transpose(turn)
        # Without its EXIF, so that loading the result does not turn it again.
        picture.info = {k: v for k, v in picture.info.items() if k == "transparency"}
    return picture


@cache
def _heic_formats() -> tuple[str, ...]:
    with needs_extra("heic", "reading HEIC"):
        import pillow_heif
    pillow_heif.register_heif_opener()
    return "AVIF", "HEIF"  # The general brand mif1 may hold either.


def _from_array(array: NDArray[Any]) -> Image.Image:
    if array.ndim == 3 and array.shape[2] == 1:
        array = array[..., 0]
    if not (array.ndim == 2 or (array.ndim == 3 and array.shape[2] in (3, 4))):
        raise SignsightError(
            f"an array must be (height, width) or (height, width, 3 or 4), not {array.shape}; "
            "give one picture, with its channels last"
        )
    if array.dtype.type is np.uint16:
        if 0 < array.max(initial=0) < 256:
            raise SignsightError(
                "a uint16 array runs to 65535, so this one would be black; convert it to uint8"
            )
        array = (array >> 8).astype(np.uint8)
    if array.dtype != np.uint8:
        raise SignsightError(
            f"an array must be uint8 or uint16, not {array.dtype}, which has no fixed range; "
            "scale it to 0 to 255, and convert it to uint8"
        )
    return Image.fromarray(array)


def _to_rgb(picture: Image.Image, keep_alpha: bool) -> Image.Image:
    if 0 in picture.size:
        raise SignsightError("the picture has no pixels")
    if picture.mode == "F" or (picture.mode == "I" and picture.format != "PPM"):
        raise SignsightError("32-bit pictures have no fixed range; save it with 8 or 16 bits")
    if picture.mode.startswith("I"):  # Pillow's own conversion clips 16-bit grey at 255.
        grey, clear = np.asarray(picture), picture.info.get("transparency")
        picture = Image.fromarray((grey >> 8).astype(np.uint8))
        if clear is not None:
            picture.putalpha(Image.fromarray(grey != clear))
    if picture.has_transparency_data:
        if keep_alpha:
            return picture.convert("RGBA")
        # What lies under transparent pixels is arbitrary; viewers show white there.
        ink = picture if picture.mode == "RGBA" else picture.convert("RGBA")
        picture = Image.new("RGB", ink.size, "white")
        picture.paste(ink, mask=ink)
    return picture if picture.mode == "RGB" else picture.convert("RGB")
