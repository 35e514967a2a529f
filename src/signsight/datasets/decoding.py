"""Decode and resize a split's pictures, on all cores."""

import hashlib
from dataclasses import dataclass
from itertools import chain

import numpy as np

from signsight import images
from signsight.datasets.dataset import Item, Split
from signsight.errors import SignsightError
from signsight.images import Pixels, Source
from signsight.progress import progress_bar
from signsight.recognition.pool import batched, in_order
from signsight.recognition.streaming import weight


@dataclass(frozen=True)
class _Decoded:
    pixels: Pixels
    track: str
    native_size: tuple[int, int]


def decode_split(items: list[Item], size: int, title: str, unreadable: dict[str, str]) -> Split:
    """An item that cannot be read is left out, and noted in `unreadable` with the reason."""

    def decode_all(batch: list[tuple[Item, Source | SignsightError]]) -> list[_Decoded | str]:
        return [_decode(item, source, size) for item, source in batch]

    batches = batched(zip(items, map(_read, items), strict=True), _weight)
    results = chain.from_iterable(in_order(decode_all, batches))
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


def _read(item: Item) -> Source | SignsightError:
    try:
        return item.read()
    except SignsightError as error:
        return error


def _weight(pair: tuple[Item, Source | SignsightError]) -> int:
    return 0 if isinstance(pair[1], SignsightError) else weight(pair[1])


def _decode(item: Item, source: Source | SignsightError, size: int) -> _Decoded | str:
    if isinstance(source, SignsightError):
        return str(source)
    try:
        picture = images.load(source)
    except SignsightError as error:
        return str(error)
    pixels = images.resize(picture, size)
    # With no track number, at least a picture and its copies stay together. The digest is of a
    # fixed size's pixels, so that the split does not depend on the network.
    track = item.track or _digest(pixels if size == 32 else images.resize(picture, 32))
    return _Decoded(pixels, track, item.native_size or picture.size)


def _digest(pixels: Pixels) -> str:
    return hashlib.sha256(pixels.data).hexdigest()[:16]
