"""How often `predict` names a picture with no sign: python -m benchmarks.non_signs GTSDB [SPLIT]

It needs scikit-image, whose sample pictures no shipped model has learnt from.
"""

import sys
from collections.abc import Iterator
from importlib.resources import files

import numpy as np
from PIL import Image

import signsight
from signsight import images
from signsight.boxes import NO_BOXES, intersections
from signsight.datasets.scene_loading import open_scenes


def crops(picture: Image.Image, signs: np.ndarray, count: int, seed: int) -> Iterator[Image.Image]:
    """From 32 pixels up to the whole height or width, and clear of the marked signs."""
    random = np.random.default_rng(seed)
    while count:
        side = np.exp(random.uniform(np.log(min(32, *picture.size)), np.log(min(picture.size))))
        corner = random.random(2) * (np.array(picture.size) - side)
        box = np.concatenate([corner, corner + side])
        if not intersections(box[None], signs).any():
            count -= 1
            yield picture.crop(box.round().tolist())


def groups(gtsdb: str, split: str) -> dict[str, list[Image.Image]]:
    results = []
    for path in images.find_pictures([str(files("skimage") / "data")]):
        try:
            results.append(images.load(path))
        except signsight.SignsightError as error:
            print(f"left out {path}: {error}", file=sys.stderr)
    with open_scenes(gtsdb) as data:
        streets = [
            crop
            for seed, scene in enumerate(data.split(split))
            for picture in [scene.load()]
            for crop in crops(picture, scene.boxes_on(picture), 5, seed)
        ]
    return {
        "scikit-image's pictures": results,
        "crops of them": [c for i, p in enumerate(results) for c in crops(p, NO_BOXES, 40, i)],
        f"crops of GTSDB's {split} scenes, clear of marked signs": streets,
    }


if __name__ == "__main__":
    recognizer = signsight.Recognizer()
    for title, pictures in groups(sys.argv[1], [*sys.argv, "test"][2]).items():
        named = sum(recognizer.predict(picture).name is not None for picture in pictures)
        print(f"{title}: {named} of {len(pictures)} named ({named / len(pictures):.2%})")
