"""Whether confidence means what it says, and the temperature that makes it so."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax

from signsight.datasets.dataset import Ids

_BINS = 15


@dataclass(frozen=True)
class Bin:
    """The answers within one fifteenth of the confidence range."""

    centre: float
    count: int
    confidence: float
    accuracy: float


def fit_temperature(logits: NDArray[Any], class_ids: Ids) -> float:
    """The divisor of the (n, classes) logits under which the true classes are likeliest."""
    count = len(class_ids)
    # Platt's correction: n right answers are no proof of certainty. Without it, a validation split
    # with no mistake would drive the temperature to zero.
    doubt = 1 / (count + 2)

    def loss(log_temperature: float) -> float:
        log_p = log_softmax(logits.astype(float) / np.exp(log_temperature), axis=1)
        return -(1 - doubt) * log_p[np.arange(count), class_ids].mean() - doubt * log_p.mean()

    return round(float(np.exp(minimize_scalar(loss, bounds=(-3, 3)).x)), 4)


def reliability(confidence: NDArray[Any], right: NDArray[np.bool_]) -> tuple[Bin, ...]:
    """The bins that hold an answer."""
    places = np.minimum((confidence * _BINS).astype(int), _BINS - 1)
    members = {(place + 0.5) / _BINS: places == place for place in np.unique(places).tolist()}
    return tuple(
        Bin(
            centre, int(inside.sum()), float(confidence[inside].mean()), float(right[inside].mean())
        )
        for centre, inside in members.items()
    )


def calibration_error(bins: tuple[Bin, ...]) -> float:
    gaps = [abs(one.confidence - one.accuracy) for one in bins]
    return float(np.average(gaps, weights=[one.count for one in bins]))
