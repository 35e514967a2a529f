"""The signs that signsight knows by name."""

import csv
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from unicodedata import normalize

from signsight.errors import UsageError, first_few

with Path(__file__).with_suffix(".csv").open(encoding="utf-8", newline="") as _file:
    _ROWS = {row["name"]: row for row in csv.DictReader(_file)}


@dataclass(frozen=True)
class Label:
    """One class of a model or a data set. Its id is its place in the list of labels."""

    name: str
    code: str | None = None
    """The German StVO number, which is also the OpenStreetMap tag after `DE:`."""
    mirror: int | None = None
    """The id of the class that its mirror image shows. None: never mirror it."""

    @property
    def name_de(self) -> str | None:
        """The German name. None for a user's class."""
        return self._fact("name_de")

    @property
    def gtsdb_category(self) -> str | None:
        """For GTSRB's 43: prohibitory, danger, mandatory or other."""
        return self._fact("gtsdb_category")

    def _fact(self, column: str) -> str | None:
        return _ROWS.get(self.name, {}).get(column) or None if self.code else None


def class_name(written: str) -> str:
    """macOS stores accented letters decomposed, and old archives hold names that are not UTF-8."""
    return normalize("NFC", written.encode(errors="backslashreplace").decode())


def lined_up(labels: Iterable[Label]) -> tuple[Label, ...]:
    """The labels, with each catalogued sign's `mirror` pointing to its place among them."""
    labels = tuple(labels)
    places = {label._fact("code"): place for place, label in enumerate(labels)} | {None: None}
    return tuple(replace(x, mirror=places.get(x._fact("mirror"))) if x.code else x for x in labels)


def places_among(known: Iterable[Label], labels: Iterable[Label]) -> list[int]:
    """The id of each label among the known ones, or -1.

    A label is matched by its name, in any case. As a folder's name cannot hold the slash of
    "km/h", a name such as DE_274-50 stands for that StVO number.
    """
    known = list(known)
    exact = {label.name: class_id for class_id, label in enumerate(known)}
    loose = {f"de_{x.code}": class_id for class_id, x in enumerate(known) if x.code}
    loose |= {name.casefold(): class_id for name, class_id in exact.items()}
    return [exact.get(x.name, loose.get(x.name.casefold(), -1)) for x in labels]


def with_mirrors(labels: tuple[Label, ...], wishes: Iterable[str]) -> tuple[Label, ...]:
    """A wish is the name of a class that is its own mirror image, or `one=other` for a pair."""
    ids, result = {label.name: class_id for class_id, label in enumerate(labels)}, list(labels)
    for wish in map(class_name, wishes):
        names = [wish] if wish in ids else wish.split("=", 1)
        if strangers := [name for name in names if name not in ids]:
            raise UsageError(f"cannot mirror {strangers[0]!r}: the classes are {first_few(ids)}")
        for name, other in zip(names, reversed(names), strict=True):
            result[ids[name]] = replace(labels[ids[name]], mirror=ids[other])
    return tuple(result)


SIGNS = lined_up(Label(name, row["code"]) for name, row in _ROWS.items())
GTSRB = lined_up(SIGNS[:43])
BY_CODE = {str(label.code): label for label in SIGNS}
