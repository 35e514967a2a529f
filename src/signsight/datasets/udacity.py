"""Udacity's train.p, valid.p and test.p."""

import pickle
import pickletools
from contextlib import suppress
from functools import partial
from io import BytesIO
from typing import Any

import numpy as np
from numpy.typing import NDArray

from signsight.catalog import GTSRB, Label
from signsight.datasets.dataset import Item, Listing
from signsight.datasets.tree import Tree
from signsight.errors import SignsightError
from signsight.tables import read_table

_FILES = {"train": "train.p", "validation": "valid.p", "test": "test.p"}
_MOST_CLASSES = 10_000


def read(tree: Tree) -> Listing | None:
    found = {split: names[0] for split, file in _FILES.items() if (names := tree.named(file))}
    if not found:
        return None
    if "train" in found and "validation" not in found:
        raise SignsightError(
            f"{tree.root}: valid.p is missing. The pickles hold no track ids, "
            "so validation pictures cannot be held out of train.p without leaking"
        )
    arrays = {name: _load_arrays(tree.files[name](), name) for name in found.values()}
    items = [item for split, name in found.items() for item in _items(arrays[name], name, split)]
    classes = 1 + max((item.class_id for item in items), default=0)
    has_boxes = all("coords" in one for one in arrays.values())
    return Listing("Udacity pickles", _labels(tree, classes, has_boxes), items)


def _items(arrays: dict[str, NDArray[Any]], name: str, split: str) -> list[Item]:
    features, labels = arrays.get("features", np.empty(0)), arrays.get("labels", np.empty(0))
    if features.ndim != 4 or features.dtype != np.uint8 or labels.shape != features.shape[:1]:
        raise SignsightError(f"{name} needs uint8 'features' (n, height, width, 3) and n 'labels'")
    if labels.dtype.kind not in "iu" or ((labels < 0) | (labels > np.int64(_MOST_CLASSES))).any():
        raise SignsightError(f"{name}: 'labels' must be whole numbers from 0 to {_MOST_CLASSES}")
    sizes = arrays.get("sizes", np.empty(0))
    has_sizes = sizes.shape == (len(labels), 2) and ((sizes >= 0) & (sizes < 2.0**31)).all()
    native = sizes.tolist() if has_sizes else [None] * len(labels)
    return [
        Item(
            f"{name}[{index}]", partial(features.take, index, 0), split, label, None, native[index]
        )
        for index, label in enumerate(labels.tolist())
    ]


def _labels(tree: Tree, classes: int, has_boxes: bool) -> tuple[Label, ...]:
    """GTSRB's if signnames.csv says so or, with no such file, if the arrays look like GTSRB's."""
    names = {
        row.get("classid"): row.get("signname", "")
        for table in tree.named("signnames.csv")[:1]
        for row in read_table(tree.files[table](), table, ["signname"])
    }
    # Copies differ in a few spellings.
    agreeing = sum(names.get(str(index)) == label.name for index, label in enumerate(GTSRB))
    is_gtsrb = agreeing * 2 > len(names) if names else has_boxes or classes == len(GTSRB)
    if is_gtsrb and classes <= len(GTSRB):
        return GTSRB
    return tuple(Label(names.get(str(index)) or str(index)) for index in range(classes))


class _Recorded:
    """Takes the place of a NumPy constructor, and only notes what the pickle passes to it.

    NumPy's own constructors would let a pickle build object arrays out of raw pointers.
    """

    def __init__(self, *arguments: Any) -> None:
        self.arguments = arguments
        self.state: Any = None

    def __setstate__(self, state: Any) -> None:
        self.state = state

    def to_array(self) -> NDArray[Any]:
        if self.state is None:  # Protocol 5.
            data, kind, shape, order = self.arguments
        else:
            _, shape, kind, fortran, data = self.state
            order = "F" if fortran else "C"
        dtype = np.dtype(kind.arguments[0]).newbyteorder(kind.state[1])
        if dtype.kind not in "iuf":
            raise pickle.UnpicklingError(f"it holds an array of {dtype}")
        if isinstance(data, _Recorded):  # Protocol 2 passes bytes as text.
            data = data.arguments[0]
        raw = data.encode("latin-1") if isinstance(data, str) else data
        return np.frombuffer(raw, dtype).reshape(shape, order=order)


class _ArrayUnpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        of_arrays = name in {"_reconstruct", "_frombuffer", "ndarray", "dtype"}
        if (module.split(".")[0] == "numpy" and of_arrays) or (module, name) == (
            "_codecs",
            "encode",
        ):
            return type("Recorded", (_Recorded,), {})  # A pickle can alter the class it is given.
        raise pickle.UnpicklingError(f"it asks for {module}.{name}")


def _check_claims(data: bytes) -> None:
    """The unpickler reserves what a length or an index claims: gigabytes, for one wrong byte."""
    with suppress(UnicodeDecodeError):  # pickletools cannot read Python 2's oldest protocol.
        for opcode, argument, _ in pickletools.genops(data):
            if opcode.name.endswith("PUT") and (argument or 0) > len(data):
                raise pickle.UnpicklingError("it is damaged")


def _load_arrays(data: bytes, name: str) -> dict[str, NDArray[Any]]:
    try:
        _check_claims(data)
        content = _ArrayUnpickler(BytesIO(data), encoding="latin-1").load()
        return {
            key: content[key].to_array()
            for key in ("features", "labels", "sizes", "coords")
            if key in content
        }
    except Exception as error:  # A damaged pickle can raise nearly anything.
        if isinstance(error, MemoryError):
            raise
        reason = " ".join(str(error).split())
        raise SignsightError(f"{name} is not a pickled dict of NumPy arrays: {reason}") from None
