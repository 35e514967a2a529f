import shutil

import numpy as np
import pytest
from PIL import Image, ImageDraw
from safetensors.torch import load_file

import signsight
from signsight import UsageError
from signsight.catalog import SIGNS, Label
from signsight.datasets.artwork import CODES
from signsight.datasets.drawn import scene
from signsight.datasets.synthetic.material import Material
from signsight.datasets.synthetic.variants import drawn_designs
from signsight.runs.folder import open_run

BRIEF = {
    "schedule.epochs": 9,
    "data.least_per_epoch": 400,
    "data.rendered": 900,
    "data.rendered_per_epoch": 300,
    "data.faces": 20,
}
NAMES = ("Kreuz ✚", "dots", "=bars")


def emblem(name):
    """Three signs of no country."""
    face = Image.new("RGBA", (120, 120))
    pen = ImageDraw.Draw(face)
    pen.ellipse((0, 0, 119, 119), "white", "#0a7a3c", 14)
    for box in {
        NAMES[0]: [(52, 28, 68, 92), (28, 52, 92, 68)],
        NAMES[1]: [(34, 34, 52, 52), (68, 34, 86, 52), (51, 68, 69, 86)],
        NAMES[2]: [(30, 40, 90, 52), (30, 68, 90, 80)],
    }[name]:
        pen.rectangle(box, "black")
    return face


@pytest.fixture(scope="module")
def photo(street):
    def make(name, seed, size=(70, 70), at=(6, 6)):
        picture, face = street(size, seed=seed), emblem(name).resize((54 + seed % 7,) * 2)
        face = face.rotate(seed % 11 - 5, Image.Resampling.BILINEAR)
        picture.paste(face, at, face)
        return picture

    return make


@pytest.fixture(scope="module")
def own(tmp_path_factory, photo):
    """Two classes of five photos, and one that is nothing but a drawing."""
    root = tmp_path_factory.mktemp("own")
    for name in NAMES:
        (root / name).mkdir()
    for name in NAMES[:2]:
        for seed in range(5):
            photo(name, seed).save(root / name / f"{seed}.png")
    emblem(NAMES[2]).save(root / NAMES[2] / "drawing.png")
    return root


@pytest.fixture(scope="module", params=["replace", "add"])
def tuned(request, own, tmp_path_factory):
    out = tmp_path_factory.mktemp("runs") / request.param
    return signsight.train(own, start="shipped", add=request.param == "add", out=out)


def test_new_classes_are_named_in_crops_and_in_scenes(tuned, photo):
    recognizer = signsight.Recognizer(tuned)
    for name in NAMES:
        assert [recognizer.predict(photo(name, seed)).name for seed in (20, 31, 42)] == [name] * 3
        (sign,) = recognizer.detect(photo(name, 9, (400, 300), (200, 90)))
        assert (sign.name, sign.code) == (name, None)
    assert [label.mirror for label in recognizer.labels[-3:]] == [None] * 3


def test_old_classes_stay_when_adding_and_mostly_turn_unknown_when_replacing(tuned):
    recognizer = signsight.Recognizer(tuned)
    answers = [recognizer.predict(scene(code, 3, 80)).code for code in CODES]
    if tuned.recipe.network.adds:
        assert (answers, recognizer.labels[: len(SIGNS)]) == (list(CODES), SIGNS)
    else:
        names = [recognizer.predict(scene(code, 3, 80)).name for code in CODES]
        assert names.count(None) >= 0.9 * len(CODES)
    noise = np.random.default_rng(0).integers(256, size=(50, 50, 3), dtype=np.uint8)
    assert recognizer.predict(noise).name is None


def test_the_result_is_explained_reported_and_added_to(tuned, photo, tmp_path):
    assert (
        signsight.explain(photo("dots", 8), tuned, out=tmp_path / "why").prediction.name == "dots"
    )
    assert (
        signsight.write_report(tuned, out=tmp_path / "report.html").accuracy[tuned.folder.name][
            "train"
        ]
        == 1
    )
    (tmp_path / "more/STOP").mkdir(parents=True)
    scene("206", 0, 64).save(tmp_path / "more/STOP/0.png")
    settings = {**BRIEF, "schedule.epochs": 8, "data.least_per_epoch": 200, "data.rendered": 40}
    again = signsight.train(
        tmp_path / "more", start=tuned, add=True, out=tmp_path / "run", settings=settings
    )
    # A class with the name of a known one is that class.
    assert len(again.summary.labels) == len(tuned.summary.labels) + (not tuned.recipe.network.adds)
    assert [signsight.Recognizer(again).predict(photo(name, 20)).name for name in NAMES] == list(
        NAMES
    )


def test_a_table_and_a_mirror_from_the_command(own, command, tmp_path, drawn_run):
    data = shutil.copytree(own, tmp_path / "data")
    rows = [
        f"{name}\\{seed}.png;{side}"
        for name, side in zip(NAMES, "LR", strict=False)
        for seed in range(5)
    ]
    (data / "labels.csv").write_text("\r\n".join(["File;Label", *rows]), "utf-8-sig")
    brief = "--set", "schedule.epochs=1", "--set", "data.rendered=20"
    call = "train", data / "labels.csv", "--from", drawn_run.folder, "--out", tmp_path / "run"
    assert command(*call, "--mirror", "L=R", *brief).status == 0
    assert [(x.name, x.mirror) for x in signsight.Recognizer(tmp_path / "run").labels] == [
        ("L", 1),
        ("R", 0),
    ]


def test_wrong_starts_are_refused(own, drawn_run, tmp_path):
    for options, cause in [
        ({"add": True}, "--from"),
        ({"start": drawn_run, "add": True}, "remembers no examples"),
        ({"start": "shipped", "settings": {"input.size": 64}}, "comes from the run"),
        ({"start": "shipped-detector"}, "--recipe detector"),
        ({"designs": own}, "renders nothing"),
        ({"start": "shipped", "designs": own}, "StVO number"),
        ({"start": "shipped", "add": True, "settings": {"network.rejects": False}}, "differs"),
    ]:
        with pytest.raises(UsageError, match=cause):
            signsight.train(own, out=tmp_path / "run", **options)
    assert not (tmp_path / "run").exists()


def test_a_known_class_by_its_number_and_int8_of_few_pictures(tmp_path):
    (tmp_path / "data/DE_274-50").mkdir(parents=True)
    scene("274-50", 0, 64).save(tmp_path / "data/DE_274-50/0.png")
    settings = {"schedule.epochs": 1, "data.least_per_epoch": 64, "data.rendered": 30}
    run = signsight.train(
        tmp_path / "data", start="shipped", add=True, out=tmp_path / "run", settings=settings
    )
    assert run.summary.labels == SIGNS
    assert signsight.evaluate(tmp_path / "data", run, split="all").accuracy == 1
    assert signsight.export(run, out=tmp_path / "small.onnx", int8=True).pictures > 300


def test_the_early_layers_and_all_statistics_stay_as_they_were(tuned):
    before, after = (
        load_file(r.folder / "weights.safetensors") for r in (open_run("shipped"), tuned)
    )
    same = {name for name, weight in before.items() if weight.equal(after[name])}
    fixed = 5 if tuned.recipe.network.adds else 3
    assert {name for name in same if "conv" in name} == {
        f"body.conv{number + 1}.weight" for number in range(fixed)
    }
    assert same >= {name for name in before if "running" in name}


def test_drawings_of_several_speeds_are_rendered_beside_the_other_speeds():
    own, other = Image.new("RGBA", (9, 9), "red"), Image.new("RGBA", (9, 9), "blue")
    material = Material(own={"limit": [own]}, kindred={"limit": [other]})
    assert material.drawings([Label("Limit"), Label("Stop")]) == {0: [own, other]}


@pytest.mark.parametrize(
    ("shown", "answer"), [([30, 50, 70, 50, 30], "limit"), ([50, 50, 50, 50, 50], None)]
)
def test_a_class_of_several_speeds_stands_for_any_and_one_of_a_single_speed_does_not(
    shown, answer, street, tmp_path
):
    def limit(speed, seed):
        picture, face = street((64, 64), seed=seed), designs[f"274-{speed}"].resize((54, 54))
        picture.paste(face, (5, 5), face)
        return picture

    designs = drawn_designs()
    for name in ("limit", "stop"):
        (tmp_path / "data" / name).mkdir(parents=True)
    for seed, speed in enumerate(shown):
        limit(speed, seed).save(tmp_path / f"data/limit/{seed}.png")
        scene("206", seed, 64).save(tmp_path / f"data/stop/{seed}.png")
    run = signsight.train(tmp_path / "data", start="shipped", out=tmp_path / "run", settings=BRIEF)
    names = [signsight.Recognizer(run).predict(limit(speed, 9)).name for speed in (50, 100, 120)]
    assert names == ["limit", answer, answer]
