"""YOLO: a text file of boxes for each picture, in labels/ or beside it."""

import re
from collections import defaultdict
from collections.abc import Container

import numpy as np

from signsight.catalog import Label
from signsight.datasets.class_names import labels_named
from signsight.datasets.folders import split_named
from signsight.datasets.scene_splits import common_folder, one_split_each, split_of
from signsight.datasets.scenes import Mark, MarkedScene, SceneListing, as_arrays
from signsight.datasets.tree import Tree, base_name, parent
from signsight.datasets.yolo_classes import NAME_LISTS, Description, describe, lines_of
from signsight.errors import SignsightError
from signsight.files import decode_text
from signsight.images import is_picture
from signsight.progress import console

LAYOUT = "YOLO"
_MOST_CLASSES = 10_000
_ROW = re.compile(rb"(\xef\xbb\xbf)?\s*\d[\d.]*([ \t]+[-+.,\de]+){4}")
_IMAGES = re.compile(r"(.*/|)images(/.*|)$", re.IGNORECASE)


def holds(tree: Tree) -> bool:
    texts = _texts(tree)
    folders = {folder.lower() for folder in tree.folders}
    if not texts and not any(base_name(folder) == "labels" for folder in folders):
        return False
    pictures = list(filter(is_picture, tree.files))
    homes = {found[1] for folder in set(map(parent, pictures)) if (found := _IMAGES.match(folder))}
    twins = tuple(f"{home}labels/".lower() for home in homes)
    if any(f"{folder}/".startswith(twins) for folder in folders):
        inside = [path for path in map(str.lower, tree.files) if path.startswith(twins)]
        if not inside or any(path.endswith((".txt", ".xml")) for path in inside):
            return True
    # A text beside a picture may as well be its caption or its licence.
    beside = (texts[stem] for stem in map(_stem, pictures) if stem in texts)
    return any(_ROW.match(tree.files[text]()) for text in beside)


def read(tree: Tree) -> SceneListing:
    description, texts = describe(tree), _texts(tree)
    label_files = _label_files(tree, texts)
    paths = [*label_files, *filter(None, label_files.values())]
    home = common_folder([*paths, description.path] if description else paths)
    splits = _splits(tree, description, list(label_files), home)
    # A split with no label file at all is unlabelled, not free of signs.
    labelled = {split for picture, split in splits.items() if label_files[picture]}
    scenes = []
    for picture, text in label_files.items():
        if splits.get(picture) in labelled:
            marks = as_arrays(_marks(tree, text, description) if text else [])
            scenes.append(MarkedScene(picture, tree.files[picture], splits[picture], *marks))
    if not any(len(scene.boxes) for scene in scenes):
        raise SignsightError(
            f"{tree.root}: no picture has a box. YOLO's boxes for images/train/a.jpg lie in "
            "labels/train/a.txt, or in an a.txt beside the picture"
        )
    if description:
        labels = labels_named(description.names)
    else:
        count = 1 + max(int(scene.class_ids.max(initial=0)) for scene in scenes)
        labels = tuple(Label(str(number)) for number in range(count))
    missing = {
        text: split_of(parent(text), home) or "train"
        for text in sorted(set(texts.values()) - set(label_files.values()))
        if _ROW.match(tree.files[text]())
    }
    return SceneListing(labels, scenes, missing)


def _stem(path: str) -> str:
    return path.rpartition(".")[0].lower()


def _texts(tree: Tree) -> dict[str, str]:
    """The text files that may hold boxes, by `_stem`."""
    texts = (path for path in tree.files if path.lower().endswith(".txt"))
    return {_stem(path): path for path in texts if base_name(path).lower() not in NAME_LISTS}


def _label_folder(folder: str) -> str | None:
    """In lower case, the folder's path with its last `images` replaced by `labels`."""
    found = _IMAGES.match(folder)
    return f"{found[1]}labels{found[2]}".lower() if found else None


def _label_files(tree: Tree, texts: dict[str, str]) -> dict[str, str | None]:
    """Each picture of the data set with its label file. One with no sign need not have any."""
    found = {}
    for picture in filter(is_picture, tree.files):
        apart = f"{_label_folder(parent(picture))}/{_stem(base_name(picture))}"
        found[picture] = texts.get(apart) or texts.get(_stem(picture))
    labelled = {parent(picture) for picture, text in found.items() if text}
    return {
        p: text for p, text in found.items() if parent(p) in labelled or _label_folder(parent(p))
    }


def _splits(
    tree: Tree, description: Description | None, pictures: list[str], home: str
) -> dict[str, str]:
    """As the data set lists them. A split that it does not list goes by the folders' names."""
    listed = _listed(tree, description, pictures) if description else {}
    splits = one_split_each(listed)
    for picture in pictures:
        if (split := split_of(parent(picture), home) or "train") not in listed:
            splits.setdefault(picture, split)
    return splits


def _listed(tree: Tree, description: Description, pictures: list[str]) -> dict[str, list[str]]:
    """The pictures of each split, from data.yaml's folders and lists, or Darknet's train.txt."""
    home = parent(description.path)
    below: dict[str, list[str]] = defaultdict(list)
    for picture in pictures:
        path = picture
        while path:
            below[path.lower()].append(picture)
            path = parent(path)
    lists = {path.lower(): path for path in tree.files if path.lower().endswith(".txt")}
    places = below.keys() | lists.keys()
    listed: dict[str, list[str]] = defaultdict(list)
    for key in ("train", "val", "valid", "validation", "test"):
        given = description.settings.get(key)
        for entry in given if isinstance(given, list) else [given or f"{key}.txt"]:
            if not isinstance(entry, str):
                raise SignsightError(f"{description.path}: {key} must be a path or a list of paths")
            place = _inside(entry, home, places)
            if place in lists:
                lines = lines_of(tree, lists[place])
                named = [
                    _inside(line, parent(place), below) or _inside(line, home, below)
                    for line in lines
                ]
            else:
                named = [place]
            if members := [picture for name in named if name for picture in below[name]]:
                listed[str(split_named(key))] += members
            elif given:
                console.print(f"{description.path}: the data set has no pictures at {entry!r}")
    return listed


def _inside(written: str, home: str, places: Container[str]) -> str | None:
    """Where in the data set a path leads that was written on another machine or for another folder.

    It loses folders from its start until it fits, so it never leads out of the data set.
    """
    parts = [part for part in re.split(r"[\\/]", written.lower()) if part not in ("", ".", "..")]
    split = split_of("/".join(parts[-2:]))
    for start in range(len(parts)):
        tail = "/".join(parts[start:])
        if split and not split_of(tail):  # Of ../val/images, `images` is not what was meant.
            break
        for place in (f"{home.lower()}/{tail}", tail):
            if place in places:
                return place
    return None


def _marks(tree: Tree, path: str, description: Description | None) -> list[Mark]:
    classes = len(description.names) if description else _MOST_CLASSES
    has_keypoints = bool(description and "kpt_shape" in description.settings)
    marks = []
    for number, line in enumerate(decode_text(tree.files[path](), path).splitlines(), 1):
        if cells := line.split():
            try:
                marks.append(_mark(cells[:5] if has_keypoints else cells, classes))
            except SignsightError as error:
                raise SignsightError(f"{path}, line {number}: {error}: {line[:80]!r}") from None
    return marks


def _mark(cells: list[str], classes: int) -> Mark:
    try:
        class_id, *values = map(float, cells)
    except ValueError:
        raise SignsightError("expected numbers with decimal points, between spaces") from None
    if len(values) < 4 or len(values) % 2:
        raise SignsightError("expected a class, then x, y, width and height or a polygon's points")
    if not (class_id.is_integer() and 0 <= class_id < classes):
        raise SignsightError(f"the class must be a whole number from 0 to {classes - 1}")
    if not all(-0.1 <= value <= 1.1 for value in values):
        raise SignsightError("coordinates are shares of the picture, from 0 to 1, not pixels")
    points = np.reshape(values, (-1, 2))
    if len(points) == 2:
        centre, size = points
        if (size < 0).any():
            raise SignsightError("the width or height is negative")
        points = np.array([centre - size / 2, centre + size / 2])
    (left, top), (right, bottom) = points.min(0), points.max(0)
    return left, top, right, bottom, int(class_id)
