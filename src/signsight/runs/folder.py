"""A run folder: what lies in it, and reading a finished one."""

import json
from dataclasses import asdict, astuple, dataclass, fields
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from signsight.catalog import Label
from signsight.datasets.dataset import Dataset
from signsight.datasets.scenes import SceneSet
from signsight.errors import SignsightError, UsageError
from signsight.files import PathLike, write_text
from signsight.recognition.model_file import MODEL_NAME, check_format, read_labels, resolve
from signsight.runs.recipe import Recipe, load_recipe
from signsight.tables import read_table, table_text

FORMAT = 1
RECIPE_NAME = "recipe.toml"
WEIGHTS_NAME = "weights.safetensors"
CHECKPOINT_NAME = "checkpoint.safetensors"
METRICS_NAME = "metrics.csv"
MEMORY_NAME = "memory.npz"
EVENTS_NAME = "tensorboard"
SUMMARY_NAME = "run.json"
"""Written last: a run is finished once this exists."""


@dataclass(frozen=True)
class Epoch:
    """A row of metrics.csv. The training figures are of the augmented batches."""

    epoch: int
    train_loss: float
    train_accuracy: float
    validation_loss: float
    validation_accuracy: float
    rate: float
    seconds: float


@dataclass(frozen=True)
class Summary:
    data: str
    data_digest: str
    labels: tuple[Label, ...]
    kept_epoch: int
    temperature: float
    device: str
    precision: str


@dataclass(frozen=True)
class Run:
    folder: Path
    recipe: Recipe
    summary: Summary
    history: tuple[Epoch, ...]

    @property
    def model(self) -> Path:
        return self.folder / MODEL_NAME

    @property
    def validation_accuracy(self) -> float:
        """Of the epoch whose weights were kept."""
        return self.history[self.summary.kept_epoch - 1].validation_accuracy

    @property
    def seconds(self) -> float:
        """Spent in the epochs, validation included."""
        return sum(epoch.seconds for epoch in self.history)

    def learnt_from(self, dataset: Dataset | SceneSet) -> bool:
        """Whether these are the very pictures that the run trained and validated on."""
        return dataset.training_digest() == self.summary.data_digest

    def __fspath__(self) -> str:
        return str(self.folder)


def write_history(folder: Path, history: list[Epoch]) -> None:
    header = [column.name for column in fields(Epoch)]
    write_text(folder / METRICS_NAME, table_text([header, *map(astuple, history)]))


def write_summary(folder: Path, summary: Summary) -> None:
    content = {"format": FORMAT, **asdict(summary)}
    write_text(folder / SUMMARY_NAME, json.dumps(content, indent=1) + "\n")


def run_of_model(model: PathLike) -> Run | None:
    """The run that a `--model` stands for, unless it is a bare file."""
    path = resolve(model)
    folder = path.parent if path.name == MODEL_NAME else path
    return open_run(folder) if (folder / SUMMARY_NAME).is_file() else None


def open_run(run: PathLike) -> Run:
    """A finished run, by its folder or as `shipped`."""
    folder = resolve(run)
    if not (folder / RECIPE_NAME).is_file():
        raise UsageError(f"{run} is not a run folder; give one that train made, or 'shipped'")
    if not (folder / SUMMARY_NAME).is_file():
        raise UsageError(f"the run in {run} did not finish; continue it with train --resume")
    try:
        content = json.loads((folder / SUMMARY_NAME).read_bytes())
        check_format(content.pop("format"), FORMAT, run)
        content["labels"] = read_labels(content["labels"])
        summary = TypeAdapter(Summary).validate_python(content)
        metrics = folder / METRICS_NAME
        rows = read_table(metrics.read_bytes(), str(metrics), ["epoch"])
        history = tuple(
            Epoch(int(row.pop("epoch")), **{name: float(value) for name, value in row.items()})
            for row in rows
        )
        if not 1 <= summary.kept_epoch <= len(history):
            raise ValueError(f"{METRICS_NAME} lacks epoch {summary.kept_epoch}")
    except ValidationError as error:
        field = error.errors()[0]["loc"][0]
        raise SignsightError(f"the run in {run} is damaged: it has no valid {field}") from None
    except (OSError, KeyError, TypeError, ValueError, AttributeError, RecursionError) as error:
        raise SignsightError(f"the run in {run} is damaged: {error}") from None
    return Run(folder, load_recipe(folder / RECIPE_NAME), summary, history)
