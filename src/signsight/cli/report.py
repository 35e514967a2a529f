from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

import signsight
from signsight.cli import options, output


def report(
    runs: Annotated[list[str], Argument(metavar="RUN...", help="Run folders, or 'shipped'.")],
    out: Annotated[Path, Option(metavar="FILE", help="The report: an .html or .md file.")],
    photos: Annotated[
        Path | None, Option(metavar="DIR", help="New pictures to try, with an optional labels.csv.")
    ] = None,
    notes: Annotated[
        Path | None, Option(metavar="FILE", help="Your own discussion, in Markdown.")
    ] = None,
    data: Annotated[
        str | None, Option("--data", metavar="DATA", help="The runs' data set, if it has moved.")
    ] = None,
    as_json: options.Json = False,
) -> None:
    """Write a report on one run, or compare several."""
    result = signsight.write_report(runs, out=out, photos=photos, notes=notes, data=data)
    if as_json:
        output.print_json(result)
    for failure in result.failures:
        output.print_error(f"{failure.source}: {failure.error}")
    output.print_status(f"Saved {out}")
    raise Exit(1 if result.failures else 0)
