"""Rendered pictures to train a classifier on, beside a data set's own."""

import numpy as np
from numpy.random import Generator

from signsight.catalog import Label
from signsight.datasets.dataset import Dataset, Ids
from signsight.datasets.synthetic.chance import pick
from signsight.datasets.synthetic.crops import sign_crop
from signsight.datasets.synthetic.faces import drawn_faces, other_faces, real_faces
from signsight.datasets.synthetic.lots import in_lots
from signsight.datasets.synthetic.material import REJECTED, Material
from signsight.datasets.synthetic.rejects import Rejects
from signsight.datasets.synthetic.scenery import Scenery
from signsight.errors import UsageError
from signsight.images import Pixels
from signsight.progress import progress_bar


def render_supplement(
    material: Material,
    dataset: Dataset,
    size: int,
    count: int,
    faces_each: int,
    rejects: bool,
    random: Generator,
) -> tuple[Pixels, Ids]:
    """(count, size, size, 3) pictures and their classes. What is to be rejected comes one past."""
    labels = material.labels_with(dataset.labels)
    drawings, train = material.drawings(labels), dataset.split("train")
    # Classes with photos are rendered twice as often as the rest. Otherwise the look of a photo
    # would tell the network which classes to choose among.
    photographed = {i: designs for i, designs in drawings.items() if i < len(dataset.labels)}
    signs = [
        *drawn_faces(drawings, labels, faces_each, random),
        *drawn_faces(photographed, labels, faces_each, random),
        *(
            real_faces(train, drawings, len(photographed) * faces_each, random)
            if dataset.layout == "GTSRB"
            else []
        ),
    ]
    if not signs and not rejects:
        raise UsageError("data.rendered needs something to render: give --designs DIR")
    scenery = Scenery(material.backgrounds, random, clutter=min(600, 10 + count // 300))
    rejected = (REJECTED if material.designs.files else 1 - material.own_count / count) * rejects
    unwanted = None
    if rejects:
        others = [other_faces(material.designs, 100 + count // 30, len(labels), random)]
        if material.strangers:
            strangers = {len(labels): material.strangers}
            others.append(drawn_faces(strangers, [*labels, Label("")], 150, random))
        unwanted = Rejects(signs, others, scenery, size)

    def render(_: int, random: Generator) -> tuple[Pixels, int]:
        if unwanted and random.random() < rejected:
            return unwanted.render(random), len(labels)
        face = pick(signs, random)
        return sign_crop(face, scenery, size, 22, random), face.class_id

    pictures, class_ids = np.empty((count, size, size, 3), np.uint8), np.empty(count, np.int64)
    with progress_bar() as progress:
        made = in_lots(render, range(count), 64, random)
        for index, result in enumerate(progress.track(made, count, description="Rendering")):
            pictures[index], class_ids[index] = result
    return pictures, class_ids
