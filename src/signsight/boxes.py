"""Arithmetic on boxes. Boxes are (n, 4): left, top, right and bottom edge, in pixels."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Boxes = NDArray[np.floating[Any]]

NO_BOXES: Boxes = np.zeros((0, 4))


def sizes(boxes: Boxes) -> Boxes:
    """(n, 2): width and height."""
    return boxes[:, 2:] - boxes[:, :2]


def centres(boxes: Boxes) -> Boxes:
    return (boxes[:, 2:] + boxes[:, :2]) / 2


def areas(boxes: Boxes) -> Boxes:
    return sizes(boxes).prod(1)


def widened(boxes: Boxes, margin: float) -> Boxes:
    """With a border on each side of `margin` times the box's own size."""
    border = margin * sizes(boxes)
    return boxes + np.concatenate([-border, border], 1)


def intersections(first: Boxes, second: Boxes) -> Boxes:
    """(len(first), len(second)): the area that each pair shares."""
    low = np.maximum(first[:, None, :2], second[:, :2])
    return (np.minimum(first[:, None, 2:], second[:, 2:]) - low).clip(min=0).prod(2)


def overlaps(first: Boxes, second: Boxes) -> Boxes:
    """(len(first), len(second)): intersection over union."""
    shared = intersections(first, second)
    return shared / (areas(first)[:, None] + areas(second) - shared + 1e-9)
