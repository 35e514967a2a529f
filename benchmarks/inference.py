"""Pictures a second of the shipped model and the baseline in ONNX Runtime, taking turns."""

import json
import statistics
import sys
import time
from collections.abc import Callable
from functools import partial

import numpy as np
import onnxruntime

import signsight
from signsight.recognition.model_file import find_model


def rate(work: Callable[[], object], count: int) -> float:
    work()
    started, rounds = time.perf_counter(), 0
    while (elapsed := time.perf_counter() - started) < 0.4:
        work()
        rounds += 1
    return rounds * count / elapsed


def session_rate(path: str, shape: tuple[int, ...], dtype: type) -> float:
    """At whichever batch size suits the model best."""
    session = onnxruntime.InferenceSession(path, providers=["CPUExecutionProvider"])
    random = np.random.default_rng(0)
    batches = (random.integers(256, size=(n, *shape)).astype(dtype) for n in (16, 64, 256))
    return max(rate(partial(session.run, None, {"pictures": b}), len(b)) for b in batches)


if __name__ == "__main__":
    size = signsight.Recognizer().classifier.info.size
    turns = [
        (
            session_rate(str(find_model("shipped")), (size, size, 3), np.uint8),
            session_rate(sys.argv[1], (3, 32, 32), np.float32),
        )
        for _ in range(5)
    ]
    print(json.dumps([statistics.median(rates) for rates in zip(*turns, strict=True)]))
