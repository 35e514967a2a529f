"""How signsight treats files: what counts as litter, how names sort, how results are written."""

import os
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from signsight.errors import SignsightError, UsageError, first_few

PathLike = str | os.PathLike[str]

OWN_LIST = ".signsight"
"""In an output folder, lists the files that are signsight's to replace."""


def is_litter(name: str) -> bool:
    """Whether a file or folder was left by an operating system or a tool, not by the user."""
    return name.startswith(".") or name in {"__MACOSX", "@eaDir"}


def natural_order(name: str) -> tuple[list[int | str], str]:
    """A sort key under which "2" comes before "10"."""
    parts = re.split(r"(\d+)", name.casefold())
    return [int(part) if index % 2 else part for index, part in enumerate(parts)], name


def walk(folder: PathLike, above: frozenset[str] = frozenset()) -> Iterator[os.DirEntry[str]]:
    """All that lies below a folder, in natural order, but for litter and signsight's own plots.

    Links are followed, but never in a circle.
    """
    real, own = os.path.realpath(folder), own_files(folder) if above else []
    if real in above:
        return
    with os.scandir(folder) as entries:
        wanted = [entry for entry in entries if not is_litter(entry.name) and entry.name not in own]
    for entry in sorted(wanted, key=lambda entry: natural_order(entry.name)):
        below = list(walk(entry.path, above | {real})) if entry.is_dir() else []
        if below or not (entry.is_dir() and own_files(entry.path)):
            yield entry
        yield from below


def own_files(folder: PathLike) -> list[str]:
    listing = Path(folder, OWN_LIST)
    return listing.read_text(encoding="utf-8").splitlines() if listing.is_file() else []


def write_files(folder: Path, files: Mapping[str, bytes | str]) -> None:
    """Write into a folder, in place of what an earlier call left there, and of nothing else."""
    earlier = own_files(folder)
    if foreign := [name for name in files if name not in earlier and (folder / name).exists()]:
        raise UsageError(f"{folder} already holds {first_few(foreign)}; choose another --out")
    write_text(folder / OWN_LIST, "\n".join({*earlier, *files}))
    for name, content in files.items():
        with replacing(folder / name) as draft:
            draft.write_bytes(content if isinstance(content, bytes) else _encode(content))
    for stale in folder.iterdir():
        if stale.name in earlier and stale.name not in files:
            stale.unlink()
    write_text(folder / OWN_LIST, "\n".join(files))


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
        draft.write_bytes(_encode(text))


def _encode(text: str) -> bytes:
    return text.encode(errors="backslashreplace")  # A file's name need not be valid Unicode.


def decode_text(data: bytes, name: str) -> str:
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise SignsightError(f"{name} is not UTF-8 text; save it as UTF-8") from None
