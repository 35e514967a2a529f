"""Cut the user's Markdown at its headings, and put each piece under the section that it names."""

import re
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote, urlsplit

from signsight import images
from signsight.errors import SignsightError
from signsight.files import decode_text
from signsight.report.document import Figure, Note
from signsight.report.rendering import MARKDOWN

# The words that send a heading to a section. The first section to match wins.
_WORDS = {
    "Feature maps": r"feature maps?|visuali[sz]ing|explanation",
    "New pictures": r"new (pictures|images|photos)|photos",
    "Preprocessing and augmentation": r"pre-?processing|augmentation|normali[sz]ation",
    "Learning curves": r"learning curves?|training",
    "Settings": r"settings|hyper-?parameters|recipe",
    "Data": r"data|data ?sets?|exploration",
    "Network": r"networks?|architecture|layers?|layer table",
    "Results": r"results?|evaluation",
    "Summary": r"summary|introduction|abstract",
}


def read_notes(path: Path) -> list[tuple[str, Note]]:
    """Each note with its section. Text before any heading joins the summary, a subheading stays
    with its heading, and any other heading opens the discussion."""
    lines = re.split(r"\r\n|\r|\n", decode_text(path.read_bytes(), str(path)))
    pieces: list[tuple[str, list[str]]] = [("Summary", [])]
    position, open_level = 0, 7
    for level, title, start, end in _headings("\n".join(lines)):
        section = next(
            (s for s, words in _WORDS.items() if re.search(rf"(?i)\b({words})\b", title)), None
        )
        if level > open_level:
            continue
        pieces[-1][1].extend(lines[position:start])
        section, open_level = section or "Discussion", level if section else 7
        position = end if title.casefold() == section.casefold() else start
        pieces.append((section, []))
    pieces[-1][1].extend(lines[position:])
    texts = [(section, "\n".join(piece)) for section, piece in pieces if "".join(piece).strip()]
    return [
        (section, Note(text, _pictures(text, path, f"note-{index}")))
        for index, (section, text) in enumerate(texts, 1)
    ]


def _headings(text: str) -> Iterator[tuple[int, str, int, int]]:
    """Level, title, and first and last line. A lone top heading is the notes' own title."""
    tokens = MARKDOWN.parse(text)
    found = [
        (int(token.tag[1]), tokens[index + 1].content, token.map[0], token.map[1])
        for index, token in enumerate(tokens)
        if token.type == "heading_open" and token.level == 0 and token.map
    ]
    is_title = len(found) > 1 and all(heading[0] > found[0][0] for heading in found[1:])
    is_section = is_title and found[0][1].casefold() in map(str.casefold, _WORDS)
    yield from found[1:] if is_title and not is_section else found


def _pictures(text: str, path: Path, stem: str) -> dict[str, Figure]:
    inline = (child for token in MARKDOWN.parse(text) for child in token.children or ())
    pictures: dict[str, Figure] = {}
    for source in (str(token.attrs["src"]) for token in inline if token.type == "image"):
        if not urlsplit(source).netloc:
            try:
                picture = images.load(path.parent / unquote(source), least_side=1600)
            except SignsightError as error:
                raise SignsightError(f"{path} shows {unquote(source)[:80]}: {error}") from None
            picture.thumbnail((1600, 1600))
            pictures.setdefault(source, Figure(f"{stem}-{len(pictures) + 1}", "", picture))
    return pictures
