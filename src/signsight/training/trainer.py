"""Train a recipe into a run folder."""

import os
import warnings
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

import torch
from torch.utils.tensorboard import SummaryWriter

from signsight.datasets.dataset import Dataset
from signsight.datasets.loading import load_dataset
from signsight.datasets.scene_loading import open_scenes
from signsight.datasets.scenes import SceneSet
from signsight.datasets.synthetic.material import read_material
from signsight.errors import UsageError, first_few
from signsight.files import PathLike
from signsight.progress import console, progress_bar
from signsight.runs import folder as run_folder
from signsight.runs.folder import Run, Summary
from signsight.runs.inheritance import base_of, inheriting
from signsight.runs.recipe import Recipe, load_recipe
from signsight.training.checkpoint import restore_checkpoint, save_checkpoint
from signsight.training.claim import choose_recipe, exclusive
from signsight.training.classifier_fit import ClassifierFit
from signsight.training.detector_fit import DetectorFit
from signsight.training.fine_tuning import AddingFit, FineTuneFit
from signsight.training.fitting import Fit
from signsight.training.graphs import deployed_classifier, to_onnx
from signsight.training.hardware import Hardware, use_hardware
from signsight.training.networks import trained_network
from signsight.training.tensor_file import write_tensors

_TEACHERS_SHARE = 0.9


def train(
    data: PathLike,
    recipe: PathLike | Recipe | None = None,
    *,
    out: PathLike,
    seed: int | None = None,
    settings: Mapping[str, Any] | None = None,
    resume: bool = False,
    device: str = "auto",
    start: PathLike | None = None,
    add: bool = False,
    designs: PathLike | None = None,
    backgrounds: PathLike | Sequence[PathLike] = (),
    crops: PathLike | None = None,
    teachers: PathLike | Sequence[PathLike] = (),
) -> Run:
    """Train on a data set, and write the run to the folder `out`. The test split is never scored.

    `recipe` is a built-in name (by default `fast`) or a TOML file. `settings` overrides its values
    by dotted name. With `resume`, a stopped run goes on under the recipe that it began with.

    `start` is a run to fine-tune. Its classes give way to the data's or, with `add`, are joined by
    them. `designs`, `backgrounds` and `crops` are what a recipe renders more pictures from.
    `teachers` are runs whose averaged answers the network learns to give.
    """
    folder = Path(out)
    teachers = [teachers] if isinstance(teachers, str | os.PathLike) else teachers
    backgrounds = [backgrounds] if isinstance(backgrounds, str | os.PathLike) else backgrounds
    changes = {**(settings or {}), **({} if seed is None else {"seed": seed})}
    stored = folder / run_folder.RECIPE_NAME
    changes |= {"network.adds": True} if add else {}
    resumed = stored if resume and stored.is_file() else None
    if teachers and not load_recipe(recipe or resumed or "fast").optimiser.distillation:
        changes = {"optimiser.distillation": _TEACHERS_SHARE} | changes
    if start:
        recipe = inheriting(load_recipe(recipe or resumed or "fine-tune"), start, changes)
    chosen = choose_recipe(stored, recipe, changes, resume)
    with use_hardware(device) as hardware, ExitStack() as opened:
        dataset: Dataset | SceneSet
        if chosen.detects:
            dataset = opened.enter_context(open_scenes(data))
        else:
            dataset = load_dataset(data, chosen.input.size, split_by=chosen.data.split_by)
        if (folder / run_folder.SUMMARY_NAME).exists():
            run = run_folder.open_run(folder)
            if not run.learnt_from(dataset):
                raise UsageError(f"the run in {folder} began on other pictures than these")
            console.print(f"The run in {folder} had already finished")
            return run
        fit = _begin(dataset, chosen, hardware, designs, backgrounds, crops, teachers)
        with exclusive(stored, chosen, resume):
            console.print(
                f"Training {chosen.name} on {fit.describe()} "
                f"({hardware.device}, {hardware.precision})"
            )
            checkpoint = folder / run_folder.CHECKPOINT_NAME
            if checkpoint.exists():
                restore_checkpoint(checkpoint, fit)
                console.print(f"Resuming after epoch {len(fit.history)}")
            _run_epochs(fit, folder)
            _finish(fit, dataset, folder)
            checkpoint.unlink()
    return run_folder.open_run(folder)


def _begin(
    data: Dataset | SceneSet,
    recipe: Recipe,
    hardware: Hardware,
    designs: PathLike | None,
    backgrounds: Sequence[PathLike],
    crops: PathLike | None,
    teachers: Sequence[PathLike],
) -> Fit:
    if (designs or backgrounds) and not (recipe.detects or recipe.data.rendered):
        raise UsageError(
            f"the recipe {recipe.name} renders nothing; use shipped, or set data.rendered"
        )
    if crops and not (recipe.detects and designs):
        raise UsageError("--crops needs the recipe detector, and --designs to cut the signs out by")
    if recipe.optimiser.distillation and not teachers:
        raise UsageError("this recipe sets optimiser.distillation: give --teacher RUN")
    if teachers and not recipe.optimiser.distillation:
        raise UsageError("--teacher would have no effect: it needs optimiser.distillation")
    base, taught_by = base_of(recipe), list(map(run_folder.open_run, teachers))
    if isinstance(data, SceneSet):
        detector = DetectorFit(data, read_material(designs, backgrounds, crops), recipe, hardware)
        if base:
            detector.network.load_state_dict(trained_network(base).state_dict())
        return detector
    taught = set(data.split("train").class_ids)
    if empty := [label.name for i, label in enumerate(data.labels) if i not in taught]:
        console.print(f"These classes have no training picture: {first_few(empty)}")
    material = read_material(designs, backgrounds, None, data if recipe.data.rendered else None)
    if base:
        kind = AddingFit if recipe.network.adds else FineTuneFit
        return kind(data, material, recipe, hardware, taught_by, base)
    fit = ClassifierFit(data, material, recipe, hardware, taught_by)
    if recipe.network.name == "timm":  # Fail now, not after training, on a foreign layer.
        to_onnx(deployed_classifier(fit.network, len(fit.labels), 1), recipe.input.size)
    return fit


def _run_epochs(fit: Fit, folder: Path) -> None:
    epochs, size = fit.recipe.schedule.epochs, fit.recipe.input.size
    events = SummaryWriter(str(folder / run_folder.EVENTS_NAME), purge_step=len(fit.history) + 1)
    with events, progress_bar() as progress:
        if not fit.history:
            with warnings.catch_warnings(action="ignore"):  # Tracing is deprecated, and says so.
                events.add_graph(fit.network, torch.zeros(1, 3, size, size).to(fit.hardware.device))
        done = len(fit.history) * fit.steps
        task = progress.add_task("Training", total=epochs * fit.steps, completed=done)
        while not fit.done:
            epoch = fit.run_epoch(partial(progress.advance, task))
            for name, value in asdict(epoch).items():
                if name != "epoch":
                    events.add_scalar("/".join(reversed(name.split("_"))), value, epoch.epoch)
            events.flush()
            save_checkpoint(folder / run_folder.CHECKPOINT_NAME, fit)
            run_folder.write_history(folder, fit.history)
            console.print(
                f"Epoch {epoch.epoch}/{epochs}: loss {epoch.train_loss:.3f}, "
                f"validation accuracy {epoch.validation_accuracy:.2%} ({epoch.seconds:.0f} s)"
            )


def _finish(fit: Fit, dataset: Dataset | SceneSet, folder: Path) -> None:
    fit.network.load_state_dict(fit.kept_weights)
    temperature = fit.export(folder)
    write_tensors(folder / run_folder.WEIGHTS_NAME, fit.kept_weights)
    run_folder.write_history(folder, fit.history)
    summary = Summary(
        dataset.source,
        dataset.training_digest(),
        fit.labels,
        fit.kept.epoch,
        temperature,
        str(fit.hardware.device),
        fit.hardware.precision,
    )
    run_folder.write_summary(folder, summary)
