"""Which sign a picture is of: the whole picture if that is a crop, else the most prominent."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from signsight.boxes import Boxes, areas, overlaps, sizes
from signsight.images import Pixels
from signsight.recognition.classifier import Classifier
from signsight.recognition.detector import Detector
from signsight.recognition.sightings import combined, sight

SEARCH_SIDE = 700
"""A larger picture is searched at a reduced size, with its shorter edge no less than this."""
_FILLS = 0.55
"""In a crop, the sign spans at least this share of the width and of the height."""
_SMALL = 0.2
"""A sign under this share of the picture's side is seldom its subject, so it must be surer."""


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
    scores = scores * (sizes(boxes).min(1) > _FILLS)
    # A model of things other than signs must still be heard, so its certainty is taken as it is.
    beliefs = combined(rows, scores, least_doubt=0)
    is_crop = (scores > 0.3) & (np.minimum(rows.max(1), beliefs.max(1)) > 0.9)
    readings = [Reading(row, box) for row, box in zip(rows, boxes, strict=True)]
    for index in np.flatnonzero(~is_crop).tolist():
        whole = Reading(beliefs[index], boxes[index] if scores[index] > 0.3 else None)
        readings[index] = _search(pictures[index], whole, detector, classifier)
    return readings


def _search(
    picture: Image.Image, whole: Reading, detector: Detector, classifier: Classifier
) -> Reading:
    factor = min(picture.size) // SEARCH_SIDE
    picture = picture.reduce(factor) if factor > 1 else picture
    found = sight(picture, detector, classifier)
    shares = found.boxes / np.tile(picture.size, 2)
    threshold, area = classifier.info.unknown_below, areas(shares)
    beliefs = combined(found.probabilities, found.scores * (area / _SMALL**2).clip(max=1) ** 0.25)
    confidence = beliefs.max(1)
    # A plate may outsize the sign above it. But a sign far behind an unknown one is no subject.
    prominence = np.where(confidence >= threshold, confidence**2, (found.scores > 0.7) / 6) * area
    sureness = whole.probabilities.max()
    own = np.array([0, 0, 1, 1.0]) if whole.box is None else whole.box
    if not prominence.any():
        return Reading(whole.probabilities, own if sureness >= threshold else None)
    best = prominence.argmax()
    if overlaps(shares[best, None], own[None]) > 0.45:
        # Two views of one sign. One that is framed badly and sees nothing has no veto.
        weights = np.array([sureness * areas(own[None])[0] ** 0.5, confidence[best]]) ** 2 + 1e-9
        return Reading(weights @ [whole.probabilities, beliefs[best]] / weights.sum(), shares[best])
    standing = areas(own[None])[0] / (30 if whole.box is None else 4)
    if sureness >= threshold and sureness**2 * standing > prominence[best]:
        return Reading(whole.probabilities, own)
    return Reading(beliefs[best], shares[best])
