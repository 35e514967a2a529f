"""From what a user calls DATA to decoded, split pictures."""

from contextlib import AbstractContextManager
from dataclasses import replace
from pathlib import Path

from signsight import images
from signsight.datasets import cache, drawn, folders, gtsrb, label_table, split, udacity
from signsight.datasets.dataset import SPLITS, Dataset, Listing
from signsight.datasets.decoding import decode_split
from signsight.datasets.download import ARCHIVES, default_folder
from signsight.datasets.scene_layouts import refuse_scenes
from signsight.datasets.tree import Tree, base_name, open_tree, parent
from signsight.errors import SignsightError, UsageError, first_few
from signsight.files import PathLike
from signsight.progress import console


def load_dataset(data: PathLike, size: int, *, split_by: str = "track") -> Dataset:
    """Read a folder, a zip, a CSV, `gtsrb` or `drawn`, with pictures resized to `size` a side."""
    sparing = split_by == "sign"
    if data == "drawn":
        dataset = _decode("drawn", drawn.listing(), size, sparing)
    else:
        dataset = _read(data, size, sparing)
    if dataset.unreadable:
        reasons = first_few(f"{name} ({why})" for name, why in dataset.unreadable.items())
        console.print(f"Left out as unreadable: {reasons}")
    if dataset.unused:
        console.print(
            f"Not used, as unlabelled or a second copy: the pictures in {first_few(dataset.unused)}"
        )
    if split_by == "frame" and "train" in dataset.splits:
        train, validation = split.by_frame(dataset.split("train"), dataset.split("validation"))
        return replace(dataset, splits={**dataset.splits, "train": train, "validation": validation})
    return dataset


def locate(data: PathLike) -> tuple[str, Path]:
    """The name or absolute path that stands for DATA, and where its files are."""
    root = Path(data).resolve()
    source = str(root)
    if isinstance(data, str) and data in ARCHIVES and not root.exists():
        source, root = data, default_folder(data)
        if not root.is_dir() or not any(root.iterdir()):
            raise UsageError(f"{data} is not downloaded yet; run: signsight download {data}")
    if not root.exists():
        raise UsageError(f"no data set at {data}; give a folder, a zip or a data set's name")
    return source, root


def open_data(data: PathLike) -> AbstractContextManager[Tree]:
    """The files of DATA. Those of a CSV are the ones in and below its folder."""
    root = locate(data)[1]
    return open_tree(root.parent if _is_table(root) else root)


def _is_table(root: Path) -> bool:
    return root.is_file() and root.suffix.lower() in (".csv", ".tsv")


def _read(data: PathLike, size: int, sparing: bool) -> Dataset:
    source, root = locate(data)
    if root.is_file() and root.suffix == ".p":
        raise UsageError(f"give the folder that holds the pickles, not {root.name} itself")
    with open_data(data) as tree:
        entry = cache.entry(source, (size, sparing), tree.fingerprint)
        if (dataset := cache.read(entry)) is None:
            listing = label_table.read_file(root, tree) if _is_table(root) else _recognise(tree)
            dataset = _decode(source, listing, size, sparing)
            dataset = replace(dataset, unused=_unused(tree, listing))
            # A file that could not be read this time may be readable the next.
            if not dataset.unreadable:
                cache.write(entry, dataset)
    return dataset


def _recognise(tree: Tree) -> Listing:
    refuse_scenes(tree)
    if listing := udacity.read(tree) or gtsrb.read(tree):
        return listing
    by_folder = folders.read(tree)
    # A single folder, such as images/, is no class if a table labels its pictures.
    if by_folder and len(by_folder.labels) > 1:
        label_table.refuse_conflict(tree, by_folder)
        return by_folder
    if listing := label_table.read(tree) or by_folder:
        return listing
    raise SignsightError(
        f"{tree.root} holds no labelled pictures: expected GTSRB (its test pictures need "
        "GT-final_test.csv), Udacity's pickles, a folder for each class, or a CSV of file and label"
    )


def _unused(tree: Tree, listing: Listing) -> list[str]:
    """The folders with pictures that the layout has no place for, but for Kaggle's icons."""
    rest = filter(images.is_picture, tree.files.keys() - {item.name for item in listing.items})
    return sorted(
        f"{folder or '.'}/"
        for folder in set(map(parent, rest))
        if base_name(folder).lower() != "meta"
    )


def _decode(source: str, listing: Listing, size: int, sparing: bool) -> Dataset:
    unreadable: dict[str, str] = {}
    splits = {}
    for name in SPLITS:
        items = [item for item in listing.items if item.split == name]
        splits[name] = decode_split(items, size, f"Reading {name} pictures", unreadable)
    if not splits["validation"]:
        train = splits["train"]
        parts = split.by_sign(train) if sparing else split.by_track(train, listing.labels)
        splits["train"], splits["validation"] = parts
    if not any(splits.values()):
        raise SignsightError(f"{source}: no picture could be read: {first_few(unreadable)}")
    held = {name: pictures for name, pictures in splits.items() if pictures}
    return Dataset(source, listing.layout, listing.labels, held, unreadable)
