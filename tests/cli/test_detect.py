import json
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

import signsight
from signsight.datasets.artwork import sign_face

GPS = {1: "N", 2: (52, 30, 0), 3: "E", 4: (13, 15, 0), 17: 90.0, 29: "2025:06:01", 7: (12, 0, 0)}
SIGN = signsight.Sign(2, "274-50", "Speed limit (50km/h)", 0.97, (0, 0, 1, 1), ())
PLAIN = """
import sys
sys.modules.update(dict.fromkeys("av gpxpy torch scipy matplotlib".split()))
from signsight.cli import main
main()
"""


@pytest.fixture
def photo(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def save(name, gps=None):
        picture, face = Image.new("RGB", (400, 200), "#9db4cf"), sign_face("206").resize((60, 60))
        picture.paste(face, (200, 50), face)
        exif = Image.Exif()
        exif[0x8825] = gps or {}
        (tmp_path / name).parent.mkdir(exist_ok=True)
        picture.save(name, exif=exif)
        return name

    return save


def test_people_get_a_line_a_sign(command, photo):
    Image.new("RGB", (64, 64), "grey").save("b.png")
    outcome = command("detect", photo("a.jpg"), "missing.jpg", "b.png")
    assert "a.jpg: 1 sign\n" in outcome.out and "Stop  StVO 206" in outcome.out
    assert "b.png: no sign" in outcome.out
    assert (outcome.status, outcome.err.count("\n")) == (1, 1)


def test_the_plain_install_draws_and_maps_but_asks_for_the_video_extra(photo, tmp_path):
    def plain(*arguments):
        command = [sys.executable, "-c", PLAIN, *arguments]
        return subprocess.run(command, capture_output=True, text=True)

    outcome = plain(
        "detect", photo("a.jpg", GPS), photo("b.jpg"), "--save", "out", "--geojson", "a.json"
    )
    assert (outcome.returncode, "left out 1 sign" in outcome.stderr) == (0, True)
    assert Image.open("out/a.jpg").size == (400, 200)
    (feature,) = json.loads((tmp_path / "a.json").read_text())["features"]
    assert feature["geometry"] == {"type": "Point", "coordinates": [13.25, 52.5]}
    assert feature["properties"].pop("confidence") > 0.5
    assert feature["properties"] == {
        "traffic_sign": "DE:206", "label": "Stop", "time": "2025-06-01T12:00:00+00:00",
        "source": "a.jpg", "heading": 90,
    }  # fmt: skip
    outcome = plain("track", "a.mp4")
    assert (outcome.returncode, '".[video]"' in outcome.stderr) == (2, True)


def test_namesakes_and_other_files_are_never_overwritten(command, photo, tmp_path):
    mine = (tmp_path / photo("out/x.jpg")).read_bytes()
    for inputs in ([photo("a/x.jpg"), photo("b/x.jpg")], ["b/x.jpg"], ["out/x.jpg"], ["."]):
        assert command("detect", *inputs, "--save", "out").status == 0
    assert {p.name for p in tmp_path.glob("out/x*")} == {"x.jpg", "x-2.jpg", "x-3.jpg", "x-4.jpg"}
    assert (tmp_path / "out/x.jpg").read_bytes() == mine


def test_a_saved_picture_is_kept_when_it_is_an_input(command, photo, tmp_path):
    command("detect", photo("x.png"), "--save", "out")
    saved = (tmp_path / "out/x.png").read_bytes()
    command("detect", "x.png", "out/x.png", "--save", "out", "--min-confidence", 1)
    assert (tmp_path / "out/x.png").read_bytes() == saved


def test_only_our_own_map_is_replaced_and_only_by_an_answer(command, photo, tmp_path):
    (tmp_path / "mine.json").write_text('{"type": "FeatureCollection", "features": []}')
    assert command("detect", photo("a.jpg", GPS), "--geojson", "mine.json").status == 2
    for name, status in [("a.jpg", 0), ("a.jpg", 0), ("typo.jpg", 1)]:
        assert command("detect", name, "--geojson", "ours.json").status == status
        assert len(json.loads((tmp_path / "ours.json").read_text())["features"]) == 1


def test_a_users_class_gets_no_german_tag(photo, tmp_path):
    signs = SIGN, replace(SIGN, code=None, name='Elk "crossing"')
    signsight.write_geojson([signsight.Scene(photo("a.jpg", GPS), 1, 1, signs)], "a.json")
    ours, theirs = (
        f["properties"] for f in json.loads((tmp_path / "a.json").read_text())["features"]
    )
    assert (ours["traffic_sign"], theirs["label"]) == ("DE:274-50", 'Elk "crossing"')
    assert "traffic_sign" not in theirs


@pytest.mark.parametrize("side", [400, 3000])
@pytest.mark.parametrize("left", [0, 0.5, 0.95])
def test_labels_grow_with_the_picture_and_cover_no_stacked_sign(side, left):
    picture, size, x = Image.new("RGB", (side, side), "navy"), side // 20, round(left * side)
    boxes = [(x, y, x + size, y + size) for y in range(0, 3 * size, size)]
    drawn = signsight.draw_signs(picture, [replace(SIGN, xyxy=box) for box in boxes])
    changed, rim = (np.asarray(drawn) != np.asarray(picture)).any(2), size // 4
    assert not any(changed[t + rim : b - rim, x + rim : r - rim].any() for _, t, r, b in boxes)
    assert changed.mean() > 0.01


def test_a_thumbnail_is_enlarged_to_hold_its_label():
    drawn = signsight.draw_signs(Image.new("RGB", (32, 24)), [replace(SIGN, xyxy=(4, 4, 20, 20))])
    assert drawn.size == (416, 312)
