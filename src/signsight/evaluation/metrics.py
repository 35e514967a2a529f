"""Accuracy and its companions, from probabilities and true classes."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.stats import binomtest
from sklearn.metrics import confusion_matrix, precision_recall_fscore_support

from signsight.catalog import Label
from signsight.datasets.dataset import Ids
from signsight.evaluation.calibration import Bin, calibration_error, reliability

_MISTAKES_KEPT = 24


@dataclass(frozen=True)
class ClassScore:
    class_id: int
    code: str | None
    name: str
    count: int
    precision: float | None
    """None if the class was never the answer."""
    recall: float | None
    """None if the class has no picture."""


@dataclass(frozen=True)
class Mistake:
    index: int
    """The picture's place in its split."""
    source: str
    true_name: str
    predicted_name: str
    confidence: float


@dataclass(frozen=True)
class Evaluation:
    count: int
    errors: int
    accuracy: float
    accuracy_interval: tuple[float, float]
    """Wilson's 95% interval."""
    mean_precision: float
    mean_recall: float
    calibration_error: float
    classes: tuple[ClassScore, ...]
    confusion: tuple[tuple[int, ...], ...]
    """A row for each true class and a column for each answer, both in the order of `classes`."""
    reliability: tuple[Bin, ...]
    mistakes: tuple[Mistake, ...]
    """The most confident ones."""
    unreadable: tuple[str, ...] = ()
    """The files of the data set that were left out."""

    def ranked(self) -> list[ClassScore]:
        """The classes that have pictures, from the worst F1 score to the best."""

        def f1(score: ClassScore) -> float:
            precision, recall = score.precision or 0, score.recall or 0
            return 2 * precision * recall / (precision + recall or 1)

        return sorted((s for s in self.classes if s.count), key=lambda s: (f1(s), s.count))


def measure(
    probabilities: NDArray[Any],
    truth: Ids,
    labels: Sequence[Label],
    among: Sequence[int],
    names: NDArray[np.str_],
) -> Evaluation:
    """Score (n, labels) probabilities. The answer is the likeliest of the classes `among`."""
    allowed = probabilities[:, among].astype(float)
    answers = np.asarray(among)[allowed.argmax(1)]
    confidence = allowed.max(1) / allowed.sum(1).clip(min=1e-300)
    right = answers == truth
    with warnings.catch_warnings(action="ignore"):  # It remarks on small data sets.
        confusion = confusion_matrix(truth, answers, labels=among)
        precision, recall, _, counts = precision_recall_fscore_support(
            truth, answers, labels=among, zero_division=np.nan
        )
    classes = tuple(
        ClassScore(i, labels[i].code, labels[i].name, int(count), _known(p), _known(r))
        for i, count, p, r in zip(among, counts, precision, recall, strict=True)
    )
    wrong = np.flatnonzero(~right)
    mistakes = tuple(
        Mistake(
            i, str(names[i]), labels[truth[i]].name, labels[answers[i]].name, float(confidence[i])
        )
        for i in wrong[np.argsort(-confidence[wrong], kind="stable")][:_MISTAKES_KEPT].tolist()
    )
    low, high = binomtest(int(right.sum()), len(right)).proportion_ci(method="wilson")
    bins = reliability(confidence, right)
    return Evaluation(
        count=len(right),
        errors=len(wrong),
        accuracy=float(right.mean()),
        accuracy_interval=(float(low), float(high)),
        mean_precision=float(np.nan_to_num(precision[counts > 0]).mean()),
        mean_recall=float(recall[counts > 0].mean()),
        calibration_error=calibration_error(bins),
        classes=classes,
        confusion=tuple(map(tuple, confusion.tolist())),
        reliability=bins,
        mistakes=mistakes,
    )


def _known(value: float) -> float | None:
    return None if np.isnan(value) else float(value)
