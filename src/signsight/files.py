"""How signsight treats files: what counts as litter, how names sort, how tables and results are
read and written."""

import csv
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from io import StringIO
from pathlib import Path

from signsight.errors import SignsightError

PathLike = str | os.PathLike[str]


def is_litter(name: str) -> bool:
    """Whether a file or folder was left by an operating system or a tool, not by the user."""
    return name.startswith(".") or name in {"__MACOSX", "@eaDir"}


def natural_order(name: str) -> tuple[list[int | str], str]:
    """A sort key under which "2" comes before "10"."""
    parts = re.split(r"(\d+)", name.casefold())
    return [int(part) if index % 2 else part for index, part in enumerate(parts)], name


def walk(folder: PathLike, above: frozenset[str] = frozenset()) -> Iterator[os.DirEntry[str]]:
    """All that lies below a folder, in natural order. Links are followed, but never in a circle."""
    real = os.path.realpath(folder)
    if real in above:
        return
    with os.scandir(folder) as entries:
        wanted = [entry for entry in entries if not is_litter(entry.name)]
    for entry in sorted(wanted, key=lambda entry: natural_order(entry.name)):
        yield entry
        if entry.is_dir():
            yield from walk(entry.path, above | {real})


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a path to write to. It takes the place of `path` only once it is whole."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{os.urandom(4).hex()}.{path.name}")
    try:
        yield draft
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    with replacing(path) as draft:
        draft.write_text(text, encoding="utf-8", newline="")


def write_table(path: Path, rows: Iterable[Sequence[object]]) -> None:
    """Write a CSV in which no text cell can pass for a spreadsheet formula."""
    text = StringIO()
    csv.writer(text, lineterminator="\n").writerows(
        [f"'{cell}" if isinstance(cell, str) and cell.startswith(tuple("=+-@\t\r")) else cell
         for cell in row]
        for row in rows
    )  # fmt: skip
    write_text(path, text.getvalue())


def decode_text(data: bytes, name: str) -> str:
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise SignsightError(f"{name} is not UTF-8 text; save it as UTF-8") from None


def read_table(
    data: bytes, name: str, keys: Sequence[str], unnamed: Sequence[str] = ()
) -> list[dict[str, str]]:
    """The rows of a CSV as a spreadsheet saves it, by lower-case column name without spaces.

    The header is the first row to hold one of the columns in `keys`; rows above it are a title.
    `unnamed` gives the columns of a file that has no header.
    """
    text = decode_text(data, name)
    try:
        readings = [_rows(text, delimiter) for delimiter in ",;\t"]
    except csv.Error as error:
        raise SignsightError(f"{name} is not a valid CSV file: {error}") from None
    for rows in readings:
        for start, row in enumerate(rows[:20], 1):
            header = ["".join(cell.lower().split()) for cell in row]
            if len(header) > 1 and set(header) & set(keys):
                return [dict(zip(header, row, strict=False)) for row in rows[start:]]
    for rows in readings:
        if rows and all(len(row) == len(unnamed) for row in rows):
            return [dict(zip(unnamed, row, strict=True)) for row in rows]
    raise SignsightError(f"{name} has no header row with a column named {' or '.join(keys)}")


def _rows(text: str, delimiter: str) -> list[list[str]]:
    reader = csv.reader(StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
    return [cells for row in reader if any(cells := [cell.strip() for cell in row])]
