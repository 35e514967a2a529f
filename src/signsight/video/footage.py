"""The one door for video: any source in, upright RGB frames with their times out."""

import os
import re
from collections.abc import Generator, Iterable
from dataclasses import dataclass
from pathlib import Path

from PIL import Image

from signsight import images
from signsight.errors import SignsightError, UsageError, first_few
from signsight.files import PathLike
from signsight.video import camera, decoding
from signsight.video.frames import Frame, newest

VideoSource = PathLike | int | Iterable[images.Source]

FPS = 10
"""Assumed for pictures, which have no times of their own."""


@dataclass(frozen=True)
class Footage:
    name: str | None
    frames: Generator[Frame, None, None]
    """If parts are damaged, `SignsightError` follows the frames that could be read."""
    seconds: float | None = None
    live: bool = False
    paths: tuple[str, ...] = ()
    """A folder's pictures, by frame number."""
    timed: bool = True
    """False if the times rest on an assumed frame rate."""


def open_footage(source: VideoSource, max_side: int, fps: float | None, live: bool) -> Footage:
    """Frames larger than `max_side` are reduced to it."""
    if max_side < 64:
        raise UsageError(f"max_side must be at least 64, not {max_side}")
    if fps is not None and not 0.001 <= fps <= 1000:
        raise UsageError(f"fps lies between 0.001 and 1000, not at {fps}")
    if not isinstance(source, str | os.PathLike | int):
        if isinstance(source, bytes) or not isinstance(source, Iterable):
            kind = type(source).__name__
            raise UsageError(f"expected a path, a camera's number or pictures, not {kind}")
        frames = _pictures(source, max_side, fps or FPS)
        return Footage(
            None, newest(frames) if live else frames, None, live, timed=live or bool(fps)
        )
    name, number = str(source) if isinstance(source, int) else os.fspath(source), _camera(source)
    if live and number is None:
        raise UsageError(f"live is for pictures that you supply as they come, not for {name}")
    if number is None and Path(name).is_dir():
        paths, rate = tuple(images.find_pictures([name])), fps or FPS
        if paths == (name,):
            raise SignsightError("a folder with no picture, where frames were expected")
        frames = _pictures(paths, max_side, rate)
        return Footage(name, frames, len(paths) / rate, paths=paths, timed=bool(fps))
    if fps:
        raise UsageError(f"fps is for a folder of frames; {name} has times of its own")
    if number is not None:
        return Footage(
            name, newest(decoding.frames(camera.open_camera(number), max_side)), live=True
        )
    container = decoding.open_file(name)
    return Footage(name, decoding.frames(container, max_side), decoding.seconds(container))


def _camera(source: PathLike | int) -> int | None:
    if isinstance(source, int):
        return source
    found = re.fullmatch(r"(/dev/video)?([0-9]{1,3})", os.fspath(source))
    return int(found[2]) if found and (found[1] or not Path(source).exists()) else None


def _pictures(
    sources: Iterable[images.Source], max_side: int, fps: float
) -> Generator[Frame, None, None]:
    failures, count = list[str](), 0
    for number, source in enumerate(sources):
        try:
            picture = images.load(source, least_side=max_side)
        except SignsightError as error:
            name = Path(source).name if isinstance(source, str | os.PathLike) else f"frame {number}"
            failures, count = [*failures, f"{name} ({error})"][:3], count + 1
            continue
        size = images.full_size(picture)
        # This always copies, so the caller may fill the same picture again.
        picture = picture.resize(images.fitted_size(size, max_side), Image.Resampling.BILINEAR)
        yield Frame(number, number / fps, picture, size[0] / picture.width)
    if count:
        raise SignsightError(f"{count:,} of the frames cannot be read: {first_few(failures)}")
