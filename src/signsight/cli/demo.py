from pathlib import Path
from typing import Annotated

from typer import Option

import signsight
from signsight.cli import options, output


def demo(
    out: Annotated[Path, Option(metavar="FILE", help="The picture to save.")] = Path("demo.png"),
    model: options.Model = "shipped",
    as_json: options.Json = False,
) -> None:
    """Recognise the built-in drawn pictures, offline."""
    for prediction in signsight.demo(out, model):
        if as_json:
            output.print_json(prediction)
        else:
            output.print_prediction(prediction, guesses=False)
    output.print_status(f"Saved {out}. Try a picture of your own: signsight predict PHOTO")
