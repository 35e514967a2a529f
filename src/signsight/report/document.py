"""What a page is made of, whether it ends up as HTML, as Markdown or in the terminal."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from PIL import Image


@dataclass(frozen=True)
class Table:
    caption: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]

    @property
    def numeric(self) -> list[bool]:
        """For each column, whether it holds figures, which line up on the right."""
        return [
            all(re.fullmatch(r"([-+\d.,% sx]|to)*", row[column]) for row in self.rows)
            for column in range(len(self.header))
        ]


@dataclass(frozen=True)
class Figure:
    name: str
    """The stem of its file."""
    caption: str
    picture: Image.Image


@dataclass(frozen=True)
class Heading:
    text: str


@dataclass(frozen=True)
class Note:
    """The user's own Markdown."""

    markdown: str
    pictures: dict[str, Figure] = field(default_factory=dict)
    """The local pictures that it shows, by the address that it gives them."""


Block = str | Table | Figure | Heading | Note
"""A `str` is a paragraph of plain text."""


@dataclass(frozen=True)
class Document:
    title: str
    subtitle: str
    sections: dict[str, list[Block]]


def percent(share: float | None, digits: int = 2) -> str:
    return "-" if share is None else f"{share:.{digits}%}"
