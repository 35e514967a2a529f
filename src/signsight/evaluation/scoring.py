"""Put a model file to a split of a data set."""

from dataclasses import replace

import numpy as np

from signsight.datasets.dataset import Dataset
from signsight.errors import SignsightError, first_few
from signsight.evaluation.metrics import Evaluation, measure
from signsight.recognition.classifier import Classifier


def score(classifier: Classifier, dataset: Dataset, split_name: str) -> Evaluation:
    """Classes are matched by name, since a model's ids and a data set's need not agree."""
    split, labels = dataset.split(split_name), classifier.info.labels
    model_ids = {label.name: class_id for class_id, label in enumerate(labels)}
    in_any_case = {name.casefold(): class_id for name, class_id in model_ids.items()}
    translated = np.array(
        [model_ids.get(x.name, in_any_case.get(x.name.casefold(), -1)) for x in dataset.labels]
    )
    truth = translated[split.class_ids]
    if foreign := [dataset.labels[i].name for i in np.unique(split.class_ids[truth < 0])]:
        raise SignsightError(
            f"the model does not know these classes of {dataset.source}: {first_few(foreign)}. "
            f"Its own are {first_few(model_ids)}"
        )
    among = sorted(translated[translated >= 0].tolist())
    result = measure(classifier.probabilities(split.pictures), truth, labels, among, split.names)
    return replace(result, unreadable=tuple(dataset.unreadable))
