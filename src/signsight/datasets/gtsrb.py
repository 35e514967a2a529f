"""GTSRB as picture files: the official layout, Kaggle's and torchvision's."""

from collections import defaultdict
from functools import partial

from signsight.catalog import GTSRB
from signsight.datasets.dataset import Item, Listing
from signsight.datasets.folders import split_named, track_of
from signsight.datasets.tree import Tree, base_name, parent
from signsight.errors import SignsightError
from signsight.images import is_picture
from signsight.tables import read_table

_MOST_TRACKS = 75


def read(tree: Tree) -> Listing | None:
    roots = _numbered_roots(tree)
    has_table = bool(
        tree.named("GT-final_test.csv") or (tree.named("Train.csv") and tree.named("Test.csv"))
    )
    sure = any(
        _numbered_as_gtsrb(items)
        and (
            has_table or "Final_Training" in root or len({i.class_id for i in items}) == len(GTSRB)
        )
        for root, items in roots.items()
    )
    if roots and not sure:
        return None
    # A download often holds a split twice: zipped and unpacked, or as Train and train.
    fullest: dict[str, list[Item]] = {}
    for root, items in roots.items():
        is_split = split_named(base_name(root)) and all(i.class_id < len(GTSRB) for i in items)
        if is_split or _numbered_as_gtsrb(items):
            fullest[items[0].split] = max(fullest.get(items[0].split, []), items, key=len)
    fullest["test"] = _test_items(tree, sure=sure) or fullest.get("test", [])
    items = [item for split in fullest.values() for item in split]
    return Listing("GTSRB", GTSRB, items) if items else None


def _numbered_roots(tree: Tree) -> dict[str, list[Item]]:
    """The pictures in numbered folders, by the folder above those."""
    roots = defaultdict(list)
    for name in filter(is_picture, tree.files):
        root, _, folder = parent(name).rpartition("/")
        if folder.isdecimal():
            split = split_named(base_name(root)) or "train"
            roots[root].append(Item(name, tree.files[name], split, int(folder), track_of(name)))
    return roots


def _numbered_as_gtsrb(items: list[Item]) -> bool:
    """BelgiumTSC has the same layout, and gives itself away by its class and track numbers."""
    fitting = sum(item.track is not None and int(item.track) < _MOST_TRACKS for item in items)
    return fitting * 2 > len(items) and all(item.class_id < len(GTSRB) for item in items)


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
