"""A folder per class, with or without train, validation and test folders above them."""

import re
import unicodedata

from signsight.catalog import Label
from signsight.datasets.dataset import Item, Listing
from signsight.datasets.tree import Tree, base_name, parent
from signsight.errors import SignsightError, first_few
from signsight.files import natural_order
from signsight.images import is_picture

SPLIT_FOLDERS = {
    **dict.fromkeys(["train", "training"], "train"),
    **dict.fromkeys(["val", "valid", "validation"], "validation"),
    **dict.fromkeys(["test", "testing"], "test"),
}

# GTSRB and BelgiumTSC number their files [class_]track_frame.
FRAME_NAME = re.compile(r"(?:(?P<class>\d{5})_)?(?P<track>\d{5})_(?P<frame>\d{5})\.\w+")


def read(tree: Tree) -> Listing | None:
    paths = {name: name.split("/") for name in tree.files if is_picture(name)}
    paths = {name: parts for name, parts in paths.items() if len(parts) > 1}
    if not paths:
        return None
    depth = _wrapping_depth(list(paths.values()))
    paths = {name: parts[depth:] for name, parts in paths.items() if len(parts) > depth + 1}
    has_splits = any(_split_of(parts) for parts in paths.values())
    if strays := {parts[0] for parts in paths.values() if has_splits and not _split_of(parts)}:
        if unknown := sorted(name for name in strays if name.lower() not in SPLIT_FOLDERS):
            raise SignsightError(
                f"{tree.root}: {first_few(unknown)} is neither train, val nor test; "
                "move it into one of them, or out of the data set"
            )
        # A flat test folder, as competitions hand out, has no labels to read.
        paths = {name: parts for name, parts in paths.items() if _split_of(parts)}

    # macOS stores accented letters decomposed; the same name must be the same class.
    classes = {
        name: unicodedata.normalize("NFC", parts[1 if has_splits else 0])
        for name, parts in paths.items()
    }
    empty = {unicodedata.normalize("NFC", name) for name in _empty_classes(tree, paths, depth)}
    names = sorted({*classes.values(), *empty}, key=natural_order)
    ids = {name: index for index, name in enumerate(names)}
    items = []
    for name, parts in paths.items():
        frame = FRAME_NAME.fullmatch(base_name(name))
        split = (has_splits and _split_of(parts)) or "train"
        track = frame["track"] if frame else None
        items.append(Item(name, tree.files[name], split, ids[classes[name]], track))
    return Listing("a folder per class", tuple(map(Label, names)), items)


def _split_of(parts: list[str]) -> str | None:
    return SPLIT_FOLDERS.get(parts[0].lower()) if len(parts) > 2 else None


def _wrapping_depth(paths: list[list[str]]) -> int:
    """How many folders merely wrap the data set. Loose pictures on the way down do not count."""
    depth = 0
    while True:
        below = [parts for parts in paths if len(parts) > depth + 1]
        if len({parts[depth] for parts in below}) > 1:
            return depth
        deeper = [parts for parts in below if len(parts) > depth + 2]
        if len(deeper) * 2 <= len(below) or _split_of(deeper[0][depth:]):
            return depth
        depth += 1


def _empty_classes(tree: Tree, paths: dict[str, list[str]], depth: int) -> set[str]:
    """Folders beside the class folders that are bare, or numbered, yet hold no picture."""
    homes = {
        "/".join(name.split("/")[: depth + bool(_split_of(parts))]) for name, parts in paths.items()
    }
    occupied = {parent(path) for path in (*tree.files, *tree.folders)}
    return {
        name
        for folder in tree.folders
        if parent(folder) in homes and (name := base_name(folder))
        if name.isdecimal() or (folder not in occupied and name.lower() not in SPLIT_FOLDERS)
    }
