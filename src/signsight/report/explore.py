"""`explore`: what a data set holds, and what a recipe does to it."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from signsight.datasets.audit import Problems, SplitFacts, describe, find_problems
from signsight.datasets.dataset import Dataset, Split
from signsight.datasets.loading import load_dataset
from signsight.errors import first_few
from signsight.files import PathLike
from signsight.report import charts, sheets
from signsight.report.document import Block, Document, Figure, Table
from signsight.report.rendering import write_folder
from signsight.runs.recipe import Recipe, classifier_recipe, load_recipe
from signsight.training import inspection

_MOST_PROBLEMS = 20


@dataclass(frozen=True)
class Exploration:
    layout: str
    classes: tuple[str, ...]
    splits: dict[str, SplitFacts]
    input_shape: tuple[int, int, int]
    normalisation: str
    mean: float
    deviation: float
    normalised_mean: float
    normalised_deviation: float
    """These four are of the resized training pictures or, with none, of all pictures."""
    balanced_counts: tuple[int, ...]
    """How many pictures of each class one epoch of the recipe shows."""
    problems: Problems


def explore(
    data: PathLike,
    recipe: PathLike | Recipe | None = None,
    *,
    out: PathLike,
    settings: Mapping[str, Any] | None = None,
) -> Exploration:
    """Describe a data set as `recipe` (by default `fast`) sees it, and save plots in `out`."""
    chosen = classifier_recipe(load_recipe(recipe or "fast").customise(settings or {}), "explore")
    dataset = load_dataset(data, chosen.input.size, split_by=chosen.data.split_by)
    found = examine(dataset, chosen)
    sections = {
        "Data": data_blocks(dataset, found),
        "Preprocessing and augmentation": preprocessing_blocks(dataset, chosen, found),
    }
    about = f"{Path(dataset.source).name}, under the recipe {chosen.name}"
    write_folder(Document("Data set", about, sections), Path(out))
    return found


def examine(dataset: Dataset, recipe: Recipe) -> Exploration:
    pictures, size = _main_split(dataset).pictures, recipe.input.size
    return Exploration(
        dataset.layout,
        tuple(label.name for label in dataset.labels),
        {name: describe(split, len(dataset.labels)) for name, split in dataset.splits.items()},
        (size, size, 1 if recipe.input.colour == "grey" else 3),
        recipe.input.normalisation,
        *inspection.pixel_moments(pictures, None),
        *inspection.pixel_moments(pictures, recipe.input),
        tuple(inspection.balanced_counts(dataset, recipe) if "train" in dataset.splits else ()),
        find_problems(dataset),
    )


def _main_split(dataset: Dataset) -> Split:
    return dataset.split("train" if "train" in dataset.splits else "all")


def exploration_tables(found: Exploration) -> list[Block]:
    return [*_size_blocks(found), _pixel_table(found), *_problem_blocks(found.problems)]


def data_blocks(dataset: Dataset, found: Exploration) -> list[Block]:
    counts = {name.capitalize(): facts.class_counts for name, facts in found.splits.items()}
    distribution = charts.class_bars(dict(enumerate(found.classes)), counts)
    return [
        *_size_blocks(found),
        Figure("classes", "Pictures of each class in each split.", distribution),
        Figure("samples", "Samples of each class.", sheets.samples(dataset, _main_split(dataset))),
        *_problem_blocks(found.problems),
    ]


def preprocessing_blocks(dataset: Dataset, recipe: Recipe, found: Exploration) -> list[Block]:
    side, colour = recipe.input.size, "grey" if recipe.input.colour == "grey" else "RGB"
    blocks: list[Block] = [
        f"Each picture is resized whole to {side}x{side} in {colour}, "
        f"and normalised as {_NORMALISATIONS[found.normalisation]}.",
        _pixel_table(found),
    ]
    if "train" not in dataset.splits:
        return blocks
    train = dataset.split("train")
    # Bright pictures show best what an effect does.
    drawn = np.random.default_rng(0).permutation(len(train))[:30]
    indices = drawn[np.argsort(-train.pictures[drawn].mean((1, 2, 3)))[:10]]
    rows = sheets.labelled_rows(inspection.preview(dataset, recipe, indices))
    caption = "Training pictures before and after each augmentation, and after normalisation."
    blocks.append(Figure("augmentation", caption, rows))
    before = found.splits["train"].class_counts
    if found.balanced_counts == before:
        return [*blocks, "The classes are not balanced: an epoch shows each picture once."]
    counts = {"Training pictures": before, "Shown in an epoch": found.balanced_counts}
    caption = f"The classes after balancing. An epoch has {sum(found.balanced_counts):,} pictures."
    bars = charts.class_bars(dict(enumerate(found.classes)), counts)
    return [*blocks, Figure("balanced", caption, bars)]


_NORMALISATIONS = {
    "unit": "x / 255",
    "signed": "x / 127.5 - 1",
    "centred": "(x - 128) / 128",
    "imagenet": "ImageNet networks expect, by the mean and deviation of each of its channels",
    "root": "the square root of x, less 10",
    "standardised": "x less the picture's own mean, over its own deviation",
    "log-standardised": "log(x + 4) less the picture's own mean, over its own deviation",
}


def _size_blocks(found: Exploration) -> list[Block]:
    sizes, largest = [], []
    for name, facts in found.splits.items():
        shapes = ("{}x{}".format(*size) for size in (facts.smallest, facts.median, facts.largest))
        sizes.append([name, f"{facts.count:,}", str(np.count_nonzero(facts.class_counts)), *shapes])
        order = np.argsort(np.negative(facts.class_counts), kind="stable")[:5]
        largest.append([f"{found.classes[i]}: {facts.class_counts[i]:,}" for i in order])
    total = sum(facts.count for facts in found.splits.values())
    return [
        f"{total:,} pictures of {len(found.classes)} classes. Layout: {found.layout}.",
        Table("Splits", ["Split", "Pictures", "Classes", "Smallest", "Median", "Largest"], sizes),
        Table(
            "Largest classes", [*map(str.capitalize, found.splits)], [*zip(*largest, strict=True)]
        ),
    ]


def _pixel_table(found: Exploration) -> Table:
    rows = [
        ["as resized", f"{found.mean:.3f}", f"{found.deviation:.3f}"],
        [found.normalisation, f"{found.normalised_mean:z.3f}", f"{found.normalised_deviation:.3f}"],
    ]
    shape = "x".join(map(str, found.input_shape))
    return Table(f"Pixel values of the {shape} input", ["Pixels", "Mean", "Deviation"], rows)


def _problem_blocks(problems: Problems) -> list[Block]:
    kinds = {
        "Unreadable files": [f"{name}: {why}" for name, why in problems.unreadable.items()],
        "Splits with empty classes": [
            f"{split} lacks {first_few(names, _MOST_PROBLEMS)}"
            for split, names in problems.empty_classes.items()
        ],
        "Pictures that stand in two splits": [
            " = ".join(f"{file} ({split})" for split, file in files.items())
            for files in problems.shared_pictures
        ],
    }
    tables: list[Block] = [
        Table(
            f"{kind}: {len(lines):,}",
            ["Which" if len(lines) <= _MOST_PROBLEMS else f"The first {_MOST_PROBLEMS}"],
            [[line] for line in lines[:_MOST_PROBLEMS]],
        )
        for kind, lines in kinds.items()
        if lines
    ]
    return tables or ["No unreadable file, no empty class, and no picture in two splits."]
