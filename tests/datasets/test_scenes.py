import json
from contextlib import suppress
from functools import cache
from io import BytesIO
from zipfile import ZipFile

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import ExifTags, Image

from signsight import SignsightError, UsageError
from signsight.catalog import SIGNS
from signsight.datasets.class_names import labels_named
from signsight.datasets.loading import load_dataset
from signsight.datasets.scene_loading import holds_scenes, open_scenes


@cache
def picture(width=200, height=100, orientation=1):
    """Black, and as it is stored white from 20, 10 to 60, 40."""
    image, encoded, exif = Image.new("RGB", (width, height)), BytesIO(), Image.Exif()
    image.paste("white", (20, 10, 60, 40))
    exif[ExifTags.Base.Orientation] = orientation
    image.save(encoded, "JPEG", exif=exif)
    return encoded.getvalue()


def write(root, files):
    """None stands for a picture, and a dict for its JSON."""
    for name, content in files.items():
        content = json.dumps(content) if isinstance(content, dict) else content
        content = content.encode() if isinstance(content, str) else content
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(picture() if content is None else content)
    return root


def marks(root):
    """Each scene's signs, as a name and four pixel edges."""
    with open_scenes(root) as data:
        return {
            scene.name: [
                (data.labels[class_id].name, *box)
                for class_id, box in zip(
                    scene.class_ids, scene.boxes_on(scene.load()).round(2).tolist(), strict=True
                )
            ]
            for scene in data.scenes
        }


def splits(root):
    with open_scenes(root) as data:
        return {scene.name: scene.split for scene in data.scenes}


def coco(*file_names, size=(200, 100), name="Stop", **annotation):
    return {
        "categories": [{"id": 7, "name": name}],
        "images": [
            {"id": i, "file_name": file_name, "width": size[0], "height": size[1]}
            for i, file_name in enumerate(file_names)
        ],
        "annotations": [
            {"id": i, "image_id": i, "category_id": 7, "bbox": [20, 10, 40, 30], **annotation}
            for i in range(len(file_names))
        ],
    }


STOP = [("Stop", 20, 10, 60, 40)]
ROW = "0 0.2 0.25 0.2 0.3\n"
SCENE = picture(1360, 800)
GT = "00000.ppm;20;10;59;39;14\n"
GTSDB = {"gt.txt": GT, "00000.jpg": SCENE, "00/00000.jpg": None, "14/00001.jpg": None}
YOLO = {"data.yaml": "names: [Stop]", "images/a.jpg": None, "labels/a.txt": ROW}
COCO = {"annotations/boxes.json": coco("a.jpg"), "images/a.jpg": None}


def test_the_official_gtsdb_zip_gives_its_scenes_and_not_its_crops(tmp_path, capsys):
    files = {**GTSDB, "gt.txt": GT + GT + "00600.ppm;0;0;9;9;13", "00600.JPG": SCENE}
    with ZipFile(tmp_path / "FullIJCNN2013.zip", "w") as archive:
        for name, content in files.items():
            archive.writestr(f"Full/{name}", content or picture())
    root = tmp_path / "FullIJCNN2013.zip"
    assert marks(root) == {"Full/00000.jpg": STOP, "Full/00600.JPG": [("Yield", 0, 0, 10, 10)]}
    assert list(splits(tmp_path).values()) == ["train", "test"]
    assert capsys.readouterr().err == ""


def test_the_real_sample_keeps_its_boxes(real_data):
    found = marks(real_data / "gtsdb-sample")
    assert found["00000.jpg"] == [("Right-of-way at the next intersection", 774, 411, 816, 447)]
    assert (len(found), found["00108.jpg"]) == (10, [])


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff00000.ppm;20;10;59;39;14\r\n\r\n;;;;;\r\n",
        'Signs\nfile,x1,y1,x2,y2,id\n"C:\\my data\\00000.PPM", 20.0, 10, 59, 39, 14,\n',
        "0.jpg\t20\t10\t59\t39\t14",
    ],
)
def test_gt_txt_as_people_save_it(tmp_path, text):
    assert marks(write(tmp_path, {**GTSDB, "gt.txt": text})) == {"00000.jpg": STOP}


def test_gtsdb_scenes_may_lie_in_a_folder_of_their_own(tmp_path):
    write(tmp_path, {"gt.txt": GT, "scenes/00000.jpg": SCENE, "14/00000.jpg": None})
    assert marks(tmp_path) == {"scenes/00000.jpg": STOP}
    with pytest.raises(SignsightError, match="could mean"):
        marks(write(tmp_path, {"more/00000.jpg": SCENE}))


def test_a_shrunk_gtsdb_is_read_only_if_its_boxes_are_plainly_the_originals(tmp_path):
    write(tmp_path, {"gt.txt": "00000.ppm;1000;10;1039;39;14", "00000.jpg": picture(680, 400)})
    assert marks(tmp_path) == {"00000.jpg": [("Stop", 500, 5, 520, 20)]}
    with pytest.raises(SignsightError, match="680x400 pixels, not GTSDB's"):
        marks(write(tmp_path, {"gt.txt": GT}))


@pytest.mark.parametrize(
    ("files", "absent"),
    [
        ({**GTSDB, "gt.txt": GT + "00007.ppm;1;1;9;9;0"}, "00007.ppm"),
        ({**YOLO, "labels/b.txt": ROW}, "labels/b.txt"),
        ({**COCO, "annotations/boxes.json": coco("a.jpg", "../b.jpg")}, "../b.jpg"),
    ],
)
def test_marks_with_no_picture_are_named_and_left_out(tmp_path, capsys, files, absent):
    write(tmp_path, {"b.jpg": None})
    with open_scenes(write(tmp_path / "data", files)) as data:
        assert (len(data.scenes), data.missing) == (1, {absent: "train"})
    assert absent in capsys.readouterr().err


@pytest.mark.parametrize(
    ("pattern", "description"),
    [
        ("{kind}/{split}/a", {"data.yaml": "names: {0: stop}\ntrain: images/train"}),
        ("set/{split}/{kind}/a", {"set/data.yaml": "names: ['206']\nval: ../valid/images"}),
        ("{kind}/{split}/a", {"my.yml": "names: [DE:206]\nval: C:\\data\\images\\valid\\"}),
        ("{kind}/{split}/a", {"labels/train/classes.txt": "\ufeffStop\r\n\r\n"}),
        ("{split}/a", {"train/_darknet.labels": "Stop", "test/_darknet.labels": "Stop"}),
    ],
)
def test_yolo_layouts(tmp_path, pattern, description):
    expected = {}
    for folder, split in [("train", "train"), ("valid", "validation"), ("test", "test")]:
        name = pattern.format(kind="images", split=folder) + ".JPG"
        write(tmp_path, {name: None, pattern.format(kind="labels", split=folder) + ".txt": ROW})
        expected[name] = split
    assert splits(write(tmp_path, description)) == expected
    assert marks(tmp_path) == dict.fromkeys(expected, STOP)


def test_yolo_polygons_and_pictures_with_no_sign(tmp_path):
    polygon = "\ufeff0 0.1 0.2 0.2 0.1 0.3 0.4\r\n\r\n0.0\t0.5 0.5 0 0\r\n"
    files = {
        "labels/a.txt": polygon,
        "images/b.jpg": None,
        "labels/b.txt": "",
        "images/c.jpg": None,
    }
    unlabelled = {"images/test/d.jpg": None, "plots/e.jpg": None}
    found = marks(write(tmp_path, YOLO | files | unlabelled))
    assert found == {"images/a.jpg": STOP, "images/b.jpg": [], "images/c.jpg": []}


def test_yolo_splits_from_lists(tmp_path):
    files = {
        "data.yaml": "names: [Stop]\ntrain: [images]\nval: some.txt\ntest: images",
        "some.txt": "/elsewhere/images/b.jpg\r\n",
        "images/b.jpg": None,
        "labels/b.txt": ROW,
    }
    found = splits(write(tmp_path, YOLO | files))
    assert found == {"images/a.jpg": "train", "images/b.jpg": "validation"}


def test_yolo_paths_never_lead_out_of_the_data_set(tmp_path, capsys):
    write(tmp_path, {"val/images/b.jpg": None, "val/labels/b.txt": ROW})
    settings = f"names: [Stop]\npath: ..\nval: ../val/images\ntest: {tmp_path}/val/images"
    root = write(tmp_path / "data", {**YOLO, "data.yaml": settings})
    assert splits(root) == {"images/a.jpg": "train"}
    assert "no pictures at '../val/images'" in capsys.readouterr().err


def test_yolo_classes_with_no_names_are_numbers(tmp_path):
    write(tmp_path, {"images/a.jpg": None, "labels/a.txt": "206" + ROW[1:]})
    assert marks(tmp_path) == {"images/a.jpg": [("206", 20, 10, 60, 40)]}


def test_augmented_copies_stay_on_one_side(tmp_path):
    stems = [f"{photo}_jpg.rf.{copy}" for photo in range(9) for copy in "abc"]
    write(tmp_path, {f"train/images/{stem}.jpg": None for stem in stems})
    found = splits(write(tmp_path, {f"train/labels/{stem}.txt": ROW for stem in stems}))
    held = [name.partition(".")[0] for name, split in found.items() if split == "validation"]
    assert (len(held), len(set(held))) == (6, 2)


def test_names_and_codes_of_the_catalogue():
    names = ["no_entry", "DE:206", "274-50", "306", "cat"]
    assert [x.code for x in labels_named(names)] == ["267", "206", "274-50", "306", None]
    assert [x.name for x in labels_named(["50", "120"])] == ["50", "120"]
    assert labels_named(x.name for x in SIGNS) == SIGNS


@pytest.mark.parametrize(
    ("pictures", "boxes"),
    [
        ("{}2017/a.jpg", "annotations/instances_{}2017.json"),
        ("set/{}/a.jpg", "set/{}/_annotations.coco.json"),
        ("images/{}/A.JPG", "{}.json"),
    ],
)
def test_coco_layouts(tmp_path, pictures, boxes):
    for split, name in [("train", "Stop"), ("val", "205")]:
        text = "\ufeff" + json.dumps(coco("D:\\photos\\a.jpg", name=name))
        write(tmp_path, {pictures.format(split): None, boxes.format(split): text})
    write(tmp_path, {"annotations/captions.json": {"images": [], "annotations": []}})
    train, val = pictures.format("train"), pictures.format("val")
    assert splits(tmp_path) == {train: "train", val: "validation"}
    assert marks(tmp_path) == {train: STOP, val: [("Yield", 20, 10, 60, 40)]}


def test_coco_crowds_are_kept_apart(tmp_path):
    write(tmp_path, {**COCO, "annotations/boxes.json": coco("a.jpg", iscrowd=1)})
    with open_scenes(tmp_path) as data:
        assert len(data.scenes[0].boxes) == 0
        assert data.scenes[0].crowds.tolist() == [[0.1, 0.1, 0.3, 0.4]]


def test_coco_pictures_may_be_scaled_but_not_reshaped(tmp_path):
    write(tmp_path, {**COCO, "images/a.jpg": picture(400, 200)})
    assert marks(tmp_path) == {"images/a.jpg": [("Stop", 40, 20, 120, 80)]}
    with pytest.raises(SignsightError, match="200x200 pixels, but its boxes were drawn on 200x100"):
        marks(write(tmp_path, {"images/a.jpg": picture(200, 200)}))


@pytest.mark.parametrize("orientation", range(1, 9))
def test_coco_boxes_in_stored_pixels_turn_with_the_photo(tmp_path, orientation):
    files = {"a.jpg": picture(orientation=orientation), "b.jpg": picture(orientation=6)}
    with open_scenes(write(tmp_path, {**files, "boxes.json": coco("a.jpg", "b.jpg")})) as data:
        upright = data.scenes[0].load()
        white = upright.convert("L").point(lambda grey: 255 * (grey > 128)).getbbox()
        assert data.scenes[0].boxes_on(upright)[0] == pytest.approx(white)


def test_coco_boxes_in_upright_pixels_stay(tmp_path):
    files = {"a.jpg": picture(orientation=6), "boxes.json": coco("a.jpg", size=(100, 200))}
    assert marks(write(tmp_path, files)) == {"a.jpg": STOP}


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({**GTSDB, "gt.txt": GT + "\n00000.ppm;1;2;3;4"}, "gt.txt, line 3: expected"),
        ({**GTSDB, "gt.txt": "00000.ppm;1;2;3;4;43"}, "line 1: GTSDB's classes go from 0 to 42"),
        ({**GTSDB, "gt.txt": "00000.ppm;50;50;20;20;1"}, "not a box"),
        ({**GTSDB, "gt.txt": ""}, "has no row"),
        ({**GTSDB, "gt.txt": GT.encode("utf-16")}, "not UTF-8"),
        ({"gt.txt": GT, "14/00000.jpg": None}, "none of the pictures that it marks: 00000.ppm"),
        ({**YOLO, "labels/a.txt": "0 40 25 40 30"}, "labels/a.txt, line 1: .* not pixels"),
        ({**YOLO, "labels/a.txt": "1" + ROW[1:]}, "from 0 to 0"),
        ({**YOLO, "labels/a.txt": ROW.replace(".", ",")}, "decimal points"),
        ({**YOLO, "labels/a.txt": "0 .5 .5 .1 .1 .9"}, "expected a class, then"),
        ({**YOLO, "labels/a.txt": ""}, "no picture has a box"),
        ({**YOLO, "data.yaml": "names: [on, off]"}, "in quotes"),
        ({**YOLO, "data.yaml": "names: {0: a, 2: b}"}, "no gap"),
        ({**YOLO, "data.yaml": "names: !!python/name:os.getcwd"}, "not valid YAML"),
        ({**YOLO, "more/data.yaml": "names: [Yield]"}, "name different classes"),
        ({"a.jpg": None, "_annotations.coco.json": '{"images": ['}, "not valid JSON"),
        ({"a.jpg": None, "b.json": coco("a.jpg", category_id=1)}, r"annotations\[0\] has the cat"),
        ({"a.jpg": None, "b.json": coco("a.jpg", bbox=[1, 2, 3])}, "needs a bbox"),
        ({"a.jpg": None, "b.json": coco("a.jpg", bbox=[0.1, 0.1, 0.2, 0.2])}, "in pixels"),
        ({"a.jpg": None, "b.json": coco("a.jpg", bbox=[300, 0, 9, 9])}, "lies outside"),
        ({**COCO, "b.json": coco("a.jpg", bbox=[5, 5, 9, 9])}, "a second time"),
        ({"x/a.jpg": None, "y/a.jpg": None, "b.json": coco("a.jpg")}, "could be any of"),
        ({"images/a.jpg": None, "annotations/a.xml": "<annotation/>"}, "Pascal VOC"),
    ],
)
def test_a_fault_is_named(tmp_path, files, message):
    with pytest.raises(SignsightError, match=message):
        marks(write(tmp_path, files))


@pytest.mark.parametrize("files", [GTSDB, YOLO, COCO], ids=["GTSDB", "YOLO", "COCO"])
def test_scenes_are_no_class_folders(tmp_path, files):
    assert holds_scenes(write(tmp_path, files))
    with pytest.raises(UsageError, match="--recipe detector"):
        load_dataset(tmp_path, 16)


def test_class_folders_are_no_scenes(two_classes):
    write(two_classes, {"gt.txt": "notes", "classes.txt": "cats\ndogs", "cats/0.txt": "A cat."})
    assert not holds_scenes(write(two_classes, {"about.json": {"images": 24}}))
    for data in (two_classes, "drawn"):
        with pytest.raises(UsageError, match="--recipe fast"):
            marks(data)


def test_data_yaml_itself_is_not_the_data_set(tmp_path):
    with pytest.raises(UsageError, match="give the data set's folder"):
        marks(write(tmp_path, YOLO) / "data.yaml")


WORDS = ["0", "1", "-1", "0.5", "59", "1e999", "nan", "²", "00000.ppm", "a.jpg", "..", "/", "\\"]
WORDS += [" ", ";", "\n", "\0", '"', "[", "]", "{", "*a", "names: ", "\nval: ", "images", "null"]
TEXTS = st.lists(st.sampled_from(WORDS), max_size=12).map("".join)
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | TEXTS,
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(TEXTS, inner, max_size=2),
    max_leaves=5,
)


@st.composite
def damaged(draw):
    files, name = draw(
        st.sampled_from(
            [(GTSDB, "gt.txt"), (YOLO, "data.yaml"), (YOLO, "labels/a.txt")]
            + [(COCO, "annotations/boxes.json")] * 2
        )
    )
    if files is not COCO:
        start, end = sorted(draw(st.integers(0, len(files[name]))) for _ in range(2))
        return {**files, name: files[name][:start] + draw(TEXTS) + files[name][end:]}
    content = coco("a.jpg")
    section = content[draw(st.sampled_from(list(content)))]
    holder = draw(st.sampled_from([content, section, section[0], section[0].get("bbox", section)]))
    keys = list(holder) if isinstance(holder, dict) else range(len(holder))
    holder[draw(st.sampled_from(keys))] = draw(VALUES)
    return {**files, name: content}


@settings(max_examples=200)
@given(files=damaged())
def test_damaged_marks_give_sound_boxes_or_a_message(tmp_path_factory, files):
    root = write(tmp_path_factory.mktemp("fuzz"), files)
    with suppress(SignsightError), open_scenes(root) as data:
        for scene in data.scenes:
            assert np.all((scene.boxes >= 0) & (scene.boxes <= 1))
            assert np.all(scene.boxes[:, 2:] > scene.boxes[:, :2])
            assert set(scene.class_ids) <= set(range(len(data.labels)))
            scene.load()


def test_a_class_name_means_the_same_however_its_accents_are_stored():
    assert [x.name for x in labels_named(["Fußga\u0308nger", "Fußgänger"])] == ["Fußgänger"] * 2
