"""From what a user calls DATA to scenes with boxes, split for training."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from signsight.datasets import gtsdb
from signsight.datasets.loading import locate
from signsight.datasets.scenes import MarkedScene, SceneSet
from signsight.datasets.tree import base_name, open_tree
from signsight.errors import SignsightError
from signsight.files import PathLike


@contextmanager
def open_scenes(data: PathLike) -> Iterator[SceneSet]:
    """Read a folder, a zip or `gtsdb`. The scenes can be loaded until the context ends."""
    source, root = locate(data)
    with open_tree(root) as tree:
        for layout in (gtsdb,):
            if found := layout.read(tree):
                labels, scenes = found
                yield SceneSet(source, layout.LAYOUT, labels, _with_validation(scenes))
                return
    raise SignsightError(f"{root} holds no scenes with boxes: expected GTSDB, YOLO or COCO")


def holds_scenes(data: PathLike) -> bool:
    with open_tree(locate(data)[1]) as tree:
        return any(layout.read(tree) for layout in (gtsdb,))


def _with_validation(scenes: list[MarkedScene]) -> tuple[MarkedScene, ...]:
    """Unless the data names its own, an eighth of the training scenes, chosen by name."""
    if any(scene.split == "validation" for scene in scenes):
        return tuple(scenes)
    marked_first = sorted(
        (scene for scene in scenes if scene.split == "train"),
        key=lambda scene: (
            not len(scene.boxes),
            hashlib.sha256(base_name(scene.name).partition(".")[0].encode()).digest(),
        ),
    )
    held = {scene.name for scene in marked_first[::8]} if len(marked_first) > 1 else set()
    return tuple(replace(s, split="validation") if s.name in held else s for s in scenes)
