"""Tell which layout of scenes a folder or zip is in, without reading its boxes."""

from typing import Protocol

from signsight.datasets import coco, gtsdb, yolo
from signsight.datasets.scenes import SceneListing
from signsight.datasets.tree import Tree
from signsight.errors import UsageError


class Layout(Protocol):
    LAYOUT: str

    def holds(self, tree: Tree) -> bool: ...

    def read(self, tree: Tree) -> SceneListing: ...


_LAYOUTS: tuple[Layout, ...] = (gtsdb, yolo, coco)


class ScenesNotCropsError(UsageError):
    """Whole scenes were given where each picture should show one sign."""


def scene_layout(tree: Tree) -> Layout | None:
    return next((layout for layout in _LAYOUTS if layout.holds(tree)), None)


def refuse_scenes(tree: Tree) -> None:
    """Folders named images and labels, or GTSDB's 00 to 42, must not pass for classes."""
    if layout := scene_layout(tree):
        raise ScenesNotCropsError(
            f"{tree.root} holds whole scenes with boxes ({layout.LAYOUT}), not pictures of one "
            "sign each. Scenes are for evaluate, and for train with --recipe detector"
        )
