import csv
from pathlib import Path

import pytest

import signsight
from signsight.catalog import GTSRB, SIGNS, Label, with_mirrors


@pytest.mark.parametrize("labels", [GTSRB, SIGNS])
def test_mirroring_twice_gives_the_class_back(labels):
    for class_id, label in enumerate(labels):
        assert label.mirror is None or labels[label.mirror].mirror == class_id


def test_the_catalogue_agrees_with_the_class_table(real_data):
    with (real_data / "gtsrb-classes.csv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    for row, label in zip(rows, GTSRB, strict=True):
        # A class that holds its own mirror image has no variant suffix.
        shared = row["id"] in ("27", "28", "29", "31")
        assert label.code == (row["stvo"].removesuffix("-10") if shared else row["stvo"])
        assert (label.name, label.name_de) == (row["name_en"], row["name_de"])
        assert label.gtsdb_category == row["gtsdb_category"]
        assert row["mirror_id"] == ("" if label.mirror is None else str(label.mirror))


def test_the_shipped_model_knows_the_catalogue_and_the_manual_lists_it():
    assert signsight.Recognizer().labels == SIGNS
    assert len({label.code for label in SIGNS}) == len(SIGNS) >= 120
    manual = (Path(__file__).parents[1] / "docs/signs.md").read_text(encoding="utf-8")
    for class_id, x in enumerate(SIGNS):
        assert f"| {class_id} | {x.code} | {x.name} | {x.name_de} |" in manual


def test_a_user_s_class_is_no_german_sign_and_is_mirrored_only_on_request():
    labels = (Label("Stop"), Label("left"), Label("right"), Label("a=b"))
    assert labels[0].name_de is None
    assert [x.mirror for x in with_mirrors(labels, ["left=right", "a=b"])] == [None, 2, 1, 3]
    with pytest.raises(signsight.UsageError, match="cannot mirror 'up'"):
        with_mirrors(labels, ["left=up"])
