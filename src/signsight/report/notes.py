"""Cut the user's Markdown at its headings, and put each piece under the section that it names."""

import re
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

from markdown_it.token import Token

from signsight import images
from signsight.errors import SignsightError
from signsight.files import decode_text
from signsight.report.document import Figure, Note
from signsight.report.rendering import MARKDOWN

_WORDS = {
    "Summary": "summary|introduction|abstract",
    "Data": "data|data ?sets?|exploration",
    "Preprocessing and augmentation": "pre-?processing|augmentation|normali[sz]ation",
    "Network": "networks?|architecture|layers?|layer table",
    "Settings": "settings|hyper-?parameters|recipe",
    "Learning curves": "learning curves?|training",
    "Results": "results?|evaluation",
    "New pictures": "new (pictures|images)|photos",
    "Feature maps": "feature maps?|explanation",
}


def read_notes(path: Path) -> list[tuple[str, Note]]:
    """Each note with its section. Text before any heading joins the summary, a subheading stays
    with its heading, and a heading that names no section goes to the discussion."""
    lines = re.split(r"\r\n|\r|\n", decode_text(path.read_bytes(), str(path)))
    found: dict[str, Any] = {}
    tokens = MARKDOWN.parse("\n".join(lines), found)
    links = [f"[{name}]: <{link['href']}>" for name, link in found.get("references", {}).items()]
    pieces: list[tuple[str, list[str]]] = [("Summary", [])]
    position, open_level = 0, 7
    for level, title, start, end in _headings(tokens):
        if level <= open_level:
            pieces[-1][1].extend(lines[position:start])
            section, open_level = _section_named(title), level
            position = end if title.casefold() == section.casefold() else start
            pieces.append((section, []))
    pieces[-1][1].extend(lines[position:])
    texts = [(s, "\n".join([*piece, "", *links])) for s, piece in pieces if "".join(piece).strip()]
    return [
        (section, Note(text, _pictures(text, path, f"note-{index}")))
        for index, (section, text) in enumerate(texts, 1)
    ]


def _section_named(title: str) -> str:
    """The subject is the last word before any preposition: "Training data", "Results on data"."""
    subject = re.split(r"(?i) (?:on|of|for|in|with) ", title)[0]
    matches = [
        (
            section in ("New pictures", "Feature maps"),
            match.end() <= len(subject),
            match.end(),
            section,
        )
        for section, words in _WORDS.items()
        for match in re.finditer(rf"(?i)\b({words})\b", title)
    ]
    return max(matches)[-1] if matches else "Discussion"


def _headings(tokens: list[Token]) -> list[tuple[int, str, int, int]]:
    """Level, title, and first and last line, but for the title of the notes themselves."""
    found = [
        (int(token.tag[1]), tokens[index + 1].content, token.map[0], token.map[1])
        for index, token in enumerate(tokens)
        if token.type == "heading_open" and token.level == 0 and token.map
    ]
    below = found[1:]
    is_title = all(heading[0] > found[0][0] for heading in below) and any(
        _section_named(heading[1]) != "Discussion" for heading in below
    )
    return below if is_title else found


def _pictures(text: str, path: Path, stem: str) -> dict[str, Figure]:
    inline = (child for token in MARKDOWN.parse(text) for child in token.children or ())
    pictures: dict[str, Figure] = {}
    for source in (str(token.attrs["src"]) for token in inline if token.type == "image"):
        if not (urlsplit(source).netloc or source.startswith("data:")):
            try:
                picture = images.load(path.parent / unquote(source), least_side=1600)
            except SignsightError as error:
                raise SignsightError(f"{path} shows {unquote(source)[:80]}: {error}") from None
            picture.thumbnail((1600, 1600))
            pictures.setdefault(source, Figure(f"{stem}-{len(pictures) + 1}", "", picture))
    return pictures
