"""Pair detections with marked boxes by COCO's rules, which faster-coco-eval applies."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from signsight.recognition.results import Box

IOU = 0.5
_MOST_IN_A_SCENE = 1000


@dataclass(frozen=True)
class Truth:
    source: str
    xyxy: Box
    name: str
    is_crowd: bool = False


@dataclass(frozen=True)
class Detection:
    source: str
    xyxy: Box
    name: str | None
    confidence: float


@dataclass(frozen=True)
class Matching:
    """Each field has an entry for each group."""

    curves: dict[str, NDArray[np.float64]]
    """(101,): the precision at each hundredth of recall."""
    signs: dict[str, list[tuple[Truth, float]]]
    """Each marked sign with the confidence of its detection, or -1."""
    strays: dict[str, list[Detection]]
    """The detections that match neither a sign nor a crowd."""


def match(
    truths: Sequence[Truth], detections: Sequence[Detection], groups: Mapping[Any, str]
) -> Matching:
    """`groups` gives the group that each class name counts for. Other names are passed over."""
    from faster_coco_eval import COCO, COCOeval_faster  # Scoring crops has no need of it.

    names = list(dict.fromkeys(groups.values()))
    result = Matching({}, {name: [] for name in names}, {name: [] for name in names})
    marked = dict(enumerate((one for one in truths if one.name in groups), 1))
    found = dict(enumerate((one for one in detections if one.name in groups), 1))
    if not marked and not found:
        return result
    sources = dict.fromkeys([one.source for one in truths] + [one.source for one in detections])
    image_ids = {source: number for number, source in enumerate(sources, 1)}
    group_ids = {name: number for number, name in enumerate(names, 1)}

    def record(number: int, one: Truth | Detection, **more: float) -> dict[str, Any]:
        left, top, right, bottom = map(float, one.xyxy)
        return {
            "id": number,
            "image_id": image_ids[one.source],
            "category_id": group_ids[groups[one.name]],
            "bbox": [left, top, right - left, bottom - top],
            "area": (right - left) * (bottom - top),
            **more,
        }

    def as_coco(annotations: list[dict[str, Any]]) -> Any:
        images = [{"id": number} for number in image_ids.values()]
        categories = [{"id": number, "name": name} for name, number in group_ids.items()]
        return COCO({"images": images, "categories": categories, "annotations": annotations})

    evaluator = COCOeval_faster(
        as_coco([record(n, one, iscrowd=int(one.is_crowd)) for n, one in marked.items()]),
        as_coco([record(n, one, score=one.confidence) for n, one in found.items()]),
        "bbox",
        print_function=lambda *_: None,
    )
    evaluator.params.iouThrs, evaluator.params.maxDets = np.array([IOU]), [_MOST_IN_A_SCENE]
    # Its ranges for small and large objects would each add pairs of their own.
    evaluator.params.areaRng, evaluator.params.areaRngLbl = [[0, 1e10]], ["all"]
    evaluator.evaluate()
    evaluator.accumulate()
    precision = np.asarray(evaluator.eval["precision"])
    result.curves.update(zip(names, precision[0, :, :, 0, 0].T, strict=True))
    matched = (pair.split("_") for pair in evaluator.eval["matched"])
    pairs = {int(detection): int(truth) for detection, truth in matched}
    confidences = {truth: found[detection].confidence for detection, truth in pairs.items()}
    for number, truth in marked.items():
        if not truth.is_crowd:
            result.signs[groups[truth.name]].append((truth, confidences.get(number, -1)))
    for number, detection in found.items():
        if number not in pairs:
            result.strays[groups[detection.name]].append(detection)
    return result
