import shutil

import numpy as np
import pytest
import torch

import signsight
from signsight import UsageError
from signsight.datasets.drawn import scene
from signsight.datasets.loading import load_dataset
from signsight.runs.folder import open_run
from signsight.training.augmentation import to_batch
from signsight.training.fitting import Fit
from signsight.training.hardware import Hardware
from signsight.training.teachers import Teacher

CPU = Hardware(torch.device("cpu"), torch.float32)


@pytest.fixture
def swapped(tmp_path):
    """Stop signs in the folder Yield, and the other way round."""
    for folder, code in [("Yield", "206"), ("Stop", "205")]:
        (tmp_path / "swapped" / folder).mkdir(parents=True)
        for seed in range(12):
            scene(code, seed, 48).save(tmp_path / "swapped" / folder / f"{seed}.png")
    return tmp_path / "swapped"


def test_a_student_follows_its_teachers_against_the_labels(
    swapped, drawn_run, tmp_path, stop, command
):
    short = ["--set", "data.least_per_epoch=400", "--set", "schedule.batch_size=32"]
    teachers = ["--teacher", "shipped", "--teacher", drawn_run.folder]
    for name, options, answer in [("alone", [], "Yield"), ("taught", teachers, "Stop")]:
        assert command("train", swapped, "--out", tmp_path / name, *short, *options).status == 0
        assert signsight.Recognizer(tmp_path / name).predict(stop).top[0].name == answer
    assert open_run(tmp_path / "taught").recipe.optimiser.distillation == 0.9


def test_what_only_the_teacher_can_name_is_for_the_student_to_reject():
    drawn, shipped = load_dataset("drawn", 38), open_run("shipped")
    test = drawn.split("test")
    batch, class_ids = to_batch(test.pictures[::10]), test.class_ids[::10]
    answers = Teacher(shipped, drawn.labels[:4], True, CPU).answers(batch)
    assert (answers.argmax(1).numpy() == class_ids.clip(max=4)).mean() > 0.95
    np.testing.assert_allclose(answers.sum(1), 1, atol=1e-5)


def test_a_run_is_its_own_start_and_teacher(two_classes, tmp_path, brief):
    brief |= {"data.rendered": 40, "data.rendered_per_epoch": 20}
    first = signsight.train(two_classes, "shipped", out=tmp_path / "a", settings=brief)
    second = signsight.train(
        two_classes, "distil", out=tmp_path / "b", settings=brief, start=first, teachers=first
    )
    assert second.summary.labels == first.summary.labels
    assert signsight.train(two_classes, out=second.folder, resume=True).history == second.history


@pytest.mark.parametrize(
    ("data", "options", "cause"),
    [
        ("drawn", ["--recipe", "distil"], "give --teacher"),
        ("drawn", ["--teacher", "shipped", "--set", "optimiser.distillation=0"], "no effect"),
        ("drawn", ["--teacher", "nowhere"], "nowhere"),
        ("drawn", ["--teacher", "shipped-detector"], "is a detector"),
        ("drawn", ["--teacher", "shipped", "--recipe", "detector"], "a classifier's recipe"),
        ("cats", ["--teacher", "shipped"], "does not know cats"),
    ],
)
def test_a_wrong_call_is_refused_at_once(data, options, cause, two_classes, tmp_path, command):
    data = two_classes if data == "cats" else data
    outcome = command("train", data, "--out", tmp_path / "run", *options)
    assert (outcome.status, cause in outcome.err) == (2, True), outcome.err
    assert not (tmp_path / "run").exists()


def test_tune_refuses_a_recipe_with_teachers(tmp_path, command):
    outcome = command("tune", "drawn", "--recipe", "distil", "--out", tmp_path / "search")
    assert (outcome.status, "teachers" in outcome.err) == (2, True)


def test_a_student_that_rejects_needs_a_teacher_that_does(drawn_run, tmp_path):
    with pytest.raises(UsageError, match=r"network\.rejects"):
        signsight.train("drawn", "distil", out=tmp_path / "run", teachers=[drawn_run])


def test_resuming_needs_the_same_teachers_wherever_they_lie(
    swapped, drawn_run, tmp_path, brief, monkeypatch
):
    def train(name, teacher, **options):
        run = signsight.train(swapped, out=tmp_path / name, teachers=[teacher], **options)
        return (run.folder / "weights.safetensors").read_bytes()

    def interrupted(fit, on_step, run_epoch=Fit.run_epoch):
        if fit.history:
            raise KeyboardInterrupt
        return run_epoch(fit, on_step)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Fit, "run_epoch", interrupted)
        train("stopped", drawn_run, settings=brief)
    with pytest.raises(UsageError, match="teachers"):
        train("stopped", "shipped", resume=True)
    moved = shutil.copytree(drawn_run.folder, tmp_path / "moved")
    assert train("stopped", moved, resume=True) == train("unbroken", drawn_run, settings=brief)
