"""A data set before decoding (`Listing`) and after (`Dataset`)."""

import hashlib
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, fields
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from signsight.catalog import Label
from signsight.errors import SignsightError, UsageError
from signsight.images import Pixels, Source

SPLITS = ("train", "validation", "test")

Ids = NDArray[np.int64]


@dataclass(frozen=True)
class Item:
    name: str
    read: Callable[[], Source]
    split: str
    class_id: int
    track: str | None = None
    """Shared by the pictures of one physical sign within a class, where that is known."""
    native_size: tuple[int, int] | None = None
    """Width and height, where the picture was resized before it was stored."""


@dataclass(frozen=True)
class Listing:
    layout: str
    labels: tuple[Label, ...]
    items: list[Item]


@dataclass(frozen=True)
class Split:
    pictures: Pixels
    """(n, size, size, 3)"""
    class_ids: Ids
    tracks: NDArray[np.str_]
    names: NDArray[np.str_]
    native_sizes: Ids
    """(n, 2): width and height before resizing."""

    def __len__(self) -> int:
        return len(self.class_ids)

    def arrays(self) -> dict[str, NDArray[Any]]:
        return {column.name: getattr(self, column.name) for column in fields(self)}

    def select(self, which: NDArray[Any]) -> Self:
        return type(self)(**{name: array[which] for name, array in self.arrays().items()})

    @classmethod
    def joined(cls, splits: Iterable[Self]) -> Self:
        columns = zip(*(split.arrays().values() for split in splits), strict=True)
        return cls(*map(np.concatenate, columns))


@dataclass(frozen=True)
class Dataset:
    source: str
    """The name or absolute path that loads it again."""
    layout: str
    labels: tuple[Label, ...]
    splits: dict[str, Split]
    """Only the splits that hold pictures."""
    unreadable: dict[str, str] = field(default_factory=dict)
    """The files that were left out, each with the reason."""
    unused: list[str] = field(default_factory=list)
    """The folders with pictures that belong to no split."""

    def split(self, name: str) -> Split:
        """One of `SPLITS`, or `all` for every picture."""
        if name == "all":
            return Split.joined(self.splits.values())
        if name not in SPLITS:
            raise UsageError(f"there is no split {name!r}; choose {', '.join(SPLITS)} or all")
        if name not in self.splits:
            hint = {
                "validation": "; holding some out takes a class with two or more physical signs",
                "test": " (a folder named test, or GTSRB's test pictures with their CSV); "
                "choose --split validation, or --split all if the model never saw these pictures",
            }.get(name, "")
            raise SignsightError(f"{self.source} has no labelled {name} pictures{hint}")
        return self.splits[name]

    def training_digest(self) -> str:
        """Identifies what training sees, wherever the files lie."""
        digest = hashlib.sha256()
        for split in (self.splits[name] for name in SPLITS[:2] if name in self.splits):
            digest.update(split.pictures.data)
            digest.update(split.class_ids.data)
        return digest.hexdigest()[:16]
