"""What the signs that signsight can draw are to a user's classes: one of them, or unknown."""

from collections import Counter
from dataclasses import replace

import numpy as np

from signsight.datasets.dataset import Dataset
from signsight.datasets.synthetic.material import Material
from signsight.datasets.synthetic.variants import drawn_designs
from signsight.progress import console
from signsight.recognition.classifier import Classifier
from signsight.training import sampling

_SPEED_LIMIT = "274-"


def with_common_signs(material: Material, dataset: Dataset, reader: Classifier) -> Material:
    """Those that the `reader` knows and does not find in the data become examples of "unknown"."""
    train, codes = dataset.split("train"), np.array([str(x.code) for x in reader.info.labels])
    examples = sampling.examples(train.class_ids, 20, np.random.default_rng(0))
    rows = reader.probabilities(train.pictures[examples])
    wanted = {label.code for label in material.labels_with(dataset.labels)}
    absent = set(codes[rows.max(0) <= 0.02]) - wanted
    designs, kindred = drawn_designs(), {}
    readings = np.where(rows.max(1) > 0.9, codes[rows.argmax(1)], "")
    class_id = _any_speed_class(readings, train.class_ids[examples])
    if class_id is not None and not dataset.labels[class_id].code:
        name = dataset.labels[class_id].name
        console.print(f"{name} holds several speed limits, so it will stand for all of them")
        speeds = [code for code in designs if code.startswith(_SPEED_LIMIT) and code not in wanted]
        kindred[name.casefold()] = [designs.pop(code) for code in speeds]
    strangers = [design for code, design in designs.items() if code in absent]
    return replace(material, strangers=strangers, kindred=kindred)


def _any_speed_class(readings: np.ndarray, class_ids: np.ndarray) -> int | None:
    """The data's only class of speed limits, if no one speed makes up nearly all of it."""
    is_speed = np.char.startswith(readings, _SPEED_LIMIT)
    found = [i for i in np.unique(class_ids).tolist() if is_speed[class_ids == i].mean() > 0.5]
    if len(found) != 1:
        return None
    speeds = Counter(readings[is_speed & (class_ids == found[0])])
    return found[0] if max(speeds.values()) <= 0.8 * speeds.total() else None
