"""A CSV of file and label, as a spreadsheet saves it."""

from collections.abc import Callable, Mapping
from pathlib import Path
from unicodedata import normalize

from signsight.catalog import Label
from signsight.datasets.dataset import Item, Listing
from signsight.datasets.folders import split_named, track_of
from signsight.datasets.tree import Tree, base_name, parent
from signsight.errors import SignsightError, first_few
from signsight.files import natural_order
from signsight.images import is_picture
from signsight.tables import read_table

FILE_COLUMNS = ("file", "filename", "file_name", "path", "image", "image_name", "picture", "photo")
NAME_COLUMNS = ("class", "label", "class_name", "classname", "signname", "sign", "name")
ID_COLUMNS = ("class_id", "classid", "gtsrb_id")

Readers = Mapping[str, Callable[[], bytes]]


def read(tree: Tree) -> Listing | None:
    """The one table in a folder of pictures. Tables of other things are passed over."""
    tables = {}
    for name in (name for name in tree.files if name.lower().endswith(".csv")):
        try:
            tables[name] = _rows(tree.files[name](), name)
        except SignsightError:
            if base_name(name).lower() == "labels.csv":
                raise
    if len(tables) > 1 and not all(split_named(base_name(name)) for name in tables):
        raise SignsightError(f"{tree.root} holds several tables ({first_few(tables)}); give one")
    return _listing(tables, tree.files) if tables else None


def read_file(path: Path, beside: Tree) -> Listing:
    """A table that was named. Its pictures lie in or below its folder."""
    return _listing({path.name: _rows(path.read_bytes(), str(path))}, beside.files)


def path_key(text: str) -> str:
    return normalize("NFC", text).replace("\\", "/").casefold()


def match_path(listed: str, known: Mapping[str, str]) -> str | None:
    """By `path_key`. The listed path may start above the table's folder, or on another machine."""
    parts = path_key(listed).split("/")
    endings = ("/".join(parts[start:]) for start in range(len(parts)))
    return next((known[ending] for ending in endings if ending in known), None)


def _rows(data: bytes, name: str) -> list[tuple[str, str, str]]:
    """File, label and split of each labelled row."""
    rows = read_table(data, name, FILE_COLUMNS, unnamed=("file", "class"))
    header = {column for row in rows for column in row}
    file = next((column for column in FILE_COLUMNS if column in header), "")
    label = next((column for column in (*NAME_COLUMNS, *ID_COLUMNS) if column in header), "")
    found = [
        (row.get(file, ""), normalize("NFC", row[label]), row.get("split", ""))
        for row in rows
        if row.get(label)
    ]
    if not any(is_picture(file) for file, _, _ in found):
        raise SignsightError(f"{name} labels no picture: it needs the columns file and label")
    return found


def _listing(tables: dict[str, list[tuple[str, str, str]]], files: Readers) -> Listing:
    chosen: dict[str, tuple[str, str]] = {}
    spellings: dict[str, str] = {}
    for table, rows in tables.items():
        known = _known(table, files)
        usual = split_named(base_name(table)) if len(tables) > 1 else "train"
        for listed, written, split in rows:
            path = match_path(listed, known) or listed
            label = spellings.setdefault(written.casefold(), written)
            if not (place := split_named(split) if split else usual):
                raise SignsightError(f"{table}: {split!r} is neither train, val nor test")
            if chosen.setdefault(path, (label, place)) != (label, place):
                raise SignsightError(f"{table} gives {listed} two different labels or splits")
    names = sorted(spellings.values(), key=natural_order)
    ids = {name: class_id for class_id, name in enumerate(names)}
    items = [
        Item(path, files.get(path, _missing), split, ids[label], track_of(path))
        for path, (label, split) in sorted(chosen.items(), key=lambda pair: natural_order(pair[0]))
    ]
    return Listing("a table of labels", tuple(map(Label, names)), items)


def _known(table: str, files: Readers) -> dict[str, str]:
    """Pictures by their path from the table, and by their bare name where only one has it."""
    home = f"{parent(table)}/".lstrip("/")
    pictures = [name for name in files if is_picture(name) and name.startswith(home)]
    bare: dict[str, list[str]] = {}
    for name in pictures:
        bare.setdefault(path_key(base_name(name)), []).append(name)
    unique = {key: names[0] for key, names in bare.items() if len(names) == 1}
    return unique | {path_key(name.removeprefix(home)): name for name in pictures}


def _missing() -> bytes:
    raise SignsightError("listed, but not in or below the table's folder, or there more than once")
