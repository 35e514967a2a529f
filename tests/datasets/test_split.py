import math
import shutil

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from signsight.catalog import GTSRB
from signsight.datasets.dataset import Split
from signsight.datasets.loading import load_dataset
from signsight.datasets.split import by_track


def make_split(lengths):
    """`lengths[c][t]` frames of track t of class c."""
    pairs = [
        (c, t) for c, tracks in enumerate(lengths) for t, n in enumerate(tracks) for _ in range(n)
    ]
    class_ids, tracks = np.array(pairs).T
    pictures = np.array([[[(c, t, 0)]] for c, t in pairs], np.uint8)  # Each shows its sign.
    return Split(
        pictures, class_ids, tracks.astype(str), tracks.astype(str), np.ones((len(pairs), 2))
    )


def signs(split):
    return set(zip(split.class_ids.tolist(), split.tracks.tolist(), strict=True))


@given(st.lists(st.lists(st.integers(1, 4), min_size=1, max_size=25), min_size=1, max_size=4))
def test_whole_tracks_are_held_out_whatever_the_order(lengths):
    whole = make_split(lengths)
    train, validation = by_track(whole, GTSRB)
    assert len(train) + len(validation) == len(whole)
    assert not signs(train) & signs(validation)
    for part in (train, validation):
        assert ([part.class_ids, part.tracks.astype(int)] == part.pictures[:, 0, 0, :2].T).all()
    for class_id, tracks in enumerate(lengths):
        held = sum(c == class_id for c, _ in signs(validation))
        assert held == (math.ceil(len(tracks) / 10) if len(tracks) > 1 else 0)
    shuffled = whole.select(np.random.default_rng(0).permutation(len(whole)))
    assert signs(by_track(shuffled, GTSRB)[1]) == signs(validation)


def test_the_short_track_is_never_held_out():
    for short in range(7):
        lengths = [[29 if track == short else 30 for track in range(7)]]
        assert len(by_track(make_split(lengths), GTSRB)[1]) == 30


def test_copies_stay_together_and_the_size_does_not_matter(two_classes):
    for path in list(two_classes.rglob("*.png")):
        shutil.copy(path, path.with_stem(f"{path.stem} copy"))
    held = load_dataset(two_classes, 16).split("validation").names.tolist()
    assert len(held) == 8
    assert len({name.replace(" copy", "") for name in held}) == 4
    assert load_dataset(two_classes, 32).split("validation").names.tolist() == held


def test_the_split_by_frame_leaks_tracks():
    dataset = load_dataset("drawn", 16, split_by="frame")
    assert len(dataset.split("validation")) == 120
    assert signs(dataset.split("train")) & signs(dataset.split("validation"))


def test_a_new_class_moves_no_other_picture(two_classes):
    held = load_dataset(two_classes, 16).split("validation").names.tolist()
    (two_classes / "ants").mkdir()
    assert load_dataset(two_classes, 16).split("validation").names.tolist() == held


def test_a_copy_of_a_frame_keeps_its_track(tmp_path, write_pictures):
    files = [f"a/{track:05}_00001{end}.ppm" for track in (100, 101) for end in ("", " (1)")]
    tracks = load_dataset(write_pictures(tmp_path, files), 16).split("validation").tracks
    assert tracks.tolist() in (["00100"] * 2, ["00101"] * 2)
