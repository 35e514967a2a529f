"""Recognise traffic signs, and train, measure and explain the networks that do it."""

from functools import partial
from importlib import import_module
from typing import TYPE_CHECKING, Any

from signsight.errors import SignsightError as SignsightError
from signsight.errors import UsageError as UsageError
from signsight.errors import needs_extra

if TYPE_CHECKING:
    from signsight.datasets.demo import demo as demo
    from signsight.datasets.download import download as download
    from signsight.evaluation.average_precision import SceneEvaluation as SceneEvaluation
    from signsight.evaluation.metrics import Evaluation as Evaluation
    from signsight.geo import Position as Position
    from signsight.recognition.annotation import draw_signs as draw_signs
    from signsight.recognition.mapping import write_geojson as write_geojson
    from signsight.recognition.recognizer import Recognizer as Recognizer
    from signsight.recognition.recognizer import detect as detect
    from signsight.recognition.recognizer import predict as predict
    from signsight.recognition.recognizer import track as track
    from signsight.recognition.results import Failure as Failure
    from signsight.recognition.results import Guess as Guess
    from signsight.recognition.results import Prediction as Prediction
    from signsight.recognition.results import Scene as Scene
    from signsight.recognition.results import Sign as Sign
    from signsight.recognition.results import Track as Track
    from signsight.report.evaluate import evaluate as evaluate
    from signsight.report.explain import explain as explain
    from signsight.report.explore import explore as explore
    from signsight.report.writing import write_report as write_report
    from signsight.runs.folder import Run as Run
    from signsight.training.export import export as export
    from signsight.training.search import tune as tune
    from signsight.training.trainer import train as train
    from signsight.web.server import serve as serve

# Names load on first use, so that recognising a picture never pays for PyTorch or Matplotlib.
_HOMES = {
    "Evaluation": "evaluation.metrics",
    "Failure": "recognition.results",
    "Guess": "recognition.results",
    "Prediction": "recognition.results",
    "Recognizer": "recognition.recognizer",
    "Run": "runs.folder",
    "Position": "geo",
    "Scene": "recognition.results",
    "SceneEvaluation": "evaluation.average_precision",
    "Sign": "recognition.results",
    "Track": "recognition.results",
    "demo": "datasets.demo",
    "detect": "recognition.recognizer",
    "download": "datasets.download",
    "draw_signs": "recognition.annotation",
    "evaluate": "report.evaluate",
    "explain": "report.explain",
    "explore": "report.explore",
    "export": "training.export",
    "predict": "recognition.recognizer",
    "serve": "web.server",
    "track": "recognition.recognizer",
    "train": "training.trainer",
    "tune": "training.search",
    "write_geojson": "recognition.mapping",
    "write_report": "report.writing",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'signsight' has no attribute {name!r}")
    try:
        return getattr(import_module(f"signsight.{_HOMES[name]}"), name)
    except ModuleNotFoundError as error:
        # Only a call fails, so that help(signsight) and hasattr work in the plain install.
        return partial(_unavailable, name, error)


def _unavailable(
    name: str, error: ModuleNotFoundError, /, *_arguments: Any, **_options: Any
) -> None:
    with needs_extra("serve" if name == "serve" else "train", name):
        raise error


def __dir__() -> list[str]:
    return [*_HOMES, "SignsightError", "UsageError"]
