"""`evaluate`: a model's figures on one split, as a result, as tables and as plots."""

import math
from pathlib import Path

from signsight.datasets.dataset import Split
from signsight.datasets.loading import load_dataset
from signsight.datasets.scene_layouts import ScenesNotCropsError
from signsight.errors import UsageError
from signsight.evaluation.average_precision import SceneEvaluation
from signsight.evaluation.metrics import ClassScore, Evaluation
from signsight.evaluation.scoring import score
from signsight.files import PathLike
from signsight.progress import console
from signsight.recognition.classifier import Classifier
from signsight.report.document import Block, Document, Figure, Table, percent
from signsight.report.evaluate_scenes import evaluate_scenes
from signsight.runs.folder import run_of_model
from signsight.tables import table_text


def evaluate(
    data: PathLike,
    model: PathLike = "shipped",
    *,
    detector: PathLike = "shipped",
    split: str = "test",
    out: PathLike | None = None,
) -> Evaluation | SceneEvaluation:
    """Score a model on `train`, `validation`, `test` or `all`. With `out`, save the plots there.

    Pictures of one sign each give an `Evaluation`. Scenes with boxes give a `SceneEvaluation`, of
    the detector and the model together.
    """
    classifier, run = Classifier(model), run_of_model(model)
    split_by = run.recipe.data.split_by if run else "track"
    try:
        dataset = load_dataset(data, classifier.info.size, split_by=split_by)
    except ScenesNotCropsError:  # Asking first would list a large tree of crops twice.
        dataset = None
    if dataset is None:
        return evaluate_scenes(data, model, detector, split, out)
    if detector != "shipped":
        raise UsageError(f"a detector is scored on scenes with boxes, and {data} holds none")
    result = score(classifier, dataset, split)
    if run and split == "validation" and not run.learnt_from(dataset):
        console.print("These are not the run's own pictures and split: it may have trained on some")
    if out is not None:
        from signsight.report.rendering import write_folder

        overall = [headline(result, split), *extremes(result)]
        sections: dict[str, list[Block]] = {
            "Results": [*overall, *evaluation_figures(result, dataset.split(split))],
            "Classes": [_class_table("Every class", list(result.classes))],
        }
        about = f"{Path(model).name} on the {split} pictures of {Path(dataset.source).name}"
        names = [one.name for one in result.classes]
        rows = ([name, *row] for name, row in zip(names, result.confusion, strict=True))
        matrix = {"confusion.csv": table_text([["true \\ predicted", *names], *rows])}
        write_folder(Document("Evaluation", about, sections), Path(out), matrix)
    return result


def headline(result: Evaluation, split: str) -> str:
    low, high = result.accuracy_interval
    return (
        f"Accuracy on {split} pictures: {result.accuracy:.2%} (95% interval {low:.2%} to "
        f"{high:.2%}), with {result.errors:,} of {result.count:,} wrong. Mean precision "
        f"{result.mean_precision:.2%}, mean recall {result.mean_recall:.2%}, calibration error "
        f"{result.calibration_error:.2%}."
    )


def evaluation_tables(result: Evaluation) -> list[Block]:
    """What a terminal can show: every class, the extremes, and the confusion matrix's top cells."""
    cells = sorted(
        (
            (count, true.name, answer.name)
            for true, row in zip(result.classes, result.confusion, strict=True)
            for answer, count in zip(result.classes, row, strict=True)
            if count and true is not answer
        ),
        reverse=True,
    )
    rows = [(true, answer, f"{count:,}") for count, true, answer in cells[:5]]
    confusions = Table("Commonest confusions", ["Sign", "Read as", "Pictures"], rows)
    every = _class_table("Every class", list(result.classes))
    return [every, *extremes(result), *([confusions] if rows else [])]


def extremes(result: Evaluation) -> list[Block]:
    ranked = result.ranked()
    count = max(1, min(5, len(ranked) // 2))
    return [
        _class_table("Best classes, by F1 score", ranked[::-1][:count]),
        _class_table("Worst classes, by F1 score", ranked[:count]),
    ]


def _class_table(caption: str, scores: list[ClassScore]) -> Table:
    rows = [
        [str(s.class_id), s.name, f"{s.count:,}", percent(s.precision, 1), percent(s.recall, 1)]
        for s in scores
    ]
    return Table(caption, ["Id", "Class", "Pictures", "Precision", "Recall"], rows)


def evaluation_figures(result: Evaluation, split: Split) -> list[Block]:
    from signsight.report import charts, sheets  # Matplotlib takes longer to load than to score.

    names = {one.class_id: one.name for one in result.classes}
    columns = {
        f"Precision (mean {result.mean_precision:.1%})": [one.precision for one in result.classes],
        f"Recall (mean {result.mean_recall:.1%})": [one.recall for one in result.classes],
    }
    shares = {k: [math.nan if v is None else v for v in column] for k, column in columns.items()}
    figures: list[Block] = [
        Figure(
            "confusion",
            "Confusion matrix: right answers in blue, mistakes in red.",
            charts.confusion_matrix(result),
        ),
        Figure(
            "precision-recall",
            "Precision and recall of each class.",
            charts.class_bars(names, shares, shares=True),
        ),
        Figure(
            "reliability",
            "Reliability: how often answers of each confidence are right, and how many there are.",
            charts.reliability_diagram(result),
        ),
    ]
    if result.mistakes:
        caption = "The most confident mistakes, as the model saw them."
        figures.append(Figure("mistakes", caption, sheets.mistakes(result, split)))
    return figures
