"""When the machine fails the command: one line, the right status, and earlier results whole."""

import json
import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import onnxruntime
import pytest
from PIL import Image

from signsight import images
from signsight.datasets.loading import load_dataset

NO_MEMORY = "error: out of memory; free some, or use smaller or fewer pictures\n"


@pytest.fixture
def photo(tmp_path, stop):
    stop.save(tmp_path / "stop.png")
    return tmp_path / "stop.png"


def started(*arguments):
    call = [sys.executable, "-m", "signsight", *map(str, arguments)]
    return subprocess.Popen(call, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


def raising(error):
    def fail(*_arguments, **_options):
        raise error

    return fail


@pytest.mark.skipif(os.name != "posix", reason="sends a POSIX signal")
def test_ctrl_c_gives_one_line_after_whole_results(photo):
    # A test run in the background ignores the signal, and a child would inherit that.
    usual = signal.signal(signal.SIGINT, signal.default_int_handler)
    with started("predict", "--json", *[photo] * 1000) as process:
        signal.signal(signal.SIGINT, usual)
        assert process.stdout.buffer.peek(1)
        process.send_signal(signal.SIGINT)
        names = {json.loads(line)["name"] for line in process.stdout}
        assert (names, process.stderr.read()) == ({"Stop"}, "error: interrupted\n")
    assert process.returncode == 130


@pytest.mark.skipif(os.name != "posix", reason="Windows reports a closed pipe as another error")
def test_a_closed_pipe_ends_the_command_quietly(photo):
    with started("predict", photo) as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == ("", 1)


def test_pillows_warnings_are_not_shown(photo, stop):
    stop.save(photo, "JPEG", exif=b"Exif\0\0II*\0\x08\0\0\0\x05\0abc")
    out, err = started("predict", photo).communicate()
    assert ("Stop" in out, err) == (True, "")


@pytest.mark.parametrize(
    ("owner", "name", "error"),
    [
        (images, "_decode", MemoryError()),
        (onnxruntime.InferenceSession, "run", Exception("Failed to allocate memory for buffer")),
        (onnxruntime, "InferenceSession", Exception("std::bad_alloc")),
        (ThreadPoolExecutor, "submit", RuntimeError("can't start new thread")),
    ],
)
def test_a_lack_of_memory_gives_one_line(owner, name, error, command, photo, monkeypatch):
    monkeypatch.setattr(owner, name, raising(error))
    outcome = command("predict", *[photo] * 70)  # Enough to need the pool of threads.
    assert (outcome.status, outcome.err) == (1, NO_MEMORY)


def test_a_full_disk_keeps_the_earlier_plot(command, photo, tmp_path, monkeypatch):
    plot = tmp_path / "plot.png"
    plot.write_bytes(b"earlier")
    monkeypatch.setattr(Image.Image, "save", raising(OSError(28, "No space left on device")))
    outcome = command("predict", photo, "--plot", plot)
    assert (outcome.status, outcome.err) == (1, f"error: {plot}: No space left on device\n")
    assert plot.read_bytes() == b"earlier"


def test_runs_share_a_cache(two_classes, tmp_path, monkeypatch):
    monkeypatch.setenv("SIGNSIGHT_CACHE", str(tmp_path / "cache"))
    with ThreadPoolExecutor(4) as pool:
        first, *others = pool.map(lambda _: load_dataset(two_classes, 16).split("all"), range(8))
    assert len(first) == 24
    assert all(np.array_equal(first.pictures, other.pictures) for other in others)
    assert len(list((tmp_path / "cache/decoded").iterdir())) == 1


def test_help_imports_nothing_heavy():
    call = [sys.executable, "-X", "importtime", "-m", "signsight", "--help"]
    log = subprocess.run(call, capture_output=True, text=True, check=True).stderr
    imported = {line.rpartition("|")[2].strip() for line in log.splitlines()}
    assert "typer" in imported
    assert not imported & {"numpy", "PIL", "onnxruntime", "rich", "pydantic", "torch"}
