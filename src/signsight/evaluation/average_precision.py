"""Average precision and its companions, from detections and marked boxes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TypeVar, cast

import numpy as np

from signsight.boxes import overlaps
from signsight.catalog import Label
from signsight.evaluation.matching import IOU, Detection, Matching, Truth, match
from signsight.recognition.results import Box

Boxed = TypeVar("Boxed", Truth, Detection)

MAIN_CATEGORIES = ("prohibitory", "danger", "mandatory")
"""The three that the GTSDB competition scores."""
_CATEGORIES = (*MAIN_CATEGORIES, "other")
_ANY_SIGN = "Any sign"


@dataclass(frozen=True)
class GroupScore:
    """The figures of a class, of a category, or of all signs taken as one class."""

    name: str
    count: int
    """Marked signs."""
    average_precision: float | None
    """None if no sign is marked, as is `recall`."""
    recall: float | None
    false_alarms: int
    curve: tuple[float, ...]
    """The precision at a recall of 0%, 1% and so on up to 100%."""
    class_id: int | None = None
    code: str | None = None


@dataclass(frozen=True)
class Fault:
    """A marked sign that was missed, or a detection that matches no mark."""

    source: str
    xyxy: Box
    true_name: str | None
    """What is marked here, if anything."""
    predicted_name: str | None
    """What was detected here, if anything, and if classes are scored."""
    confidence: float | None


@dataclass(frozen=True)
class SceneEvaluation:
    """Average precision is COCO's, at an IoU of 0.5. All else is counted at `min_confidence`."""

    scenes: int
    count: int
    """Marked signs."""
    mean_average_precision: float | None
    """Over the classes that have boxes. None if the classifier does not know them all."""
    category_mean_average_precision: float | None
    """Over those of prohibitory, danger and mandatory that have boxes."""
    any_sign: GroupScore | None
    """The detector's own score, in place of `classes` where there are `unknown_classes`."""
    min_confidence: float
    recall: float
    classes: tuple[GroupScore, ...]
    categories: tuple[GroupScore, ...]
    misses: tuple[Fault, ...]
    """From the largest down."""
    false_alarms: tuple[Fault, ...]
    """From the most confident down."""
    unknown_classes: tuple[str, ...] = ()
    unreadable: tuple[str, ...] = ()
    """The scenes of the split that were left out."""


def measure_classes(
    scenes: int,
    truths: Sequence[Truth],
    detections: Sequence[Detection],
    labels: Mapping[int, Label],
    min_confidence: float,
) -> SceneEvaluation:
    """Score the classes in `labels`, by id. The data marks no others, so they are no mistakes."""
    by_class = match(truths, detections, {one.name: one.name for one in labels.values()})
    kinds = {one.name: one.gtsdb_category for one in labels.values() if one.gtsdb_category}
    by_category = match(truths, detections, kinds)
    classes = tuple(
        _score(by_class, label.name, min_confidence, class_id, label.code)
        for class_id, label in labels.items()
    )
    categories = tuple(
        _score(by_category, name, min_confidence) for name in _CATEGORIES if name in kinds.values()
    )
    misses, false_alarms = _faults(by_class, truths, detections, min_confidence)
    count = sum(one.count for one in classes)
    return SceneEvaluation(
        scenes=scenes,
        count=count,
        mean_average_precision=_mean(classes),
        category_mean_average_precision=_mean([c for c in categories if c.name != "other"]),
        any_sign=None,
        min_confidence=min_confidence,
        recall=1 - len(misses) / count,
        classes=classes,
        categories=categories,
        misses=misses,
        false_alarms=false_alarms,
    )


def measure_boxes(
    scenes: int, truths: Sequence[Truth], detections: Sequence[Detection], min_confidence: float
) -> SceneEvaluation:
    """Score where the signs are, whatever they are called."""
    names = [*(one.name for one in truths), *(one.name for one in detections)]
    matching = match(truths, detections, dict.fromkeys(names, _ANY_SIGN))
    score = _score(matching, _ANY_SIGN, min_confidence)
    misses, false_alarms = _faults(matching, truths, detections, min_confidence)
    return SceneEvaluation(
        scenes=scenes,
        count=score.count,
        mean_average_precision=None,
        category_mean_average_precision=None,
        any_sign=score,
        min_confidence=min_confidence,
        recall=1 - len(misses) / score.count,
        classes=(),
        categories=(),
        misses=misses,
        false_alarms=false_alarms,
    )


def _score(
    matching: Matching,
    name: str,
    min_confidence: float,
    class_id: int | None = None,
    code: str | None = None,
) -> GroupScore:
    found = [confidence >= min_confidence for _, confidence in matching.signs[name]]
    alarms = sum(one.confidence >= min_confidence for one in matching.strays[name])
    if not found:
        return GroupScore(name, 0, None, None, alarms, (), class_id, code)
    curve = matching.curves[name]
    precision, points = float(curve.mean()), tuple(curve.round(4).tolist())
    recall = sum(found) / len(found)
    return GroupScore(name, len(found), precision, recall, alarms, points, class_id, code)


def _mean(scores: Sequence[GroupScore]) -> float | None:
    known = [one.average_precision for one in scores if one.average_precision is not None]
    return float(np.mean(known)) if known else None


def _faults(
    matching: Matching,
    truths: Sequence[Truth],
    detections: Sequence[Detection],
    min_confidence: float,
) -> tuple[tuple[Fault, ...], tuple[Fault, ...]]:
    """The misses and the false alarms, each with what the other side has in its place."""
    marked, detected = _by_scene(truths), _by_scene(detections)
    misses, alarms = [], []
    for truth, confidence in (pair for pairs in matching.signs.values() for pair in pairs):
        if confidence < min_confidence:
            seen = _nearest(truth.xyxy, detected.get(truth.source, []))
            reading = (seen.name, seen.confidence) if seen else (None, None)
            misses.append(Fault(truth.source, _rounded(truth.xyxy), truth.name, *reading))
    for stray in (one for strays in matching.strays.values() for one in strays):
        if stray.confidence >= min_confidence:
            mark = _nearest(stray.xyxy, marked.get(stray.source, []))
            box, name = _rounded(stray.xyxy), mark.name if mark else None
            alarms.append(Fault(stray.source, box, name, stray.name, stray.confidence))
    misses.sort(key=lambda one: (one.xyxy[0] - one.xyxy[2]) * (one.xyxy[3] - one.xyxy[1]))
    alarms.sort(key=lambda one: -(one.confidence or 0))
    return tuple(misses), tuple(alarms)


def _by_scene(boxes: Sequence[Boxed]) -> dict[str, list[Boxed]]:
    scenes: dict[str, list[Boxed]] = {}
    for one in boxes:
        scenes.setdefault(one.source, []).append(one)
    return scenes


def _nearest(box: Box, others: Sequence[Boxed]) -> Boxed | None:
    shares = overlaps(np.array([box]), np.reshape([one.xyxy for one in others], (-1, 4)))[0]
    return others[shares.argmax()] if shares.max(initial=0) >= IOU else None


def _rounded(box: Box) -> Box:
    return cast(Box, tuple(round(float(edge), 1) for edge in box))
