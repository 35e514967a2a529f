"""Square parts of street scenes for a detector to learn from, with more signs pasted in."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator
from PIL import Image

from signsight.boxes import NO_BOXES, Boxes, centres, intersections, sizes, widened
from signsight.datasets.synthetic.chance import log_uniform, pick
from signsight.datasets.synthetic.decoys import decoy
from signsight.datasets.synthetic.faces import Face
from signsight.datasets.synthetic.pasting import compressed, paste, posed
from signsight.datasets.synthetic.scenery import Scenery
from signsight.recognition.detector import GREY, SIZES


@dataclass(frozen=True)
class Street:
    picture: Image.Image
    signs: Boxes
    doubtful: Boxes
    """Where an unmarked sign may stand. It is taught neither as a sign nor as background."""


def part_of(
    street: Street, around: Boxes | None, zoom: float, side: int, random: Generator
) -> Street:
    """A square of `side` pixels that holds the (1, 4) box `around`, or from anywhere."""
    size = np.array(street.picture.size)
    reach = min(side / zoom, *size)
    corner = random.random(2) * (size - reach)
    if around is not None:
        corner = (centres(around)[0] - reach * random.uniform(0.15, 0.85, 2)).clip(0, size - reach)
    box = (*corner, *(corner + reach))
    picture = street.picture.resize((side, side), Image.Resampling.BILINEAR, box, 1.5)
    signs, doubtful = (
        (boxes - np.tile(corner, 2)) * (side / reach) for boxes in (street.signs, street.doubtful)
    )
    return Street(picture, signs, doubtful)


def training_part(
    streets: Sequence[Street],
    signs: Sequence[tuple[Street, Boxes]],
    lures: Sequence[tuple[Street, Boxes]],
    faces: Sequence[Face],
    scenery: Scenery,
    side: int,
    random: Generator,
) -> Street:
    """Around a real sign, around a false alarm of the detector's, or anywhere."""
    kind = random.random()
    if kind < 0.2 and signs:
        street, box = pick(signs, random)
        length = sizes(box).max()
        zoom = np.clip(log_uniform(13, 70, random) / length, 0, 1.6)
        part = part_of(street, box, float(zoom), side, random)
    elif kind < 0.4 and lures:
        street, box = pick(lures, random)
        zoom = log_uniform(0.7, 1.4, random) * min(1, 56 / sizes(box).max())
        part = part_of(street, box, float(zoom), side, random)
    elif kind < 0.7:
        part = part_of(pick(streets, random), None, log_uniform(0.25, 1.4, random), side, random)
    else:
        part = Street(scenery.patch(side, random), NO_BOXES, NO_BOXES)
    if kind > 0.4 and not len(part.signs) and random.random() < 0.2:
        fake = decoy(pick(faces, random), scenery.patch(48, random), random)
        centre = tuple(random.uniform(0, side, 2))
        paste(part.picture, posed(fake, log_uniform(20, SIZES[1], random), random), centre, random)
    count = pick((0, 0, 1) if kind < 0.4 else (0, 1, 1, 2, 3), random)
    part = _with_pasted(part, [pick(faces, random) for _ in range(count)], random)
    picture, signs_there, doubtful = part.picture, part.signs, part.doubtful
    if len(signs_there) == 1 and not len(doubtful) and random.random() < 0.25:
        # A picture that is mostly sign reaches the network on a grey mat.
        reach = (
            signs_there
            + sizes(signs_there)[0, [0, 1, 0, 1]]
            * random.random(4) ** 2
            * (-1, -1, 1, 1)
            * random.random()
        )
        box = reach[0].round().clip(0, side).astype(int).tolist()
        if box[2] > box[0] and box[3] > box[1]:
            picture = Image.new("RGB", picture.size, (GREY,) * 3)
            picture.paste(part.picture.crop(box), box[:2])
    if random.random() < 0.25:
        picture = compressed(picture, random)
    if random.random() < 0.5:
        picture = picture.transpose(Image.Transpose.FLIP_LEFT_RIGHT)
        signs_there, doubtful = (
            boxes[:, [2, 1, 0, 3]] * (-1, 1, -1, 1) + (side, 0, side, 0)
            for boxes in (signs_there, doubtful)
        )
    return Street(picture, signs_there, doubtful)


def _with_pasted(part: Street, faces: list[Face], random: Generator) -> Street:
    side, signs, last = part.picture.width, part.signs, None
    frame = np.array([(0, 0, side, side)], float)
    signs = signs[intersections(signs, frame)[:, 0] > 0]
    doubtful = part.doubtful[intersections(part.doubtful, frame)[:, 0] > 0]
    for face in faces:
        if last is not None and random.random() < 0.4:  # On one post with the sign before.
            sign = posed(
                face, min(SIZES[1], last[2] - last[0]) * random.uniform(0.85, 1.15), random
            )
            gap = sign.height * random.uniform(0.5, 0.62)
            centre = np.array([(last[0] + last[2]) / 2, last[3] + gap])
        else:
            is_giant = random.random() < 0.03  # Teaches that a part of a sign is none.
            sign = posed(face, log_uniform(*((120, 250) if is_giant else SIZES), random), random)
            centre = random.uniform(0.08, 0.92, 2) * side
        box = np.concatenate([centre - np.array(sign.size) / 2, centre + np.array(sign.size) / 2])
        if not intersections(widened(box[None], -0.05), np.concatenate([signs, doubtful])).any():
            last = paste(part.picture, sign, tuple(centre), random, alone=not len(signs))
            signs = np.concatenate([signs, last[None]])
    return Street(part.picture, signs, doubtful)
