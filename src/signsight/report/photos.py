"""Try a model on a folder of new pictures, against the labels.csv that may lie beside them."""

import os
from dataclasses import dataclass
from pathlib import Path

from signsight.catalog import Label
from signsight.datasets.label_table import (
    FILE_COLUMNS,
    ID_COLUMNS,
    NAME_COLUMNS,
    match_path,
    path_key,
)
from signsight.errors import SignsightError, UsageError, first_few
from signsight.recognition.plot import prediction_sheet
from signsight.recognition.recognizer import Recognizer
from signsight.recognition.results import Failure, Prediction
from signsight.report.document import Block, Figure, Table
from signsight.tables import read_table

_SHOWN = 10
_MOST_SHOWN = 30


@dataclass(frozen=True)
class PhotoTrial:
    predictions: list[Prediction]
    failures: list[Failure]
    labelled: list[tuple[Prediction, int]]
    """With the true class id."""

    @property
    def wrong(self) -> list[tuple[Prediction, int]]:
        """Saying "unknown" to a sign that the model should know is wrong too."""
        return [pair for pair in self.labelled if pair[0].class_id != pair[1]]

    @property
    def accuracy(self) -> float | None:
        return 1 - len(self.wrong) / len(self.labelled) if self.labelled else None


def try_photos(recognizer: Recognizer, folder: Path) -> PhotoTrial:
    if not folder.is_dir():
        raise UsageError(f"{folder} is not a folder of pictures")
    results = list(recognizer.predict_many([folder]))
    predictions = [result for result in results if isinstance(result, Prediction)]
    failures = [result for result in results if isinstance(result, Failure)]
    if not predictions:
        raise SignsightError(f"{folder} holds no readable picture")
    tables = [path for path in folder.iterdir() if path.name.lower() == "labels.csv"]
    truth = (
        _read_labels(tables[0], recognizer.labels, [str(r.source) for r in results])
        if tables
        else {}
    )
    labelled = [(p, truth[p.source]) for p in predictions if p.source in truth]
    return PhotoTrial(predictions, failures, labelled)


def _read_labels(path: Path, labels: tuple[Label, ...], sources: list[str]) -> dict[str, int]:
    """The class id of each picture that has one. An empty cell leaves a picture unlabelled."""
    rows = read_table(path.read_bytes(), str(path), FILE_COLUMNS, unnamed=("file", "class"))
    by_path = {path_key(os.path.relpath(source, path.parent)): source for source in sources}
    by_name = {path_key(label.name): class_id for class_id, label in enumerate(labels)}
    truth: dict[str, int] = {}
    header = {column for row in rows for column in row}
    # Beside other columns, "id" is a row number.
    candidates = (*ID_COLUMNS, *NAME_COLUMNS, *["id"] * (len(header) == 2))
    column = next((column for column in candidates if column in header), "")
    for row in (row for row in rows if column and row.get(column)):
        file = next((row[name] for name in FILE_COLUMNS if name in row), "")
        source = match_path(file, by_path)
        if source is None:
            raise SignsightError(
                f"{path} lists {file!r}, which is not a picture in its folder "
                "(a header should name the columns file and class)"
            )
        value = row[column]
        number = int(value.removesuffix(".0")) if value.removesuffix(".0").isdecimal() else -1
        as_id, as_name = number if 0 <= number < len(labels) else None, by_name.get(path_key(value))
        order = (as_id, as_name) if column in ID_COLUMNS else (as_name, as_id)
        class_id = next((found for found in order if found is not None), None)
        if class_id is None:
            raise SignsightError(
                f"{path}: {value!r} for {file} is neither a class id from 0 to {len(labels) - 1} "
                f"nor a name such as {first_few(label.name for label in labels)}"
            )
        if truth.setdefault(source, class_id) != class_id:
            raise SignsightError(f"{path} gives {file} two different classes")
    if not truth:
        raise SignsightError(f"{path} labels no picture: it needs a column named class_id or name")
    return truth


def photo_blocks(trial: PhotoTrial, labels: tuple[Label, ...]) -> list[Block]:
    count, wrong = len(trial.predictions), trial.wrong
    unknown = sum(prediction.name is None for prediction in trial.predictions)
    text = f'The model answered "unknown" to {unknown:,} of {count:,} new pictures.'
    if trial.labelled:
        right = len(trial.labelled) - len(wrong)
        text += (
            f" Of the {len(trial.labelled):,} with a label it named {right:,} correctly "
            f'({trial.accuracy:.1%}; "unknown" counts as wrong).'
        )
    blocks: list[Block] = [text]
    for start in range(0, min(count, _MOST_SHOWN), _SHOWN):
        shown = [(str(p.source), p) for p in trial.predictions[start : start + _SHOWN]]
        caption = (
            f"New pictures {start + 1} to {start + len(shown)} of {count:,}, with the top five."
        )
        blocks.append(Figure(f"photos-{start + 1}", caption, prediction_sheet(shown)))
    if wrong:
        surest = sorted(wrong, key=lambda pair: -pair[0].confidence)[:_SHOWN]
        rows = [
            [
                Path(str(p.source)).name,
                labels[true].name,
                p.name or "unknown",
                f"{p.confidence:.1%}",
            ]
            for p, true in surest
        ]
        header = ["Picture", "Sign", "Answer", "Confidence"]
        blocks.append(Table("The most confident mistakes on new pictures", header, rows))
    if trial.failures:
        rows = [[Path(str(failure.source)).name, failure.error] for failure in trial.failures]
        blocks.append(Table("Pictures that could not be read", ["Picture", "Reason"], rows))
    return blocks
