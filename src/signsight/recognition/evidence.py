"""What the sightings of one physical sign add up to, in constant memory."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

Beliefs = NDArray[np.floating[Any]]

LEGIBLE = 20
"""Pixels along the longer edge. A smaller sign is followed, but not read."""
VOTE = 0.5
"""The confidence from which a sighting counts as a reading."""

_BANDS = LEGIBLE * 1.25 ** np.arange(7)
_FULL_BAND = 5
"""Frames from one distance repeat one mistake, so more than this many there add no weight."""
_DOUBT_WEIGHT = 0.3
"""The least weight of a sighting. Blur says little, but a steady "none of these" must be heard."""
_FADING = 0.9
"""What is left of a run of readings after a frame without one."""


class Evidence:
    def __init__(self, classes: int) -> None:
        self._sums, self._weights = np.zeros((len(_BANDS), classes)), np.zeros(len(_BANDS))
        self._runs, self._longest_runs = np.zeros(classes), np.zeros(classes)
        self.beliefs: Beliefs = np.zeros(classes)
        """(classes,): the weighted mean over the legible sightings."""

    def add(self, beliefs: Beliefs, size: float, missed: int, least_vote: float) -> None:
        """A sighting after `missed` frames with none. Give an unreadable one the size 0."""
        self._runs *= _FADING**missed
        if size < LEGIBLE:
            self._runs *= _FADING
            return
        best, band = beliefs.argmax(), np.searchsorted(_BANDS, size, "right") - 1
        is_read = (np.arange(len(beliefs)) == best) & (beliefs >= least_vote)
        self._runs = np.where(is_read, self._runs + 1, self._runs * _FADING)
        self._longest_runs = np.maximum(self._longest_runs, self._runs)
        weight = max(float(beliefs[best]), _DOUBT_WEIGHT)
        self._sums[band] += weight * beliefs
        self._weights[band] += weight
        shares = _BANDS**2 * np.minimum(self._weights, _FULL_BAND)
        self.beliefs = shares / np.maximum(self._weights, 1e-9) @ self._sums / shares.sum()

    def is_enough(self, fps: float, min_confidence: float) -> bool:
        """Takes 2 readings close together at up to 6 frames/s, 3 at 10, 5 at 30, and at most 8."""
        best, needed = self.beliefs.argmax(), min(max(round(math.sqrt(fps)), 2), 8)
        return bool(
            self.beliefs[best] >= min_confidence and self._longest_runs[best] > needed - 0.5
        )
