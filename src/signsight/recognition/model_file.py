"""The model file: one ONNX graph, with all that is needed to use it in its metadata."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Self

from signsight.catalog import Label
from signsight.errors import SignsightError, UsageError
from signsight.files import PathLike
from signsight.images import RESIZE_FILTER

FORMAT = 1
METADATA_KEY = "signsight"
MODEL_NAME = "model.onnx"
INPUT_NAME = "pictures"
OUTPUT_NAME = "probabilities"

_SHIPPED = Path(__file__).parent / "shipped"


@dataclass(frozen=True)
class ModelInfo:
    labels: tuple[Label, ...]
    size: int
    unknown_below: float
    layout: str = "NHWC"
    resize_filter: str = RESIZE_FILTER
    crop_margin: float = 0.1
    """The border around the sign that the model expects, on each side, as a share of the sign."""

    def to_json(self) -> str:
        return json.dumps({"format": FORMAT, "kind": "classifier", **asdict(self)})

    @classmethod
    def from_fields(cls, fields: dict[str, Any]) -> Self:
        try:
            info = cls(**{**fields, "labels": read_labels(fields["labels"])})
            is_sound = (
                len(info.labels) > 0
                and type(info.size) is int
                and info.size > 0
                and 0 <= info.unknown_below <= 1
                and 0 <= info.crop_margin <= 1
                and (info.layout, info.resize_filter) == (cls.layout, cls.resize_filter)
            )
        except (KeyError, TypeError, ValueError):
            is_sound = False
        if not is_sound:
            raise SignsightError("the model's labels or settings are damaged")
        return info


def read_labels(entries: list[dict[str, Any]]) -> tuple[Label, ...]:
    """Labels as JSON stores them. Raises TypeError or ValueError for anything else."""
    labels = tuple(Label(**entry) for entry in entries)
    for index, label in enumerate(labels):
        has_names = isinstance(label.name, str) and isinstance(label.code, str | None)
        if not (has_names and (label.mirror is None or label.mirror in range(len(labels)))):
            raise ValueError(f"label {index} is malformed")
    return labels


def check_format(found: int, newest: int, path: PathLike) -> None:
    if found > newest:
        raise SignsightError(
            f"{path} has format {found} and this signsight reads up to {newest}; upgrade signsight"
        )


def resolve(run: PathLike, kind: str = "classifier") -> Path:
    """The path that a user means by a run or a model, of which two words are names."""
    if run == "shipped-detector":
        return _SHIPPED / "detector"
    return _SHIPPED / kind if run == "shipped" else Path(run)


def find_model(model: PathLike, kind: str = "classifier") -> Path:
    """The ONNX file of `shipped`, of a run folder, or the file itself."""
    path = resolve(model, kind)
    if not path.exists():
        raise UsageError(f"no model at {model}; give a run folder, an .onnx file or 'shipped'")
    if path.is_dir() and not (path / MODEL_NAME).is_file():
        raise UsageError(f"{model} holds no {MODEL_NAME}; finish a stopped run with train --resume")
    return path / MODEL_NAME if path.is_dir() else path
