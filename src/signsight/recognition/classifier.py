"""Name what a crop shows."""

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from signsight import images
from signsight.boxes import Boxes, widened
from signsight.files import PathLike
from signsight.images import Pixels
from signsight.recognition.model_file import ModelInfo
from signsight.recognition.session import Runtime, open_model

BATCH_SIZE = 64


class Classifier:
    def __init__(self, model: PathLike = "shipped", runtime: Runtime | None = None) -> None:
        self._session = open_model(model, "classifier", runtime)
        self.info = ModelInfo.from_fields(self._session.fields)

    def probabilities(self, pictures: Pixels) -> NDArray[np.float32]:
        """(n, size, size, 3) RGB in, (n, classes) out. What a row lacks of 1 is "none of these"."""
        result = np.empty((len(pictures), len(self.info.labels)), np.float32)
        for start in range(0, len(pictures), BATCH_SIZE):
            batch = slice(start, start + BATCH_SIZE)
            result[batch] = self._session.run(pictures[batch])
        return result

    def reach(self, picture: Image.Image, boxes: Boxes) -> Boxes:
        """The boxes with the border that the model expects, as far as the picture goes."""
        return widened(boxes, self.info.crop_margin).clip(0, np.tile(picture.size, 2))

    def crops(self, picture: Image.Image, boxes: Boxes) -> Pixels:
        """(n, size, size, 3): the signs in these boxes."""
        reach = self.reach(picture, boxes)
        return np.array([images.resize(picture, self.info.size, box) for box in reach.tolist()])

    def read(self, picture: Image.Image, boxes: Boxes) -> NDArray[np.float32]:
        return self.probabilities(self.crops(picture, boxes))
