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
    from signsight.evaluation.metrics import Evaluation as Evaluation
    from signsight.recognition.recognizer import Recognizer as Recognizer
    from signsight.recognition.recognizer import detect as detect
    from signsight.recognition.recognizer import predict as predict
    from signsight.recognition.results import Failure as Failure
    from signsight.recognition.results import Guess as Guess
    from signsight.recognition.results import Prediction as Prediction
    from signsight.recognition.results import Scene as Scene
    from signsight.recognition.results import Sign as Sign
    from signsight.report.evaluate import evaluate as evaluate
    from signsight.report.explain import explain as explain
    from signsight.report.explore import explore as explore
    from signsight.report.writing import write_report as write_report
    from signsight.runs.folder import Run as Run
    from signsight.training.search import tune as tune
    from signsight.training.trainer import train as train

# Names load on first use, so that recognising a picture never pays for PyTorch or Matplotlib.
_HOMES = {
    "Evaluation": "evaluation.metrics",
    "Failure": "recognition.results",
    "Guess": "recognition.results",
    "Prediction": "recognition.results",
    "Recognizer": "recognition.recognizer",
    "Run": "runs.folder",
    "Scene": "recognition.results",
    "Sign": "recognition.results",
    "demo": "datasets.demo",
    "detect": "recognition.recognizer",
    "download": "datasets.download",
    "evaluate": "report.evaluate",
    "explain": "report.explain",
    "explore": "report.explore",
    "predict": "recognition.recognizer",
    "train": "training.trainer",
    "tune": "training.search",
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
    with needs_extra("train", name):
        raise error


def __dir__() -> list[str]:
    return [*_HOMES, "SignsightError", "UsageError"]
