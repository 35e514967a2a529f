"""Decode and resize a split's pictures, on all cores."""

import hashlib
from dataclasses import dataclass
from itertools import chain

import numpy as np

from signsight import images
from signsight.datasets.dataset import Item, Split
from signsight.errors import SignsightError
from signsight.images import Pixels
from signsight.progress import progress_bar
from signsight.recognition.pool import in_order

_BATCH = 32


@dataclass(frozen=True)
class _Decoded:
    pixels: Pixels
    track: str
    native_size: tuple[int, int]


def decode_split(items: list[Item], size: int, title: str, unreadable: dict[str, str]) -> Split:
    """An item that cannot be read is left out, and noted in `unreadable` with the reason."""

    def batch_from(start: int) -> list[_Decoded | str]:
        return [_decode(item, size) for item in items[start : start + _BATCH]]

    results = chain.from_iterable(in_order(batch_from, range(0, len(items), _BATCH)))
    pictures = np.empty((len(items), size, size, 3), np.uint8)
    kept: list[Item] = []
    tracks, native_sizes = [], []
    with progress_bar() as progress:
        for item, result in zip(progress.track(items, description=title), results, strict=True):
            if isinstance(result, str):
                unreadable[item.name] = result
                continue
            pictures[len(kept)] = result.pixels
            kept.append(item)
            tracks.append(result.track)
            native_sizes.append(result.native_size)
    return Split(
        pictures[: len(kept)],
        np.array([item.class_id for item in kept], np.int64),
        np.array(tracks, np.str_),
        np.array([item.name for item in kept], np.str_),
        np.array(native_sizes, np.int64).reshape(-1, 2),
    )


def _decode(item: Item, size: int) -> _Decoded | str:
    try:
        picture = images.load(item.read())
    except SignsightError as error:
        return str(error)
    pixels = images.resize(picture, size)
    # With no track number, at least a picture and its copies stay together. The digest is of a
    # fixed size's pixels, so that the split does not depend on the network.
    track = item.track or _digest(pixels if size == 32 else images.resize(picture, 32))
    return _Decoded(pixels, track, item.native_size or picture.size)


def _digest(pixels: Pixels) -> str:
    return hashlib.sha256(pixels.data).hexdigest()[:16]
