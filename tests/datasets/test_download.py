import hashlib
import shutil
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest
from PIL import Image

from signsight.datasets.download import ARCHIVES, Archives
from signsight.datasets.loading import load_dataset
from signsight.datasets.scene_loading import open_scenes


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


@pytest.fixture
def gtsdb_zip(server, tmp_path, monkeypatch):
    """The served file of a data set that is checked by its size."""
    folder = tmp_path / "scenes/FullIJCNN2013"
    folder.mkdir(parents=True)
    Image.new("RGB", (1360, 800)).save(folder / "00000.ppm")
    (folder / "gt.txt").write_text("00000.ppm;10;20;39;49;14\n")
    shutil.make_archive(server.file.with_suffix(""), "zip", folder.parent)
    size = server.file.stat().st_size
    monkeypatch.setitem(ARCHIVES, "gtsdb", Archives(server.address, {"signs.zip": size}))
    return server.file


def test_gtsdb_is_found_by_name_and_fetched_again_only_if_damaged(gtsdb_zip, command, tmp_path):
    assert "train gtsdb --recipe detector" in command("download", "gtsdb").err
    (tmp_path / "cache/datasets/gtsdb/signs.zip").write_bytes(b"cut short")
    assert command("download", "gtsdb").status == 0
    gtsdb_zip.unlink()
    assert command("download", "gtsdb").status == 0
    with open_scenes("gtsdb") as data:
        assert [scene.class_ids.tolist() for scene in data.scenes] == [[14]]


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda data: data[:100], "100 bytes instead of"),
        (lambda data: data[:900] + b"oops" + data[904:], "the zip is damaged"),
        (lambda data: bytes(len(data)), "the zip is damaged"),
    ],
)
def test_a_wrong_size_or_a_damaged_zip_keeps_nothing(gtsdb_zip, command, tmp_path, damage, cause):
    gtsdb_zip.write_bytes(damage(gtsdb_zip.read_bytes()))
    outcome = command("download", "gtsdb", "--out", tmp_path / "out")
    assert outcome.status == 1
    assert cause in outcome.err
    assert not list((tmp_path / "out").iterdir())
