"""The random draws that all of the rendering shares."""

import math
from collections.abc import Sequence
from typing import TypeVar

from numpy.random import Generator

T = TypeVar("T")


def pick(choices: Sequence[T], random: Generator) -> T:
    return choices[int(random.random() * len(choices))]


def log_uniform(low: float, high: float, random: Generator) -> float:
    return low * math.exp(random.random() * math.log(high / low))


def colour(random: Generator) -> tuple[int, ...]:
    """More often dull than vivid, as in photos."""
    grey, vividness = random.random(2)
    return tuple((255 * (grey + vividness * (random.random(3) - grey))).astype(int).tolist())
