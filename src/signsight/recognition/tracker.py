"""Join the sightings of one frame after another into physical signs."""

from collections.abc import Callable
from itertools import count
from typing import cast

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from signsight.boxes import Boxes, sizes, widened
from signsight.recognition.evidence import LEGIBLE, VOTE, Beliefs, Evidence
from signsight.recognition.motion import Motion
from signsight.recognition.results import Box, Guess, Track
from signsight.recognition.sightings import Sightings
from signsight.video.frames import Frame

PATIENCE = 1.5
"""Seconds for which a sign may be hidden and still be the same one."""
_PATIENCE_AT_REST = 10
"""At a red light, a whole tram may pass in front of it."""
_LEAST_MISSES = 3
"""Frames. At a low frame rate, seconds alone would not forgive a single miss."""
_LEAST_SCORE = 0.3
_CROP_MARGIN = 0.25


class _Candidate:
    """Something that is followed, and may turn out to be a sign."""

    def __init__(self, frame: Frame, classes: int) -> None:
        self.motion, self.evidence = Motion(), Evidence(classes)
        self.first_frame = self.last_frame = frame.number
        self.first_time = self.last_time = frame.time
        self.sightings = self.misses = self.track_id = self.looks = 0
        self.is_sign = False
        self.hint = -1
        """The class that it has looked like, however small. For matching only."""
        self.views: dict[int, tuple[float, int, Boxes, Image.Image]] = {}
        """For each class that it was read as: the best quality, frame, box and crop."""

    def add(self, frame: Frame, box: Boxes, beliefs: Beliefs, min_confidence: float) -> None:
        size, best = _readable_size(box, frame.picture.size), int(beliefs.argmax())
        self.motion.add(frame.time, box)
        self.evidence.add(beliefs, size, self.misses, min(VOTE, min_confidence))
        # Frames looked at, not frame numbers: a camera's dropped frames could not have shown it.
        self.looks += self.misses + 1
        self.sightings, self.misses = self.sightings + 1, 0
        self.last_frame, self.last_time = frame.number, frame.time
        quality = size * float(beliefs[best]) ** 2
        if size >= LEGIBLE and quality > self.views.get(best, (-1,))[0]:
            reach = widened(box[None], _CROP_MARGIN)[0].clip(0, frame.picture.size * 2)
            crop = frame.picture.crop(cast(Box, tuple(reach.tolist())))
            self.views[best] = quality, frame.number, box * frame.scale, crop
        fps = (self.looks - 1) / max(self.last_time - self.first_time, 1e-6)
        self.is_sign = self.evidence.is_enough(fps, min_confidence)
        if self.evidence.beliefs.max() >= VOTE or self.is_sign:
            self.hint = int(self.evidence.beliefs.argmax())
        elif beliefs[best] >= VOTE:
            self.hint = best

    def is_gone(self, time: float) -> bool:
        patience = _PATIENCE_AT_REST if self.is_sign and self.motion.rested > 2 else PATIENCE
        if self.sightings < 3 and not self.is_sign:
            patience = 0  # Most of these are false alarms, and each costs time in every frame.
        return self.misses >= _LEAST_MISSES and time - self.last_time > patience

    def costs(self, time: float, found: Sightings, read: NDArray[np.intp]) -> NDArray[np.float64]:
        """(n,): how badly each sighting continues this one. Infinite: it cannot."""
        gap = time - self.last_time
        distance, way, growth = self.motion.compare(time, found.boxes)
        agrees = (read == self.hint) & (read >= 0)
        differs = (read != self.hint) & (read >= 0) & self.is_sign
        # Signs on one post are a size apart, so only a look-alike is sought further off than that.
        leap = min(6 * gap, 3) if self.motion.has_speed else min(25 * gap, 8)
        reach = np.where(agrees, 1 + way / 2 + leap, np.minimum(0.7 + way / 8, 0.9))
        # Signs come nearer. A much smaller look-alike is the next one down the road.
        fits = (distance < reach) & (growth > 0.6) & (growth < 1.7 + min(2 * gap, 1.3))
        # Another reading in the same place is a slip, or a nearer and better look. After a pause
        # and from no nearer, it is another sign.
        is_nearer = sizes(found.boxes).max(1) > 1.2 * self.motion.size
        fits &= ~differs | ((distance < 0.5) & (is_nearer | (gap < 0.3)))
        cost = distance / reach + np.abs(np.log(growth)) / 2 + 0.5 * ~agrees
        return np.where(fits, cost + 0.3 * (not self.is_sign) + 0.03 * min(self.misses, 8), np.inf)


class Tracker:
    def __init__(
        self,
        source: str | None,
        guesses: Callable[[Beliefs], tuple[Guess, ...]],
        min_confidence: float,
    ) -> None:
        self._source, self._guesses, self._min_confidence = source, guesses, min_confidence
        self._candidates: list[_Candidate] = []
        self._ids = count(1)
        self.in_view: list[tuple[Boxes, int, Guess]] = []
        """The last frame's signs, as far as they are decided: box, track id and class."""

    def update(self, frame: Frame, found: Sightings) -> list[tuple[Track, Image.Image]]:
        """Take the next frame. Returns the signs that have left, each with its best picture."""
        gone = [candidate for candidate in self._candidates if candidate.is_gone(frame.time)]
        self._candidates = [candidate for candidate in self._candidates if candidate not in gone]
        found = found.select(np.maximum(found.scores, found.confidences) >= _LEAST_SCORE)
        matches, beliefs = self._match(frame.time, found), found.beliefs
        for candidate in self._candidates:
            candidate.misses += candidate not in matches.values()
        self.in_view = []
        for index, box in enumerate(found.boxes):
            candidate = matches.get(index) or _Candidate(frame, beliefs.shape[1])
            candidate.add(frame, box, beliefs[index], self._min_confidence)
            if index not in matches:
                self._candidates.append(candidate)
            if candidate.is_sign:
                candidate.track_id = candidate.track_id or next(self._ids)
                best = self._guesses(candidate.evidence.beliefs)[0]
                self.in_view.append((box, candidate.track_id, best))
        return self._reports(gone)

    def finish(self) -> list[tuple[Track, Image.Image]]:
        """The signs that were still followed when the video ended."""
        return self._reports(self._candidates)

    def _match(self, time: float, found: Sightings) -> dict[int, _Candidate]:
        """Sighting to candidate, the best pair first."""
        matches: dict[int, _Candidate] = {}
        if not self._candidates or not len(found.boxes):
            return matches
        read = np.where(found.confidences >= VOTE, found.probabilities.argmax(1), -1)
        costs = np.array([candidate.costs(time, found, read) for candidate in self._candidates])
        while np.isfinite(costs.min()):
            row, column = divmod(int(costs.argmin()), costs.shape[1])
            matches[column] = self._candidates[row]
            costs[row] = costs[:, column] = np.inf
        return matches

    def _reports(self, candidates: list[_Candidate]) -> list[tuple[Track, Image.Image]]:
        signs = [candidate for candidate in candidates if candidate.is_sign and candidate.track_id]
        return [
            self._report(sign) for sign in sorted(signs, key=lambda s: (s.last_frame, s.track_id))
        ]

    def _report(self, sign: _Candidate) -> tuple[Track, Image.Image]:
        best = (top := self._guesses(sign.evidence.beliefs))[0]
        _, best_frame, box, crop = sign.views[best.class_id]
        track = Track(
            self._source, sign.track_id, best.class_id, best.code, best.name, best.probability,
            sign.first_frame, sign.last_frame, round(sign.first_time, 3), round(sign.last_time, 3),
            sign.sightings, best_frame, cast(Box, tuple(box.round(1).tolist())), top,
        )  # fmt: skip
        return track, crop


def _readable_size(box: Boxes, frame_size: tuple[int, int]) -> float:
    """The longer edge, or 0 where the frame's edge cuts the sign: half an 80 reads as 30."""
    width, height = sizes(box[None])[0].tolist()
    at_side, at_top_or_bottom = (box[:2] < 1) | (box[2:] > np.subtract(frame_size, 1))
    is_cut = (at_side and width < 0.8 * height) or (at_top_or_bottom and height < 0.75 * width)
    return 0 if is_cut else max(width, height)
