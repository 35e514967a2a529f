"""The `signsight` command. Each verb's file parses, calls the library and prints."""

import sys
import warnings
from collections.abc import Sequence
from io import TextIOWrapper
from typing import Annotated

import typer

from signsight.cli import (
    demo,
    detect,
    download,
    evaluate,
    explain,
    explore,
    export,
    predict,
    report,
    serve,
    track,
    train,
    tune,
)
from signsight.cli.output import print_error
from signsight.errors import SignsightError, UsageError, is_out_of_memory, needs_extra

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for verb in (
    demo.demo,
    predict.predict,
    detect.detect,
    track.track,
    serve.serve,
    download.download,
    explore.explore,
    train.train,
    evaluate.evaluate,
    explain.explain,
    report.report,
    tune.tune,
    export.export,
):
    app.command()(verb)


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        typer.echo(f"signsight {version('signsight')}")
        raise typer.Exit


@app.callback()
def _signsight(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the version and exit.")
    ] = False,
) -> None:
    """Recognise traffic signs, and train, measure and explain the networks that do it."""


def main(arguments: Sequence[str] | None = None) -> None:
    if isinstance(sys.stdout, TextIOWrapper):  # File names need not fit the terminal's encoding.
        sys.stdout.reconfigure(errors="backslashreplace")
    # Pillow warns of flaws that either do no harm or end in an error of their own.
    warnings.filterwarnings("ignore", module=r"PIL\.")
    try:
        with needs_extra("train", "this command"):
            app(arguments, prog_name="signsight")
    except SignsightError as error:
        print_error(str(error))
        sys.exit(2 if isinstance(error, UsageError) else 1)
    except OSError as error:
        reason = error.strerror or str(error)
        print_error(f"{error.filename}: {reason}" if error.filename else reason)
        sys.exit(1)
    except (MemoryError, RuntimeError) as error:
        if not is_out_of_memory(error):
            raise
        print_error("out of memory; free some, or use smaller or fewer pictures")
        sys.exit(1)
    except SystemExit as ending:
        if ending.code == 130:  # Typer's silent answer to Ctrl-C.
            print_error("interrupted")
        raise
