"""Library calls in a warm process: python -m benchmarks.calls INPUTS [YOLO.onnx]"""

import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median

import numpy as np
import onnxruntime

import signsight
from benchmarks.process import row
from signsight import images


def milliseconds(call: Callable[[], object], repeats: int) -> float:
    call()
    times = []
    for _ in range(repeats):
        started = time.perf_counter()
        call()
        times.append(1000 * (time.perf_counter() - started))
    return median(times)


def beside_yolo(scenes: list[Path], yolo: str) -> None:
    """They take turns, frame by frame."""
    options = onnxruntime.SessionOptions()
    # Its threads would otherwise spin on through signsight's turn.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    session = onnxruntime.InferenceSession(yolo, options, providers=["CPUExecutionProvider"])
    feed = {"images": np.random.default_rng(0).random((1, 3, 800, 1376), np.float32)}
    turns = [
        (
            milliseconds(partial(signsight.detect, np.asarray(images.load(path))), 3),
            milliseconds(partial(session.run, None, feed), 3),
        )
        for path in scenes[:30]
    ]
    ours, theirs = map(median, zip(*turns, strict=True))
    row(
        "`detect()` on a decoded 1360x800 frame, and YOLO26n's network",
        f"{ours:.1f} ms against {theirs:.1f} ms: {theirs / ours:.1f}x",
    )


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    for title, path, count in [
        ("a crop", next(folder.glob("crop.*")), 300),
        ("a 1360x800 JPEG", folder / "scenes/0.jpg", 20),
        ("a 12-megapixel JPEG", folder / "12mp.jpg", 7),
        ("a 48-megapixel JPEG", folder / "48mp.jpg", 3),
    ]:
        both = (
            milliseconds(partial(f, path), count) for f in (signsight.predict, signsight.detect)
        )
        row(f"`predict()` and `detect()` on {title}", " and ".join(f"{t:,.1f} ms" for t in both))
    if sys.argv[2:]:
        beside_yolo(sorted(folder.glob("scenes/*")), sys.argv[2])
