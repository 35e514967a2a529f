"""What a release stored opens, whole, for ever. The folders here are never regenerated."""

import json
import shutil
import tomllib
from pathlib import Path

import numpy as np
import pytest
from safetensors.torch import load_file

import signsight
from signsight.runs.folder import open_run
from signsight.runs.inheritance import inheriting
from signsight.runs.recipe import Recipe, load_recipe
from signsight.training.classifier_fit import compute_logits
from signsight.training.networks import build_network

STORED = Path(__file__).parent / "format-1"


def test_a_format_1_run_opens_whole(stop):
    run = open_run(STORED)
    assert (len(run.history), run.summary.kept_epoch, len(run.summary.labels)) == (3, 3, 15)
    recipe = json.loads(run.recipe.model_dump_json())
    stored = tomllib.loads((STORED / "recipe.toml").read_text())
    assert stored.pop("format") == 1
    for key, value in stored.items():
        assert (
            value.items() <= recipe[key].items()
            if isinstance(value, dict)
            else value == recipe[key]
        )

    recognizer = signsight.Recognizer(STORED)
    assert recognizer.predict(stop).top[0].code == "206"
    network = build_network(run.recipe, 15)
    network.load_state_dict(load_file(STORED / "weights.safetensors"))
    pictures = recognizer.prepare(stop)[None]
    rebuilt = (compute_logits(network, pictures) / run.summary.temperature).softmax(1)
    np.testing.assert_allclose(rebuilt, recognizer.classifier.probabilities(pictures), atol=1e-5)


def test_format_2_runs_open_and_are_built_on(tmp_path, two_classes, stop):
    classifier, detector = (
        STORED.with_name("format-2") / kind for kind in ("classifier", "detector")
    )
    recognizer = signsight.Recognizer(classifier, detector)
    sign = recognizer.predict(stop)
    assert sign.top[0].code == "206"
    assert recognizer.detector.find(stop, 0.1)[0][0] == pytest.approx([9, 9, 87, 87], abs=10)
    assert signsight.export(detector, out=tmp_path / "detector.onnx").largest_difference < 1e-3
    settings = {"schedule.epochs": 1, "data.least_per_epoch": 64, "data.rendered": 40}
    grown = signsight.train(
        two_classes, start=classifier, add=True, out=tmp_path / "run", settings=settings
    )
    assert len(grown.summary.labels) == 17
    assert signsight.Recognizer(grown).predict(stop).top[0].code == "206"


@pytest.mark.parametrize("version", [1, 2, 3, 4])
def test_the_defaults_that_stored_recipes_rely_on_stand(version):
    assert load_recipe(STORED.with_name(f"format-{version}-defaults.toml")) == Recipe()


def test_a_newer_or_damaged_run_is_refused(tmp_path):
    folder = shutil.copytree(STORED, tmp_path / "run")
    for text, cause in [('{"format": 2}', "upgrade"), ('{"format": 1', "damaged")]:
        (folder / "run.json").write_text(text)
        with pytest.raises(signsight.SignsightError, match=cause):
            open_run(folder)


def test_the_shipped_weights_come_from_the_shipped_recipe():
    assert open_run("shipped").recipe == inheriting(load_recipe("distil"), "shipped", {})
    assert open_run("shipped-detector").recipe == load_recipe("detector")
