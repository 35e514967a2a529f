import os
import pickle
import shutil
from zipfile import ZipFile

import numpy as np
import pytest

from signsight import SignsightError, UsageError
from signsight.catalog import GTSRB
from signsight.datasets.loading import load_dataset

HEADER = "Filename;Width;Height;Roi.X1;Roi.Y1;Roi.X2;Roi.Y2;ClassId\n"
FRAMES = [(c, track, frame) for c in range(43) for track in range(2) for frame in range(2)]


def sizes(dataset):
    return {name: len(split) for name, split in dataset.splits.items()}


def names(dataset):
    return [label.name for label in dataset.labels]


@pytest.fixture
def official(tmp_path, write_pictures):
    def make(training="GTSRB/Final_Training/Images"):
        files = [f"{training}/{c:05}/{track:05}_{frame:05}.ppm" for c, track, frame in FRAMES]
        tests = [f"GTSRB/Final_Test/Images/{index:05}.ppm" for index in range(2)]
        root = write_pictures(tmp_path / "official", files + tests)
        rows = "00000.ppm;9;9;1;1;8;8;16\n00001.ppm;9;9;1;1;8;8;1\n"
        (root / "GT-final_test.csv").write_text(HEADER + rows)
        return root

    return make


def assert_is_gtsrb(dataset):
    assert dataset.labels == GTSRB
    assert sizes(dataset) == {"train": 86, "validation": 86, "test": 2}
    assert dataset.split("test").class_ids.tolist() == [16, 1]


@pytest.mark.parametrize("training", ["GTSRB/Final_Training/Images", "GTSRB/Training"])
def test_official_and_torchvision_at_any_depth_zipped_or_not(official, training, tmp_path):
    root = official(training)
    assert_is_gtsrb(load_dataset(root, 16))
    assert_is_gtsrb(load_dataset(tmp_path, 16))
    assert_is_gtsrb(load_dataset(shutil.make_archive(tmp_path / "GTSRB", "zip", root), 16))
    assert_is_gtsrb(load_dataset(tmp_path, 16))  # The zip and what was unpacked from it, together.


@pytest.mark.parametrize("prefix", ["", "/code/", "C:\\gtsrb\\"])
def test_kaggle(tmp_path, write_pictures, prefix):
    train = [f"Train/{c}/{c:05}_{track:05}_{frame:05}.png" for c, track, frame in FRAMES]
    write_pictures(tmp_path, [*train, "Test/00000.png", "Test/00001.png", "Meta/0.png"])
    (tmp_path / "Test/GT-final_test.csv").touch()
    rows = f"Roi.X1,ClassId,Path\n5,16,{prefix}Test/00000.png\n5,1,{prefix}Test/00001.png\n"
    (tmp_path / "Test.csv").write_text(rows)
    assert_is_gtsrb(load_dataset(tmp_path, 16))


def test_the_three_real_zips(real_data):
    dataset = load_dataset(real_data / "gtsrb-sample", 32)
    assert dataset.labels == GTSRB
    assert (len(dataset.split("all")), len(dataset.split("test"))) == (988, 300)


def test_missing_and_broken_pictures_are_named_and_the_rest_is_read(official):
    root = official()
    (root / "GTSRB/Final_Test/Images/00001.ppm").unlink()
    broken = "GTSRB/Final_Training/Images/00003/00000_00001.ppm"
    (root / broken).write_bytes(b"P6 9 9 255 cut")
    dataset = load_dataset(root, 16)
    assert set(dataset.unreadable) == {broken, "00001.ppm"}
    assert len(dataset.split("all")) == 172


def test_a_bad_class_id_names_its_file(official):
    root = official()
    (root / "GT-final_test.csv").write_text(HEADER + "00000.ppm;9;9;1;1;8;8;43\n")
    with pytest.raises(SignsightError, match=r"GT-final_test\.csv.*'43'"):
        load_dataset(root, 16)


def test_belgium_keeps_its_own_names(tmp_path, write_pictures):
    files = [
        f"{split}/{c:05}/{track:05}_00000.ppm"
        for split in ("Training", "Testing")
        for c in range(43)
        for track in (17, 1153)
    ]
    dataset = load_dataset(write_pictures(tmp_path, files), 16)
    assert (dataset.labels[14].name, dataset.labels[14].code) == ("00014", None)
    assert sizes(dataset) == {"train": 43, "validation": 43, "test": 86}


def test_numeric_folders_sort_as_numbers(tmp_path, write_pictures):
    files = [f"a/b/{label}/{index}.png" for label in (10, 2, 1) for index in range(3)]
    dataset = load_dataset(write_pictures(tmp_path, [*files, "a/cover.png", "a/b/2/._0.png"]), 16)
    assert names(dataset) == ["1", "2", "10"]
    assert all(label.mirror is None for label in dataset.labels)
    split = dataset.split("all")
    assert [name.split("/")[2] for name in split.names] == [
        names(dataset)[i] for i in split.class_ids
    ]


def test_given_splits_are_kept(tmp_path, write_pictures):
    files = ["train/Straße/1.png", "train/b/more/1.png", "Val/b/1.png", "test/b/1.png"]
    (write_pictures(tmp_path, files) / "train/bare").mkdir()
    dataset = load_dataset(tmp_path, 16)
    assert names(dataset) == ["b", "bare", "Straße"]
    assert sizes(dataset) == {"train": 2, "validation": 1, "test": 1}


@pytest.mark.parametrize(
    ("train", "test"),
    [
        ("BelgiumTSC_Training/Training", "BelgiumTSC_Testing/Testing"),
        ("x/train_set", "x/test_set"),
        ("Final_Training/Images", "Final_Test/Images"),
    ],
)
def test_split_folders_are_never_classes(train, test, tmp_path, write_pictures):
    files = [
        f"{train}/Stop/1.png",
        f"{train}/00070/1.png",
        f"{test}/stop/1.png",
        f"{test}/70/1.png",
    ]
    dataset = load_dataset(write_pictures(tmp_path, files), 16)
    assert (names(dataset), sizes(dataset)) == (["00070", "Stop"], {"train": 2, "test": 2})


def test_a_class_may_be_called_train(tmp_path, write_pictures):
    files = ["train/1.png", "car/1.png", "test track/1.png"]
    assert names(load_dataset(write_pictures(tmp_path, files), 16)) == [
        "car",
        "test track",
        "train",
    ]


@pytest.mark.parametrize(
    "files",
    [
        ["day/a/1.png", "day/b/1.png", "night/a/1.png", "night/b/1.png"],
        ["signs/train/a/1.png", "misc/1.png"],
    ],
)
def test_an_ambiguous_tree_is_refused(files, tmp_path, write_pictures):
    with pytest.raises(SignsightError, match="unclear whether"):
        load_dataset(write_pictures(tmp_path, files), 16)


def test_other_pictures_beside_gtsrb_are_named_as_unused(official, write_pictures):
    dataset = load_dataset(write_pictures(official(), ["photos/2024/a.png"]), 16)
    assert_is_gtsrb(dataset)
    assert dataset.unused == ["photos/2024/"]


def test_a_few_numbered_folders_are_not_gtsrb(tmp_path, write_pictures):
    files = [f"{c}/{c:05}_00000_00000.png" for c in range(3)]
    assert names(load_dataset(write_pictures(tmp_path, files), 16)) == ["0", "1", "2"]


def test_a_zip_whose_paths_escape_writes_nothing(tmp_path, two_classes):
    (tmp_path / "in").mkdir()
    with ZipFile(tmp_path / "in/data.zip", "w") as archive:
        for path in two_classes.rglob("*.png"):
            archive.write(path, path.relative_to(two_classes))
        archive.writestr("../escaped.png", b"x")
    assert len(load_dataset(tmp_path / "in/data.zip", 16).split("all")) == 24
    assert not list(tmp_path.rglob("escaped.png"))


def test_what_is_no_data_set_says_what_was_expected(tmp_path, write_pictures):
    with pytest.raises(UsageError, match="no data set at"):
        load_dataset(tmp_path / "absent", 16)
    with pytest.raises(UsageError, match="signsight download gtsrb"):
        load_dataset("gtsrb", 16)
    with pytest.raises(SignsightError, match="a folder for each"):
        load_dataset(write_pictures(tmp_path, ["1.png", "train/2.png", "test/3.png"]), 16)
    with pytest.raises(SignsightError, match="not a zip"):
        load_dataset(tmp_path / "1.png", 16)


FEATURES = np.random.default_rng(0).integers(256, size=(4, 32, 32, 3)).astype(np.uint8)


def write_pickles(folder, protocol=3):
    arrays = {"features": FEATURES, "labels": np.array([0, 14, 42, 1], np.uint8)}
    data = pickle.dumps({**arrays, "sizes": np.full((4, 2), 50)}, protocol)
    if protocol <= 3:
        data = data.replace(b"numpy._core", b"numpy.core")  # As NumPy 1 wrote it.
    for name in ("train.p", "valid.p", "test.p"):
        (folder / name).write_bytes(data)
    return folder


@pytest.mark.parametrize("protocol", [2, 3, 4, 5])
def test_udacity_pickles(tmp_path, protocol):
    dataset = load_dataset(write_pickles(tmp_path, protocol), 32)
    assert dataset.labels == GTSRB
    assert np.array_equal(dataset.split("validation").pictures, FEATURES)
    assert dataset.split("test").class_ids.tolist() == [0, 14, 42, 1]
    assert dataset.split("train").native_sizes.tolist() == [[50, 50]] * 4


def test_other_data_in_udacitys_format_keeps_its_names(tmp_path):
    (write_pickles(tmp_path) / "signnames.csv").write_text("ClassId,SignName\n0,Elk\n1,Ferry\n")
    assert names(load_dataset(tmp_path, 32))[:3] == ["Elk", "Ferry", "2"]


def test_pickles_of_a_few_classes_are_not_gtsrb(tmp_path):
    (tmp_path / "test.p").write_bytes(pickle.dumps({"features": FEATURES, "labels": np.arange(4)}))
    assert names(load_dataset(tmp_path, 32)) == ["0", "1", "2", "3"]


def test_a_pickle_runs_no_code(tmp_path):
    class MakesFolder:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    for features, cause in [(MakesFolder(), "mkdir"), (np.array([1], object), "object")]:
        (write_pickles(tmp_path) / "train.p").write_bytes(pickle.dumps({"features": features}))
        with pytest.raises(SignsightError, match=rf"train\.p.*{cause}"):
            load_dataset(tmp_path, 32)
    assert not (tmp_path / "ran").exists()
