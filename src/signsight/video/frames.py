"""A frame, and how to keep up with a live source of them."""

import threading
import time
from collections.abc import Generator
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from queue import Empty, Queue

from PIL import Image


@dataclass(frozen=True)
class Frame:
    number: int
    """From 0."""
    time: float
    """Seconds since the first frame."""
    picture: Image.Image
    scale: float = 1
    """The source's pixels to one of `picture`'s."""


def newest(frames: Generator[Frame, None, None]) -> Generator[Frame, None, None]:
    """Always the latest frame, timed by its arrival. Those that nobody waited for are dropped."""
    slot, stop = Queue[Frame | BaseException | None](), threading.Event()

    def capture() -> None:
        first = None
        try:
            with closing(frames):
                for frame in frames:
                    if stop.is_set():
                        return
                    now = time.perf_counter()
                    first = first or now
                    with suppress(Empty):
                        slot.get_nowait()
                    slot.put(replace(frame, time=now - first))
            slot.put(None)
        except BaseException as error:
            slot.put(error)

    thread = threading.Thread(target=capture, daemon=True)
    thread.start()
    try:
        while (item := slot.get()) is not None:
            if isinstance(item, BaseException):
                raise item
            yield item
    finally:
        stop.set()
        thread.join(1)  # Frees the camera, unless that hangs.
