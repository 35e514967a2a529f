"""The file that names a YOLO data set's classes: data.yaml, or a list with a name on each line."""

import re
from dataclasses import dataclass, field
from typing import Any

from signsight.datasets.tree import Tree, base_name
from signsight.errors import SignsightError
from signsight.files import decode_text

NAME_LISTS = ("classes.txt", "classes.names", "obj.names", "_darknet.labels")


@dataclass(frozen=True)
class Description:
    path: str
    names: list[str]
    settings: dict[Any, Any] = field(default_factory=dict)
    """All that a YAML file says."""


def describe(tree: Tree) -> Description | None:
    """None if no file names the classes."""
    yamls = tree.named("data.yaml") or [
        path
        for path, read in tree.files.items()
        if path.lower().endswith((".yaml", ".yml")) and re.search(rb"\bnames\W? *:", read())
    ]
    lists = (path for path in tree.files if base_name(path).lower() in NAME_LISTS)
    found = [one for path in yamls if (one := _from_yaml(tree, path))]
    found = found or [_from_list(tree, path) for path in lists]
    for other in found[1:]:
        if other.names != found[0].names:
            raise SignsightError(
                f"{found[0].path} and {other.path} name different classes; "
                "point to one data set, with one list of classes"
            )
    return min(found, key=lambda one: one.path.count("/"), default=None)


def lines_of(tree: Tree, path: str) -> list[str]:
    """The lines that are not blank."""
    lines = decode_text(tree.files[path](), path).splitlines()
    return [line.strip() for line in lines if line.strip()]


def _from_list(tree: Tree, path: str) -> Description:
    return Description(path, lines_of(tree, path))


def _from_yaml(tree: Tree, path: str) -> Description | None:
    import yaml  # Every data set is checked for scenes, and few need this.

    try:
        settings = yaml.safe_load(decode_text(tree.files[path](), path))
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        raise SignsightError(f"{path} is not valid YAML: {' '.join(str(error).split())}") from None
    if not isinstance(settings, dict) or "names" not in settings:
        return None
    names = settings["names"]
    if isinstance(names, dict):
        numbered = {str(number): name for number, name in names.items()}
        names = [numbered.get(str(number)) for number in range(len(names))]
    if not isinstance(names, list) or not all(type(name) in (str, int, float) for name in names):
        raise SignsightError(
            f"{path}: names must list the classes, or number them from 0 with no gap; "
            "put a name such as no, off or null in quotes"
        )
    return Description(path, [str(name) for name in names], settings)
