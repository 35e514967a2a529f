"""Time a whole process."""

import os
import subprocess
import sys
import time
from dataclasses import dataclass


@dataclass(frozen=True)
class Measured:
    seconds: float
    megabytes: float
    output: str


def python(*arguments: object) -> Measured:
    """Run Python. A child's peak memory starts from its parent's, so the caller must stay small."""
    started = time.perf_counter()
    command = [sys.executable, *map(str, arguments)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - started
    if status:
        sys.exit(f"failed: {' '.join(command)}")
    return Measured(
        seconds, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6, output
    )


def signsight(*arguments: object) -> Measured:
    return python("-m", "signsight", *arguments)


def row(what: str, figure: str) -> None:
    print(f"| {what} | {figure} |", flush=True)
