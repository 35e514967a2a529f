"""Name the main sign of a picture, or find all of its signs."""

from collections.abc import Iterable, Iterator
from datetime import datetime
from functools import cache, partial
from typing import Any, TypeVar, cast

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from signsight import images
from signsight.catalog import Label
from signsight.errors import SignsightError, UsageError, needs_extra
from signsight.files import PathLike
from signsight.images import Pixels, Source
from signsight.recognition.classifier import Classifier
from signsight.recognition.detector import Detector
from signsight.recognition.main_sign import SEARCH_SIDE, Reading, main_signs
from signsight.recognition.results import Box, Failure, Guess, Prediction, Scene, Sign, Track
from signsight.recognition.session import Providers, Runtime
from signsight.recognition.sightings import Sightings, sight
from signsight.recognition.streaming import name_of, streamed

T = TypeVar("T")

MIN_CONFIDENCE = 0.5
_PIXELS_AT_ONCE = 2**21


class Recognizer:
    """A classifier and a detector, each `shipped`, a run folder or an `.onnx` file.

    `providers` and `threads` go to ONNX Runtime. It is safe across threads, and it pickles. With
    `fork`, hundreds of small files go to copies of the process, which is quicker than threads.
    """

    def __init__(
        self,
        model: PathLike = "shipped",
        detector: PathLike = "shipped",
        *,
        providers: Providers | None = None,
        threads: int | None = None,
        fork: bool = False,
    ) -> None:
        runtime = Runtime(providers or Runtime.providers, threads)
        self.classifier = Classifier(model, runtime)
        self.detector = Detector(detector, runtime)
        self._threads = threads
        self._may_fork = fork and tuple(runtime.providers) == Runtime.providers

    @property
    def labels(self) -> tuple[Label, ...]:
        """The model's classes. A class id is an index into them."""
        return self.classifier.info.labels

    def predict(self, source: Source, top_k: int = 5) -> Prediction:
        """Name the main sign of one picture, or raise `SignsightError` if it cannot be read."""
        return _raising(self._predict_batch([source], top_k)[0])

    def predict_many(
        self, sources: Source | Iterable[Source], top_k: int = 5
    ) -> Iterator[Prediction | Failure]:
        """One result a picture, in order. A folder stands for the pictures below it."""
        work = partial(self._predict_batch, top_k=top_k)
        return streamed(work, sources, self._threads, self._may_fork)

    def detect(
        self, source: Source, min_confidence: float = MIN_CONFIDENCE, top_k: int = 5
    ) -> list[Sign]:
        """Every sign of one picture, from the surest down."""
        return list(self.scene(source, min_confidence, top_k).signs)

    def scene(
        self, source: Source, min_confidence: float = MIN_CONFIDENCE, top_k: int = 5
    ) -> Scene:
        """As `detect`, with the picture's name and size."""
        return _raising(self._detect_batch([source], min_confidence, top_k)[0])

    def detect_many(
        self,
        sources: Source | Iterable[Source],
        min_confidence: float = MIN_CONFIDENCE,
        top_k: int = 5,
    ) -> Iterator[Scene | Failure]:
        """One result a picture, in order. A folder stands for the pictures below it."""
        work = partial(self._detect_batch, min_confidence=min_confidence, top_k=top_k)
        return streamed(work, sources, self._threads, self._may_fork)

    def track(
        self,
        source: PathLike | int | Iterable[Source],
        min_confidence: float = MIN_CONFIDENCE,
        top_k: int = 5,
        *,
        save: PathLike | None = None,
        crops: PathLike | None = None,
        gpx: PathLike | None = None,
        start: datetime | str | None = None,
        offset: float | None = None,
        fps: float | None = None,
        max_side: int = 1920,
        live: bool = False,
        progress: bool = False,
    ) -> Iterator[Track]:
        """Each physical sign of a video, a folder of frames, a camera or a series of pictures.

        A sign comes once it has left the view. Damage raises `SignsightError` after the signs that
        could be read. With `live`, pictures are dropped and timed as a camera's are. The other
        options are those of `signsight track`.
        """
        _check(top_k, min_confidence)
        with needs_extra("video", "track"):
            from signsight.recognition import locating, tracker, tracking
            from signsight.video.footage import open_footage

        footage = open_footage(source, max_side, fps, live)
        outputs = tracking.Outputs.checked(footage, save, crops)
        locate = locating.locator(footage, gpx, start, offset)
        follower = tracker.Tracker(footage.name, partial(self.guesses, top_k=top_k), min_confidence)
        return tracking.follow(
            footage, self.sightings, follower, locate, outputs, self._threads, progress
        )

    def sightings(self, picture: Image.Image) -> Sightings:
        """All that may be a sign in an upright RGB picture."""
        return sight(picture, self.detector, self.classifier)

    def prepare(self, source: Source, xyxy: Box | None = None) -> Pixels:
        """The picture, or the sign in a box, as the classifier sees it: (size, size, 3)."""
        if xyxy is None:
            return images.resize(
                images.load(source, least_side=SEARCH_SIDE), self.classifier.info.size
            )
        return self.classifier.crops(images.load(source), np.array([xyxy]))[0]

    def guesses(self, probabilities: NDArray[np.floating], top_k: int) -> tuple[Guess, ...]:
        labels, order = self.labels, (-probabilities).argsort(kind="stable")[:top_k]
        return tuple(
            Guess(index, labels[index].code, labels[index].name, probability)
            for index, probability in zip(
                order.tolist(), probabilities[order].tolist(), strict=True
            )
        )

    def _predict_batch(self, sources: list[Source], top_k: int) -> list[Prediction | Failure]:
        _check(top_k)
        results: dict[int, Prediction | Failure] = {}
        held: dict[int, Image.Image] = {}
        pixels = 0
        for index, source in enumerate(sources):
            try:
                held[index] = picture = images.load(source, least_side=SEARCH_SIDE)
                pixels += picture.width * picture.height
            except SignsightError as error:
                results[index] = Failure(name_of(source), str(error))
            if held and (pixels > _PIXELS_AT_ONCE or index == len(sources) - 1):
                pictures = list(held.values())
                wholes = np.array([images.resize(p, self.classifier.info.size) for p in pictures])
                readings = main_signs(pictures, wholes, self.detector, self.classifier)
                for (place, picture), reading in zip(held.items(), readings, strict=True):
                    results[place] = self._decide(name_of(sources[place]), picture, reading, top_k)
                held, pixels = {}, 0
        return [results[index] for index in range(len(sources))]

    def _decide(
        self, source: str | None, picture: Image.Image, reading: Reading, top_k: int
    ) -> Prediction:
        top = self.guesses(reading.probabilities, top_k)
        best, size = top[0], images.full_size(picture)
        box = None if reading.box is None else _rounded(reading.box * (size * 2))
        if best.probability < self.classifier.info.unknown_below:
            return Prediction(source, None, None, None, best.probability, top, box)
        return Prediction(source, best.class_id, best.code, best.name, best.probability, top, box)

    def _detect_batch(
        self, sources: list[Source], min_confidence: float, top_k: int
    ) -> list[Scene | Failure]:
        _check(top_k, min_confidence)
        results: list[Scene | Failure] = []
        for source in sources:
            try:
                picture = images.load(source)
            except SignsightError as error:
                results.append(Failure(name_of(source), str(error)))
                continue
            found = self.sightings(picture)
            found = found.select(found.confidences >= min_confidence)
            signs = []
            for box, beliefs in zip(found.boxes, found.beliefs, strict=True):
                best = (top := self.guesses(beliefs, top_k))[0]
                signs.append(
                    Sign(best.class_id, best.code, best.name, best.probability, _rounded(box), top)
                )
            results.append(Scene(name_of(source), *picture.size, tuple(signs)))
        return results


def _check(top_k: int, min_confidence: float = 0) -> None:
    if top_k < 1:
        raise UsageError(f"top_k must be at least 1, not {top_k}")
    if not 0 <= min_confidence <= 1:
        raise UsageError(f"min_confidence lies between 0 and 1, not at {min_confidence}")


def _rounded(box: NDArray[np.floating]) -> Box:
    return cast(Box, tuple(box.round(1).tolist()))


def _raising(result: T | Failure) -> T:
    if isinstance(result, Failure):
        raise SignsightError(": ".join(filter(None, [result.source, result.error])))
    return result


@cache
def shipped() -> Recognizer:
    return Recognizer()


def predict(source: Source, top_k: int = 5) -> Prediction:
    """Name the main sign in a path, encoded bytes, a Pillow image or an RGB array."""
    return shipped().predict(source, top_k)


def detect(source: Source, min_confidence: float = MIN_CONFIDENCE, top_k: int = 5) -> list[Sign]:
    """Find every sign in a path, encoded bytes, a Pillow image or an RGB array."""
    return shipped().detect(source, min_confidence, top_k)


def track(
    source: PathLike | int | Iterable[Source],
    min_confidence: float = MIN_CONFIDENCE,
    top_k: int = 5,
    **options: Any,
) -> Iterator[Track]:
    """List each physical sign of a video once. `Recognizer.track` names the options."""
    return shipped().track(source, min_confidence, top_k, **options)
