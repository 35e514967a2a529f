"""Rendered pictures that a classifier should name nothing in."""

from collections.abc import Sequence
from itertools import chain

import numpy as np
from numpy.random import Generator
from PIL import Image

from signsight.boxes import Boxes, intersections, sizes
from signsight.catalog import GTSRB
from signsight.datasets.synthetic.chance import pick
from signsight.datasets.synthetic.crops import lure_crop, sign_crop, signless_crop
from signsight.datasets.synthetic.decoys import decoy
from signsight.datasets.synthetic.faces import Face
from signsight.datasets.synthetic.scenery import Backdrop, Scenery
from signsight.images import Pixels
from signsight.recognition.pool import in_order
from signsight.recognition.recognizer import Recognizer

_MARKED = len(GTSRB)
"""Scenes mark the first classes of the shipped model, and leave the others unmarked."""
_CHOICES = 4


class Rejects:
    """Unknown signs, sign-shaped decoys, and the scenery that most fools the shipped models."""

    def __init__(
        self, signs: Sequence[Face], others: Sequence[Sequence[Face]], scenery: Scenery, size: int
    ) -> None:
        """Each group of `others`, the signs to reject, is drawn from equally often."""
        self._signs, self._others = signs or others[0], others
        self._scenery, self._size = scenery, size
        self._shipped = Recognizer(threads=1)
        self._lures = list(chain(*in_order(self._find_lures, chain(*scenery.albums))))

    def render(self, random: Generator) -> Pixels:
        """(size, size, 3)"""
        scenery, size = self._scenery, self._size
        kind = random.random() * (0.72 + 0.28 * len(self._others))
        if kind >= 0.72:
            # A blur is likelier to be a known sign than an odd one, so these stay legible.
            return sign_crop(pick(pick(self._others, random), random), scenery, size, 30, random)
        if kind >= 0.57:
            face = decoy(pick(self._signs, random), scenery.patch(48, random), random)
            return sign_crop(face, scenery, size, 22, random)
        if kind >= 0.47:
            return signless_crop(self._signs, scenery, size, random)
        choices = [
            lure_crop(*pick(self._lures, random), size, random)
            if kind < 0.32 and self._lures
            else signless_crop([], scenery, size, random)
            for _ in range(_CHOICES)
        ]
        classifier = self._shipped.classifier
        if classifier.info.size != size:
            return choices[0]
        return choices[classifier.probabilities(np.array(choices))[:, :_MARKED].sum(1).argmax()]

    def _find_lures(self, backdrop: Backdrop) -> list[tuple[Image.Image, Boxes]]:
        """What the detector takes for signs."""
        picture, marks = backdrop
        boxes, scores = (found[:60] for found in self._shipped.detector.find(picture, 0.02))
        rows = self._shipped.classifier.read(picture, boxes)
        may_be_sign = (rows[:, _MARKED:].sum(1) > 0.3) & (scores > 0.3)
        # Tiny signs of any kind stand unmarked too.
        may_be_sign |= (rows.max(1) > 0.9) & (scores > 0.8) & (sizes(boxes).max(1) < 22)
        free = ~intersections(boxes, np.concatenate([marks, boxes[may_be_sign]])).any(1)
        return [(picture, box) for box in boxes[free, None]]
