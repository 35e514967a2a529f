from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import signsight
from signsight.cli import options, output


def export(
    run: Annotated[
        str, Argument(metavar="RUN", help="A run folder, 'shipped' or 'shipped-detector'.")
    ],
    out: Annotated[Path, Option(metavar="FILE", help="The .onnx file to make.")],
    int8: Annotated[bool, Option("--int8", help="Quantise it: a third of the size.")] = False,
    data: Annotated[
        str | None, Option("--data", metavar="DATA", help="The run's data set, if it has moved.")
    ] = None,
    as_json: options.Json = False,
) -> None:
    """Write a run as one float or int8 ONNX file, and check it."""
    result = signsight.export(run, out=out, int8=int8, data=data)
    if as_json:
        output.print_json(result)
    output.print_status(
        f"Saved {out} ({result.bytes / 1000:,.0f} KB). On {result.pictures:,} pictures it gives "
        f"{result.agreement:.2%} of the trained network's answers, with probabilities at most "
        f"{result.largest_difference:.2g} apart"
    )
