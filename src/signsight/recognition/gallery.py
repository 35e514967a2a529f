"""A folder that pictures are saved into one by one, each under a safe name of its own."""

import hashlib
import os
import re
from collections.abc import Iterable
from itertools import count
from pathlib import Path

from PIL import Image
from PIL.PngImagePlugin import PngInfo

from signsight.errors import UsageError
from signsight.files import OWN_LIST, PathLike, own_files, replacing


class Gallery:
    """A picture replaces only one that signsight made from the same source, and never an input."""

    def __init__(self, folder: PathLike, inputs: Iterable[PathLike] = ()) -> None:
        self._folder = Path(folder)
        if self._folder.exists() and not self._folder.is_dir():
            raise UsageError(f"{folder} is a file, where a folder for pictures was expected")
        self._listed = set(own_files(folder))
        self._inputs = {Path(path).resolve() for path in inputs} if self._listed else set()

    def save(self, picture: Image.Image, name: str, source: str | None) -> Path:
        """`name` ends in .jpg or .png, and gets a number if it is taken."""
        origin = os.fsencode(Path(source).resolve()) if source else os.urandom(16)
        mark = f"signsight {hashlib.sha256(origin).hexdigest()[:16]}"
        stem, suffix = re.sub(r"[^\w .()+-]", "_", name[:-4]).strip(". ") or "_", name[-4:]
        stem = stem.encode()[:180].decode(errors="ignore")  # File systems count bytes.
        names = (f"{stem}-{n}{suffix}" if n > 1 else stem + suffix for n in count(1))
        path = next(self._folder / name for name in names if self._is_free(name, mark))
        notes = PngInfo()
        notes.add_text("comment", mark)
        with replacing(path) as draft:
            picture.save(draft, quality=92, comment=mark, pnginfo=notes, compress_level=3)
        if path.name not in self._listed:  # So that a search for pictures passes over it.
            with (self._folder / OWN_LIST).open("a", encoding="utf-8") as listing:
                listing.write(f"\n{path.name}")
        return path

    def _is_free(self, name: str, mark: str) -> bool:
        path = self._folder / name
        if not os.path.lexists(path):
            return True
        if name not in self._listed or path.resolve() in self._inputs:
            return False
        try:
            with Image.open(path, formats=("JPEG", "PNG")) as earlier:
                return earlier.info.get("comment") in (mark, mark.encode())
        except OSError:
            return False
