import csv

import pytest

import signsight


def test_a_search_resumes_and_ends_in_a_recipe(two_classes, tmp_path, brief, command):
    out, settings = tmp_path / "search", {**brief, "schedule.epochs": 5}
    first = signsight.tune(two_classes, "lenet", out=out, trials=5, settings=settings)
    assert command("tune", two_classes, "--out", out).status == 2
    (second,) = command(
        "tune", two_classes, "--out", out, "--trials", 8, "--resume", "--json"
    ).records
    assert (first.trials, second["trials"], second["generations"]) == (5, 13, 3)

    with (out / "trials.csv").open() as file:
        trials = list(csv.DictReader(file))
    assert float(trials[0]["optimiser.rate"]) == 0.01
    assert len({trial["network.width"] for trial in trials}) > 5
    assert second["best_accuracy"] == max(float(trial["validation_accuracy"]) for trial in trials)

    run = signsight.train(two_classes, second["recipe"], out=tmp_path / "run")
    assert len(run.history) == 5
    assert second["changes"].items() <= run.recipe.settings().items()


def test_the_budget_cuts_a_trial_short(two_classes, tmp_path):
    endless = {"schedule.epochs": 10**6}
    with pytest.raises(signsight.SignsightError, match="no trial finished"):
        signsight.tune(
            two_classes, "lenet", out=tmp_path / "search", minutes=0.01, settings=endless
        )
