"""What a data set holds, and what is wrong with it."""

from collections import defaultdict
from dataclasses import dataclass
from hashlib import sha256

import numpy as np

from signsight.datasets.dataset import Dataset, Split


@dataclass(frozen=True)
class SplitFacts:
    count: int
    class_counts: tuple[int, ...]
    smallest: tuple[int, int]
    median: tuple[int, int]
    largest: tuple[int, int]
    """Widths and heights before resizing, of the pictures at those ranks by area."""


@dataclass(frozen=True)
class Problems:
    unreadable: dict[str, str]
    """Each file with the reason."""
    empty_classes: dict[str, tuple[str, ...]]
    """For each split that has any, the names of the classes with no picture."""
    shared_pictures: tuple[dict[str, str], ...]
    """For each picture that stands in two splits, its file in each of them."""


def describe(split: Split, classes: int) -> SplitFacts:
    by_area = split.native_sizes[split.native_sizes.prod(1).argsort(kind="stable")]
    smallest, median, largest = map(tuple, by_area[[0, len(by_area) // 2, -1]].tolist())
    counts = tuple(np.bincount(split.class_ids, minlength=classes).tolist())
    return SplitFacts(len(split), counts, smallest, median, largest)


def find_problems(dataset: Dataset) -> Problems:
    empty = {}
    places: dict[bytes, dict[str, str]] = defaultdict(dict)
    for name, split in dataset.splits.items():
        absent = np.setdiff1d(np.arange(len(dataset.labels)), split.class_ids)
        if len(absent):
            empty[name] = tuple(dataset.labels[class_id].name for class_id in absent)
        for picture, file in zip(split.pictures, split.names.tolist(), strict=True):
            places[sha256(picture.data).digest()][name] = file
    shared = tuple(files for files in places.values() if len(files) > 1)
    return Problems(dataset.unreadable, empty, shared)
