"""Measure a run for the report."""

from dataclasses import dataclass
from pathlib import Path

from signsight import images
from signsight.datasets.dataset import Dataset
from signsight.datasets.loading import load_dataset
from signsight.errors import UsageError
from signsight.evaluation.metrics import Evaluation
from signsight.evaluation.scoring import score
from signsight.files import PathLike
from signsight.recognition.recognizer import Recognizer
from signsight.recognition.results import Box
from signsight.report.explore import Exploration, examine
from signsight.report.photos import PhotoTrial, try_photos
from signsight.runs.folder import Run
from signsight.runs.recipe import classifier_recipe
from signsight.training.inspection import Trace, trace


@dataclass(frozen=True)
class Study:
    run: Run
    recognizer: Recognizer
    dataset: Dataset
    exploration: Exploration
    scores: dict[str, Evaluation]
    final_split: str
    """The test split or, with none, the validation split, or else the training split."""
    photos: PhotoTrial | None
    example: images.Source
    example_box: Box | None
    trace: Trace
    """Of the example: the first new picture or, with none, a picture of the final split."""

    @property
    def final(self) -> Evaluation:
        return self.scores[self.final_split]


def study_run(run: Run, data: PathLike | None, photos: Path | None) -> Study:
    recipe = classifier_recipe(run.recipe, "report")
    recognizer = Recognizer(run)
    trial = try_photos(recognizer, photos) if photos else None
    try:
        source = data or run.summary.data
        dataset = load_dataset(source, recipe.input.size, split_by=recipe.data.split_by)
    except UsageError as error:
        raise UsageError(f"{error}. Point --data to the data set of this run") from None
    scores = {name: score(recognizer.classifier, dataset, name) for name in dataset.splits}
    final_split = list(scores)[-1]
    pictures = dataset.split(final_split).pictures
    example = (
        str(trial.predictions[0].source)
        if trial
        else pictures[pictures[:20].std((1, 2, 3)).argmax()]
    )
    box = recognizer.predict(example).xyxy
    traced = trace(run, recognizer.prepare(example, box))
    exploration = examine(dataset, recipe)
    return Study(
        run, recognizer, dataset, exploration, scores, final_split, trial, example, box, traced
    )
