import csv
import shutil
from typing import get_args

import numpy as np
import pytest
from PIL import Image

import signsight
from signsight.datasets.drawn import scene
from signsight.runs.recipe import Input


def files(folder):
    return {path.name for path in folder.glob("[!.]*")}


def test_explore_counts_and_draws(tmp_path):
    found = signsight.explore("drawn", "lenet-dropout", out=tmp_path)
    assert {name: s.count for name, s in found.splits.items()} == {
        "train": 1080,
        "validation": 120,
        "test": 360,
    }
    assert (found.splits["test"].smallest, found.splits["test"].largest) == ((28, 28), (64, 64))
    assert found.balanced_counts == (1000,) * 15
    assert found.normalised_mean == pytest.approx((found.mean - 128) / 128, abs=1e-4)
    assert found.normalised_deviation == pytest.approx(found.deviation / 128, abs=1e-4)
    assert files(tmp_path) == {
        "index.html",
        "classes.png",
        "samples.png",
        "augmentation.png",
        "balanced.png",
    }


def test_explore_names_problems(tmp_path, write_pictures, command):
    names = [f"train/{label}/{index}.png" for label in "ab" for index in range(3)]
    root = write_pictures(tmp_path / "data", [*names, "val/a/0.png", "val/b/0.png", "test/a/0.png"])
    shutil.copy(root / "train/a/1.png", root / "test/a/copy.png")
    (root / "train/b/cut.png").write_bytes(b"")
    (record,) = command("explore", root, "--out", tmp_path / "out", "--json").records
    assert record["problems"] == {
        "unreadable": {"train/b/cut.png": "the file is empty"},
        "empty_classes": {"test": ["b"]},
        "shared_pictures": [{"train": "train/a/1.png", "test": "test/a/copy.png"}],
    }


def test_evaluate_matches_classes_by_name_and_draws(tmp_path, stop, command):
    for name, pictures in {"Yield": [scene("205", 0, 64), stop], "Stop": [stop]}.items():
        (folder := tmp_path / "data/test" / name).mkdir(parents=True)
        for index, picture in enumerate(pictures):
            picture.save(folder / f"{index}.png")
    (record,) = command("evaluate", tmp_path / "data", "--out", tmp_path / "out", "--json").records
    assert (record["count"], record["errors"], record["confusion"]) == (3, 1, [[1, 1], [0, 1]])
    assert [score["class_id"] for score in record["classes"]] == [13, 14]
    assert record["mistakes"][0]["source"] == "test/Yield/1.png"
    assert files(tmp_path / "out") >= {
        "confusion.png",
        "precision-recall.png",
        "reliability.png",
        "mistakes.png",
    }
    with (tmp_path / "out/confusion.csv").open() as file:
        assert list(csv.reader(file))[1] == ["Yield", "1", "1"]
    assert "1 of 3 wrong" in " ".join(command("evaluate", tmp_path / "data").out.split())


def test_evaluate_refuses_foreign_classes_and_a_missing_split(two_classes):
    with pytest.raises(signsight.SignsightError, match=r"does not know.*cats, dogs"):
        signsight.evaluate(two_classes, split="all")
    with pytest.raises(signsight.SignsightError, match="no labelled test pictures"):
        signsight.evaluate(two_classes)


def test_explain_maps_every_convolution_activation_and_pooling(stop, tmp_path):
    result = signsight.explain(stop, out=tmp_path)
    assert (result.prediction.name, result.layers[-1].shape) == ("Stop", (159,))
    mapped = [
        x.name for x in result.layers if x.name.startswith(("conv", "relu", "pool", "average"))
    ]
    assert [name[3:-4] for name in sorted(files(tmp_path)) if name[0].isdigit()] == mapped


def test_the_heat_map_points_at_what_decides(tmp_path):
    heat = np.array(signsight.explain(scene("274-70", 0, 96), out=tmp_path).heat_map)
    row, column = np.divide(np.unravel_index(heat.argmax(), heat.shape), len(heat))
    assert 0.25 < row < 0.75 and 0.2 < column < 0.55  # The 7.
    assert heat[:3, :3].max() < 0.2


def test_a_bare_model_file_still_gets_its_heat_map(drawn_run, stop, tmp_path):
    model = shutil.copy(drawn_run.model, tmp_path / "mine.onnx")
    assert signsight.explain(stop, model, out=tmp_path / "out").layers == ()
    assert Image.open(tmp_path / "out/heat-map.png").width > 900


@pytest.mark.parametrize("kind", get_args(Input.model_fields["normalisation"].annotation))
def test_explore_describes_every_normalisation(kind, two_classes, tmp_path):
    settings = {"input.normalisation": kind}
    found = signsight.explore(two_classes, "lenet", out=tmp_path / "out", settings=settings)
    assert found.normalisation == kind
    assert "normalised as" in (tmp_path / "out/index.html").read_text()
