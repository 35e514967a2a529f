from pathlib import Path
from typing import Annotated

from typer import Option

import signsight
from signsight.cli import options, output


def train(
    data: options.Data,
    out: Annotated[Path, Option(metavar="RUN", help="The run folder to make.")],
    recipe: options.RecipeName = None,
    settings: options.Settings = None,
    seed: Annotated[int | None, Option(metavar="N", help="In place of the recipe's, 0.")] = None,
    start: Annotated[
        str | None,
        Option("--from", metavar="RUN", help="Fine-tune this run, or 'shipped', on your classes."),
    ] = None,
    add: Annotated[
        bool, Option("--add", help="With --from: keep its classes, and add yours to them.")
    ] = False,
    mirror: Annotated[
        list[str] | None,
        Option(
            metavar="CLASS",
            help="A class that may be mirrored, or a pair LEFT=RIGHT. May be repeated.",
        ),
    ] = None,
    designs: Annotated[
        Path | None, Option(metavar="DIR", help="Sign designs to render, named by StVO number.")
    ] = None,
    backgrounds: Annotated[
        list[str] | None,
        Option(
            metavar="DATA", help="Scenes, or photos with no sign, to render into. May be repeated."
        ),
    ] = None,
    crops: Annotated[
        str | None, Option(metavar="DATA", help="For a detector: GTSRB, to paste real signs.")
    ] = None,
    teacher: Annotated[
        list[str] | None,
        Option(metavar="RUN", help="Learn this run's answers, or 'shipped'. May be repeated."),
    ] = None,
    resume: options.Resume = False,
    device: options.Device = "auto",
    as_json: options.Json = False,
) -> None:
    """Train a network on a data set."""
    from signsight.runs.recipe import parse_settings

    changes = parse_settings(settings or []) | ({"data.mirrors": mirror} if mirror else {})
    run = signsight.train(
        data,
        recipe,
        out=out,
        seed=seed,
        settings=changes,
        resume=resume,
        device=device,
        start=start,
        add=add,
        designs=designs,
        backgrounds=backgrounds or (),
        crops=crops,
        teachers=teacher or (),
    )
    if as_json:
        output.print_json(
            {
                "run": run.folder,
                "model": run.model,
                "epochs": len(run.history),
                "kept_epoch": run.summary.kept_epoch,
                "validation_accuracy": run.validation_accuracy,
                "seconds": round(run.seconds, 2),
            }
        )
    output.print_status(
        f"Saved {run.model} from epoch {run.summary.kept_epoch}, with a validation accuracy of "
        f"{run.validation_accuracy:.2%}. Use it with --model {run.folder}"
    )
