import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from signsight import SignsightError
from signsight.files import natural_order, replacing, walk, write_files
from signsight.images import find_pictures
from signsight.tables import read_table, table_text


@pytest.mark.parametrize(
    "text",
    [
        "file,class\na.png,Straße\n",
        "\ufeffFile;Class\r\na.png;Straße\r\n;\r\n\r\n",
        'My labels,\n\n"FILE", "Class "\n a.png , Straße\n',
        "sep=;\nfile;class\na.png;Straße",
        "file\tclass\ra.png\tStraße\r",
        "a.png;Straße\n",
    ],
)
def test_tables_as_people_save_them(text):
    rows = read_table(text.encode(), "t.csv", ["file"], unnamed=["file", "class"])
    assert rows == [{"file": "a.png", "class": "Straße"}]


def test_another_encoding_is_named_not_guessed():
    with pytest.raises(SignsightError, match=r"t\.csv is not UTF-8"):
        read_table("file,class\na,Straße".encode("cp1252"), "t.csv", ["file"])


def test_text_cells_cannot_become_formulas():
    assert table_text([["=1+1", "@x", "plain", -1]]) == "'=1+1,'@x,plain,-1\n"


def test_only_our_own_files_are_replaced(tmp_path):
    (tmp_path / "mine.png").write_text("mine")
    write_files(tmp_path, {"a.png": b"1", "stale.png": b"1"})
    write_files(tmp_path, {"a.png": b"2"})
    with pytest.raises(SignsightError, match=r"already holds mine\.png"):
        write_files(tmp_path, {"a.png": b"3", "mine.png": b"3"})
    assert {f.name: f.read_text() for f in tmp_path.glob("*.png")} == {
        "a.png": "2",
        "mine.png": "mine",
    }


def test_our_own_plots_are_not_taken_for_data(tmp_path):
    write_files(tmp_path / "plots", {"a.png": b"1"})
    write_files(tmp_path / "cats", {"a.png": b"1"})
    (tmp_path / "cats/cat.png").touch()
    assert [entry.name for entry in walk(tmp_path)] == ["cats", "cat.png"]


def test_an_interrupted_write_leaves_the_old_file(tmp_path):
    path = tmp_path / "result.txt"
    path.write_text("old")
    with pytest.raises(KeyboardInterrupt), replacing(path) as draft:
        draft.write_text("half")
        raise KeyboardInterrupt
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("result.txt", "old")]


def test_a_full_disk_names_the_file_and_leaves_the_old_one(tmp_path):
    path = tmp_path / "result.txt"
    path.write_text("old")
    with pytest.raises(OSError, match="No space") as raised, replacing(path) as draft:
        draft.write_text("half")
        raise OSError(28, "No space left on device")
    assert raised.value.filename == str(path)
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("result.txt", "old")]


@given(st.lists(st.text("aB0 19٣.-_", max_size=6), unique=True))
def test_names_sort_by_their_words_and_the_values_of_their_numbers(names):
    def parts(name):
        return [int(p) if p.isdecimal() else p for p in re.split(r"(\d+)", name.lower())], name

    assert sorted(names, key=natural_order) == sorted(names, key=parts)


def test_a_tree_is_listed_only_as_far_as_it_is_read(tmp_path, write_pictures):
    write_pictures(tmp_path, ["all/a/1.png", "all/a/2.png", "all/b/1.png"])
    found = find_pictures([tmp_path])
    assert Path(next(found)) == tmp_path / "all/a/1.png"
    write_pictures(tmp_path, ["all/b/2.png"])
    assert len(list(found)) == 3
