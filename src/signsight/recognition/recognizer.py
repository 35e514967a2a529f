"""Name the sign in a picture."""

import os
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import islice
from typing import cast

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from signsight import images
from signsight.catalog import Label
from signsight.errors import SignsightError, UsageError
from signsight.files import PathLike
from signsight.images import Pixels, Source
from signsight.recognition.classifier import BATCH_SIZE, Classifier
from signsight.recognition.results import Failure, Guess, Prediction


class Recognizer:
    """A loaded model: `shipped`, a run folder or an `.onnx` file."""

    def __init__(self, model: PathLike = "shipped") -> None:
        self.classifier = Classifier(model)

    @property
    def labels(self) -> tuple[Label, ...]:
        """The model's classes. A class id is an index into them."""
        return self.classifier.info.labels

    def predict(self, source: Source, top_k: int = 5) -> Prediction:
        """Name the sign in one picture, or raise `SignsightError` if it cannot be read."""
        (result,) = self._predict_batch([source], top_k)
        if isinstance(result, Failure):
            raise SignsightError(": ".join(filter(None, [result.source, result.error])))
        return result

    def predict_many(
        self, sources: Source | Iterable[Source], top_k: int = 5
    ) -> Iterator[Prediction | Failure]:
        """One result a picture, in order. A folder stands for the pictures below it."""
        is_array = isinstance(sources, np.ndarray) and sources.ndim < 4
        if is_array or isinstance(sources, str | os.PathLike | bytes | Image.Image):
            sources = cast(list[Source], [sources])
        pictures = (
            picture
            for source in sources
            for picture in (
                images.find_pictures([source])
                if isinstance(source, str | os.PathLike)
                else [source]
            )
        )
        while results := self._predict_batch(islice(pictures, BATCH_SIZE), top_k):
            yield from results

    def prepare(self, source: Source) -> Pixels:
        """The picture as the model sees it: (size, size, 3)."""
        size = self.classifier.info.size
        return images.resize(images.load(source, least_side=8 * size), size)

    def _predict_batch(self, sources: Iterable[Source], top_k: int) -> list[Prediction | Failure]:
        if top_k < 1:
            raise UsageError(f"top_k must be at least 1, not {top_k}")
        entries: list[str | Failure | None] = []
        crops = []
        for source in sources:
            name = os.fspath(source) if isinstance(source, str | os.PathLike) else None
            try:
                crops.append(self.prepare(source))
                entries.append(name)
            except SignsightError as error:
                entries.append(Failure(name, str(error)))
        rows = iter(self.classifier.probabilities(np.array(crops)))
        return [
            entry if isinstance(entry, Failure) else self._decide(entry, next(rows), top_k)
            for entry in entries
        ]

    def _decide(self, source: str | None, row: NDArray[np.float32], top_k: int) -> Prediction:
        labels = self.labels
        top = tuple(
            Guess(index, labels[index].code, labels[index].name, float(row[index]))
            for index in (-row).argsort(kind="stable")[:top_k].tolist()
        )
        best = top[0]
        if best.probability < self.classifier.info.unknown_below:
            return Prediction(source, None, None, None, best.probability, top)
        return Prediction(source, best.class_id, best.code, best.name, best.probability, top)


@cache
def _shipped() -> Recognizer:
    return Recognizer()


def predict(source: Source, top_k: int = 5) -> Prediction:
    """Name the sign in a path, encoded bytes, a Pillow image or an RGB array."""
    return _shipped().predict(source, top_k)
