import pytest
from PIL import Image

import signsight
from signsight.datasets.artwork import sign_face


@pytest.fixture
def streets(tmp_path):
    """A marked stop sign, an unmarked one, and a mark on nothing."""
    root, face = tmp_path / "streets", sign_face("206").resize((48, 48))
    (root / "images/test").mkdir(parents=True)
    (root / "labels/test").mkdir(parents=True)
    (root / "classes.txt").write_text("stop\nyield\n")
    for name, has_sign, text in [
        ("a", 1, "0 .5 .5 .15 .2"),
        ("b", 1, ""),
        ("c", 0, "1 .5 .5 .1 .1"),
    ]:
        picture = Image.new("RGB", (320, 240), "#a9c0d8")
        if has_sign:
            picture.paste(face, (136, 96), face)
        picture.save(root / f"images/test/{name}.png")
        (root / f"labels/test/{name}.txt").write_text(text)
    return root


def test_scenes_get_their_figures_and_a_page(streets, command, tmp_path):
    outcome = command("evaluate", streets, "--json", "--out", tmp_path / "out")
    (result,) = outcome.records
    assert (outcome.status, result["scenes"], result["count"], result["recall"]) == (0, 3, 2, 0.5)
    assert [(c["class_id"], c["recall"]) for c in result["classes"]] == [(13, 0), (14, 1)]
    assert [(x["source"], x["true_name"]) for x in result["misses"]] == [
        ("images/test/c.png", "Yield")
    ]
    assert [(x["source"], x["predicted_name"]) for x in result["false_alarms"]] == [
        ("images/test/b.png", "Stop")
    ]
    page = (tmp_path / "out/index.html").read_text()
    for figure in ("precision-recall.png", "misses.png", "false-alarms.png"):
        assert figure in page and (tmp_path / "out" / figure).is_file()


def test_an_unreadable_scene_is_left_out_and_fails_the_command(streets, command):
    (streets / "images/test/b.png").write_bytes(b"")
    outcome = command("evaluate", streets)
    assert outcome.status == 1
    assert "b.png: the file is empty" in outcome.err
    assert "2 signs in 2 test scenes: 50.00%" in " ".join(outcome.out.split())


def test_with_foreign_classes_the_detector_alone_is_scored(streets, tmp_path):
    (streets / "classes.txt").write_text("octagon\nyield\n")
    (streets / "images/test/b.png").unlink()
    result = signsight.evaluate(streets, out=tmp_path / "out")
    assert isinstance(result, signsight.SceneEvaluation)
    assert (result.unknown_classes, result.mean_average_precision) == (("octagon",), None)
    assert result.any_sign.average_precision == pytest.approx(51 / 101)
    assert "only the detector is scored" in (tmp_path / "out/index.html").read_text()


def test_wrong_calls_say_what_to_do(streets, two_classes, command, tmp_path):
    for arguments, message in [
        (["evaluate", streets, "--detector", tmp_path / "none"], "no model at"),
        (["evaluate", streets, "--split", "dev"], "there is no split"),
        (["evaluate", two_classes, "--detector", tmp_path], "scored on scenes"),
    ]:
        outcome = command(*arguments)
        assert outcome.status == 2 and message in outcome.err
