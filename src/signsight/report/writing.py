"""`report`: the written study of one run, or of several side by side."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path

from signsight.errors import UsageError
from signsight.files import PathLike
from signsight.progress import progress_bar
from signsight.recognition.results import Failure
from signsight.report import charts, rendering
from signsight.report.document import Block, Document, Figure, Heading, Table, percent
from signsight.report.evaluate import evaluation_figures, extremes, headline
from signsight.report.explain import heat_figure, layer_table, overview_figure
from signsight.report.explore import data_blocks, preprocessing_blocks
from signsight.report.notes import read_notes
from signsight.report.photos import photo_blocks
from signsight.report.study import Study, study_run
from signsight.runs.folder import open_run
from signsight.runs.recipe import Recipe

_WRITERS = {
    ".html": rendering.write_html,
    ".htm": rendering.write_html,
    ".md": rendering.write_markdown,
}

Studies = dict[str, Study]


@dataclass(frozen=True)
class Report:
    path: Path
    accuracy: dict[str, dict[str, float]]
    """By run, then by split; `photos` too where they have labels."""
    failures: tuple[Failure, ...]
    """The pictures that could not be read."""


def write_report(
    runs: PathLike | Sequence[PathLike],
    *,
    out: PathLike,
    photos: PathLike | None = None,
    notes: PathLike | None = None,
    data: PathLike | None = None,
) -> Report:
    """Score the runs on every split of their data, and write `out` as HTML or Markdown."""
    path = Path(out)
    given = [runs] if isinstance(runs, str | os.PathLike) else list(runs)
    if path.suffix.lower() not in _WRITERS or not given:
        raise UsageError(f"a report needs a run, and a name that ends in .html or .md, not {out}")
    if notes and Path(notes).resolve() == path.resolve():
        raise UsageError(f"the report would overwrite the notes in {notes}")
    own_notes = read_notes(Path(notes)) if notes else []
    opened = dict(zip(_names(given), map(open_run, given), strict=True))
    with progress_bar() as progress:
        studies = {
            name: study_run(run, data, Path(photos) if photos else None)
            for name, run in progress.track(opened.items(), description="Scoring")
        }
    sections = _sections(studies)
    for title, note in own_notes:
        sections.setdefault(title, []).append(note)
    about = f"{', '.join(studies)}. Computed by signsight on {date.today()}."
    _WRITERS[path.suffix.lower()](Document("Traffic sign recognition", about, sections), path)
    failures = dict.fromkeys(
        failure
        for study in studies.values()
        for failure in [
            *(Failure(*item) for item in study.dataset.unreadable.items()),
            *(study.photos.failures if study.photos else ()),
        ]
    )
    return Report(path, {name: _accuracies(s) for name, s in studies.items()}, tuple(failures))


def _names(runs: list[PathLike]) -> list[str]:
    """Folder names, or the paths as given where those would clash."""
    short = [Path(run).resolve().name for run in runs]
    return short if len(set(short)) == len(short) else [os.fspath(run) for run in runs]


def _accuracies(study: Study) -> dict[str, float]:
    found = {name: result.accuracy for name, result in study.scores.items()}
    on_photos = study.photos.accuracy if study.photos else None
    return found if on_photos is None else {**found, "photos": on_photos}


def _sections(studies: Studies) -> dict[str, list[Block]]:
    curves = charts.learning_curves({name: study.run for name, study in studies.items()})
    caption = (
        "Validation (solid) and training (dashed) by epoch; the dot marks the epoch that was kept. "
        "Training figures are of augmented batches, with dropout and label smoothing."
    )
    sections: dict[str, list[Block]] = {
        "Summary": _summary(studies),
        "Data": _each(studies, lambda s: data_blocks(s.dataset, s.exploration), _same_data),
        "Preprocessing and augmentation": _each(
            studies,
            lambda s: preprocessing_blocks(s.dataset, s.run.recipe, s.exploration),
            lambda s: (
                _same_data(s),
                s.run.recipe.input,
                s.run.recipe.data,
                s.run.recipe.augmentation,
            ),
        ),
        "Network": _each(
            studies, lambda s: [layer_table(s.trace.layers)], lambda s: s.trace.layers
        ),
        "Settings": [_settings_table(studies)],
        "Learning curves": [Figure("learning-curves", caption, curves)],
        "Results": _each(studies, _results),
        "New pictures": _each(
            studies, lambda s: photo_blocks(s.photos, s.recognizer.labels) if s.photos else []
        ),
        "Feature maps": _each(
            studies,
            lambda s: [
                heat_figure(s.recognizer, s.example, s.example_box)[1],
                overview_figure(s.trace),
            ],
        ),
    }
    return {title: blocks for title, blocks in sections.items() if blocks}


def _same_data(study: Study) -> object:
    return study.dataset.source, study.run.recipe.data.split_by


def _each(
    studies: Studies, make: Callable[[Study], list[Block]], key: Callable[[Study], object] = id
) -> list[Block]:
    """The blocks of every run, under its name. Runs with the same key share theirs."""
    groups: dict[object, list[str]] = {}
    for name, study in studies.items():
        groups.setdefault(key(study), []).append(name)
    if len(groups) == 1:
        return make(next(iter(studies.values())))
    blocks: list[Block] = []
    for number, names in enumerate(groups.values(), 1):
        own = make(studies[names[0]])
        blocks += [Heading(", ".join(names))] if own else []
        blocks += [
            replace(b, name=f"{b.name}-{number}") if isinstance(b, Figure) else b for b in own
        ]
    return blocks


def _summary(studies: Studies) -> list[Block]:
    accuracies = {name: _accuracies(study) for name, study in studies.items()}
    columns = list(dict.fromkeys(column for found in accuracies.values() for column in found))
    rows = [
        [
            name,
            f"{study.trace.parameters:,}",
            str(len(study.run.history)),
            f"{study.run.seconds:,.0f} s",
            *(percent(accuracies[name].get(column)) for column in columns),
        ]
        for name, study in studies.items()
    ]
    header = ["Run", "Parameters", "Epochs", "Training time", *map(str.capitalize, columns)]
    cautions = [
        f"These pictures are not the ones that {name} was trained on, so its training and "
        "validation figures here may differ from those of the run."
        for name, study in studies.items()
        if {"train", "validation"} <= study.scores.keys()
        and not study.run.learnt_from(study.dataset)
    ]
    cautions += [
        f"{name} had too few pictures to hold any out, so its figures are of those it learnt from."
        for name, study in studies.items()
        if study.final_split == "train"
    ]
    results = [
        f"{name} names {s.final.count - s.final.errors:,} of {s.final.count:,} {s.final_split} "
        f"pictures correctly ({s.final.accuracy:.2%})"
        + (f"; its weakest class is {s.final.ranked()[0].name}." if s.final.errors else ".")
        for name, s in studies.items()
    ]
    return [" ".join(results), Table("Accuracy of each run's model file", header, rows), *cautions]


def _settings_table(studies: Studies) -> Table:
    """Leaves out what no run uses: effects that are off, and options of other optimisers."""
    recipes = [study.run.recipe for study in studies.values()]
    rows = []
    for name in Recipe().settings():
        values = [None if recipe.lacking(name) else recipe.settings()[name] for recipe in recipes]
        if name == "seed" or (name != "format" and set(values) - {None, 0, (0, 0), "", ()}):
            rows.append([name, *("-" if value is None else str(value) for value in values)])
    hardware = [f"{s.run.summary.device}, {s.run.summary.precision}" for s in studies.values()]
    return Table("Recipes", ["Setting", *studies], [*rows, ["trained on", *hardware]])


def _results(study: Study) -> list[Block]:
    figures = evaluation_figures(study.final, study.dataset.split(study.final_split))
    return [headline(study.final, study.final_split), *extremes(study.final), *figures]
