"""Pictures beside their probability bars."""

from collections.abc import Sequence
from pathlib import Path

from PIL import Image, ImageDraw

from signsight import drawing, images
from signsight.files import PathLike
from signsight.recognition.results import Prediction

MOST_PICTURES = 60
_MOST_BARS = 10
_PICTURE, _WIDTH, _ROW = 190, 700, 30


def prediction_sheet(pairs: Sequence[tuple[images.Source, Prediction]]) -> Image.Image:
    return drawing.sheet([_card(*pair) for pair in pairs], columns=1 if len(pairs) < 3 else 2)


def save_predictions(pairs: Sequence[tuple[images.Source, Prediction]], out: PathLike) -> None:
    drawing.save(prediction_sheet(pairs), Path(out))


def _card(source: images.Source, prediction: Prediction) -> Image.Image:
    guesses = prediction.top[:_MOST_BARS]
    card = Image.new("RGB", (_WIDTH, max(_PICTURE + 28, 48 + _ROW * len(guesses))), "white")
    card.paste(drawing.thumbnail(images.load(source, least_side=_PICTURE), _PICTURE))
    pen, left = ImageDraw.Draw(card), _PICTURE + 18
    if prediction.source:
        drawing.write(
            pen, (0, _PICTURE + 6), Path(prediction.source).name, 14, _PICTURE, drawing.GREY
        )
    drawing.write(pen, (left, 2), prediction.name or "Unknown", 22, _WIDTH - left)
    length = _WIDTH - left - 76
    for row, guess in enumerate(guesses):
        top = 42 + row * _ROW
        pen.rectangle((left, top, left + length, top + _ROW - 6), "#f1f3f6")
        colour = "#9cc3f5" if guess.class_id == prediction.class_id else "#cdd2d9"
        pen.rectangle((left, top, left + length * guess.probability, top + _ROW - 6), colour)
        drawing.write(pen, (left + 8, top + 3), guess.name, 15, length - 12)
        drawing.write(pen, (left + length + 8, top + 3), f"{guess.probability:.1%}", 15, 68)
    return card
