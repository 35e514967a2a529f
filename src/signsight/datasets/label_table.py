"""A CSV of file and label, as a spreadsheet saves it."""

from collections.abc import Callable, Mapping
from pathlib import Path
from unicodedata import normalize

from signsight.catalog import Label, class_name
from signsight.datasets.dataset import Item, Listing
from signsight.datasets.folders import split_named, track_of
from signsight.datasets.tree import Tree, base_name, parent
from signsight.errors import SignsightError, first_few
from signsight.files import natural_order
from signsight.images import is_picture
from signsight.tables import OtherTableError, read_table

FILE_COLUMNS = (
    "file", "filename", "file_name", "path", "filepath", "file_path", "imagepath", "image_path",
    "image", "imagename", "image_name", "picture", "photo",
)  # fmt: skip
NAME_COLUMNS = ("class", "label", "class_name", "classname", "signname", "sign", "name")
ID_COLUMNS = ("class_id", "classid", "gtsrb_id")

Readers = Mapping[str, Callable[[], bytes]]
Rows = list[tuple[str, str, str]]


def read(tree: Tree) -> Listing | None:
    """The one table in a folder of pictures. Tables of other things are passed over."""
    tables, faults = _tables(tree)
    for name, error in faults.items():
        is_needed = not tables or split_named(base_name(name))
        if base_name(name).lower() == "labels.csv" or (
            is_needed and not isinstance(error, OtherTableError)
        ):
            raise error
    if len(tables) > 1 and not all(split_named(base_name(name)) for name in tables):
        raise SignsightError(f"{tree.root} holds several tables ({first_few(tables)}); give one")
    return _listing(tables, tree.files) if tables else None


def read_file(path: Path, beside: Tree) -> Listing:
    """A table that was named. Its pictures lie in or below its folder."""
    return _listing({path.name: _rows(path.read_bytes(), str(path))}, beside.files)


def refuse_conflict(tree: Tree, by_folder: Listing) -> None:
    """Folders such as monday/ and tuesday/ are no classes if a table labels what is in them."""
    folders = {item.name: item.class_id for item in by_folder.items}
    for table, rows in _tables(tree)[0].items():
        known, labels = _known(table, tree.files), dict[int, str]()
        for listed, label, _ in rows:
            folder = folders.get(match_path(listed, known) or "")
            if folder is not None and labels.setdefault(folder, label.lower()) != label.lower():
                raise SignsightError(
                    f"{tree.root}: {table} gives several labels to the pictures in "
                    f"{by_folder.labels[folder].name}/. Give the table itself to use its labels, "
                    "or move it away to use the folders' names"
                )


def path_key(text: str) -> str:
    return normalize("NFC", text).replace("\\", "/").casefold()


def match_path(listed: str, known: Mapping[str, str]) -> str | None:
    """By `path_key`. The listed path may start above the table's folder, or on another machine."""
    parts = path_key(listed).split("/")
    endings = ("/".join(parts[start:]) for start in range(len(parts)))
    return next((known[ending] for ending in endings if ending in known), None)


def _tables(tree: Tree) -> tuple[dict[str, Rows], dict[str, SignsightError]]:
    """The tables of labels, and why each other table is none."""
    tables, faults = {}, {}
    for name in (name for name in tree.files if name.lower().endswith((".csv", ".tsv"))):
        try:
            tables[name] = _rows(tree.files[name](), name)
        except SignsightError as error:
            faults[name] = error
    return tables, faults


def _rows(data: bytes, name: str) -> Rows:
    """File, label and split of each labelled row."""
    rows = read_table(data, name, FILE_COLUMNS, unnamed=("file", "class"))
    header = {column for row in rows for column in row}
    file = next((column for column in FILE_COLUMNS if column in header), "")
    label = next((column for column in (*NAME_COLUMNS, *ID_COLUMNS) if column in header), "")
    for cell in (row.get(column, "") for row in rows for column in (file, label)):
        if len(lines := cell.splitlines()) > 1:
            raise SignsightError(f"{name}: the quote before {lines[0]!r} is not closed on its line")
    found = [
        (row.get(file, ""), class_name(row[label]), row.get("split", ""))
        for row in rows
        if row.get(label)
    ]
    if not any(is_picture(file) for file, _, _ in found):
        raise OtherTableError(f"{name} labels no picture: it needs the columns file and label")
    # Two columns need no header, so one in other words, such as Datei;Schild, arrives as a row.
    return found if "." in found[0][0] else found[1:]


def _listing(tables: dict[str, Rows], files: Readers) -> Listing:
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
