import numpy as np
import pytest

import signsight
from signsight.boxes import overlaps
from signsight.datasets.artwork import CODES

BRIEF = {
    "network.width": 0.5,
    "data.faces": 4,
    "schedule.batch_size": 16,
    "schedule.warmup_steps": 5,
}


@pytest.fixture(scope="module")
def scenes(tmp_path_factory, street):
    """In YOLO's layout."""
    root, random = tmp_path_factory.mktemp("scenes"), np.random.default_rng(0)
    for folder in ("images", "labels"):
        (root / folder).mkdir()
    (root / "classes.txt").write_text("sign\n")
    for index in range(16):
        left, top, side = random.integers((0, 0, 20), (180, 120, 60)).tolist()
        picture = street((256, 192), (CODES[index % len(CODES)], left, top, side), seed=index)
        picture.save(root / f"images/{index}.png")
        box = np.array([left + side / 2, top + side / 2, side, side]) / (256, 192, 256, 192)
        (root / f"labels/{index}.txt").write_text(" ".join(map(str, [0, *box])))
    return root


def test_a_detector_learns_and_serves_in_place_of_the_shipped_one(scenes, street, tmp_path):
    settings = {**BRIEF, "schedule.epochs": 2, "data.least_per_epoch": 1600}
    run = signsight.train(scenes, "detector", out=tmp_path / "run", settings=settings)
    assert run.history[-1].train_loss < run.history[0].train_loss
    signs = signsight.Recognizer(detector=run).detect(
        street((300, 200), ("206", 200, 60, 44), seed=50)
    )
    assert [sign.code for sign in signs] == ["206"]
    assert overlaps(np.array([signs[0].xyxy]), np.array([(200, 60, 244, 104)])) > 0.5


def test_the_shipped_detector_can_be_the_start(scenes, tmp_path):
    settings = {"schedule.epochs": 1, "data.least_per_epoch": 32, "data.faces": 1}
    run = signsight.train(
        scenes, "detector", start="shipped", out=tmp_path / "run", settings=settings
    )
    assert run.validation_accuracy == 1


@pytest.mark.parametrize("setting", ["augmentation.rotation", "data.balance"])
def test_a_classifier_s_setting_is_refused(setting, scenes, tmp_path):
    with pytest.raises(signsight.UsageError, match="no effect"):
        signsight.train(scenes, "detector", out=tmp_path / "run", settings={setting: 1})


def test_verbs_for_classifiers_say_so(tmp_path):
    for call in (
        lambda: signsight.tune("drawn", "detector", out=tmp_path / "search"),
        lambda: signsight.explore("drawn", "detector", out=tmp_path / "plots"),
        lambda: signsight.write_report("shipped-detector", out=tmp_path / "report.html"),
    ):
        with pytest.raises(signsight.UsageError, match="detector"):
            call()
