"""Spread work that holds Python's lock over copies of this process.

The standard process pool waits for ever if a worker is killed in the middle of an answer, or if
only some of its workers can start. With a pipe for each, a death reads as the end of that pipe.
"""

import gc
import multiprocessing
import os
import signal
import sys
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from multiprocessing.connection import Connection
from queue import SimpleQueue

from signsight.errors import SignsightError
from signsight.recognition.pool import Item, Result, mapped
from signsight.recognition.session import keep_to_one_core

_MOST_FORKS = 16


def fork_count() -> int:
    """How many copies can run at once. Outside Linux, forking is unsafe or impossible."""
    if sys.platform != "linux" or multiprocessing.current_process().daemon:
        return 1
    return min(_MOST_FORKS, len(os.sched_getaffinity(0)))


def in_forks(
    work: Callable[[Item], Result], items: Iterable[Item], workers: int
) -> Generator[Result, None, None]:
    """As `map`. The copies inherit `work` and all that it uses; items and results are pickled."""
    idle = SimpleQueue[Connection]()

    def ask(item: Item) -> Result:
        pipe = idle.get()
        try:
            pipe.send(item)
            result, error = pipe.recv()
        except (EOFError, OSError):
            raise SignsightError("a worker process was killed, perhaps for memory") from None
        finally:
            idle.put(pipe)
        if error:
            raise error
        return result

    with ExitStack() as ending:
        for pipe in (pipes := _start(work, workers, ending)):
            idle.put(pipe)
        if pipes:
            yield from mapped(ThreadPoolExecutor(len(pipes)), ask, items, 3 * len(pipes))
        else:
            yield from map(work, items)


def _start(work: Callable[[Item], Result], count: int, ending: ExitStack) -> list[Connection]:
    """Up to `count` copies, as far as the system allows them."""
    context, pipes = multiprocessing.get_context("fork"), list[Connection]()
    gc.freeze()  # A copy that collected an ONNX session would wait for threads that it lacks.
    with suppress(OSError):
        for _ in range(count):
            ours, theirs = map(ending.enter_context, context.Pipe())
            fork = context.Process(target=_serve, args=(work, theirs, [*pipes, ours]), daemon=True)
            fork.start()
            theirs.close()
            ending.callback(fork.join)
            ending.callback(fork.kill)
            pipes.append(ours)
    gc.unfreeze()
    return pipes


def _serve(work: Callable[[Item], Result], pipe: Connection, parents: list[Connection]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent to answer.
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    keep_to_one_core()
    for end in parents:  # Held open here, they would hide the parent's death.
        end.close()
    with suppress(EOFError, OSError):
        while True:
            item = pipe.recv()
            try:
                pipe.send((work(item), None))
            except Exception as error:
                pipe.send((None, error))
