"""Render on all cores, with a result that does not depend on their number."""

from collections.abc import Callable, Iterator, Sequence
from itertools import chain
from typing import TypeVar

from numpy.random import Generator

from signsight.recognition.forking import fork_count, in_forks

Item = TypeVar("Item")
Result = TypeVar("Result")

_LOTS_PER_FORK = 4
"""Fewer would not repay the fork."""


def in_lots(
    draw: Callable[[Item, Generator], Result], items: Sequence[Item], lot: int, random: Generator
) -> Iterator[Result]:
    """One result an item, in order. Each `lot` of items has a random generator of its own."""
    starts = range(0, len(items), lot)
    generators = random.spawn(len(starts))

    def draw_lot(start: int) -> list[Result]:
        return [draw(item, generators[start // lot]) for item in items[start : start + lot]]

    workers = min(fork_count(), len(starts) // _LOTS_PER_FORK)
    return chain.from_iterable(
        in_forks(draw_lot, starts, workers) if workers > 1 else map(draw_lot, starts)
    )
