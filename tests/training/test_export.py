import numpy as np
import pytest

import signsight
from signsight.datasets.artwork import CODES
from signsight.datasets.drawn import scene
from signsight.recognition.session import open_model
from signsight.training import graphs


@pytest.fixture(scope="module", params=[False, True], ids=["float", "int8"])
def exported(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("exported")
    runs = ("shipped", "shipped-detector")
    return [signsight.export(run, out=folder / f"{run}.onnx", int8=request.param) for run in runs]


def test_the_shipped_models_export_with_no_data_set(exported, street):
    assert all(result.agreement > 0.97 for result in exported)
    recognizer = signsight.Recognizer(*(result.path for result in exported))
    assert [recognizer.predict(scene(code, 1, 70)).code for code in CODES] == list(CODES)
    assert [s.code for s in recognizer.detect(street((500, 300), ("205", 70, 90, 40)))] == ["205"]


def test_openvino_agrees(exported, street):
    openvino = pytest.importorskip("openvino")
    crops = np.stack([signsight.Recognizer().prepare(scene(code, 1, 70)) for code in CODES])
    frame = np.asarray(street((320, 160), ("206", 70, 50, 40)))[None]
    for result, pictures in zip(exported, (crops, frame), strict=True):
        model = openvino.Core().compile_model(
            result.path, "CPU", {"INFERENCE_PRECISION_HINT": "f32"}
        )
        theirs, ours = model(pictures)[0], open_model(result.path, result.kind).run(pictures)
        if result.kind == "detector":
            firing = ours[..., 0] > 0.5
            np.testing.assert_allclose(
                theirs[firing], ours[firing], atol=2 if result.int8 else 0.01
            )
            theirs, ours = theirs[..., 0], ours[..., 0]
        assert ours.max() > 0.9
        np.testing.assert_allclose(theirs, ours, atol=0.1 if result.int8 else 1e-3)


def test_a_run_exports_from_the_command_and_replaces_nothing(drawn_run, command, tmp_path):
    call = "export", drawn_run.folder, "--out", tmp_path / "small.onnx", "--int8", "--json"
    (record,) = command(*call).records
    assert record["bytes"] < drawn_run.model.stat().st_size / 2
    assert signsight.evaluate("drawn", tmp_path / "small.onnx").accuracy > 0.95
    assert command(*call).status == 2


def test_a_file_that_disagrees_is_not_saved(drawn_run, tmp_path, monkeypatch):
    write = graphs.write_classifier

    def too_cold(network, path, info, temperature, examples):
        write(network, path, info, temperature * 3, examples)

    monkeypatch.setattr(graphs, "write_classifier", too_cold)
    with pytest.raises(signsight.SignsightError, match="not saved"):
        signsight.export(drawn_run, out=tmp_path / "model.onnx")
    assert list(tmp_path.iterdir()) == []
