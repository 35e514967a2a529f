import shutil
import signal
import subprocess
import sys
import time

import numpy as np
import pytest
import torch
from safetensors.torch import load_file
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

import signsight
from signsight import SignsightError, UsageError
from signsight.datasets.loading import load_dataset
from signsight.runs.recipe import Schedule, built_in_recipes, load_recipe
from signsight.training.classifier_fit import compute_logits
from signsight.training.fitting import Fit
from signsight.training.networks import build_network
from signsight.training.optimisers import rate_factor


def weights(run):
    return (run.folder / "weights.safetensors").read_bytes()


def test_a_run_learns_and_leaves_its_folder(drawn_run, stop):
    assert sorted(path.name for path in drawn_run.folder.glob("[!.]*")) == [
        "metrics.csv",
        "model.onnx",
        "recipe.toml",
        "run.json",
        "tensorboard",
        "weights.safetensors",
    ]
    assert signsight.evaluate("drawn", drawn_run).accuracy > 0.95
    assert signsight.Recognizer(drawn_run).predict(stop).code == "206"
    assert b"site-packages" not in drawn_run.model.read_bytes()


def test_tensorboard_has_the_curves_and_the_graph(drawn_run):
    events = EventAccumulator(str(drawn_run.folder / "tensorboard")).Reload()
    logged = [event.value for event in events.Scalars("accuracy/validation")]
    assert logged == pytest.approx([epoch.validation_accuracy for epoch in drawn_run.history])
    assert any("conv1" in node.name for node in events.Graph().node)


@pytest.mark.parametrize(
    "recipe", sorted(set(built_in_recipes()) - {"imagenet", "detector", "refine", "distil"})
)
def test_every_recipe_trains_and_its_file_agrees(recipe, two_classes, tmp_path, brief):
    settings = {**brief, "network.width": 0.25, "data.fill_to": 20, "export.int8": False}
    if load_recipe(recipe).data.rendered:
        settings |= {"data.rendered": 40, "data.rendered_per_epoch": 20}
    run = signsight.train(two_classes, recipe, out=tmp_path / "run", settings=settings)
    network = build_network(run.recipe, 2)
    network.load_state_dict(load_file(run.folder / "weights.safetensors"))
    pictures = load_dataset("drawn", run.recipe.input.size).split("test").pictures[::20]
    logits = compute_logits(network, pictures) / run.summary.temperature
    found = signsight.Recognizer(run).classifier.probabilities(pictures)
    assert found.std(0).min() > 1e-5
    np.testing.assert_allclose(found, logits.softmax(1)[:, :2], rtol=1e-3, atol=1e-6)


def test_the_seed_alone_decides_and_the_test_split_is_not_used(two_classes, tmp_path, brief):
    def train(data, name, seed):
        return weights(signsight.train(data, out=tmp_path / name, seed=seed, settings=brief))

    with_test = tmp_path / "with-test"
    for split in ("train", "test"):
        shutil.copytree(two_classes, with_test / split)
    assert train(two_classes, "a", 1) == train(with_test, "b", 1) != train(two_classes, "c", 2)


@pytest.fixture
def stopped(two_classes, tmp_path, brief, monkeypatch):
    """Makes a run that was interrupted in its second epoch."""

    def make(recipe):
        run_epoch = Fit.run_epoch

        def interrupted(fit, on_step):
            if fit.history:
                raise KeyboardInterrupt
            return run_epoch(fit, on_step)

        with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
            patch.setattr(Fit, "run_epoch", interrupted)
            signsight.train(two_classes, recipe, out=tmp_path / "stopped", settings=brief)
        return tmp_path / "stopped"

    return make


@pytest.mark.parametrize("recipe", ["fast", "lenet", "alexnet"])
def test_a_resumed_run_equals_an_unbroken_one(recipe, stopped, two_classes, tmp_path, brief):
    brief["schedule.keep"] = "last"
    unbroken = signsight.train(two_classes, recipe, out=tmp_path / "unbroken", settings=brief)
    assert weights(signsight.train(two_classes, out=stopped(recipe), resume=True)) == weights(
        unbroken
    )


def test_resuming_needs_the_same_recipe_and_pictures(stopped, two_classes):
    folder = stopped("lenet")
    with pytest.raises(UsageError, match="--resume"):
        signsight.train(two_classes, out=folder)
    with pytest.raises(UsageError, match="another seed"):
        signsight.train(two_classes, out=folder, seed=5, resume=True)
    (two_classes / "cats/0.png").unlink()
    with pytest.raises(UsageError, match="other pictures"):
        signsight.train(two_classes, out=folder, resume=True)


def test_a_killed_process_is_resumed_and_a_live_one_left_alone(two_classes, tmp_path):
    folder = tmp_path / "run"
    train = ["train", two_classes, "--recipe", "lenet", "--out", folder]
    slow = ["--set", "schedule.epochs=8", "--set", "data.least_per_epoch=3000"]
    with subprocess.Popen([sys.executable, "-m", "signsight", *train, *slow]) as process:
        while not (folder / "metrics.csv").exists() and process.poll() is None:
            time.sleep(0.01)
        process.send_signal(signal.SIGSTOP)
        try:
            with pytest.raises(UsageError, match="another process"):
                signsight.train(two_classes, out=folder, resume=True)
        finally:
            process.kill()
    run = signsight.train(two_classes, out=folder, resume=True)
    assert [epoch.epoch for epoch in run.history] == list(range(1, 9))


def test_nothing_is_overwritten(drawn_run, two_classes):
    before = weights(drawn_run)
    shutil.copy(drawn_run.folder / "recipe.toml", two_classes)
    with pytest.raises(UsageError, match="other pictures"):
        signsight.train(two_classes, out=drawn_run.folder, resume=True)
    for folder, resume in [(drawn_run.folder, False), (two_classes, False), (two_classes, True)]:
        with pytest.raises(UsageError, match="never overwritten"):
            signsight.train("drawn", out=folder, resume=resume)
    assert weights(signsight.train("drawn", out=drawn_run.folder, resume=True)) == before


def test_plots_saved_into_a_run_folder_leave_the_run_whole(drawn_run, tmp_path, stop):
    folder = shutil.copytree(drawn_run.folder, tmp_path / "run")
    before = {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}
    signsight.explain(stop, folder, out=folder)
    assert {path: path.read_bytes() for path in before} == before


def test_early_stopping_keeps_the_best_epoch(two_classes, tmp_path, brief):
    settings = {**brief, "schedule.epochs": 60, "schedule.patience": 2}
    run = signsight.train(two_classes, "alexnet", out=tmp_path / "run", settings=settings)
    assert len(run.history) == run.summary.kept_epoch + 2 < 60
    assert run.validation_accuracy == max(epoch.validation_accuracy for epoch in run.history)
    shorter = {**brief, "schedule.epochs": run.summary.kept_epoch, "schedule.keep": "last"}
    assert weights(
        signsight.train(two_classes, "alexnet", out=tmp_path / "b", settings=shorter)
    ) == weights(run)


def test_divergence_is_an_error_not_a_model(two_classes, tmp_path, brief):
    with pytest.raises(SignsightError, match="diverged"):
        signsight.train(
            two_classes, "lenet", out=tmp_path / "run", settings={**brief, "optimiser.rate": 1e30}
        )
    assert not (tmp_path / "run/model.onnx").exists()


def test_a_wrong_call_leaves_no_folder(two_classes, tmp_path):
    with pytest.raises(UsageError, match="no device"):
        signsight.train(two_classes, out=tmp_path / "run", device="abacus")
    assert not (tmp_path / "run").exists()


@pytest.mark.parametrize(("native", "precision"), [(True, "bfloat16"), (False, "float32")])
def test_bfloat16_only_where_native(native, precision, two_classes, tmp_path, brief, monkeypatch):
    monkeypatch.setattr(torch.cpu, "_is_avx512_bf16_supported", lambda: native)
    run = signsight.train(two_classes, out=tmp_path / "run", settings=brief, device="cpu")
    assert run.summary.precision == precision


def test_int8_stays_close_to_float(drawn_run, tmp_path):
    run = signsight.train(
        "drawn", drawn_run.recipe.override({"export.int8": True}), out=tmp_path / "run"
    )
    pictures = load_dataset("drawn", run.recipe.input.size).split("test").pictures
    exact, small = (
        signsight.Recognizer(r).classifier.probabilities(pictures) for r in (drawn_run, run)
    )
    assert np.mean(exact.argmax(1) == small.argmax(1)) > 0.99
    assert run.model.stat().st_size < drawn_run.model.stat().st_size / 2


@pytest.mark.parametrize(
    ("decay", "halfway"), [("none", 1), ("linear", 0.5), ("cosine", 0.5), ("exponential", 0.81)]
)
def test_schedules(decay, halfway):
    schedule = Schedule(epochs=4, decay=decay, warmup_steps=3)
    assert (rate_factor(schedule, 0, 10), rate_factor(schedule, 20, 10)) == pytest.approx(
        (0.25, halfway)
    )
