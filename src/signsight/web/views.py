"""What the page shows of a picture.

The server makes the pictures, because a browser cannot open every format, and need not turn a
photo upright in the way that the boxes assume.
"""

from base64 import b64encode
from dataclasses import dataclass
from io import BytesIO

import numpy as np
from PIL import Image

from signsight import images
from signsight.recognition.occlusion import heat_map
from signsight.recognition.recognizer import Recognizer
from signsight.recognition.results import Box, Guess, Prediction, Sign
from signsight.web.uploads import Upload

_PREVIEW, _THUMBNAIL, _CROP = 1600, 160, 224
_COLD_TO_HOT = np.array([(12, 7, 60), (120, 28, 109), (237, 105, 37), (252, 255, 164)])


@dataclass(frozen=True)
class Card:
    """A sign, named or unknown. Its pictures are data URLs."""

    class_id: int | None
    code: str | None
    name: str | None
    confidence: float
    xyxy: Box
    top: tuple[Guess, ...]
    name_de: str | None
    crop: str
    seen: str
    """The crop as the classifier takes it. The page sends this back for the heat map."""


@dataclass(frozen=True)
class View:
    source: str | None
    width: int
    height: int
    signs: tuple[Card, ...]
    preview: str
    thumbnail: str


def view(recognizer: Recognizer, upload: Upload) -> View:
    picture = images.load(upload.content)
    picture.info.clear()  # Its comments would reach the previews.
    # A scene lists only named signs. The main sign may be an unknown one, or fill the frame.
    signs: list[Sign | Prediction] = [*recognizer.detect(picture)] or [recognizer.predict(picture)]
    cards = tuple(_card(recognizer, picture, sign, sign.xyxy) for sign in signs if sign.xyxy)
    preview = _within(picture, _PREVIEW)
    thumbnail = _within(preview, _THUMBNAIL)
    return View(upload.name, *picture.size, cards, _url(preview), _url(thumbnail))


def heat(recognizer: Recognizer, upload: Upload) -> dict[str, str]:
    """The heat map of a crop, as a picture to lay over it."""
    shares = heat_map(recognizer.classifier, recognizer.prepare(upload.content))
    stops = np.linspace(0, 1, len(_COLD_TO_HOT))
    colours = np.dstack([np.interp(shares, stops, channel) for channel in _COLD_TO_HOT.T])
    return {"picture": _url(Image.fromarray(colours.astype(np.uint8)), "png")}


def _card(recognizer: Recognizer, picture: Image.Image, sign: Sign | Prediction, box: Box) -> Card:
    classifier, boxes = recognizer.classifier, np.array([box])
    reach = classifier.reach(picture, boxes)[0]
    crop = images.resize(picture, _CROP, tuple(reach.tolist()))
    return Card(
        sign.class_id,
        sign.code,
        sign.name,
        sign.confidence,
        box,
        sign.top,
        None if sign.class_id is None else recognizer.labels[sign.class_id].name_de,
        _url(Image.fromarray(crop)),
        _url(Image.fromarray(classifier.crops(picture, boxes)[0]), "png"),
    )


def _within(picture: Image.Image, side: int) -> Image.Image:
    return picture.resize(images.fitted_size(picture.size, side), reducing_gap=2)


def _url(picture: Image.Image, kind: str = "jpeg") -> str:
    picture.save(encoded := BytesIO(), kind, quality=88, subsampling=0)
    return f"data:image/{kind};base64,{b64encode(encoded.getvalue()).decode()}"
