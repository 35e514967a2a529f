"""Write a document as HTML or Markdown."""

import base64
import os
import re
from collections.abc import Callable, Mapping
from io import BytesIO
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote

import jinja2
from markdown_it import MarkdownIt
from markupsafe import Markup, escape

from signsight.files import write_files, write_text
from signsight.report.document import Block, Document, Figure, Heading, Note, Table

# Raw HTML stays off: notes that came from someone else must not run in the reader's browser.
MARKDOWN = MarkdownIt("js-default")

_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("signsight.report"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)

Address = Callable[[Figure], str]
"""Stores a figure, and tells where the page finds it."""


def write_folder(document: Document, folder: Path, tables: Mapping[str, str] | None = None) -> None:
    """Each figure as a file of its own, and index.html to show them."""
    figures: dict[str, bytes] = {}
    page = _html(document, _as_files(figures, ""))
    write_files(folder, {**figures, **(tables or {}), "index.html": page})


def write_html(document: Document, path: Path) -> None:
    """One file that holds its figures."""

    def embed(figure: Figure) -> str:
        return "data:image/png;base64," + base64.b64encode(_png(figure)).decode()

    write_text(path, _html(document, embed))


def write_markdown(document: Document, path: Path) -> None:
    """The text, and beside it a folder of figures."""
    folder = f"{path.stem}-figures"
    figures: dict[str, bytes] = {}
    address = _as_files(figures, f"{folder}/")
    parts = [f"# {_literal(document.title)}", _literal(document.subtitle)]
    for title, blocks in document.sections.items():
        parts += [f"## {_literal(title)}", *(_markdown(block, address) for block in blocks)]
    write_files(path.parent / folder, figures)
    write_text(path, "\n\n".join(parts) + "\n")


def _png(figure: Figure) -> bytes:
    encoded = BytesIO()
    figure.picture.save(encoded, "PNG", compress_level=3)
    return encoded.getvalue()


def _as_files(files: dict[str, bytes], prefix: str) -> Address:
    def store(figure: Figure) -> str:
        name = re.sub(r"[^\w.-]", "-", figure.name) + ".png"
        files[name] = _png(figure)
        return quote(os.fsencode(prefix + name))

    return store


def _html(document: Document, address: Address) -> str:
    def note_html(note: Note) -> Markup:
        def image(_renderer: Any, tokens: Any, index: int, *_: Any) -> str:
            source, text = tokens[index].attrs["src"], tokens[index].content
            source = address(note.pictures[source]) if source in note.pictures else source
            if source.startswith("data:"):
                return Markup('<img src="{}" alt="{}">').format(source, text)
            return escape(f"{text} ({source})")  # Nothing loads from the web.

        MARKDOWN.add_render_rule("image", image)
        return Markup(MARKDOWN.render(note.markdown))

    template = _TEMPLATES.get_template("page.html")
    return template.render(document=document, address=address, note_html=note_html)


def _literal(text: str) -> str:
    """Text that Markdown shows as it stands."""
    return re.sub(r"([\\`*_\[\]<>|&#~$])", r"\\\1", " ".join(text.split()))


def _markdown(block: Block, address: Address) -> str:
    match block:
        case Heading(text):
            return f"### {_literal(text)}"
        case Figure(caption=caption):
            return f"![{_literal(caption)}]({address(block)})\n\n*{_literal(caption)}*"
        case Table(caption, header, rows):
            rule = ["---:" if numeric else "---" for numeric in block.numeric]
            lines = [map(_literal, header), rule, *(map(_literal, row) for row in rows)]
            return f"**{_literal(caption)}**\n\n" + "\n".join(f"| {' | '.join(x)} |" for x in lines)
        case Note(markdown, pictures):
            for source, figure in pictures.items():
                written = "|".join(map(re.escape, [source, unquote(source)]))
                markdown = re.sub(
                    rf"(\]\(|\]: *)<?({written})>?", rf"\g<1>{address(figure)}", markdown
                )
            return markdown.strip()
        case _:
            return _literal(block)
