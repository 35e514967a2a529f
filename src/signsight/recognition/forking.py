"""Spread work that holds Python's lock over copies of this process."""

import multiprocessing
import os
import signal
import sys
from collections.abc import Callable, Generator, Iterable
from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor
from threading import Thread
from typing import Any

from signsight.errors import SignsightError
from signsight.recognition.pool import Item, Result, mapped
from signsight.recognition.session import keep_to_one_core

_MOST_FORKS = 16
_work: Callable[[Any], Any]


def fork_count() -> int:
    """How many copies can run at once. Outside Linux, forking is unsafe or impossible."""
    if sys.platform != "linux" or multiprocessing.current_process().daemon:
        return 1
    try:
        multiprocessing.get_context("fork").Lock()
    except (OSError, ImportError):  # Some containers have no /dev/shm, which a pool needs.
        return 1
    return min(_MOST_FORKS, len(os.sched_getaffinity(0)))


def in_forks(
    work: Callable[[Item], Result], items: Iterable[Item], workers: int
) -> Generator[Result, None, None]:
    """As `map`. The copies inherit `work` and all that it uses; items and results are pickled."""
    pool = ProcessPoolExecutor(workers, multiprocessing.get_context("fork"), _begin, (work,))
    try:
        yield from mapped(pool, _do, items, 3 * workers)
    except BrokenProcessPool:
        raise SignsightError("a worker process was killed, probably for lack of memory") from None


def _begin(work: Callable[[Any], Any]) -> None:
    global _work
    _work = work
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent to answer.
    keep_to_one_core()
    Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _do(item: Any) -> Any:
    return _work(item)
