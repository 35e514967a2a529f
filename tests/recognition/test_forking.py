import gc
import os
import signal
import subprocess
import sys
import time
import weakref
from contextlib import suppress
from multiprocessing.connection import Connection
from pathlib import Path

import numpy as np
import pytest

import signsight
from signsight.datasets.drawn import scene
from signsight.datasets.loading import load_dataset
from signsight.datasets.synthetic import lots
from signsight.datasets.synthetic.material import Material
from signsight.datasets.synthetic.supplement import render_supplement
from signsight.recognition import forking

pytestmark = pytest.mark.skipif(forking.fork_count() < 2, reason="needs Linux and two cores")


@pytest.fixture(scope="module")
def crops(tmp_path_factory):
    folder = tmp_path_factory.mktemp("crops")
    for number, code in enumerate(["206", "205", "267"]):
        scene(code, number, 40).save(folder / f"{number}.png")
    for number in range(3, 600):
        (folder / f"{number}.png").hardlink_to(folder / f"{number % 3}.png")
    (folder / "300b.png").touch()
    return folder


def forks_of(pid):
    return Path(f"/proc/{pid}/task/{pid}/children").read_text().split()


def is_running(pid):
    with suppress(FileNotFoundError, ProcessLookupError):
        return Path(f"/proc/{pid}/stat").read_text().split()[2] != "Z"
    return False


def test_forks_answer_as_threads_do_and_end_with_the_results(crops):
    before, results = forks_of(os.getpid()), signsight.Recognizer(fork=True).predict_many(crops)
    first = next(results)
    assert len(forks_of(os.getpid())) >= len(before) + 2
    assert [first, *results] == list(signsight.Recognizer().predict_many(crops))
    assert forks_of(os.getpid()) == before


def test_a_wrong_call_is_raised_through_the_forks(crops):
    with pytest.raises(signsight.UsageError, match="top_k"):
        next(signsight.Recognizer(fork=True).predict_many(crops, top_k=0))


@pytest.mark.parametrize(
    ("fault", "status", "message"),
    [
        (lambda run, _: os.killpg(run.pid, signal.SIGINT), 130, "error: interrupted"),
        (lambda run, _: run.stdout.close(), 1, ""),
        (lambda run, _: run.kill(), -9, ""),
        (lambda _, forks: os.kill(int(forks[0]), signal.SIGKILL), 1, "error: a worker process was"),
    ],
)
def test_a_fault_gives_one_line_and_leaves_no_fork(fault, status, message, crops):
    pictures = [crops / "0.png"] * 5000
    with subprocess.Popen(
        [sys.executable, "-m", "signsight", "predict", "--json", *pictures],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        # A shell's background job ignores Ctrl-C, and so would the command.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as run:
        run.stdout.readline()
        fault(run, forks := forks_of(run.pid))
        if not run.stdout.closed:
            run.stdout.read()
        lines = run.stderr.read().strip().splitlines()
    assert (run.returncode, [x[: len(message)] for x in lines]) == (
        status,
        [message] * bool(message),
    )
    deadline = time.monotonic() + 30
    while any(map(is_running, forks)) and time.monotonic() < deadline:
        time.sleep(0.01)
    assert forks and not any(map(is_running, forks))


@pytest.mark.parametrize("allowed", [0, 1])
def test_the_work_is_done_though_not_every_fork_can_start(allowed, monkeypatch):
    turns = iter(range(9))

    def scarce(fork=os.fork):
        if next(turns) >= allowed:
            raise BlockingIOError
        return fork()

    monkeypatch.setattr(os, "fork", scarce)
    assert list(forking.in_forks(str, range(20), 3)) == list(map(str, range(20)))


def test_a_fork_that_dies_in_the_middle_of_its_answer_is_reported():
    def work(_):
        def half(pipe, content):
            os.write(pipe.fileno(), content[:3])
            os.kill(os.getpid(), signal.SIGKILL)

        Connection._send = half

    with pytest.raises(signsight.SignsightError, match="killed"):
        list(forking.in_forks(work, range(20), 2))


def test_a_fork_leaves_the_garbage_of_its_parent_alone():
    cycle = [signsight.Recognizer()]
    cycle.append(cycle)
    watched = weakref.ref(cycle[0])
    gc.collect()
    del cycle
    assert list(forking.in_forks(lambda _: (gc.collect(), bool(watched()))[1], [0], 1)) == [True]


def test_rendering_does_not_depend_on_the_number_of_cores(monkeypatch):
    def render(cores):
        monkeypatch.setattr(lots, "fork_count", lambda: cores)
        return render_supplement(Material(), drawn, 46, 800, 1, True, np.random.default_rng(1))[0]

    drawn = load_dataset("drawn", 46)
    alone, shared = render(1), render(3)
    assert np.array_equal(alone, shared)
    assert len(np.unique(alone.reshape(800, -1), axis=0)) > 750
