"""Label tables that could be misread."""

import pytest

from signsight import SignsightError
from signsight.datasets import folders, label_table
from signsight.datasets.loading import load_dataset
from signsight.datasets.tree import open_tree

ROWS = "a.png;Straße\nb.png;Weg\n"


@pytest.fixture
def data(tmp_path, write_pictures):
    return write_pictures(tmp_path, ["images/a.png", "images/b.png"])


@pytest.mark.parametrize(
    "head", ["sep=;\nfile;label\n", "sep=;\n", "Image Path;Label\n", "Datei;Schild\n"]
)
def test_a_header_is_never_a_class(head, data):
    (data / "signs.csv").write_text(head + ROWS, "utf-8")
    (data / "prices.csv").write_text("thing,count,price\npole,1,3\n")
    dataset = load_dataset(data, 16)
    assert [label.name for label in dataset.labels] == ["Straße", "Weg"]
    assert not dataset.unreadable


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (ROWS.encode("cp1252"), "not UTF-8"),
        (ROWS.encode("utf-16"), "not UTF-8"),
        (b"file,label\na.png,Stop, red\nb.png,Stop, blue\n", "'a.png' has more cells"),
        (b'file,label\na.png,"Stop\nb.png,Yield\n', "quote before 'Stop'"),
    ],
)
def test_a_broken_table_is_not_passed_over(content, cause, data):
    (data / "signs.csv").write_bytes(content)
    for source in (data, data / "signs.csv"):
        with pytest.raises(SignsightError, match=cause):
            load_dataset(source, 16)


def test_class_folders_beside_a_table(tmp_path, write_pictures):
    write_pictures(tmp_path, ["monday/a.png", "monday/b.png", "tuesday/c.png"])
    (tmp_path / "notes.csv").write_text(ROWS, "cp1252")
    (tmp_path / "signs.csv").write_text("a.png,0\nb.png,0\nc.png,1\n")
    assert [label.name for label in load_dataset(tmp_path, 16).labels] == ["monday", "tuesday"]
    with open_tree(tmp_path) as tree:
        label_table.refuse_conflict(tree, folders.read(tree))
        (tmp_path / "signs.csv").write_text("a.png,0\nb.png,1\nc.png,1\n")
        with pytest.raises(SignsightError, match="several labels to the pictures in monday/"):
            label_table.refuse_conflict(tree, folders.read(tree))


def test_litter_does_not_hide_an_empty_class(two_classes):
    (two_classes / "owls").mkdir()
    (two_classes / "owls/Thumbs.db").touch()
    assert [label.name for label in load_dataset(two_classes, 16).labels][2:] == ["owls"]
