import pytest

from signsight import SignsightError
from signsight.files import read_table, replacing, write_table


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


def test_text_cells_cannot_become_formulas(tmp_path):
    write_table(tmp_path / "t.csv", [["=1+1", "@x", "plain", -1]])
    assert (tmp_path / "t.csv").read_text() == "'=1+1,'@x,plain,-1\n"


def test_an_interrupted_write_leaves_the_old_file(tmp_path):
    path = tmp_path / "result.txt"
    path.write_text("old")
    with pytest.raises(KeyboardInterrupt), replacing(path) as draft:
        draft.write_text("half")
        raise KeyboardInterrupt
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("result.txt", "old")]
