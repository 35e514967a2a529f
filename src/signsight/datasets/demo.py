"""Recognise a few drawn signs, with no file and no download."""

from dataclasses import replace

from signsight.datasets.drawn import scene
from signsight.files import PathLike
from signsight.recognition.plot import save_predictions
from signsight.recognition.recognizer import Recognizer
from signsight.recognition.results import Prediction

_PICTURES = {
    "stop": "206",
    "limit-50": "274-50",
    "yield": "205",
    "keep-right": "222",
    "priority-road": "306",
    "traffic-signals": "131",
}


def demo(out: PathLike = "demo.png", model: PathLike = "shipped") -> tuple[Prediction, ...]:
    """Name the built-in pictures, and save them beside their probability bars as `out`."""
    recognizer = Recognizer(model)
    pictures = {name: scene(code, track=0, side=256) for name, code in _PICTURES.items()}
    pairs = [(p, replace(recognizer.predict(p), source=name)) for name, p in pictures.items()]
    save_predictions(pairs, out)
    return tuple(prediction for _, prediction in pairs)
