"""A folder or a zip as one flat list of files. Nothing is ever unpacked to disk."""

import hashlib
import os
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from io import BytesIO
from pathlib import Path
from typing import IO
from zipfile import BadZipFile, ZipFile, ZipInfo

from signsight.errors import SignsightError, UsageError
from signsight.files import is_litter, walk
from signsight.images import is_picture

MAX_MEMBER_BYTES = 2**31
# In early releases of Python 3.12 and 3.13, threads that read one zip get each other's bytes.
_UNPACKING = threading.Lock()


class Tree:
    """Files by their path below the root, with forward slashes. A zip counts as a folder."""

    def __init__(self, root: Path, archives: ExitStack) -> None:
        self.root = root
        self.files: dict[str, Callable[[], bytes]] = {}
        self.folders: set[str] = set()
        self._archives = archives
        self._digest = hashlib.sha256()
        if root.is_dir():
            self._add_folder()
        elif root.suffix.lower() in (".yaml", ".yml", ".json", ".txt"):
            raise UsageError(f"give the data set's folder, not its {root.name}")
        else:
            self._add_zip(root, root.name, "")
        # Any other zip that lies beside loose data is a backup of it, or unrelated.
        loose = any(is_picture(name) or name.endswith(".p") for name in self.files)
        for name in [name for name in self.files if name.lower().endswith(".zip")]:
            if not loose or base_name(name).upper().startswith("GTSRB"):
                archive = root / name if root.is_dir() else BytesIO(self.files[name]())
                self._add_zip(archive, name, f"{name}/")

    @property
    def fingerprint(self) -> str:
        """Changes whenever a file is added, removed, renamed or rewritten."""
        return self._digest.hexdigest()[:24]

    def named(self, wanted: str) -> list[str]:
        """The paths that end in this file name, in any case."""
        return [name for name in self.files if base_name(name).lower() == wanted.lower()]

    def _add(self, name: str, read: Callable[[], bytes], *stamp: int) -> None:
        self.files[name] = read
        self._digest.update(repr((name, stamp)).encode())

    def _add_subfolder(self, name: str) -> None:
        self.folders.add(name)
        self._digest.update(repr(name).encode())

    def _add_folder(self) -> None:
        start = len(os.path.join(self.root, ""))  # noqa: PTH118
        for entry in walk(self.root):
            name = entry.path[start:].replace(os.sep, "/")
            if entry.is_dir():
                self._add_subfolder(name)
                continue
            stat = entry.stat(follow_symlinks=entry.is_file())
            # The change time gives away an edit that kept the size and restored the date.
            stamp = stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns
            self._add(name, partial(_read_file, entry.path), *stamp)

    def _add_zip(self, file: Path | IO[bytes], name: str, prefix: str) -> None:
        try:
            archive = self._archives.enter_context(ZipFile(file))
        except (BadZipFile, NotImplementedError, ValueError):
            raise SignsightError(f"{name} is not a zip file, or is cut short") from None
        for member in archive.infolist():
            parts = member.filename.replace("\\", "/").removeprefix("./").split("/")
            if any(map(is_litter, parts)):
                continue
            self._add_subfolder(prefix + "/".join(parts[:-1]))
            if parts[-1]:
                read = partial(_read_member, archive, member)
                self._add(prefix + "/".join(parts), read, member.file_size, member.CRC)


@contextmanager
def open_tree(root: Path) -> Iterator[Tree]:
    with ExitStack() as archives:
        yield Tree(root, archives)


def base_name(path: str) -> str:
    return path.replace("\\", "/").rpartition("/")[2]


def parent(path: str) -> str:
    return path.rpartition("/")[0]


def _read_file(path: str) -> bytes:
    try:
        return Path(path).read_bytes()
    except OSError as error:
        raise SignsightError(f"{path}: {error.strerror}") from None


def _read_member(archive: ZipFile, member: ZipInfo) -> bytes:
    if member.file_size > MAX_MEMBER_BYTES:
        raise SignsightError(f"{member.filename} unpacks to more than the limit of 2 GiB")
    try:
        with _UNPACKING:
            return archive.read(member)
    except MemoryError:
        raise
    except Exception as error:  # Each method of compression has errors of its own.
        raise SignsightError(f"{member.filename} cannot be unpacked: {error}") from None
