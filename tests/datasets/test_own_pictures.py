"""Label tables, and the split that fine-tuning uses."""

import numpy as np
import pytest
from PIL import Image

from signsight import SignsightError
from signsight.datasets.loading import load_dataset

FILES = ["images/a 1.png", "images/ä2.png", "images/b1.png", "images/b2.png"]
CLEAN = "file,label\nimages/a 1.png,Ä\nimages/ä2.png,Ä\nimages/b1.png,b\nimages/b2.png,b\n"


def labelled(data):
    dataset = load_dataset(data, 16)
    whole = dataset.split("all")
    return {
        str(n): dataset.labels[i].name for n, i in zip(whole.names, whole.class_ids, strict=True)
    }


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace(",", ";").replace("\n", "\r\n"),
        "My signs,\n,\n" + CLEAN.replace("file,label", "File Name,LABEL") + ",\n\n",
        CLEAN.replace("images/", "C:\\Users\\me\\images\\"),
        CLEAN.replace("images/", "").replace("b2.png,b", "B2.PNG, B "),
        CLEAN.replace("ä", "a\u0308").replace("Ä", "A\u0308"),
        CLEAN.partition("\n")[2],
        CLEAN + "images/b1.png,b\nimages/other.png,\n",
    ],
)
def test_a_table_as_people_save_it(text, tmp_path, write_pictures):
    write_pictures(tmp_path, FILES)
    (tmp_path / "signs.csv").write_bytes(text.encode())
    expected = dict(zip(FILES, "ÄÄbb", strict=True))
    assert labelled(tmp_path / "signs.csv") == labelled(tmp_path) == expected


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (CLEAN + "images/b1.png,Ä\n", "two different labels"),
        ("file,size\nimages/b1.png,3\n", "needs the columns file and label"),
        ("file,label,split\nimages/b1.png,b,later\n", "neither train, val nor test"),
    ],
)
def test_a_doubtful_table_names_the_cause(text, cause, tmp_path, write_pictures):
    write_pictures(tmp_path, FILES)
    (tmp_path / "signs.csv").write_text(text, "utf-8")
    with pytest.raises(SignsightError, match=cause):
        load_dataset(tmp_path / "signs.csv", 16)


def test_folders_do_not_silently_outvote_a_table(tmp_path, write_pictures):
    write_pictures(tmp_path, ["monday/1.png", "monday/2.png", "tuesday/3.png"])
    (tmp_path / "t.csv").write_text("file,label\n1.png,a\n2.png,b\n3.png,a")
    with pytest.raises(SignsightError, match="several labels"):
        load_dataset(tmp_path, 16)


def test_a_table_s_splits_are_kept_and_a_missing_file_is_named(tmp_path, write_pictures):
    write_pictures(tmp_path, FILES)
    rows = [
        f"{file},x,{split}"
        for file, split in zip(FILES, ["train", "train", "val", "Test"], strict=True)
    ]
    (tmp_path / "t.csv").write_text(
        "\n".join(["file,label,split", *rows, "gone.png,x,train"]), "utf-8"
    )
    dataset = load_dataset(tmp_path / "t.csv", 16)
    assert {name: len(s) for name, s in dataset.splits.items()} == {
        "train": 2,
        "validation": 1,
        "test": 1,
    }
    assert list(dataset.unreadable) == ["gone.png"]


@pytest.mark.parametrize(
    "names",
    [
        ("p{}.png", "p{} (1).png"),
        ("p{}.png", "p{} - Copy.png"),
        ("clip{}_frame1.png", "clip{}_frame2.png"),
        ("sign{}/1.png", "sign{}/2.png"),
        ("p{}_jpg.rf.0a.png", "p{}_jpg.rf.1b.png"),
        ("p{}.png", "p{} copy (2).png"),
        ("c{}_frame2_jpg.rf.0a.png", "c{}_frame3_jpg.rf.1b.png"),
        ("IMG_20240501_1015{:02}.png", "IMG_20240501_1015{:02} (1).png"),
        ("p{}.png", "darker{}.jpg"),
    ],
)
def test_the_pictures_of_one_sign_stay_on_one_side(names, tmp_path, write_pictures):
    pairs = [{f"a/{name.format(sign)}" for name in names} for sign in range(40)]
    write_pictures(tmp_path, ["b/0.png", *(name for pair in pairs for name in pair)])
    for copy in tmp_path.glob("a/darker*"):
        original = Image.open(copy.with_name(f"p{copy.stem[6:]}.png")).resize((90, 90))
        Image.fromarray(np.asarray(original) // 2).save(copy)
    held = set(load_dataset(tmp_path, 46, split_by="sign").split("validation").names)
    assert sorted(len(pair & held) for pair in pairs) == [0] * 38 + [2] * 2
