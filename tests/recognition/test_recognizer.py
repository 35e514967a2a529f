import json
import pickle
import shutil
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from multiprocessing import get_context

import numpy as np
import onnx
import onnxruntime
import pytest
from PIL import Image

import signsight
from signsight.catalog import SIGNS
from signsight.datasets.artwork import CODES
from signsight.datasets.drawn import scene
from signsight.recognition.model_file import find_model


@pytest.mark.parametrize("code", CODES)
def test_the_shipped_model_names_drawn_signs(code):
    assert signsight.predict(scene(code, 1, 128)).code == code


def test_every_kind_of_source_gives_the_same_answer(stop, tmp_path):
    stop.save(path := tmp_path / "stop.png")
    first, *rest = map(signsight.predict, [path, path.read_bytes(), stop, np.asarray(stop)])
    assert (first.source, first.class_id, first.code, first.name) == (str(path), 14, "206", "Stop")
    assert all(other.top == first.top and other.source is None for other in rest)


def test_guesses_are_sorted_probabilities(stop):
    probabilities = [guess.probability for guess in signsight.predict(stop, top_k=999).top]
    assert len(probabilities) == len(SIGNS)
    assert probabilities == sorted(probabilities, reverse=True)
    assert 0.9 < sum(probabilities) <= 1 + 1e-4


@pytest.mark.parametrize("colour", ["white", "black", "grey"])
def test_a_blank_picture_is_unknown_and_keeps_its_guesses(colour):
    result = signsight.predict(Image.new("RGB", (64, 64), colour))
    assert (result.class_id, result.code, result.name, len(result.top)) == (None, None, None, 5)
    assert result.xyxy is None


def test_a_batch_keeps_its_order_around_failures(stop):
    sources = [stop, b"junk", scene("205", 0, 64)] * 50
    results = list(signsight.Recognizer().predict_many(sources))
    assert [getattr(result, "code", "failed") for result in results] == [
        "206",
        "failed",
        "205",
    ] * 50


def test_one_array_is_one_picture_and_a_stack_is_many(stop):
    many = signsight.Recognizer().predict_many
    assert [result.code for result in many(np.asarray(stop))] == ["206"]
    assert [result.code for result in many(np.stack([stop, stop]))] == ["206"] * 2


def test_a_buffer_that_the_caller_fills_again_is_read_as_it_was():
    codes, buffer = ["206", "205", "267"] * 40, np.empty((64, 64, 3), np.uint8)

    def frames():
        for code in codes:
            buffer[:] = scene(code, 0, 64)
            yield buffer

    assert [result.code for result in signsight.Recognizer().predict_many(frames())] == codes


def test_a_file_that_the_caller_writes_again_is_read_as_it_was(tmp_path):
    codes, path = ["274-30", "274-50", "274-70"], tmp_path / "latest.png"

    def captures():
        for code in codes:
            scene(code, 0, 64).save(path)
            yield path

    results = signsight.Recognizer().predict_many(captures())
    assert [(r.source, r.code) for r in results] == [(str(path), code) for code in codes]


def test_results_come_before_the_input_ends(stop):
    endless = iter(lambda: stop, None)
    assert next(signsight.Recognizer().predict_many(endless)).code == "206"


def test_threads_share_a_recognizer():
    recognizer, pictures = signsight.Recognizer(threads=1), [scene(c, 1, 90) for c in CODES] * 4
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(recognizer.predict, pictures)) == list(
            map(recognizer.predict, pictures)
        )


def test_a_pickled_recognizer_needs_no_file_and_works_in_another_process(tmp_path, stop):
    path = shutil.copy(find_model("shipped"), tmp_path / "model.onnx")
    recognizer = signsight.Recognizer(path, providers=["CPUExecutionProvider"], threads=1)
    path.unlink()
    assert pickle.loads(pickle.dumps(recognizer)).labels == recognizer.labels
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        assert pool.submit(recognizer.predict, stop).result() == recognizer.predict(stop)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"providers": ["AbacusProvider"]}, "no provider 'AbacusProvider'"),
        ({"threads": 0}, "at least 1"),
        ({"model": "shipped-detector"}, "is a detector"),
        ({"detector": find_model("shipped")}, "is a classifier"),
    ],
)
def test_a_wrong_option_is_named(options, cause):
    with pytest.raises(signsight.UsageError, match=cause):
        signsight.Recognizer(**options)


def test_the_shipped_model_on_real_pictures(real_data):
    assert signsight.evaluate(real_data / "gtsrb-sample").accuracy >= 0.99


def test_the_model_file_works_with_onnx_runtime_alone(stop):
    session = onnxruntime.InferenceSession(find_model("shipped"))
    info = json.loads(session.get_modelmeta().custom_metadata_map["signsight"])
    pixels = np.asarray(stop.resize((info["size"],) * 2, Image.Resampling.BILINEAR))
    (row,) = session.run(None, {"pictures": pixels[None]})[0]
    assert info["labels"][row.argmax()]["name"] == "Stop"
    assert row.max() == pytest.approx(signsight.predict(stop).confidence)


def test_foreign_damaged_and_newer_model_files_are_refused(tmp_path):
    model, path = onnx.load(find_model("shipped")), tmp_path / "model.onnx"
    for metadata, cause in [({"signsight": '{"format": 99}'}, "upgrade"), ({}, "not a signsight")]:
        onnx.helper.set_model_props(model, metadata)
        onnx.save(model, path)
        with pytest.raises(signsight.SignsightError, match=cause):
            signsight.Recognizer(path)
    path.write_bytes(b"junk")
    with pytest.raises(signsight.SignsightError, match="cannot be read"):
        signsight.Recognizer(path)


@pytest.mark.skipif(not shutil.which("valgrind"), reason="valgrind is not installed")
def test_int8_gives_the_same_output_without_vnni(tmp_path):
    recognizer = signsight.Recognizer()
    pictures = np.stack([recognizer.prepare(scene(code, 2, 64)) for code in CODES])
    np.save(tmp_path / "in.npy", pictures)
    script = (
        "import numpy, onnxruntime, sys; session = onnxruntime.InferenceSession(sys.argv[1]); "
        "numpy.save('out.npy', session.run(None, {'pictures': numpy.load('in.npy')})[0])"
    )
    # Valgrind's simulated processor has AVX2 and nothing newer.
    valgrind = ["valgrind", "--quiet", "--tool=none", sys.executable, "-c", script]
    subprocess.run([*valgrind, find_model("shipped")], cwd=tmp_path, check=True)
    here = recognizer.classifier.probabilities(pictures)
    np.testing.assert_allclose(np.log(np.load(tmp_path / "out.npy")), np.log(here), atol=0.05)
