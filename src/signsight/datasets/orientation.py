"""Boxes that were drawn on a photo as it is stored, before its EXIF orientation turns it."""

from contextlib import suppress
from io import BytesIO

from PIL import ExifTags, Image

from signsight.boxes import Boxes

# For each orientation: whether x and y change places, and then whether each is mirrored.
_TURNS = {
    2: (False, True, False),
    3: (False, True, True),
    4: (False, False, True),
    5: (True, False, False),
    6: (True, True, False),
    7: (True, True, True),
    8: (True, False, True),
}


def stored_as(data: bytes) -> tuple[tuple[int, int], int] | None:
    """The stored size and the orientation of a JPEG that has to be turned, from its header."""
    # Whatever is wrong with the file is reported when it is loaded.
    with suppress(Exception), Image.open(BytesIO(data), formats=["JPEG"]) as picture:
        if (orientation := picture.getexif().get(ExifTags.Base.Orientation)) in _TURNS:
            return picture.size, orientation
    return None


def swaps_sides(orientation: int) -> bool:
    return _TURNS[orientation][0]


def turned(boxes: Boxes, orientation: int) -> Boxes:
    """(n, 4) in shares of the stored picture in, in shares of the upright one out."""
    swap, *mirrors = _TURNS[orientation]
    boxes = boxes[:, [1, 0, 3, 2] if swap else [0, 1, 2, 3]]
    for axis, mirrored in enumerate(mirrors):
        if mirrored:
            boxes[:, [axis, axis + 2]] = 1 - boxes[:, [axis + 2, axis]]
    return boxes
