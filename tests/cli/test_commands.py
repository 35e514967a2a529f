import subprocess
import sys

import pytest
from PIL import Image

# Runs the command as in a plain install, where the extras' packages cannot be imported.
PLAIN = """
import sys
sys.modules.update(dict.fromkeys(
    "torch onnx safetensors tomli_w sklearn scipy matplotlib jinja2 optuna pooch "
    "platformdirs filelock tensorboard av gpxpy fastapi uvicorn yaml faster_coco_eval".split()
))
from signsight.cli import main
main()
"""


def plain(folder, *arguments):
    command = [sys.executable, "-c", PLAIN, *arguments]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True)


def test_the_plain_install_recognises_and_draws(tmp_path, stop):
    demo = plain(tmp_path, "demo")
    assert demo.returncode == 0
    for answer in ("stop: Stop", "limit-50: Speed limit (50km/h)", "keep-right: Keep right"):
        assert answer in demo.stdout
    stop.save(tmp_path / "a.jpg")
    assert "a.jpg: Stop" in plain(tmp_path, "predict", "a.jpg", "--plot", "bars.png").stdout
    assert Image.open(tmp_path / "demo.png").height > Image.open(tmp_path / "bars.png").height


@pytest.mark.parametrize(
    "call",
    [
        "train drawn --out x", "evaluate drawn", "explore drawn --out x", "explain a.png --out x",
        "report shipped --out x.html", "tune drawn --out x", "download gtsrb",
        "export shipped --out x.onnx",
    ],
)  # fmt: skip
def test_a_verb_without_its_extra_prints_the_install_command(call, tmp_path):
    outcome = plain(tmp_path, *call.split())
    assert (outcome.returncode, outcome.stderr.count("\n")) == (2, 1)
    assert 'pip install ".[train]"' in outcome.stderr


def test_one_bad_file_gets_one_line_and_the_rest_are_answered(command, tmp_path, stop):
    for name in ("a.png", "c.png"):
        stop.save(tmp_path / name)
    (tmp_path / "b.png").write_text("junk")
    outcome = command("predict", tmp_path, "--json", "--top-k", 2)
    first, failure, last = outcome.records
    assert (outcome.status, outcome.err.count("\n")) == (1, 1)
    assert list(first) == ["source", "class_id", "code", "name", "confidence", "top", "xyxy"]
    assert [list(guess) for guess in first["top"]] == [
        ["class_id", "code", "name", "probability"]
    ] * 2
    assert (list(failure), failure["source"]) == (["source", "error"], str(tmp_path / "b.png"))
    assert last["class_id"] == 14


def test_an_empty_folder_is_a_failure(command, tmp_path):
    outcome = command("predict", tmp_path)
    assert outcome.status == 1
    assert "no picture" in outcome.err


def test_a_file_name_cannot_steer_the_terminal(command, tmp_path, stop):
    stop.save(tmp_path / "a\x1b[2J\n.png")
    assert "a\\x1b[2J\\n.png: Stop" in command("predict", tmp_path).out


def test_a_plot_never_replaces_a_picture_that_it_is_about(command, tmp_path, stop):
    stop.save(path := tmp_path / "a.png")
    assert command("predict", path, "--plot", path).status == 2
    assert command("predict", tmp_path, "--plot", path).status == 2
    assert Image.open(path).size == stop.size


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        ("predict a.png --model nowhere", "no model at nowhere"),
        ("predict a.png --plot bars.txt", "bars.txt must end in"),
        ("predict a.png --top-k 0", "--top-k"),
        ("train drawn --out x --set optimiser.raet=1", "optimiser.raet"),
        ("train drawn --out x --recipe slow", "no recipe slow"),
        ("evaluate drawn --split dev", "no split 'dev'"),
        ("report shipped --out x.docx", ".html or .md"),
        ("report shipped --out x.html", "--data"),
        ("report . --out x.html", "not a run folder"),
    ],
)
def test_a_wrong_call_exits_with_2(call, cause, command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    outcome = command(*call.split())
    assert (outcome.status, outcome.out, list(tmp_path.iterdir())) == (2, "", [])
    assert cause in outcome.err


def test_json_mode_keeps_standard_output_clean(command, two_classes, tmp_path):
    brief = "--recipe", "lenet", "--set", "schedule.epochs=1"
    outcome = command("train", two_classes, "--out", tmp_path / "run", *brief, "--json")
    (record,) = outcome.records
    assert (record["run"], record["epochs"]) == (str(tmp_path / "run"), 1)
    assert "Epoch 1/1" in outcome.err
