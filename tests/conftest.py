import json
import os
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest
from hypothesis import settings
from PIL import Image

import signsight
from signsight.cli import main
from signsight.datasets.artwork import sign_face
from signsight.datasets.drawn import scene

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SIGNSIGHT_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="session")
def real_data():
    if "SIGNSIGHT_TEST_DATA" not in os.environ:
        pytest.skip("SIGNSIGHT_TEST_DATA does not name a folder of real samples")
    return Path(os.environ["SIGNSIGHT_TEST_DATA"])


@pytest.fixture(scope="session")
def drawn_run(tmp_path_factory):
    settings = {"schedule.epochs": 3, "data.least_per_epoch": 3000, "network.width": 0.5}
    return signsight.train(
        "drawn", out=tmp_path_factory.mktemp("runs") / "drawn", settings=settings
    )


@pytest.fixture
def brief():
    """Settings under which a training takes about a second."""
    return {"schedule.epochs": 2, "schedule.batch_size": 16, "data.least_per_epoch": 64}


@pytest.fixture(scope="session")
def stop():
    return scene("206", 0, 96)


@pytest.fixture(scope="session")
def street():
    """Draws signs into soft scenery: street(size, (code, left, top, side), ...)."""

    def draw(size, *signs, seed=0):
        colours = np.random.default_rng(seed).integers((60, 80, 50), (150, 170, 190), (3, 4, 3))
        picture = Image.fromarray(colours.astype(np.uint8)).resize(size, Image.Resampling.BILINEAR)
        for code, left, top, side in signs:
            face = sign_face(code).resize((side, side), Image.Resampling.LANCZOS)
            picture.paste(face, (left, top), face)
        return picture

    return draw


@pytest.fixture(scope="session")
def write_pictures():
    """Writes a different noise picture at each path below a root, and returns the root."""

    def write(root, names):
        for name in names:
            path = root / name
            path.parent.mkdir(parents=True, exist_ok=True)
            noise = np.random.default_rng(list(name.encode())).integers(256, size=(9, 11, 3))
            Image.fromarray(noise.astype(np.uint8)).save(path)
        return root

    return write


@pytest.fixture
def two_classes(tmp_path, write_pictures):
    names = [f"{label}/{index}.png" for label in ("cats", "dogs") for index in range(12)]
    return write_pictures(tmp_path / "data", names)


@dataclass
class Outcome:
    status: int
    out: str
    err: str

    @property
    def records(self):
        return [json.loads(line) for line in self.out.splitlines()]


@pytest.fixture
def command(capsys):
    """Runs the signsight command in this process."""

    def run(*arguments):
        capsys.readouterr()
        with pytest.raises(SystemExit) as ended:
            main([str(argument) for argument in arguments])
        return Outcome(ended.value.code, *capsys.readouterr())

    return run
