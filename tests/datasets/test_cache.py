import os

import numpy as np
import pytest
from PIL import Image

from signsight import images
from signsight.datasets.loading import load_dataset


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("SIGNSIGHT_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


def test_a_second_load_decodes_nothing(two_classes, monkeypatch):
    first = load_dataset(two_classes, 16)
    monkeypatch.delattr(images, "load")
    second = load_dataset(two_classes, 16)
    assert second.labels == first.labels
    np.testing.assert_equal(second.split("all").arrays(), first.split("all").arrays())


def test_an_edit_that_keeps_size_and_date_is_seen(two_classes, cache):
    path = two_classes / "cats/plain.bmp"
    Image.new("RGB", (4, 4), "black").save(path)
    before = path.stat()
    load_dataset(two_classes, 16)
    Image.new("RGB", (4, 4), "white").save(path)
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    split = load_dataset(two_classes, 16).split("all")
    assert split.pictures[split.names == "cats/plain.bmp"].min() == 255
    assert len(list(cache.rglob("*.npz"))) == 1


def test_a_renamed_class_is_seen(two_classes):
    load_dataset(two_classes, 16)
    (two_classes / "cats").rename(two_classes / "elks")
    assert [label.name for label in load_dataset(two_classes, 16).labels] == ["dogs", "elks"]


def test_a_damaged_entry_is_made_again(two_classes, cache):
    load_dataset(two_classes, 16)
    (entry,) = cache.rglob("*.npz")
    entry.write_bytes(entry.read_bytes()[:500])
    assert len(load_dataset(two_classes, 16).split("all")) == 24


def test_a_cache_that_cannot_be_written_costs_only_time(two_classes, cache):
    cache.write_text("a file in the way")
    assert len(load_dataset(two_classes, 16).split("all")) == 24
