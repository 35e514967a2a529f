"""Whatever a damaged file holds, its reader gives a sound result or an error of one line."""

import json
import pickle
import shutil
from contextlib import contextmanager
from io import BytesIO
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZIP_LZMA, ZipFile, ZipInfo

import numpy as np
import onnx
import pytest
from hypothesis import given
from hypothesis import strategies as st

from signsight import SignsightError
from signsight.datasets import label_table, udacity
from signsight.datasets.tree import open_tree
from signsight.recognition.classifier import Classifier
from signsight.runs.folder import open_run
from signsight.runs.recipe import load_recipe
from signsight.tables import read_table

STORED = Path(__file__).parent / "runs/format-1"
SUMMARY = json.loads((STORED / "run.json").read_bytes())
TABLE = b'sep=;\r\nfile;label;split\r\nin\\a.png;"Stop; red";train\r\nb.png;Yield;val\r\n'
ARRAYS = {"features": np.zeros((2, 2, 2, 3), np.uint8), "labels": np.array([0, 1], np.uint8)}

ODD_VALUES = st.sampled_from(
    [None, True, -1, 0, 7, 10**30, 0.5, float("nan"), "", "x", [], {}, [1], [{}], [{"name": 1}],
     [{"name": "a"}], [{"name": "a", "mirror": 9}]]
)  # fmt: skip


@st.composite
def damaged(draw, data):
    start = draw(st.sampled_from(range(len(data))))
    junk = draw(st.binary(max_size=2) | st.sampled_from([b'"', b"\n", b";", b"-", b"9", b"["]))
    return data[:start] + junk + data[start + draw(st.sampled_from([len(junk), 9, len(data)])) :]


@contextmanager
def or_one_line():
    try:
        yield
    except SignsightError as error:
        assert len(str(error).splitlines()) == 1


def zipped(method):
    file = BytesIO()
    with ZipFile(file, "w") as archive:
        archive.writestr(ZipInfo("ä/a.png"), TABLE, method)
    return file.getvalue()


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("damaged")


@given(damaged(TABLE) | st.text(',;\t"\r\n\0 file').map(str.encode))
def test_tables(folder, data):
    with or_one_line():
        assert all(row for row in read_table(data, "t.csv", ["file"], ["file", "class"]))
    (folder / "t.csv").write_bytes(data)
    with or_one_line(), open_tree(folder) as tree:
        listing = label_table.read_file(folder / "t.csv", tree)
        assert all(listing.labels[item.class_id].name for item in listing.items)


@given(st.one_of(damaged(pickle.dumps(ARRAYS, protocol)) for protocol in (2, 4, 5)))
def test_pickles(folder, data):
    (folder / "test.p").write_bytes(data)
    with or_one_line(), open_tree(folder) as tree:
        listing = udacity.read(tree)
        assert all(item.read().ndim == 3 for item in listing.items)


def test_a_pickle_cannot_claim_gigabytes(tmp_path):
    (tmp_path / "test.p").write_bytes(b"\x80\x03}r\0\0\0\x01.")
    with pytest.raises(SignsightError, match="it is damaged"), open_tree(tmp_path) as tree:
        udacity.read(tree)


@given(damaged(zipped(ZIP_DEFLATED)) | damaged(zipped(ZIP_LZMA)))
def test_zips(tmp_path_factory, data):
    path = tmp_path_factory.mktemp("zip") / "data.zip"
    path.write_bytes(data)
    with or_one_line(), open_tree(path) as tree:
        assert all(read() == TABLE for read in tree.files.values())


@given(damaged((STORED / "recipe.toml").read_bytes()))
def test_recipes(folder, data):
    (folder / "recipe.toml").write_bytes(data)
    with or_one_line():
        assert load_recipe(folder / "recipe.toml").schedule.epochs >= 1


@given(
    st.sampled_from(["format", "kind", "labels", "size", "layout", "unknown_below", "crop_margin"]),
    ODD_VALUES,
)
def test_model_metadata(folder, key, value):
    model = onnx.load(STORED / "model.onnx")
    sound = json.loads(model.metadata_props[0].value)
    onnx.helper.set_model_props(model, {"signsight": json.dumps({**sound, key: value})})
    onnx.save(model, folder / "model.onnx")
    with or_one_line():
        info = Classifier(folder / "model.onnx").info
        assert (info.size, info.layout) == (sound["size"], "NHWC")
        assert len(info.labels) == len(sound["labels"])
        assert 0 <= info.unknown_below <= 1


@given(
    st.tuples(st.just("metrics.csv"), damaged((STORED / "metrics.csv").read_bytes()))
    | st.builds(
        lambda key, value: ("run.json", json.dumps({**SUMMARY, key: value}).encode()),
        st.sampled_from(list(SUMMARY)),
        ODD_VALUES,
    )
)
def test_run_folders(folder, change):
    for name in ("run.json", "metrics.csv", "recipe.toml"):
        shutil.copy(STORED / name, folder)
    (folder / change[0]).write_bytes(change[1])
    with or_one_line():
        run = open_run(folder)
        assert isinstance(run.validation_accuracy + run.summary.temperature, float)
        assert all(isinstance(label.name, str) for label in run.summary.labels)
