"""`evaluate` on scenes: how well signs are found and named, as a result, tables and plots."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from signsight.datasets.scene_loading import open_scenes
from signsight.datasets.scenes import SceneSet
from signsight.errors import first_few
from signsight.evaluation.average_precision import MAIN_CATEGORIES, GroupScore, SceneEvaluation
from signsight.evaluation.scene_scoring import score_scenes
from signsight.files import PathLike
from signsight.progress import console
from signsight.recognition.recognizer import Recognizer
from signsight.report.document import Block, Document, Figure, Table, percent
from signsight.runs.folder import run_of_model

_FAULTS_SHOWN = 48
_CURVES_SHOWN = 5
_COLUMNS = ["Signs", "AP", "Recall", "False alarms"]


def evaluate_scenes(
    data: PathLike, model: PathLike, detector: PathLike, split: str, out: PathLike | None
) -> SceneEvaluation:
    recognizer = Recognizer(model, detector)
    run = None if detector == "shipped" else run_of_model(detector)
    with open_scenes(data) as scenes:
        result = score_scenes(recognizer, scenes, split)
        if run and split == "validation" and not run.learnt_from(scenes):
            console.print("These are not the detector's own scenes: it may have trained on some")
        if out is not None:
            from signsight.report.rendering import write_folder

            about = (
                f"The detector {Path(detector).name} and the classifier {Path(model).name} "
                f"on the {split} scenes of {Path(scenes.source).name}"
            )
            document = Document("Evaluation", about, _sections(result, scenes, split))
            write_folder(document, Path(out))
    return result


def scene_headline(result: SceneEvaluation, split: str) -> str:
    where = f"{result.count:,} signs in {result.scenes:,} {split} scenes"
    if result.any_sign:
        text = (
            f"The classifier does not know {first_few(result.unknown_classes)}, so only the "
            f"detector is scored. Average precision at IoU 0.5 on {where}, whatever their class: "
            f"{percent(result.any_sign.average_precision)}."
        )
    else:
        text = (
            f"mAP at IoU 0.5 on {where}: {percent(result.mean_average_precision)} over the "
            f"classes with boxes ({sum(bool(one.count) for one in result.classes)})"
        )
        if main := [c.name for c in result.categories if c.count and c.name in MAIN_CATEGORIES]:
            text += f", {percent(result.category_mean_average_precision)} over {' / '.join(main)}"
        text += "."
    return (
        f"{text} At a confidence of {result.min_confidence:g}: recall {result.recall:.2%}, misses "
        f"{len(result.misses):,}, false alarms {len(result.false_alarms):,}."
    )


def scene_tables(result: SceneEvaluation) -> list[Block]:
    """The classes that are marked or were detected, and the categories."""
    return [*_class_tables(result), *_category_tables(result)]


def _cells(score: GroupScore) -> list[str]:
    shares = percent(score.average_precision, 1), percent(score.recall, 1)
    return [score.name, f"{score.count:,}", *shares, f"{score.false_alarms:,}"]


def _class_tables(result: SceneEvaluation) -> list[Block]:
    rows = [[str(s.class_id), *_cells(s)] for s in result.classes if s.count or s.false_alarms]
    return [Table("By class", ["Id", "Class", *_COLUMNS], rows)] if rows else []


def _category_tables(result: SceneEvaluation) -> list[Block]:
    rows = [_cells(score) for score in result.categories]
    return [Table("By GTSDB category", ["Category", *_COLUMNS], rows)] if rows else []


def _sections(result: SceneEvaluation, data: SceneSet, split: str) -> dict[str, list[Block]]:
    from signsight.report import charts, sheets  # Matplotlib is slow to load.

    caption = "Precision against recall as the threshold falls, with each curve's AP."
    curves = Figure("precision-recall", caption, charts.precision_recall_curves(_panels(result)))
    sections = {"Results": [scene_headline(result, split), *_category_tables(result), curves]}
    scenes = {scene.name: scene for scene in data.scenes}
    for title, faults, order, remark in [
        ("Misses", result.misses, "largest", ""),
        ("False alarms", result.false_alarms, "most confident", " Some may be unmarked signs."),
    ]:
        if shown := faults[:_FAULTS_SHOWN]:
            caption = f"{title}, the {order} first: {len(shown):,} of {len(faults):,}.{remark}"
            sheet = sheets.faults(shown, scenes, missed=title == "Misses")
            sections[title] = [Figure(title.lower(), caption, sheet)]
    if result.classes:
        sections["Classes"] = _class_tables(result)
    return sections


def _panels(result: SceneEvaluation) -> dict[str, dict[str, Sequence[float]]]:
    def curves(scores: Sequence[GroupScore]) -> dict[str, Sequence[float]]:
        return {f"{percent(s.average_precision, 1)}  {s.name}": s.curve for s in scores if s.count}

    if result.any_sign:
        return {"The detector alone": curves([result.any_sign])}
    boxed = [one for one in result.classes if one.count]
    mean = np.mean([one.curve for one in boxed], 0).tolist()
    overall = {f"{percent(result.mean_average_precision, 1)}  mean over the classes": mean}
    weakest = sorted(boxed, key=lambda one: one.average_precision or 0)[:_CURVES_SHOWN]
    return {"Overall": overall | curves(result.categories), "Weakest classes": curves(weakest)}
