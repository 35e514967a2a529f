"""Read and write CSV."""

import csv
from collections.abc import Iterable, Sequence
from io import StringIO

from signsight.errors import SignsightError
from signsight.files import decode_text


class OtherTableError(SignsightError):
    """The table lacks the columns that were asked for."""


def table_text(rows: Iterable[Sequence[object]]) -> str:
    """A CSV in which no text cell can pass for a spreadsheet formula."""
    text = StringIO()
    csv.writer(text, lineterminator="\n").writerows(
        [f"'{cell}" if isinstance(cell, str) and cell.startswith(tuple("=+-@\t\r")) else cell
         for cell in row]
        for row in rows
    )  # fmt: skip
    return text.getvalue()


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
                return [_named(header, row, name) for row in rows[start:]]
    for rows in readings:
        if rows and all(len(row) == len(unnamed) for row in rows):
            return [dict(zip(unnamed, row, strict=True)) for row in rows]
    raise OtherTableError(f"{name} has no header row with a column named {' or '.join(keys)}")


def _named(header: list[str], row: list[str], name: str) -> dict[str, str]:
    if any(row[len(header) :]):
        raise SignsightError(
            f"{name}: the row of {row[0]!r} has more cells than the header; "
            "put a cell that holds the separator in double quotes"
        )
    return dict(zip(header, row, strict=False))


def _rows(text: str, delimiter: str) -> list[list[str]]:
    reader = csv.reader(StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
    return [cells for row in reader if any(cells := [cell.strip() for cell in row])]
