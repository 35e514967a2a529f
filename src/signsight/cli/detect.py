from pathlib import Path
from typing import Annotated

from typer import Exit, Option

import signsight
from signsight.cli import options, output


def detect(
    paths: options.Pictures,
    model: options.Model = "shipped",
    detector: options.Detector = "shipped",
    min_confidence: options.MinConfidence = 0.5,
    save: Annotated[
        Path | None, Option(metavar="DIR", help="Save each picture with its boxes drawn.")
    ] = None,
    as_json: options.Json = False,
) -> None:
    """Find every sign in each picture."""
    failed = False
    for result in signsight.Recognizer(model, detector).detect_many(paths, min_confidence):
        if as_json:
            output.print_json(result)
        if isinstance(result, signsight.Failure):
            failed = True
            output.print_error(f"{result.source}: {result.error}")
    raise Exit(1 if failed else 0)
