"""Spread work over the cores, and take its results in order."""

import os
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from typing import TypeVar

from signsight.recognition.session import keep_to_one_core

Item = TypeVar("Item")
Result = TypeVar("Result")

MOST_WORKERS = 8
_MOST_ITEMS, _MOST_BYTES = 64, 2**19


def batched(items: Iterable[Item], weight: Callable[[Item], int]) -> Iterator[list[Item]]:
    """Many small items together, and large ones alone. `weight` is in bytes."""
    batch, held = [], 0
    for item in items:
        batch.append(item)
        held += weight(item)
        if len(batch) == _MOST_ITEMS or held >= _MOST_BYTES:
            yield batch
            batch, held = [], 0
    if batch:
        yield batch


def in_order(
    work: Callable[[Item], Result], items: Iterable[Item], workers: int | None = None
) -> Generator[Result, None, None]:
    """As `map`. Unlike an executor's, it reads only a few items ahead, so memory stays flat."""
    # One more than there are cores keeps them busy while a worker waits for Python's lock.
    workers = workers or min(MOST_WORKERS, (os.cpu_count() or 1) + 1)
    return mapped(ThreadPoolExecutor(workers, initializer=keep_to_one_core), work, items, workers)


def mapped(
    pool: Executor, work: Callable[[Item], Result], items: Iterable[Item], ahead: int
) -> Generator[Result, None, None]:
    """Keeps `ahead` items under way, and shuts the pool down at the end."""
    waiting = deque[Future[Result]]()
    try:
        for item in items:
            waiting.append(pool.submit(work, item))
            while waiting and (len(waiting) > ahead or waiting[0].done()):
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)
