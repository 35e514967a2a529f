from pathlib import Path
from typing import Annotated

from typer import Option, echo

import signsight
from signsight.cli import options, output


def tune(
    data: options.Data,
    out: Annotated[Path, Option(metavar="DIR", help="The folder for the search and its result.")],
    recipe: options.RecipeName = None,
    settings: options.Settings = None,
    minutes: Annotated[float, Option(metavar="N", help="The time budget of this call.")] = 10,
    trials: Annotated[
        int | None, Option(min=1, metavar="N", help="Stop sooner, after this many trials.")
    ] = None,
    resume: options.Resume = False,
    device: options.Device = "auto",
    as_json: options.Json = False,
) -> None:
    """Search for a better recipe, on validation alone."""
    from signsight.runs.recipe import parse_settings

    changes = parse_settings(settings or [])
    result = signsight.tune(
        data,
        recipe,
        out=out,
        minutes=minutes,
        trials=trials,
        settings=changes,
        resume=resume,
        device=device,
    )
    if as_json:
        output.print_json(result)
    else:
        echo(
            f"{result.trials} trials in {result.generations} generations took the short trainings "
            f"from {result.base_accuracy:.2%} to {result.best_accuracy:.2%} on validation."
        )
        for name, value in result.changes.items():
            echo(f"  {name} = {value}")
    output.print_status(f"Next: signsight train {data} --recipe {result.recipe} --out runs/tuned")
