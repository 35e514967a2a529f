import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

import signsight
from signsight.catalog import SIGNS
from signsight.datasets.artwork import sign_face
from signsight.datasets.synthetic.designs import cut_out, is_drawing, read_designs
from signsight.datasets.synthetic.faces import Face
from signsight.datasets.synthetic.pasting import paste, posed
from signsight.datasets.synthetic.pictograms import WARNINGS
from signsight.datasets.synthetic.variants import variant
from signsight.datasets.synthetic.wear import worn


@given(st.integers(0, 10**6), st.floats(12, 200), st.floats(0.3, 3))
def test_a_pasted_sign_lies_exactly_in_its_box(seed, side, aspect):
    random, picture = np.random.default_rng(seed), Image.new("RGB", (700, 700))
    face = Face(Image.new("RGBA", (80, 80), "white"), aspect, 0)
    box = paste(picture, posed(face, side, random), (350, 350), random, alone=False)
    assert picture.getbbox() == pytest.approx(box, abs=1)


def test_a_drawing_on_paper_is_cut_out_and_keeps_its_white_middle(street):
    paper = Image.new("RGB", (400, 300), "white")
    paper.paste(face := sign_face("250"), (60, 20), face)
    alpha = np.asarray(cut_out(paper))[..., 3]
    assert alpha.shape == pytest.approx((160, 160), abs=2)
    assert (alpha[0, 0], alpha[80, 80]) == (0, 255)
    assert is_drawing(paper)
    photo = street((90, 90), ("250", 20, 20, 50))
    assert not any(map(is_drawing, [photo, Image.eval(photo, lambda value: value // 8)]))


def test_designs_add_their_classes_after_the_data_s(two_classes, tmp_path, brief):
    (folder := tmp_path / "designs").mkdir()
    for name, code in {"209-30": "209-30", "283-10": "267", "1000-11": "250"}.items():
        sign_face(code).save(folder / f"{name}.png")
    settings = {
        **brief,
        "data.rendered": 60,
        "data.rendered_per_epoch": 30,
        "data.faces": 3,
        "network.width": 0.25,
    }
    run = signsight.train(
        two_classes,
        "shipped",
        out=tmp_path / "run",
        designs=folder,
        backgrounds=[two_classes],
        settings=settings,
    )
    labels = signsight.Recognizer(run).labels
    assert [x.code or x.name for x in labels] == ["cats", "dogs", "209-30", "211", "211-10", "283"]
    assert [x.mirror for x in labels] == [None, None, 2, 4, 3, 5]


def test_the_official_designs_cover_the_catalogue_and_are_named(real_data):
    designs = read_designs(real_data / "designs").by_code()
    answers = {x.code: {signsight.predict(d).code for d in designs[x.code]} for x in SIGNS}
    assert {code: found for code, found in answers.items() if found != {code}} == {}


@pytest.mark.parametrize("code", WARNINGS)
def test_a_warning_in_another_hand_gets_its_name(code):
    random, blank = np.random.default_rng(1), Image.new("RGBA", (160, 140))
    drawn = [face for _ in range(16) if (face := variant(code, blank, random)).getbbox()]
    answers = [signsight.predict(face).code for face in drawn]
    assert answers.count(code) >= len(drawn) - 1 > 2


@given(st.integers(0, 10**6), st.sampled_from([64, 160]))
def test_wear_leaves_most_of_a_sign_and_all_of_its_original(seed, side):
    paint = Image.new("RGB", (side, side), "blue")
    used = np.asarray(worn(paint, np.random.default_rng(seed)))
    assert (used == (0, 0, 255)).all(2).mean() > 0.5
    assert paint.getcolors() == [(side**2, (0, 0, 255))]
