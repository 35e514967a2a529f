from pathlib import Path
from typing import Annotated

from typer import Option

import signsight
from signsight.cli import options, output


def explore(
    data: options.Data,
    out: Annotated[Path, Option(metavar="DIR", help="The folder for the plots and their page.")],
    recipe: options.RecipeName = None,
    settings: options.Settings = None,
    as_json: options.Json = False,
) -> None:
    """Describe a data set, name its problems, and preview a recipe."""
    from signsight.report.explore import exploration_tables
    from signsight.runs.recipe import parse_settings

    result = signsight.explore(data, recipe, out=out, settings=parse_settings(settings or []))
    if as_json:
        output.print_json(result)
    else:
        output.print_blocks(exploration_tables(result))
    output.print_status(f"Saved the plots; open {out / 'index.html'}")
