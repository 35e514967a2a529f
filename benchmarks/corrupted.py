"""Errors on spoilt validation pictures: python -m benchmarks.corrupted GTSRB MODEL...

Good models make too few errors on the clean pictures to be told apart. The damage here is done
with other code than training's augmentation. Models joined by + are averaged.
"""

import sys
from collections.abc import Callable
from io import BytesIO

import numpy as np
from numpy.random import Generator
from PIL import Image, ImageDraw, ImageFilter

import signsight
from signsight import images
from signsight.datasets.loading import load_dataset

SIDE = 46


def small(picture: Image.Image, random: Generator) -> Image.Image:
    return picture.resize((int(random.integers(15, 22)),) * 2, Image.Resampling.BOX)


def overexposed(picture: Image.Image, random: Generator) -> Image.Image:
    gain = random.uniform(300, 520) / max(10, np.percentile(np.asarray(picture)[14:32, 14:32], 90))
    return picture.filter(ImageFilter.GaussianBlur(0.6)).point(lambda value: value * gain)


def shaken(picture: Image.Image, random: Generator) -> Image.Image:
    return picture.filter(ImageFilter.BoxBlur(tuple(random.permutation([2.8, 0.3]))))


def shaded(picture: Image.Image, random: Generator) -> Image.Image:
    shade = picture.copy()
    for _ in range(2):
        corners = random.uniform(-10, SIDE + 10, 6).tolist()
        ImageDraw.Draw(shade, "RGBA").polygon(corners, (0, 0, 8, 175))
    return shade


def covered(picture: Image.Image, random: Generator) -> Image.Image:
    cover, white = picture.copy(), np.asarray(picture)[14:32, 14:32].max()
    for centre in random.uniform(10, SIDE - 10, (3, 2)).tolist():
        ink = tuple((random.uniform(0.2, 1) * random.uniform(0.7, 1, 3) * white).astype(int))
        ImageDraw.Draw(cover).circle(centre, random.uniform(2, 4), ink)
    return cover


def misframed(picture: Image.Image, random: Generator) -> Image.Image:
    offset = tuple(random.uniform(-5, 5, 2))
    return picture.rotate(random.uniform(-16, 16), Image.Resampling.BILINEAR, translate=offset)


def compressed(picture: Image.Image, random: Generator) -> Image.Image:
    picture.resize((32, 32)).save(
        encoded := BytesIO(), "JPEG", quality=int(random.integers(25, 60))
    )
    return Image.open(encoded)


DAMAGE: dict[str, Callable[[Image.Image, Generator], Image.Image]] = {
    "clean": lambda picture, _: picture,
    **{f.__name__: f for f in (small, overexposed, shaken, shaded, covered, misframed, compressed)},
}


def spoilt(pictures: np.ndarray, name: str, size: int = SIDE) -> np.ndarray:
    random = np.random.default_rng(0)
    return np.array(
        [images.resize(DAMAGE[name](Image.fromarray(p), random), size) for p in pictures]
    )


def guesses(model: str, pictures: np.ndarray, name: str, classes: int) -> np.ndarray:
    classifier = signsight.Recognizer(model).classifier
    rows = classifier.probabilities(spoilt(pictures, name, classifier.info.size))[:, :classes]
    return rows / rows.sum(1, keepdims=True)


if __name__ == "__main__":
    data = load_dataset(sys.argv[1], SIDE)
    held = data.split("validation")
    for models in sys.argv[2:]:
        errors = {}
        for kind in DAMAGE:
            mean = sum(guesses(m, held.pictures, kind, len(data.labels)) for m in models.split("+"))
            errors[kind] = int((np.argmax(mean, 1) != held.class_ids).sum())
        print(f"{models}: {sum(errors.values())} errors of {len(DAMAGE) * len(held):,}: {errors}")
