"""Decoded data sets on disk, filed under a fingerprint of the files that they came from."""

import hashlib
import json
import os
from contextlib import suppress
from dataclasses import asdict, fields
from pathlib import Path

import numpy as np
import platformdirs

from signsight.catalog import Label
from signsight.datasets.dataset import Dataset, Split
from signsight.files import replacing

# Raise this when reading, resizing or splitting changes its result.
_VERSION = 3


def home() -> Path:
    return Path(os.environ.get("SIGNSIGHT_CACHE") or platformdirs.user_cache_dir("signsight"))


def entry(source: str, variant: object, fingerprint: str) -> Path:
    slot = hashlib.sha256(repr((source, variant)).encode()).hexdigest()[:16]
    return home() / "decoded" / f"{slot}-{_VERSION}-{fingerprint}.npz"


def read(path: Path) -> Dataset | None:
    """None if the entry is absent or damaged."""
    try:
        with path.open("rb") as file, np.load(file) as stored:
            about = json.loads(stored["about"].item())
            splits = {
                name: Split(*(stored[f"{name}.{column.name}"] for column in fields(Split)))
                for name in about["splits"]
            }
        labels = tuple(Label(**label) for label in about["labels"])
        return Dataset(**{**about, "labels": labels, "splits": splits})
    except Exception:  # A damaged zip can raise nearly anything.
        return None


def write(path: Path, dataset: Dataset) -> None:
    """Store the entry in place of older ones. A full or read-only cache only costs time."""
    about = {
        **vars(dataset),
        "labels": [asdict(label) for label in dataset.labels],
        "splits": list(dataset.splits),
    }
    arrays = {
        f"{name}.{column}": array
        for name, split in dataset.splits.items()
        for column, array in split.arrays().items()
    }
    with suppress(OSError):
        for stale in path.parent.glob(f"{path.name.partition('-')[0]}-*"):
            stale.unlink(missing_ok=True)  # Another run may be doing the same.
        with replacing(path) as draft:
            np.savez(draft, allow_pickle=False, about=json.dumps(about), **arrays)
