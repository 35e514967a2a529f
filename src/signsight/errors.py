"""The errors that signsight raises on purpose. Each message is one line that names the cause."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager


class SignsightError(Exception):
    """An input failed: a picture, a data set, a model file or a download."""


class UsageError(SignsightError):
    """The call itself is wrong: an unknown setting, a missing extra, an output in the way."""


@contextmanager
def needs_extra(extra: str, purpose: str) -> Iterator[None]:
    """Turn a failed import into the command that installs what is missing."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise UsageError(
            f"{purpose} needs the [{extra}] extra ({error.name} is missing). "
            f'In your clone of signsight, run: pip install ".[{extra}]"'
        ) from error


def is_out_of_memory(error: Exception) -> bool:
    """ONNX Runtime, PyTorch and Python's threads say so only in their messages."""
    words = "bad_alloc|allocate memory|out of memory|can't start new thread|pthread_create failed"
    return isinstance(error, MemoryError) or bool(re.search(words, str(error)))


def first_few(names: Iterable[object], count: int = 3) -> str:
    """A list short enough for a message: "a, b, c and 40 more"."""
    texts = [str(name) for name in names]
    rest = f" and {len(texts) - count:,} more" if len(texts) > count else ""
    return ", ".join(texts[:count]) + rest
