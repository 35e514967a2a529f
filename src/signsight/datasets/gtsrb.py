"""GTSRB as picture files: the official layout, Kaggle's and torchvision's."""

from collections import defaultdict
from functools import partial

from signsight.catalog import GTSRB
from signsight.datasets.dataset import Item, Listing
from signsight.datasets.folders import FRAME_NAME, SPLIT_FOLDERS
from signsight.datasets.tree import Tree, base_name, parent
from signsight.errors import SignsightError
from signsight.files import read_table
from signsight.images import is_picture

_MOST_TRACKS = 75
_FRAMES = 30


def read(tree: Tree) -> Listing | None:
    in_classes = _class_folder_items(tree)
    if in_classes is None:
        return None
    items = in_classes + _test_items(tree, sure=bool(in_classes))
    return Listing("GTSRB", GTSRB, items) if items else None


def _class_folder_items(tree: Tree) -> list[Item] | None:
    """The pictures in numbered folders, or None if those cannot be GTSRB's.

    BelgiumTSC has the same layout. It gives itself away by its class and track numbers.
    """
    roots: dict[str, list[Item]] = defaultdict(list)
    foreign = 0
    for name in filter(is_picture, tree.files):
        folder = base_name(parent(name))
        if not folder.isdecimal():
            continue
        frame = FRAME_NAME.fullmatch(base_name(name))
        if int(folder) >= len(GTSRB):
            return None
        if frame and (int(frame["track"]) >= _MOST_TRACKS or int(frame["frame"]) >= _FRAMES):
            return None
        foreign += not frame
        root = parent(parent(name))
        split = SPLIT_FOLDERS.get(base_name(root).lower(), "train")
        roots[root].append(
            Item(name, tree.files[name], split, int(folder), frame and frame["track"])
        )
    if not roots:
        return []

    # A download often holds a split twice: zipped and unpacked, or as Train and train.
    fullest: dict[str, list[Item]] = {}
    for copy in roots.values():
        fullest[copy[0].split] = max(fullest.get(copy[0].split, []), copy, key=len)
    items = [item for copy in fullest.values() for item in copy]
    complete = len({item.class_id for item in items}) == len(GTSRB)
    marked = any(
        "Final_Training" in item.name or (base_name(item.name).startswith(f"{item.class_id:05}_")
        and base_name(item.name).count("_") == 2)
        for item in items
    )  # fmt: skip
    mostly_frames = foreign * 2 < sum(map(len, roots.values()))
    return items if mostly_frames and (complete or marked) else None


def _test_items(tree: Tree, *, sure: bool) -> list[Item]:
    """The flat folder of test pictures, labelled by the official CSV or by Kaggle's."""
    folders: dict[str, dict[str, str]] = defaultdict(dict)
    for name in filter(is_picture, tree.files):
        stem = _stem(name)
        if len(stem) == 5 and stem.isdecimal() and not base_name(parent(name)).isdecimal():
            folders[parent(name)][stem] = name
    pictures = max(folders.values(), key=len, default={})
    if not pictures:
        return []
    for table in tree.named("GT-final_test.csv") + tree.named("Test.csv"):
        data = tree.files[table]()
        if data.strip() and (sure or b"roi.x1" in data.lower()):
            rows = read_table(data, table, ["classid"])
            return [_test_item(tree, table, row, pictures) for row in rows]
    return []


def _test_item(tree: Tree, table: str, row: dict[str, str], pictures: dict[str, str]) -> Item:
    listed = row.get("filename") or row.get("path", "")
    class_id = row.get("classid", "")
    if not (listed and class_id.isdecimal() and int(class_id) < len(GTSRB)):
        raise SignsightError(
            f"{table}: a row needs a Filename or Path and a ClassId from 0 to 42, "
            f"not {listed!r} and {class_id!r}"
        )
    if name := pictures.get(_stem(listed)):
        return Item(name, tree.files[name], "test", int(class_id))
    return Item(listed, partial(_missing, table), "test", int(class_id))


def _missing(table: str) -> bytes:
    raise SignsightError(f"listed in {table}, but not there")


def _stem(path: str) -> str:
    return base_name(path).partition(".")[0]
