"""Fetch the official archives and check them."""

import zlib
from dataclasses import dataclass
from pathlib import Path
from zipfile import BadZipFile, ZipFile

from signsight.datasets import cache
from signsight.errors import SignsightError, UsageError
from signsight.files import PathLike, replacing
from signsight.progress import console, progress_bar


@dataclass(frozen=True)
class Archives:
    address: str
    checks: dict[str, str | int]
    """For each zip its checksum or, where none is published, its size in bytes."""


ARCHIVES = {
    "gtsrb": Archives(
        "https://sid.erda.dk/public/archives/daaeac0d7ce1152aea9b61d9f1e19370/",
        {
            "GTSRB_Final_Test_GT.zip": "md5:fe31e9c9270bbcd7b84b7f21a9d9d9e5",
            "GTSRB_Final_Test_Images.zip": "md5:c7e4e6327067d32654124b0fe9e82185",
            "GTSRB_Final_Training_Images.zip": "md5:f33fd80ac59bff73c82d25ab499e03a3",
        },
    ),
    "gtsdb": Archives(
        "https://sid.erda.dk/public/archives/ff17dc924eba88d5d01a807357d6614c/",
        {"FullIJCNN2013.zip": 1_661_866_983},
    ),
}


def default_folder(name: str) -> Path:
    """Where a data set is looked for when DATA is its name."""
    return cache.home() / "datasets" / name


def download(name: str, out: PathLike | None = None, *, mirror: str | None = None) -> Path:
    """Fetch a data set's zips into a folder, which is returned. Sound files are not fetched again.

    `mirror` is the address of another folder that serves the same files.
    """
    import pooch  # Slow to import, and loading a data set needs only the names above.

    if name not in ARCHIVES:
        raise UsageError(f"cannot download {name!r}; the choices are: {', '.join(ARCHIVES)}")
    archives = ARCHIVES[name]
    address = (mirror or archives.address).rstrip("/") + "/"
    if not address.startswith(("http://", "https://")):
        raise UsageError(f"a mirror is an http or https address, not {mirror!r}")
    folder = Path(out) if out else default_folder(name)
    folder.mkdir(parents=True, exist_ok=True)
    pooch.get_logger().setLevel("WARNING")
    for file, check in archives.checks.items():
        try:
            with _Bar(file) as bar:
                fetch = pooch.HTTPDownloader(progressbar=bar, chunk_size=2**18, timeout=30)
                if isinstance(check, str):
                    pooch.retrieve(address + file, check, file, folder, downloader=fetch)
                elif _flaw(folder / file, check):
                    with replacing(folder / file) as draft:
                        fetch(address + file, str(draft), None)
                        if flaw := _flaw(draft, check):
                            raise OSError(None, flaw)
        except (OSError, ValueError) as error:
            damaged = isinstance(error, ValueError)
            cause = "failed its checksum" if damaged else f"failed ({_reason(error)})"
            raise SignsightError(
                f"the download of {file} {cause}. Get {', '.join(archives.checks)} "
                f"from {archives.address} and put them, still zipped, in {folder}"
            ) from error
        console.print(f"Checked {file}")
    return folder


def _flaw(path: Path, size: int) -> str | None:
    """What is wrong with a zip, going by its size and by the checksums of the files in it."""
    if (found := path.stat().st_size if path.is_file() else 0) != size:
        return f"{found:,} bytes instead of {size:,}"
    try:
        with ZipFile(path) as archive:
            sound = archive.testzip() is None
    except (BadZipFile, zlib.error, RuntimeError, EOFError, OSError, ValueError):
        sound = False
    return None if sound else "the zip is damaged"


def _reason(error: Exception) -> str:
    if (response := getattr(error, "response", None)) is not None:
        return f"HTTP {response.status_code}"
    return getattr(error, "strerror", None) or "no connection"


class _Bar:
    """The part of tqdm's interface that pooch drives, on the project's own progress bar."""

    def __init__(self, title: str) -> None:
        self.total = 0
        self._progress = progress_bar()
        self._task = self._progress.add_task(title, total=None)

    def __enter__(self) -> "_Bar":
        self._progress.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def update(self, count: int) -> None:
        self._progress.update(self._task, total=self.total or None, advance=count)

    def reset(self) -> None:
        self._progress.reset(self._task)

    def close(self) -> None:
        self._progress.stop()
