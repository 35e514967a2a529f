"""Whole pictures with a box around each sign. They stay encoded until they are needed."""

import hashlib
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

import numpy as np
from PIL import Image

from signsight import images
from signsight.boxes import NO_BOXES, Boxes, sizes
from signsight.catalog import Label
from signsight.datasets.dataset import SPLITS, Ids
from signsight.errors import SignsightError, UsageError
from signsight.recognition.pool import in_order

Mark = tuple[float, float, float, float, int]
"""A box in shares of the picture, and its class id."""


@dataclass(frozen=True)
class MarkedScene:
    name: str
    read: Callable[[], bytes]
    split: str
    boxes: Boxes
    """(n, 4): left, top, right and bottom edge, as shares of the upright width and height."""
    class_ids: Ids
    crowds: Boxes = field(default_factory=NO_BOXES.copy)
    """As `boxes`, around groups of signs. Finding one of those is neither right nor wrong."""
    crowd_ids: Ids = field(default_factory=lambda: np.zeros(0, np.int64))
    marked_size: tuple[int, int] | None = None
    """The width and height that the boxes were measured in, where the layout has any."""

    def load(self) -> Image.Image:
        try:
            picture = images.load(self.read())
        except SignsightError as error:
            raise SignsightError(f"{self.name}: {error}") from None
        if self.marked_size and not same_shape(picture.size, self.marked_size):
            raise SignsightError(
                f"{self.name} has {picture.width}x{picture.height} pixels, but its boxes were "
                f"drawn on {self.marked_size[0]}x{self.marked_size[1]}"
            )
        return picture

    def boxes_on(self, picture: Image.Image) -> Boxes:
        """(n, 4) in the pixels of this scene's picture, at whatever size."""
        return self.boxes * np.tile(picture.size, 2)


@dataclass(frozen=True)
class SceneListing:
    labels: tuple[Label, ...]
    scenes: list[MarkedScene]
    missing: dict[str, str]
    """What is marked but has no picture, each with its split."""


@dataclass(frozen=True)
class SceneSet:
    source: str
    """The name or absolute path that loads it again."""
    layout: str
    labels: tuple[Label, ...]
    scenes: tuple[MarkedScene, ...]
    missing: dict[str, str] = field(default_factory=dict)
    """What is marked but has no picture, each with its split."""

    def split(self, name: str) -> list[MarkedScene]:
        """One of `SPLITS`, or `all` for every scene."""
        if name not in (*SPLITS, "all"):
            raise UsageError(f"there is no split {name!r}; choose {', '.join(SPLITS)} or all")
        if chosen := [scene for scene in self.scenes if name in (scene.split, "all")]:
            return chosen
        hint = "; choose --split validation, or --split all if the model never saw these scenes"
        raise SignsightError(f"{self.source} has no {name} scenes{hint if name == 'test' else ''}")

    def training_digest(self) -> str:
        """Identifies what training sees, wherever the files lie."""
        digest = hashlib.sha256()
        for scene in (scene for scene in self.scenes if scene.split != "test"):
            digest.update(scene.split.encode() + scene.read() + scene.boxes.tobytes())
        return digest.hexdigest()[:16]


def as_arrays(marks: Iterable[Mark]) -> tuple[Boxes, Ids]:
    """The boxes, cut to the picture, and their class ids. Repeats and boxes with no area go."""
    rows = np.array(sorted(set(marks)), float).reshape(-1, 5)
    boxes = rows[:, :4].clip(0, 1)
    kept = (sizes(boxes) > 0).all(1)
    return boxes[kept], rows[kept, 4].astype(np.int64)


def same_shape(first: tuple[int, int], second: tuple[int, int]) -> bool:
    """Whether one size may be the other, scaled."""
    return abs(first[0] * second[1] / (first[1] * second[0]) - 1) < 0.02


def backdrops(scenes: Iterable[MarkedScene]) -> list[tuple[Image.Image, Boxes]]:
    """The scenes' pictures and boxes. Large ones shrink, so that hundreds fit in memory."""
    return list(in_order(_backdrop, scenes))


def _backdrop(scene: MarkedScene) -> tuple[Image.Image, Boxes]:
    picture = scene.load()
    picture.thumbnail((1920, 1920))
    # A crowd holds signs with no box of their own, which must not pass for background.
    for crowd in (scene.crowds * np.tile(picture.size, 2)).round().astype(int).tolist():
        picture.paste("grey", tuple(crowd))
    return picture, scene.boxes_on(picture)
