import json
import tempfile
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from http.client import HTTPConnection

import pytest
from PIL import Image, ImageFile

HEAD = b'--b\r\nContent-Disposition: form-data; name="file"; filename="a"\r\n\r\n'


@contextmanager
def unfinished(client, headers, start=b""):
    """A request whose body never ends."""
    with closing(HTTPConnection("127.0.0.1", client.base_url.port, timeout=60)) as connection:
        connection.putrequest("POST", "/predict")
        for header in {"Content-Type": "multipart/form-data; boundary=b", **headers}.items():
            connection.putheader(*header)
        connection.endheaders(start)
        yield connection


class Stuck:
    """A recognizer whose work on a picture in `contents` lasts until the test lets it go."""

    def __init__(self, recognizer, *contents):
        self.labels, self._recognizer, self._contents = recognizer.labels, recognizer, contents
        self.started, self.go = threading.Event(), threading.Event()

    def predict(self, content, top_k):
        if content in self._contents:
            self.started.set()
            self.go.wait(60)
        return self._recognizer.predict(content, top_k)

    @contextmanager
    def at_work(self, client):
        with ThreadPoolExecutor(1) as pool:
            first = pool.submit(client.post, "/predict", files={"file": self._contents[0]})
            assert self.started.wait(60)
            try:
                yield
            finally:
                self.go.set()
            assert first.result().status_code == 200


@pytest.mark.parametrize(
    ("host", "status"),
    [
        ("localhost:8000", 200),
        ("LOCALHOST", 200),
        ("[::1]:8000", 200),
        ("other.example", 403),
        ("localhost.other.example", 403),
        ("127.0.0.1.other.example", 403),
        ("other.example@localhost", 403),
        ("", 403),
    ],
)
def test_only_this_machine_may_be_the_host(host, status, client):
    assert client.get("/", headers={"Host": host}).status_code == status


def test_an_open_server_takes_any_host_and_still_no_other_site(serving, upload):
    with serving(local_only=False) as client:
        for origin, status in [("http://pi.example:80", 200), ("http://other.example", 403)]:
            headers = {"Host": "pi.example:80", "Origin": origin}
            assert client.post("/predict", files=upload, headers=headers).status_code == status


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Origin": "null"}, 403),
        ({"Origin": "http://127.0.0.1:1"}, 403),
        ({"Sec-Fetch-Site": "same-site"}, 403),
        ({"Sec-Fetch-Site": "same-origin", "Origin": "https://proxy.example"}, 200),
    ],
)
def test_other_sites_cannot_post(headers, status, client, upload):
    response = client.post("/predict", files=upload, headers=headers)
    assert response.status_code == status
    assert "default-src 'none'" in response.headers["content-security-policy"]


@pytest.mark.parametrize(
    "path", ["/docs", "/redoc", "/page/..%2Fapp.py", "/page/app.py", "/page/samples/x.jpg"]
)
def test_nothing_else_is_served(path, client):
    response = client.get(path)
    assert (response.status_code, response.json()["error"]) == (404, "Not Found")


def test_a_path_is_never_opened(client, stop, tmp_path):
    stop.save(path := tmp_path / "stop.png")
    for part in [(None, str(path)), (str(path), b""), ("a.png", bytes(path))]:
        assert client.post("/predict", files={"file": part}).status_code == 422


def test_an_upload_stays_in_memory(client, upload, monkeypatch):
    monkeypatch.setattr(tempfile, "TemporaryFile", None)
    padded = upload["file"][1] + bytes(3_000_000)
    assert client.post("/predict", files={"file": padded}).json()["name"] == "Stop"


def test_too_many_bytes_are_refused_before_their_end(serving):
    piece = HEAD + bytes(20_000)
    with serving(upload_bytes=10_000) as client:
        for headers, start in [
            ({"Content-Length": 10_001}, b""),
            ({"Transfer-Encoding": "chunked"}, b"%x\r\n%s\r\n" % (len(piece), piece)),
        ]:
            with unfinished(client, headers, start) as connection:
                response = connection.getresponse()
                assert response.status == 413
                assert "0.01 MB" in json.load(response)["error"]


@pytest.mark.filterwarnings("ignore::PIL.Image.DecompressionBombWarning")
@pytest.mark.parametrize("size", [(9000, 8000), (1, 70_000), (20_000, 20_000), (60_000, 60_000)])
def test_too_many_pixels_are_refused_before_decoding(size, client, monkeypatch):
    monkeypatch.setattr(ImageFile.ImageFile, "load", None)
    response = client.post("/detect", files={"file": b"P6 %d %d 255 " % size})
    assert response.status_code == 413
    assert "70 megapixels" in response.json()["error"]


def test_a_stalled_upload_keeps_no_one_out_and_times_out(serving, upload):
    stalled = {"Content-Length": 1000}
    with serving(pictures=1) as client, unfinished(client, stalled, HEAD):
        assert client.post("/predict", files=upload).status_code == 200
    with serving(upload_seconds=0.01) as client, unfinished(client, stalled, HEAD) as connection:
        assert connection.getresponse().status == 408


@pytest.mark.parametrize("limit", [{"pictures": 1}, {"held_bytes": 150_000}])
def test_overload_is_turned_away_and_passes(limit, serving, recognizer, upload):
    content = upload["file"][1].ljust(100_000)
    stuck = Stuck(recognizer, content)
    with serving(stuck, **limit) as client:
        with stuck.at_work(client):
            response = client.post("/predict", files={"file": content})
            assert (response.status_code, response.headers["retry-after"]) == (503, "1")
            assert client.get("/health").status_code == 200
        assert client.post("/predict", files={"file": content}).status_code == 200


def test_large_pictures_take_turns_and_small_ones_pass(serving, recognizer, upload, encoded):
    large = encoded(Image.new("RGB", (200, 200)))
    stuck = Stuck(recognizer, large)
    with serving(stuck, large_pixels=20_000, large_pictures=1) as client:
        with stuck.at_work(client):
            assert client.post("/predict", files={"file": large}).status_code == 503
            assert client.post("/predict", files=upload).status_code == 200
        assert client.post("/predict", files={"file": large}).status_code == 200
