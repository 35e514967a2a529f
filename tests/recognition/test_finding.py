"""`detect`, and `predict` on pictures that are no tight crops."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageDraw

import signsight
from signsight.boxes import overlaps


def fit(xyxy, left, top, side):
    return overlaps(np.array([xyxy]), np.array([(left, top, left + side, top + side)]))[0, 0]


@pytest.mark.parametrize("side", [16, 24, 45, 70, 110, 190, 330, 590])
def test_a_sign_of_any_size_is_found_once(side, street):
    (sign,) = signsight.detect(street((801, 603), ("267", 150, 7, side)))
    assert sign.code == "267"
    assert fit(sign.xyxy, 150, 7, side) > 0.7


@pytest.mark.parametrize("side", [32, 100, 900])
def test_a_sign_that_fills_the_frame_is_found(side, street):
    (sign,) = signsight.detect(street((side, side), ("206", 0, 0, side)))
    assert sign.code == "206"
    assert fit(sign.xyxy, 0, 0, side) > 0.75


def test_signs_on_the_seams_of_a_large_picture_are_found_once(street):
    placed = [("274-30", 1516, 748, 40), ("206", 3040, 100, 60), ("222", 300, 1520, 32)]
    signs = signsight.detect(street((3300, 1700), *placed))
    assert sorted(sign.code for sign in signs) == sorted(code for code, *_ in placed)
    for code, *place in placed:
        assert fit(next(sign.xyxy for sign in signs if sign.code == code), *place) > 0.75


def test_stacked_signs_are_separate_and_the_surest_comes_first(street):
    signs = signsight.detect(street((400, 300), ("101", 90, 40, 50), ("274-50", 92, 90, 46)))
    assert sorted(sign.code for sign in signs) == ["101", "274-50"]
    assert signs[0].confidence >= signs[1].confidence >= 0.5


@given(st.integers(1, 200), st.integers(1, 200), st.integers(0, 255))
def test_noise_of_any_shape_holds_no_sign(width, height, most):
    noise = np.random.default_rng(most).integers(most + 1, size=(height, width, 3), dtype=np.uint8)
    assert signsight.detect(noise) == []
    assert signsight.predict(noise).name is None


def test_predict_takes_the_most_prominent_sign_and_not_its_plate(street):
    picture = street((640, 480), ("274-70", 400, 60, 110), ("205", 40, 300, 40))
    pen = ImageDraw.Draw(picture)
    pen.rectangle((385, 175, 525, 275), "white", "black", 3)
    pen.text((400, 205), "800 m", "black", font_size=38)
    sign = signsight.predict(picture)
    assert sign.code == "274-70"
    assert fit(sign.xyxy, 400, 60, 110) > 0.8


def test_a_crop_gets_its_sign_s_box(street):
    sign = signsight.predict(street((120, 120), ("222", 14, 10, 96)))
    assert sign.code == "222"
    assert fit(sign.xyxy, 14, 10, 96) > 0.8


def test_boxes_are_in_the_upright_pixels_of_the_full_picture(street, tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6
    stored = street((1600, 3000), ("206", 900, 500, 400)).transpose(Image.Transpose.ROTATE_90)
    stored.save(path := tmp_path / "turned.jpg", exif=exif)
    scene = signsight.Recognizer().scene(path)
    assert (scene.width, scene.height) == (1600, 3000)
    (opened,) = signsight.Recognizer().predict_many([Image.open(path)])
    for sign in (signsight.predict(path), opened, *scene.signs):
        assert fit(sign.xyxy, 900, 500, 400) > 0.8


def test_the_threshold_is_checked_and_applied(street):
    picture = street((300, 200), ("206", 50, 50, 60))
    (sign,) = signsight.detect(picture)
    assert signsight.detect(picture, min(1, sign.confidence + 1e-3)) == []
    with pytest.raises(signsight.UsageError, match="between 0 and 1"):
        signsight.detect(picture, 50)


def test_real_scenes(real_data):
    folder = real_data / "gtsdb-sample"
    assert signsight.detect(folder / "00108.jpg") == []
    assert {38, 40, 13} <= {sign.class_id for sign in signsight.detect(folder / "00001.jpg")}
