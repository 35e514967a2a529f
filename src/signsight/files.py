"""How signsight treats files: what counts as litter, how names sort, how results are written."""

import os
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from itertools import chain, islice
from pathlib import Path

from signsight.errors import SignsightError, UsageError, first_few

PathLike = str | os.PathLike[str]

OWN_LIST = ".signsight"
"""In an output folder, lists the files that are signsight's to replace."""

_LITTER = {
    "__MACOSX", "@eaDir", "Thumbs.db", "desktop.ini", "$RECYCLE.BIN", "System Volume Information",
    "lost+found",
}  # fmt: skip
_NUMBER = re.compile(r"\d+")


def is_litter(name: str) -> bool:
    """Whether a file or folder was left by an operating system or a tool, not by the user."""
    return name.startswith(".") or name in _LITTER


def natural_order(name: str) -> str:
    """A sort key under which "2" comes before "10". It is text, to be small in large folders."""
    return f"{_NUMBER.sub(_by_size, name.casefold())}\0\0{name}"


def _by_size(number: re.Match[str]) -> str:
    digits = str(int(number[0]))
    return f"\0{chr(len(digits))}{digits}"


def walk(
    folder: PathLike, above: frozenset[str] = frozenset(), closed: set[str] | None = None
) -> Iterator[os.DirEntry[str]]:
    """All that lies below a folder, in natural order, but for litter and signsight's own plots.

    Links are followed, but never in a circle. A folder that may not be listed is an error, unless
    there is a `closed` to note it in.
    """
    real, own = os.path.realpath(folder), own_files(folder) if above else []
    if real in above:
        return
    try:
        with os.scandir(folder) as entries:
            wanted = [e for e in entries if not is_litter(e.name) and e.name not in own]
    except PermissionError:
        if closed is None:
            raise
        closed.add(os.fspath(folder))
        return
    for entry in sorted(wanted, key=lambda entry: natural_order(entry.name)):
        if not entry.is_dir():
            yield entry
            continue
        below = walk(entry.path, above | {real}, closed)
        first = list(islice(below, 1))
        if first or not own_files(entry.path):
            yield from chain([entry], first, below)


def own_files(folder: PathLike) -> list[str]:
    listing = Path(folder, OWN_LIST)
    is_there = os.path.isfile(listing)  # noqa: PTH113  Path.is_file raises in a closed folder.
    return listing.read_text("utf-8", errors="replace").splitlines() if is_there else []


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
    except OSError as error:
        # A full disk names no file, and the draft's name means nothing to the user.
        if error.errno and error.filename in (None, str(draft)):
            with suppress(AttributeError):  # PyAV's errors are read-only.
                error.filename = str(path)
        raise
    finally:
        with suppress(OSError):
            draft.unlink()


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
