"""Where a sign should be next, from where it has been."""

from collections import deque

import numpy as np
from numpy.typing import NDArray

from signsight.boxes import Boxes, centres, sizes

_BASELINE = 0.25
"""Seconds over which speed is measured. A single step would give mostly the boxes' jitter."""
_MOST_GROWTH = 3


class Motion:
    def __init__(self) -> None:
        self._recent = deque[tuple[float, Boxes, float]](maxlen=16)
        self._rest: tuple[float, Boxes] | None = None

    def add(self, time: float, box: Boxes) -> None:
        centre, size = centres(box[None])[0], float(sizes(box[None]).max())
        self._recent.append((time, centre, size))
        while len(self._recent) > 2 and time - self._recent[0][0] > _BASELINE:
            self._recent.popleft()
        if self._rest is None or np.hypot(*(centre - self._rest[1])) > size / 4:
            self._rest = time, centre

    @property
    def size(self) -> float:
        return self._recent[-1][2]

    @property
    def has_speed(self) -> bool:
        return len(self._recent) > 1

    @property
    def rested(self) -> float:
        """For how many seconds it had stood in one place when last seen."""
        return self._recent[-1][0] - self._rest[0] if self._rest else 0

    def compare(self, time: float, boxes: Boxes) -> tuple[NDArray[np.float64], Boxes, Boxes]:
        """For each box, (n,) each: its distance from the expected way, the length of that way,
        both in sign sizes, and its size as a multiple of the nearest size to expect.
        """
        (then, start, old_size), (last, centre, size) = self._recent[0], self._recent[-1]
        ahead = (time - last) / (last - then) if last > then else 0
        # On a straight road 1 / size falls evenly, and the sign speeds outwards as it grows.
        ratio = size / old_size
        growth = 1 / float(np.clip(1 - (ratio - 1) * ahead, 1 / _MOST_GROWTH, 1.5))
        way = (centre - start) * ahead * ratio * growth
        # After a miss the vehicle may have braked, so any point of the way will do, at a price.
        offsets, length = centres(boxes) - centre, float(np.hypot(*way))
        along = (offsets @ way / max(length**2, 1e-9)).clip(0, 1)
        misses = np.hypot(*(offsets - along[:, None] * way).T)
        found = sizes(boxes).max(1)
        unit = np.maximum(found, size)
        misses += np.minimum(0.2 * (1 - along) * length, 0.4 * unit)
        return misses / unit, length / unit, found / found.clip(*sorted((size, size * growth)))
