"""Recognise the catalogue's signs among the class names of a data set."""

import re
from collections.abc import Iterable

from signsight.catalog import BY_CODE, SIGNS, Label, class_name, lined_up

_LOWEST_CODE = 101


def _loosely(name: str) -> str:
    return re.sub(r"[\W_]", "", name.casefold())


_BY_NAME = {_loosely(label.name): label for label in SIGNS}


def labels_named(names: Iterable[str]) -> tuple[Label, ...]:
    """A label for each name: the catalogue's for `no_entry`, `267` or `DE:267`, else its own."""
    names = [class_name(name.strip()) for name in names]
    # Beside a class 7 or a class 50, the name 120 is a count or a speed and not an StVO number.
    counted = any(re.fullmatch("[0-9]{1,5}", name) and int(name) < _LOWEST_CODE for name in names)

    def label(name: str) -> Label:
        coded = None if counted and name.isdecimal() else BY_CODE.get(name.removeprefix("DE:"))
        return coded or _BY_NAME.get(_loosely(name)) or Label(name)

    return lined_up(map(label, names))
