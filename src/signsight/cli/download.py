from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import signsight
from signsight.cli import options, output


def download(
    name: Annotated[str, Argument(metavar="NAME", help="The data set: gtsrb or gtsdb.")],
    out: Annotated[
        Path | None, Option(metavar="DIR", help="Where to put it, if not in signsight's cache.")
    ] = None,
    mirror: Annotated[
        str | None, Option(metavar="URL", help="Another address that serves the same files.")
    ] = None,
    as_json: options.Json = False,
) -> None:
    """Fetch a data set and check it."""
    folder = signsight.download(name, out, mirror=mirror)
    if as_json:
        output.print_json({"name": name, "folder": folder})
    recipe = " --recipe detector" if name == "gtsdb" else ""
    step = f"signsight train {out or name}{recipe} --out runs/first"
    output.print_status(f"Saved in {folder}. Next: {step}")
