"""Find, then read: all that may be a sign in one picture, before any threshold."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from signsight.boxes import Boxes, areas, intersections, widened
from signsight.recognition.classifier import Classifier
from signsight.recognition.detector import Detector

_LEAST_SCORE = 0.15
# Chosen on validation scenes and crops, rendered signs, and pictures with no sign.
EVEN_SCORE = 0.9
"""At this score, the detector neither adds to the classifier's belief nor takes from it."""
_SAY, _MOST_SCORE, _LEAST_DOUBT = 0.8, 0.95, 0.02


@dataclass(frozen=True)
class Sightings:
    boxes: Boxes
    scores: NDArray[np.floating[Any]]
    """(n,): the detector's belief in a sign of any kind."""
    probabilities: NDArray[np.float32]
    """(n, classes). What a row lacks of 1 is the classifier's "none of these"."""

    @cached_property
    def beliefs(self) -> NDArray[np.floating[Any]]:
        """(n, classes): the probabilities, once the detector has had its say."""
        return combined(self.probabilities, self.scores)

    @cached_property
    def confidences(self) -> NDArray[np.floating[Any]]:
        return self.beliefs.max(1)

    def select(self, which: NDArray[Any]) -> Self:
        return type(self)(self.boxes[which], self.scores[which], self.probabilities[which])


def combined(
    probabilities: NDArray[np.floating[Any]],
    scores: NDArray[np.floating[Any]],
    least_doubt: float = _LEAST_DOUBT,
) -> NDArray[np.floating[Any]]:
    """Weigh the classifier's "none of these" by the detector's odds against a sign."""
    named, scores = probabilities.sum(1), scores.clip(_LEAST_SCORE, _MOST_SCORE)
    against = ((1 - scores) / scores * EVEN_SCORE / (1 - EVEN_SCORE)) ** _SAY
    return probabilities / (named + against * (1 - named).clip(min=least_doubt))[:, None]


def sight(picture: Image.Image, detector: Detector, classifier: Classifier) -> Sightings:
    """From the most confident down."""
    boxes, scores = detector.find(picture, _LEAST_SCORE)
    probabilities = classifier.read(picture, boxes)
    # A doubtful reading often comes from a box that is a little off, so it gets two more.
    doubtful = (probabilities.max(1) > 0.05) & (probabilities.max(1) < 0.98)
    if doubtful.any():
        again = np.concatenate([widened(boxes[doubtful], margin) for margin in (-0.05, 0.06)])
        more = classifier.read(picture, again).reshape(2, doubtful.sum(), -1)
        probabilities[doubtful] = (probabilities[doubtful] + more.sum(0)) / 3
    found = Sightings(boxes, scores, probabilities)
    found = found.select(np.argsort(-found.confidences, kind="stable"))
    return found.select(~_are_parts(found))


def _are_parts(found: Sightings) -> NDArray[np.bool_]:
    """The ring on a zone sign is no speed limit, and one sign has one box."""
    area, confidence = areas(found.boxes), found.confidences
    shared = intersections(found.boxes, found.boxes)
    is_part, classes = np.zeros(len(area), bool), found.probabilities.argmax(1)
    for index in range(len(area)):
        if is_part[index] or confidence[index] < 0.1:
            continue
        nested = shared[index] > 0.6 * np.minimum(area, area[index])
        nested[: index + 1] = False
        is_whole = nested & (area > 1.5 * area[index]) & (confidence > 0.7) & (found.scores > 0.5)
        is_whole &= classes != classes[index]
        if is_whole.any():
            is_part[index] = True
        else:
            is_part |= nested
    return is_part
