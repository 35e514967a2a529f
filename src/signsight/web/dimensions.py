"""A picture's size, from its header alone."""

import sys
from io import BytesIO

from PIL import Image

from signsight.images import _FORMATS, _HEIC_BRANDS, _heic_formats


def stored_size(content: bytes) -> tuple[int, int]:
    """Width and height before any rotation, or zeros for what `images.load` will refuse."""
    try:
        formats = _heic_formats() if content[4:12] in _HEIC_BRANDS else _FORMATS
        with Image.open(BytesIO(content), formats=formats) as picture:
            return picture.size
    except Image.DecompressionBombError:
        return sys.maxsize, sys.maxsize
    except Exception:  # `images.load` meets the same fault, and names it.
        return 0, 0
