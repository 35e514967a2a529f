"""Put a model file to a split of a data set."""

from dataclasses import replace

import numpy as np

from signsight.catalog import places_among
from signsight.datasets.dataset import Dataset
from signsight.errors import SignsightError, first_few
from signsight.evaluation.metrics import Evaluation, measure
from signsight.recognition.classifier import Classifier


def score(classifier: Classifier, dataset: Dataset, split_name: str) -> Evaluation:
    """Classes are matched by name, since a model's ids and a data set's need not agree."""
    split, labels = dataset.split(split_name), classifier.info.labels
    translated = np.array(places_among(labels, dataset.labels))
    truth = translated[split.class_ids]
    if foreign := [dataset.labels[i].name for i in np.unique(split.class_ids[truth < 0])]:
        raise SignsightError(
            f"the model does not know these classes of {dataset.source}: {first_few(foreign)}. "
            f"Its own are {first_few(label.name for label in labels)}"
        )
    among = np.unique(translated[translated >= 0]).tolist()
    result = measure(classifier.probabilities(split.pictures), truth, labels, among, split.names)
    return replace(result, unreadable=tuple(dataset.unreadable))
