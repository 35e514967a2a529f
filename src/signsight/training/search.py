"""A genetic search for a better recipe, judged on validation alone."""

import math
import time
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import optuna
from optuna.distributions import BaseDistribution, CategoricalDistribution, FloatDistribution
from optuna.storages.journal import JournalFileBackend
from optuna.trial import TrialState

from signsight.datasets.dataset import Dataset
from signsight.datasets.loading import load_dataset
from signsight.datasets.synthetic.material import Material
from signsight.errors import SignsightError, UsageError
from signsight.files import PathLike, write_text
from signsight.progress import console
from signsight.runs.folder import RECIPE_NAME
from signsight.runs.recipe import Recipe, classifier_recipe
from signsight.tables import table_text
from signsight.training.claim import choose_recipe, exclusive
from signsight.training.classifier_fit import ClassifierFit
from signsight.training.hardware import Hardware, use_hardware

_POPULATION = 6
_BASE_NAME = "base.toml"


@dataclass(frozen=True)
class Tuning:
    recipe: Path
    """The best recipe, as a file that `train` accepts."""
    trials: int
    generations: int
    base_accuracy: float
    best_accuracy: float
    """Both on validation, after the short training that every trial gets."""
    changes: dict[str, Any]


def tune(
    data: PathLike,
    recipe: PathLike | Recipe | None = None,
    *,
    out: PathLike,
    minutes: float = 10,
    trials: int | None = None,
    settings: Mapping[str, Any] | None = None,
    resume: bool = False,
    device: str = "auto",
) -> Tuning:
    """Search from `recipe` for `minutes`, or for `trials` more trials if that comes first.

    A trial trains for a fifth of the recipe's epochs. The best recipe keeps them all.
    """
    if not minutes > 0:
        raise UsageError(f"minutes must be above 0, not {minutes}")
    folder, deadline = Path(out), time.monotonic() + 60 * minutes
    base = choose_recipe(folder / _BASE_NAME, recipe, settings or {}, resume)
    if classifier_recipe(base, "tune").network.start:
        raise UsageError("tune trains from scratch, so its recipe cannot have a network.start")
    if base.optimiser.distillation:
        raise UsageError("tune has no teachers, so its recipe cannot have optimiser.distillation")
    with use_hardware(device) as hardware:
        dataset = load_dataset(data, base.input.size, split_by=base.data.split_by)
        digest = dataset.training_digest()
        with exclusive(folder / _BASE_NAME, base, resume):
            study = _open_study(folder, base, digest)
            first = len(study.trials)
            while time.monotonic() < deadline and len(study.trials) - first != trials:
                _run_trial(study, dataset, base, hardware, deadline)
                _conclude(study, base, folder)
            if (result := _conclude(study, base, folder)) is None:
                raise SignsightError(
                    f"no trial finished in {minutes:g} minutes; --resume with more --minutes"
                )
    return result


def _space(base: Recipe) -> dict[str, BaseDistribution]:
    """What the search varies. Each range holds the base recipe's own value."""
    own = base.settings()

    def around(name: str, factor: float) -> FloatDistribution:
        return FloatDistribution(own[name] / factor, own[name] * factor, log=True)

    def up_to(name: str, high: float) -> FloatDistribution:
        return FloatDistribution(0, max(high, own[name]))

    def among(name: str, *choices: Any) -> CategoricalDistribution:
        return CategoricalDistribution(list(dict.fromkeys([own[name], *choices])))

    ranges: dict[str, tuple[Any, ...]] = {
        "input.normalisation": (among, "standardised", "log-standardised"),
        "network.dropout": (up_to, 0.5),
        "augmentation.applies_to": (among, "all"),
        "augmentation.rotation": (up_to, 15),
        "augmentation.scale": (up_to, 0.15),
        "augmentation.shift": (up_to, 0.08),
        "augmentation.brightness": (up_to, 0.1),
        "optimiser.rate": (around, 4),
        "optimiser.label_smoothing": (up_to, 0.2),
        "schedule.batch_size": (among, 64, 128),
        "schedule.decay": (among, "linear", "cosine"),
    }
    if base.network.name != "timm":
        ranges["network.width"] = (around, 2)
    if base.optimiser.name == "muon":
        ranges["optimiser.filter_rate"] = (around, 3)
    return {name: make(name, *bounds) for name, (make, *bounds) in ranges.items()}


def _open_study(folder: Path, base: Recipe, digest: str) -> optuna.Study:
    optuna.logging.set_verbosity(optuna.logging.WARNING)
    journal = JournalFileBackend(str(folder / "study.log"))
    study = optuna.create_study(
        storage=optuna.storages.JournalStorage(journal),
        study_name="search",
        direction="maximize",
        load_if_exists=True,
    )
    if study.user_attrs.get("data_digest", digest) != digest:
        raise UsageError(f"the search in {folder} began on other pictures than these")
    study.set_user_attr("data_digest", digest)
    for cut_off in study.get_trials(states=[TrialState.RUNNING]):
        study.tell(cut_off.number, state=TrialState.FAIL)
    # The seed moves on, or a resumed search would draw its first trials again.
    seed = (base.seed + len(study.trials)) % 2**32
    study.sampler = optuna.samplers.NSGAIISampler(
        population_size=_POPULATION, mutation_prob=0.2, seed=seed
    )
    return study


def _run_trial(
    study: optuna.Study, dataset: Dataset, base: Recipe, hardware: Hardware, deadline: float
) -> None:
    space = _space(base)
    if not study.get_trials(states=[TrialState.COMPLETE]):
        study.enqueue_trial({name: base.settings()[name] for name in space})
    trial = study.ask(space)
    epochs = math.ceil(base.schedule.epochs / 5)

    def check_time() -> None:
        if time.monotonic() > deadline:
            raise TimeoutError

    fit = ClassifierFit(
        dataset,
        Material(),
        base.override({**_rounded(trial.params), "schedule.epochs": epochs}),
        hardware,
    )
    try:
        while not fit.done:
            fit.run_epoch(check_time)
        accuracy = fit.kept.validation_accuracy
    except TimeoutError:
        study.tell(trial, state=TrialState.FAIL)
        return
    except SignsightError:  # It diverged.
        accuracy = 0
    study.tell(trial, accuracy)
    console.print(
        f"Trial {trial.number + 1}: {accuracy:.2%} on validation (best {study.best_value:.2%})"
    )


def _rounded(params: Mapping[str, Any]) -> dict[str, Any]:
    return {k: float(f"{v:.3g}") if isinstance(v, float) else v for k, v in params.items()}


def _conclude(study: optuna.Study, base: Recipe, folder: Path) -> Tuning | None:
    """Write the best recipe so far, and the table of trials."""
    done = study.get_trials(states=[TrialState.COMPLETE])
    if not done:
        return None
    own, names = base.settings(), list(_space(base))
    changes = {k: v for k, v in _rounded(study.best_params).items() if v != own[k]}
    write_text(
        folder / RECIPE_NAME, base.override({**changes, "name": f"{base.name}-tuned"}).to_toml()
    )
    rows = [[t.number + 1, t.value, *(_rounded(t.params)[name] for name in names)] for t in done]
    write_text(folder / "trials.csv", table_text([["trial", "validation_accuracy", *names], *rows]))
    generations = math.ceil(len(done) / _POPULATION)
    first = done[0].values[0]
    return Tuning(folder / RECIPE_NAME, len(done), generations, first, study.best_value, changes)
