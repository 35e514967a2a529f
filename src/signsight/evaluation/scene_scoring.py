"""Put a detector and a classifier to a split of scenes."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
from PIL import Image

from signsight.datasets.class_names import labels_named
from signsight.datasets.scenes import MarkedScene, SceneSet
from signsight.errors import SignsightError, first_few
from signsight.evaluation.average_precision import SceneEvaluation, measure_boxes, measure_classes
from signsight.evaluation.matching import Detection, Truth
from signsight.progress import console, progress_bar
from signsight.recognition.pool import in_order
from signsight.recognition.recognizer import MIN_CONFIDENCE, Recognizer

# Average precision ranks doubtful detections too; only recall and false alarms have a threshold.
_LEAST_CONFIDENCE = 0.001


def score_scenes(recognizer: Recognizer, data: SceneSet, split_name: str) -> SceneEvaluation:
    """Classes are matched by name. If the classifier lacks any, only the boxes are scored."""
    scenes, names = data.split(split_name), [label.name for label in data.labels]
    # A classifier that learnt from a folder named stop knows what these scenes call Stop.
    labels = labels_named(label.name for label in recognizer.labels)
    own_names = [label.name for label in labels]
    boxed = np.unique(np.concatenate([scene.class_ids for scene in scenes])).tolist()
    unknown = tuple(dict.fromkeys(names[i] for i in boxed if names[i] not in own_names))
    truths: list[Truth] = []
    detections: list[Detection] = []
    unreadable = {}

    def examine(scene: MarkedScene) -> tuple[list[Truth], list[Detection], str | None]:
        try:
            picture = scene.load()
        except SignsightError as error:
            return [], [], str(error)
        found = _detections(recognizer, scene, picture, None if unknown else own_names)
        return list(_truths(scene, picture, names)), found, None

    with progress_bar() as progress:
        results = progress.track(in_order(examine, scenes), len(scenes), description="Detecting")
        for scene, (marked_here, found, fault) in zip(scenes, results, strict=True):
            truths += marked_here
            detections += found
            if fault:
                unreadable[scene.name] = fault
    if unreadable:
        console.print(f"Left out as unreadable: {first_few(unreadable.values())}")
    if all(truth.is_crowd for truth in truths):
        raise SignsightError(f"{data.source} has no readable {split_name} scene with a box")
    count = len(scenes) - len(unreadable)
    if unknown:
        result = measure_boxes(count, truths, detections, MIN_CONFIDENCE)
    else:
        class_ids = sorted({own_names.index(name) for name in names if name in own_names})
        marked = {class_id: labels[class_id] for class_id in class_ids}
        result = measure_classes(count, truths, detections, marked, MIN_CONFIDENCE)
    missing = [name for name, split in data.missing.items() if split_name in (split, "all")]
    return replace(result, unknown_classes=unknown, unreadable=(*missing, *unreadable))


def _truths(scene: MarkedScene, picture: Image.Image, names: Sequence[str]) -> Iterator[Truth]:
    for boxes, class_ids, is_crowd in [
        (scene.boxes, scene.class_ids, False),
        (scene.crowds, scene.crowd_ids, True),
    ]:
        pixels = (boxes * np.tile(picture.size, 2)).tolist()
        for box, class_id in zip(pixels, class_ids, strict=True):
            yield Truth(scene.name, tuple(box), names[class_id], is_crowd)


def _detections(
    recognizer: Recognizer, scene: MarkedScene, picture: Image.Image, names: Sequence[str] | None
) -> list[Detection]:
    """Without `names` for the classifier's ids, the detector's own boxes and scores."""
    if names is None:
        found = recognizer.sightings(picture)
        pairs = zip(found.boxes.tolist(), found.scores.tolist(), strict=True)
        return [Detection(scene.name, tuple(box), None, score) for box, score in pairs]
    signs = recognizer.detect(picture, min_confidence=_LEAST_CONFIDENCE)
    return [Detection(scene.name, s.xyxy, names[s.class_id], s.confidence) for s in signs]
