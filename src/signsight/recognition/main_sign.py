"""Which sign a picture is of: the whole picture if that is a crop, else the most prominent."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from signsight.boxes import Boxes, areas, sizes
from signsight.images import Pixels
from signsight.recognition.classifier import Classifier
from signsight.recognition.detector import Detector
from signsight.recognition.sightings import sight

SEARCH_SIDE = 700
"""A larger picture is searched at a reduced size, with its shorter edge no less than this."""


@dataclass(frozen=True)
class Reading:
    probabilities: NDArray[np.floating]
    box: Boxes | None
    """(4,), in shares of the picture's width and height."""


def main_signs(
    pictures: list[Image.Image], wholes: Pixels, detector: Detector, classifier: Classifier
) -> list[Reading]:
    """`wholes` is (n, size, size, 3): each picture, as the classifier takes it."""
    rows = classifier.probabilities(wholes)
    boxes, scores = detector.find_subjects(wholes)
    fills = (scores > 0.3) & (sizes(boxes).min(1) > 0.5)
    is_crop = fills & (rows.max(1) > 0.9)
    return [
        Reading(rows[i], boxes[i])
        if is_crop[i]
        else _search(
            picture, Reading(rows[i], boxes[i] if fills[i] else None), detector, classifier
        )
        for i, picture in enumerate(pictures)
    ]


def _search(
    picture: Image.Image, whole: Reading, detector: Detector, classifier: Classifier
) -> Reading:
    factor = min(picture.size) // SEARCH_SIDE
    picture = picture.reduce(factor) if factor > 1 else picture
    found = sight(picture, detector, classifier)
    shares = found.boxes / np.tile(picture.size, 2)
    threshold, area = classifier.info.unknown_below, areas(shares)
    named, plain = found.confidences >= threshold, found.scores > 0.7
    # A plate may outsize the sign above it. But a sign far behind an unknown one is no subject.
    prominence = np.where(named, found.confidences**2, plain / 8) * area
    whole_is_named = whole.probabilities.max() >= threshold
    if not prominence.any() or (
        whole_is_named and area[prominence.argmax()] < 0.02 and whole.box is not None
    ):
        frame = np.array([0, 0, 1, 1.0]) if whole_is_named else None
        return Reading(whole.probabilities, frame if whole.box is None else whole.box)
    best = prominence.argmax()
    if math.sqrt(area[best]) > 0.55 and whole.box is not None:  # Two views of one crop.
        return Reading((whole.probabilities + found.probabilities[best]) / 2, shares[best])
    return Reading(found.beliefs[best], shares[best])
