"""Work through many pictures on all cores, in order and in constant memory."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, suppress
from functools import partial
from io import IOBase
from itertools import chain, islice
from pathlib import Path
from typing import TypeVar, cast

import numpy as np
from PIL import Image

from signsight import images
from signsight.images import Source
from signsight.recognition.pool import MOST_WORKERS, batched, in_order

T = TypeVar("T")

_MOST_HELD = 2**27
_BATCHES_TO_FORK, _PICTURES_TO_FORK = 24, 500


class _Content(bytes):
    path: str


def name_of(source: Source) -> str | None:
    """The path, if the picture came from one."""
    if isinstance(source, _Content):
        return source.path
    return os.fspath(source) if isinstance(source, str | os.PathLike) else None


def streamed(
    work: Callable[[list[Source]], list[T]],
    sources: Source | Iterable[Source],
    workers: int | None,
    may_fork: bool = False,
) -> Iterator[T]:
    """The results of `work` on one batch after another. A folder stands for its pictures."""
    batches = batched(_each(sources), weight)
    listed = sources if isinstance(sources, list | tuple) else [sources]
    may_fork &= all(isinstance(source, str | os.PathLike) for source in listed)
    first = list(islice(batches, _BATCHES_TO_FORK if may_fork else 2))
    if len(first) < 2:
        yield from chain.from_iterable(map(work, first))
        return
    spread = partial(in_order, workers=workers)
    # Small pictures spend most of their time in Python, where threads have to take turns.
    if may_fork and sum(map(len, first)) >= _PICTURES_TO_FORK:
        from signsight.recognition.forking import fork_count, in_forks

        if (forks := min(fork_count(), workers or MOST_WORKERS)) > 1:
            spread = partial(in_forks, workers=forks)
    with closing(spread(work, chain(first, batches))) as results:
        yield from chain.from_iterable(results)


def _each(sources: Source | Iterable[Source]) -> Iterator[Source]:
    is_array = isinstance(sources, np.ndarray) and sources.ndim < 4
    is_buffer = isinstance(sources, bytes | bytearray | memoryview | IOBase)
    if is_array or is_buffer or isinstance(sources, str | os.PathLike | Image.Image):
        sources = cast(list[Source], [sources])
    for source in cast(Iterable[Source], sources):
        if isinstance(source, str | os.PathLike):
            found = images.find_pictures([source])
            yield from found if isinstance(sources, Sequence) else map(_snapshot, found)
        else:
            yield _snapshot(source)


def _snapshot(source: Source) -> Source:
    """The caller may fill the same buffer or file again, or close it, before this one's turn."""
    if isinstance(source, str) and 0 < weight(source) < _MOST_HELD:
        with suppress(OSError):
            content = _Content(Path(source).read_bytes())
            content.path = source
            return content
    if isinstance(source, Image.Image):
        with suppress(Exception):  # Its turn will report the failure.
            return images.load(source).copy()
    return source.copy() if isinstance(source, np.ndarray) else source


def weight(source: Source) -> int:
    """About how many bytes it takes."""
    if isinstance(source, str | os.PathLike):
        with suppress(OSError, ValueError):
            return os.stat(source).st_size  # noqa: PTH116
    if isinstance(source, Image.Image):
        return source.width * source.height
    if isinstance(source, np.ndarray):
        return source.size
    return len(source) if isinstance(source, bytes) else 0
