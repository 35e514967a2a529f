import hashlib
import shutil
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from signsight.datasets.download import ARCHIVES, Archives
from signsight.datasets.loading import load_dataset


@pytest.fixture
def server(tmp_path, two_classes, monkeypatch):
    """A loopback server that stands in for the official one."""
    served = tmp_path / "served"
    shutil.make_archive(served / "signs", "zip", two_classes)
    checksum = "md5:" + hashlib.md5((served / "signs.zip").read_bytes()).hexdigest()
    http = HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=served))
    threading.Thread(target=http.serve_forever, args=[0.01], daemon=True).start()
    http.address, http.file = f"http://127.0.0.1:{http.server_port}/", served / "signs.zip"
    monkeypatch.setitem(ARCHIVES, "gtsrb", Archives(http.address, {"signs.zip": checksum}))
    monkeypatch.setenv("SIGNSIGHT_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    yield http
    http.shutdown()
    http.server_close()


def test_a_download_is_found_by_name_and_not_fetched_twice(server, command):
    assert command("download", "gtsrb").status == 0
    assert len(load_dataset("gtsrb", 16).split("all")) == 24
    server.file.unlink()
    assert command("download", "gtsrb").status == 0


def test_a_wrong_sum_keeps_nothing(server, command, tmp_path):
    server.file.write_bytes(b"tampered")
    outcome = command("download", "gtsrb", "--out", tmp_path / "out")
    assert outcome.status == 1
    assert "checksum" in outcome.err
    assert not list((tmp_path / "out").iterdir())


def test_offline_it_says_what_to_get_and_where_to_put_it(server, command, tmp_path):
    server.shutdown()
    server.server_close()
    outcome = command("download", "gtsrb")
    assert outcome.status == 1
    for part in ("signs.zip", server.address, str(tmp_path / "cache/datasets/gtsrb")):
        assert part in outcome.err


def test_a_mirror_is_asked_instead(server, command):
    outcome = command("download", "gtsrb", "--mirror", server.address + "elsewhere")
    assert outcome.status == 1
    assert "HTTP 404" in outcome.err


def test_an_unknown_name_is_a_wrong_call(command):
    assert command("download", "mnist").status == 2
