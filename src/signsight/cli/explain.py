from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import signsight
from signsight.cli import options, output


def explain(
    picture: Annotated[str, Argument(metavar="PICTURE", help="The picture to explain.")],
    out: Annotated[Path, Option(metavar="DIR", help="The folder for the maps and their page.")],
    model: options.Model = "shipped",
    as_json: options.Json = False,
) -> None:
    """Show the feature maps, and which pixels decided."""
    from signsight.report.explain import layer_table

    result = signsight.explain(picture, model, out=out)
    if as_json:
        output.print_json(result)
    else:
        output.print_blocks([layer_table(result.layers)] if result.layers else [])
        output.print_prediction(result.prediction, guesses=True)
    output.print_status(f"Saved the maps; open {out / 'index.html'}")
