import json
from base64 import b64decode
from io import BytesIO

import numpy as np
import pytest
import schemathesis
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from PIL import ExifTags, Image

from signsight.web import samples

ROUTES = ["/predict", "/detect", "/page/api/view", "/page/api/heat"]


def opened(url):
    return Image.open(BytesIO(b64decode(url.partition(",")[2])))


@pytest.mark.parametrize("verb", ["predict", "detect"])
def test_the_answer_is_that_of_the_command(verb, client, command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "street.jpg").write_bytes(samples.jpeg("street"))
    response = client.post(f"/{verb}", files={"file": ("street.jpg", samples.jpeg("street"))})

    def rounded(text):
        return json.loads(text, parse_float=lambda number: pytest.approx(float(number), abs=1e-3))

    assert response.json() == rounded(command(verb, "street.jpg", "--json").out)


def test_parameters_reach_the_recognizer(client, upload):
    prediction = client.post("/predict?top_k=2", files=upload).json()
    assert (prediction["name"], len(prediction["top"])) == ("Stop", 2)
    street = {"file": samples.jpeg("street")}
    signs = client.post("/detect?top_k=1", files=street).json()["signs"]
    assert {(s["code"], len(s["top"])) for s in signs} >= {(c, 1) for c in samples.STREET_SIGNS}
    least = (signs[0]["confidence"] + signs[1]["confidence"]) / 2
    assert (
        client.post(f"/detect?top_k=1&min_confidence={least}", files=street).json()["signs"]
        == signs[:1]
    )


@pytest.mark.parametrize("query", ["top_k=0", "top_k=x", "min_confidence=2", "min_confidence=nan"])
def test_a_wrong_parameter_is_named(query, client, upload):
    response = client.post(f"/detect?{query}", files=upload)
    assert response.status_code == 422
    assert response.json()["error"].startswith(query.partition("=")[0])


def test_health_and_classes(client, recognizer):
    classes = client.get("/classes").json()
    assert client.get("/health").json()["classes"] == len(classes) == len(recognizer.labels)
    stop = {"class_id": 14, "code": "206", "name": "Stop", "name_de": "Halt! Vorfahrt gewähren"}
    assert classes[14] == stop


@pytest.mark.parametrize("route", ROUTES)
def test_a_bad_file_gets_its_cause(route, client, upload):
    cut = upload["file"][1][:200]
    for content, cause in [(b"", "empty"), (b"some text", "not a picture"), (cut, "damaged")]:
        response = client.post(route, files={"file": ("straße.png", content)})
        assert (response.status_code, response.json()["source"]) == (422, "straße.png")
        assert cause in response.json()["error"]


@pytest.mark.parametrize(
    ("request_", "status", "cause"),
    [
        ({"json": {"file": "sign.jpg"}}, 415, "multipart field 'file'"),
        ({"files": {"picture": b"x"}}, 422, "multipart field 'file'"),
        ({"files": [("file", b"x"), ("file", b"y")]}, 400, "Too many files"),
        ({"headers": {"content-type": "multipart/form-data"}}, 400, "boundary"),
        (
            {"headers": {"content-type": "multipart/form-data; boundary=b"}, "content": b"?"},
            400,
            "cannot be read",
        ),
    ],
)
def test_a_bad_request_gets_its_cause(request_, status, cause, client):
    response = client.post("/predict", **request_)
    assert response.status_code == status
    assert cause in response.json()["error"]


@pytest.mark.parametrize("size", [(1, 1), (1, 3000), (3000, 2)])
def test_odd_shapes_are_answered(size, client, encoded):
    files = {"file": encoded(Image.new("RGB", size, "red"))}
    assert [client.post(route, files=files).status_code for route in ROUTES[:3]] == [200] * 3


@settings(max_examples=25)
@given(kind=st.sampled_from(["png", "jpeg", "gif", "tiff", "webp", "bmp", "ppm"]), data=st.data())
def test_a_corrupted_picture_is_no_server_error(kind, data, serving_small, stop, encoded):
    content = bytearray(encoded(stop.reduce(3), kind))
    content[data.draw(st.integers(0, 150))] = data.draw(st.integers(0, 255))
    response = serving_small.post("/page/api/view", files={"file": bytes(content)})
    assert response.status_code in (200, 413, 422)


@pytest.fixture(scope="module")
def serving_small(serving):
    with serving(pixels=100_000) as client:
        yield client


def test_boxes_and_preview_are_upright(client, encoded):
    upright = samples.street().crop((900, 100, 1360, 440))
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    content = encoded(upright.transpose(Image.Transpose.ROTATE_90), "jpeg", exif=exif)
    view = client.post("/page/api/view", files={"file": content}).json()
    preview = opened(view["preview"])
    assert (view["width"], view["height"]) == preview.size == upright.size
    assert not preview.getexif()
    assert np.abs(np.asarray(preview, int) - upright).mean() < 5
    boxes = {sign["code"]: sign["xyxy"] for sign in view["signs"]}
    assert boxes["274-50"] == pytest.approx([155, 125, 305, 275], abs=20)


@pytest.mark.parametrize("kind", ["ppm", "tiff", "heif"])
def test_what_browsers_cannot_show_comes_back_as_jpeg(kind, client, stop, encoded):
    if kind == "heif":
        pytest.importorskip("pillow_heif").register_heif_opener()
    view = client.post("/page/api/view", files={"file": encoded(stop, kind)}).json()
    assert (opened(view["preview"]).format, view["signs"][0]["name"]) == ("JPEG", "Stop")


def test_the_heat_map_is_made_from_what_the_classifier_saw(client, recognizer, stop, upload):
    sign = client.post("/page/api/view", files=upload).json()["signs"][0]
    seen = recognizer.prepare(stop, sign["xyxy"])
    assert np.array_equal(opened(sign["seen"]), seen)
    files = {"file": b64decode(sign["seen"].partition(",")[2])}
    heat = opened(client.post("/page/api/heat", files=files).json()["picture"])
    assert heat.size == seen.shape[:2]
    assert np.ptp(np.asarray(heat.convert("L"))) > 100


@pytest.mark.parametrize("route", ["POST /predict", "POST /detect", "GET /classes", "GET /health"])
def test_the_api_keeps_to_its_description(route, client, upload):
    # No schema can say which bytes are a picture, so a valid request has to be given one.
    schemathesis.openapi.media_type("image/png", st.just(upload["file"][1]))
    method, path = route.split()
    operation = schemathesis.openapi.from_dict(client.get("/openapi.json").json())[path][method]
    modes = (
        schemathesis.GenerationMode if method == "POST" else [schemathesis.GenerationMode.POSITIVE]
    )

    @settings(max_examples=20, suppress_health_check=list(HealthCheck))
    @given(st.one_of([operation.as_strategy(generation_mode=mode) for mode in modes]))
    def check(case):
        case.call_and_validate(base_url=str(client.base_url))

    check()
