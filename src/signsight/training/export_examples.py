"""The pictures that set an exported model's int8 ranges, and that it is checked on."""

import numpy as np

from signsight.boxes import NO_BOXES
from signsight.catalog import BY_CODE
from signsight.datasets.loading import load_dataset
from signsight.datasets.scene_loading import open_scenes
from signsight.datasets.scenes import backdrops
from signsight.datasets.synthetic.crops import sign_crop
from signsight.datasets.synthetic.designs import Designs
from signsight.datasets.synthetic.faces import Face, drawn_faces, other_faces
from signsight.datasets.synthetic.scenery import Scenery
from signsight.datasets.synthetic.streets import Street, training_part
from signsight.datasets.synthetic.variants import drawn_designs
from signsight.errors import SignsightError
from signsight.files import PathLike
from signsight.images import Pixels
from signsight.progress import console
from signsight.runs.folder import Run

_CROPS, _PARTS = 2048, 256


def export_examples(run: Run, data: PathLike | None) -> Pixels:
    try:
        real = _from_data(run, data or run.summary.data)
    except SignsightError:
        if data:
            raise
        console.print("The run's data set is not here, so rendered signs stand in; see --data")
        return _rendered(run)
    # A few pictures, or those of added classes alone, do not reach all that the network does.
    if run.recipe.detects or (len(real) >= _CROPS // 2 and not run.recipe.network.adds):
        return real
    return np.concatenate([real, _rendered(run)])


def _rendered(run: Run) -> Pixels:
    random = np.random.default_rng(0)
    scenery, faces = Scenery([], random, clutter=20), _faces(random)
    if run.recipe.detects:
        return _parts([Street(*backdrop, NO_BOXES) for backdrop in scenery.albums[0]], random)
    size = run.recipe.input.size
    return np.stack([sign_crop(face, scenery, size, 22, random) for face in faces * 3])


def _from_data(run: Run, data: PathLike) -> Pixels:
    random = np.random.default_rng(0)
    if run.recipe.detects:
        with open_scenes(data) as scenes:
            pairs = backdrops(scenes.split("train")[:100])
        return _parts([Street(*pair, NO_BOXES) for pair in pairs], random)
    dataset = load_dataset(data, run.recipe.input.size, split_by=run.recipe.data.split_by)
    pictures = dataset.split("train").pictures
    return pictures[random.permutation(len(pictures))[:_CROPS]]


def _faces(random: np.random.Generator) -> list[Face]:
    designs = drawn_designs()
    labels, drawings = [BY_CODE[code] for code in designs], [[face] for face in designs.values()]
    faces = drawn_faces(dict(enumerate(drawings)), labels, 8, random)
    return [*faces, *other_faces(Designs({}), 101, 0, random)]


def _parts(streets: list[Street], random: np.random.Generator) -> Pixels:
    signs = [(street, box) for street in streets for box in street.signs[:, None]]
    faces, scenery = _faces(random), Scenery([], random, clutter=10)
    parts = (training_part(streets, signs, [], faces, scenery, 128, random) for _ in range(_PARTS))
    return np.stack([np.asarray(part.picture) for part in parts])
