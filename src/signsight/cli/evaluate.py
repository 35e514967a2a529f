from pathlib import Path
from typing import Annotated

from typer import Exit, Option

import signsight
from signsight.cli import options, output


def evaluate(
    data: options.Data,
    model: options.Model = "shipped",
    split: Annotated[str, Option(metavar="NAME", help="train, validation, test or all.")] = "test",
    out: Annotated[
        Path | None, Option(metavar="DIR", help="Save the plots, the confusion matrix and a page.")
    ] = None,
    as_json: options.Json = False,
) -> None:
    """Measure a model on a split of a data set."""
    from signsight.report.evaluate import evaluation_tables, headline

    result = signsight.evaluate(data, model, split=split, out=out)
    if as_json:
        output.print_json(result)
    else:
        output.print_blocks([*evaluation_tables(result), headline(result, split)])
    if out:
        output.print_status(f"Saved the plots; open {out / 'index.html'}")
    raise Exit(1 if result.unreadable else 0)
