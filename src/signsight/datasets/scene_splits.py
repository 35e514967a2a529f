"""Which scenes are for training, which for validation and which for the test."""

import hashlib
import posixpath
from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace

from signsight.datasets.folders import split_named
from signsight.datasets.scenes import MarkedScene
from signsight.datasets.tree import base_name, parent


def common_folder(paths: Iterable[str]) -> str:
    """The folder that merely wraps these files, and whose name says nothing of their split."""
    return parent(posixpath.commonprefix(list(paths)))


def split_of(path: str, home: str = "") -> str | None:
    """The split that the innermost such name below the folder `home` speaks of."""
    return next(filter(None, map(split_named, reversed(path[len(home) :].split("/")))), None)


def one_split_each(members: Mapping[str, Collection[str]]) -> dict[str, str]:
    """The split of each picture. One that is listed for training and held out too is held out."""
    training = set(members.get("train", ()))
    splits = dict.fromkeys(training, "train")
    for split in ("test", "validation"):
        # Some trainers insist on a validation split, so people name the training pictures twice.
        if (held := set(members.get(split, ()))) != training:
            splits |= dict.fromkeys(held, split)
    return splits


def with_validation(scenes: list[MarkedScene]) -> tuple[MarkedScene, ...]:
    """Unless the data names its own, an eighth of the training scenes, chosen by name."""
    if any(scene.split == "validation" for scene in scenes):
        return tuple(scenes)
    marked_first = sorted(
        (scene for scene in scenes if scene.split == "train"),
        key=lambda scene: (not len(scene.boxes), _name_digest(scene)),
    )
    photos = list(dict.fromkeys(map(_photo, marked_first)))
    held = set(photos[::8]) if len(photos) > 1 else set()
    return tuple(
        replace(s, split="validation") if s.split == "train" and _photo(s) in held else s
        for s in scenes
    )


def _name_digest(scene: MarkedScene) -> bytes:
    stem = base_name(scene.name).partition(".")[0]
    return hashlib.sha256(stem.encode(errors="backslashreplace")).digest()


def _photo(scene: MarkedScene) -> str:
    """Roboflow's augmented copies of one photo differ only after `.rf.`, and stay together."""
    return scene.name.partition(".rf.")[0]
