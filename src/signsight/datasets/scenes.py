"""Whole pictures with a box around each sign. They stay encoded until they are needed."""

import hashlib
from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from signsight import images
from signsight.catalog import Label
from signsight.datasets.dataset import SPLITS, Ids
from signsight.errors import SignsightError, UsageError


@dataclass(frozen=True)
class MarkedScene:
    name: str
    read: Callable[[], bytes]
    split: str
    boxes: NDArray[np.float64]
    """(n, 4): left, top, right and bottom edge, as shares of the upright width and height."""
    class_ids: Ids

    def load(self) -> Image.Image:
        try:
            return images.load(self.read())
        except SignsightError as error:
            raise SignsightError(f"{self.name}: {error}") from None

    def boxes_on(self, picture: Image.Image) -> NDArray[np.float64]:
        """(n, 4) in the pixels of this scene's picture, at whatever size."""
        return self.boxes * np.tile(picture.size, 2)


@dataclass(frozen=True)
class SceneSet:
    source: str
    """The name or absolute path that loads it again."""
    layout: str
    labels: tuple[Label, ...]
    scenes: tuple[MarkedScene, ...]

    def split(self, name: str) -> list[MarkedScene]:
        """One of `SPLITS`, or `all` for every scene."""
        if name not in (*SPLITS, "all"):
            raise UsageError(f"there is no split {name!r}; choose {', '.join(SPLITS)} or all")
        if chosen := [scene for scene in self.scenes if name in (scene.split, "all")]:
            return chosen
        raise SignsightError(f"{self.source} has no {name} scenes")

    def training_digest(self) -> str:
        """Identifies what training sees, wherever the files lie."""
        digest = hashlib.sha256()
        for scene in (scene for scene in self.scenes if scene.split != "test"):
            digest.update(scene.split.encode() + scene.read() + scene.boxes.tobytes())
        return digest.hexdigest()[:16]


def backdrops(scenes: Iterable[MarkedScene]) -> list[tuple[Image.Image, NDArray[np.float64]]]:
    """The scenes' pictures and boxes. Large ones shrink, so that hundreds fit in memory."""
    pairs = []
    for scene in scenes:
        picture = scene.load()
        picture.thumbnail((1920, 1920))
        pairs.append((picture, scene.boxes_on(picture)))
    return pairs
