from pathlib import Path
from typing import Annotated

from typer import Exit, Option

import signsight
from signsight.cli import options, output


def evaluate(
    data: options.Data,
    model: options.Model = "shipped",
    detector: options.Detector = "shipped",
    split: Annotated[str, Option(metavar="NAME", help="train, validation, test or all.")] = "test",
    out: Annotated[
        Path | None, Option(metavar="DIR", help="Save a page with plots and mistakes.")
    ] = None,
    as_json: options.Json = False,
) -> None:
    """Measure a model on a split of a data set: accuracy on crops, mAP on scenes."""
    from signsight.report.evaluate import evaluation_tables, headline
    from signsight.report.evaluate_scenes import scene_headline, scene_tables

    result = signsight.evaluate(data, model, detector=detector, split=split, out=out)
    if as_json:
        output.print_json(result)
    elif isinstance(result, signsight.SceneEvaluation):
        output.print_blocks([*scene_tables(result), scene_headline(result, split)])
    else:
        output.print_blocks([*evaluation_tables(result), headline(result, split)])
    if out:
        output.print_status(f"Saved the plots; open {out / 'index.html'}")
    raise Exit(1 if result.unreadable else 0)
