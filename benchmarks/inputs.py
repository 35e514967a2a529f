"""Write the pictures that the speed benchmark reads: python -m benchmarks.inputs GTSRB FOLDER"""

import os
import sys
from pathlib import Path

import numpy as np
from PIL import Image

from signsight.datasets.loading import load_dataset, open_data
from signsight.datasets.scene_loading import open_scenes
from signsight.runs.recipe import load_recipe


def write(data: str, folder: Path) -> None:
    for recipe in ("fast", "shipped"):  # Also warms the cache.
        dataset = load_dataset(data, load_recipe(recipe).input.size)
    (crops := folder / "crops").mkdir()
    with open_data(data) as tree:
        for index, name in enumerate(dataset.split("test").names.tolist()):
            (crops / f"{index}{Path(name).suffix}").write_bytes(tree.files[name]())
        train = dataset.split("train")
        for index, (name, class_id) in enumerate(zip(train.names, train.class_ids, strict=True)):
            home = folder / "tenfold" / f"class-{class_id}"
            home.mkdir(parents=True, exist_ok=True)
            (first := home / f"{index}-0{Path(name).suffix}").write_bytes(tree.files[name]())
            for copy in range(1, 11):
                os.link(first, first.with_stem(f"{index}-{copy}"))
    originals = sorted(crops.iterdir())
    os.link(originals[0], folder / f"crop{originals[0].suffix}")
    (many := folder / "many").mkdir()
    for index in range(100_000):
        original = originals[index % len(originals)]
        os.link(original, many / f"{index}{original.suffix}")
    with open_scenes("gtsdb") as scenes:
        streets = [scene.load() for scene in scenes.split("validation") if len(scene.boxes)]
    (folder / "scenes").mkdir()
    for index, street in enumerate(streets):
        street.save(folder / f"scenes/{index}.jpg", quality=92)
    # A phone's photo: an enlarged scene, with a sensor's grain so that it is no quicker to decode.
    for name, size in {"12mp": (4000, 3000), "48mp": (8000, 6000)}.items():
        pixels = np.asarray(streets[0].resize(size, Image.Resampling.BICUBIC)).clip(0, 249)
        pixels += np.random.default_rng(0).integers(7, size=(*pixels.shape[:2], 1), dtype=np.uint8)
        Image.fromarray(pixels).save(folder / f"{name}.jpg", quality=92)


if __name__ == "__main__":
    write(sys.argv[1], Path(sys.argv[2]))
