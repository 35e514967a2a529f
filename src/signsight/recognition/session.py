"""A model file, open in ONNX Runtime."""

import json
import threading
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import onnxruntime
from numpy.typing import NDArray

from signsight.errors import SignsightError, UsageError, is_out_of_memory
from signsight.files import PathLike
from signsight.images import Pixels
from signsight.recognition.model_file import (
    FORMAT,
    INPUT_NAME,
    METADATA_KEY,
    ModelInfo,
    check_format,
    find_model,
)

Providers = Sequence[str | tuple[str, dict[str, Any]]]


@dataclass(frozen=True)
class Runtime:
    providers: Providers = ("CPUExecutionProvider",)
    threads: int | None = None

    def check(self) -> None:
        available = onnxruntime.get_available_providers()
        for name in (p if isinstance(p, str) else p[0] for p in self.providers):
            if name not in available:
                raise UsageError(f"no provider {name!r} here; there are {', '.join(available)}")
        if self.threads is not None and self.threads < 1:
            raise UsageError(f"threads must be at least 1, not {self.threads}")


_thread = threading.local()


def keep_to_one_core() -> None:
    """For a pool's workers. With one of them on each core, more threads only get in their way."""
    _thread.is_worker = True


class Session:
    """Safe across threads. A pickle holds the model itself, so its reader needs no file."""

    def __init__(self, content: bytes, name: str, runtime: Runtime) -> None:
        runtime.check()
        self._arguments = content, name, runtime
        options = onnxruntime.SessionOptions()
        options.log_severity_level = 4
        options.intra_op_num_threads = runtime.threads or 0
        # Threads that spin between batches take the cores that decode the next pictures.
        options.add_session_config_entry("session.force_spinning_stop", "1")
        try:
            self._session = onnxruntime.InferenceSession(content, options, list(runtime.providers))
        except Exception as error:  # ONNX Runtime's errors share no narrower base class.
            raise _failure(error, f"{name} cannot be read as an ONNX model") from error
        try:
            self.fields = json.loads(
                self._session.get_modelmeta().custom_metadata_map[METADATA_KEY]
            )
            check_format(self.fields.pop("format"), FORMAT, name)
            self.kind = self.fields.pop("kind")
        except (KeyError, TypeError, ValueError, AttributeError, RecursionError):
            raise SignsightError(f"{name} is not a signsight model: it has no labels") from None

    def __reduce__(self) -> tuple[type, tuple[bytes, str, Runtime]]:
        return Session, self._arguments

    @cached_property
    def _on_one_core(self) -> onnxruntime.InferenceSession:
        content, name, runtime = self._arguments
        if runtime.threads == 1 or tuple(runtime.providers) != Runtime.providers:
            return self._session
        return Session(content, name, replace(runtime, threads=1))._session

    def run(self, pictures: Pixels) -> NDArray[np.float32]:
        session = self._on_one_core if hasattr(_thread, "is_worker") else self._session
        try:
            return session.run(None, {INPUT_NAME: pictures})[0]
        except Exception as error:
            reason = " ".join(str(error).split())
            raise _failure(error, f"{self._arguments[1]} cannot be run: {reason}") from error

    def fits(self, info: ModelInfo) -> bool:
        """Whether the graph takes pictures of this size, and has a column for each label."""
        ends = [*self._session.get_inputs(), *self._session.get_outputs()[:1]]
        found = [length for end in ends for length in end.shape[1:]]
        wanted = [info.size, info.size, 3, len(info.labels)]
        return len(found) == len(wanted) and all(
            a == b for a, b in zip(found, wanted, strict=True) if isinstance(a, int)
        )


def _failure(error: Exception, message: str) -> Exception:
    return MemoryError() if is_out_of_memory(error) else SignsightError(message)


def open_model(model: PathLike, kind: str, runtime: Runtime | None = None) -> Session:
    """Open a `classifier` or a `detector`."""
    path = find_model(model, kind)
    session = Session(path.read_bytes(), str(path), runtime or Runtime())
    if session.kind not in ("classifier", "detector"):
        raise SignsightError(f"{path} is not a signsight model: its kind is {session.kind!r}")
    if session.kind != kind:
        option = "--detector" if session.kind == "detector" else "--model"
        raise UsageError(f"{model} is a {session.kind}, not a {kind}; give it as {option}")
    if kind == "classifier" and not session.fits(ModelInfo.from_fields(session.fields)):
        raise SignsightError(f"{path} is damaged: its labels or size do not fit its graph")
    return session
