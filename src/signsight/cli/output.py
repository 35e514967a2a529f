"""Print results for people, or as JSON Lines for programs."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import typer

if TYPE_CHECKING:
    from signsight.recognition.results import Prediction
    from signsight.report.document import Block


def print_json(result: object) -> None:
    typer.echo(json.dumps(result, default=_plain))


def _plain(value: Any) -> Any:
    return os.fspath(value) if isinstance(value, os.PathLike) else vars(value)


def _printable(text: str) -> str:
    """A file or class name must not steer the terminal."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", lambda found: repr(found[0])[1:-1], text)


def print_error(message: str) -> None:
    typer.echo(f"{typer.style('error:', fg='red')} {_printable(message)}", err=True)


def print_status(message: str) -> None:
    typer.echo(_printable(message), err=True)


def print_prediction(prediction: Prediction, *, guesses: bool) -> None:
    answer = typer.style(_printable(prediction.name or "unknown"), bold=True)
    if prediction.name:
        answer += f"  {prediction.confidence:.1%}"
    if prediction.code:
        answer += f"  StVO {_printable(prediction.code)}"
    lines = [f"{_printable(prediction.source or '')}: {answer}"]
    for guess in prediction.top if guesses else ():
        lines.append(f"  {guess.probability:7.1%}  {guess.class_id:3}  {_printable(guess.name)}")
    typer.echo("\n".join(lines))


def print_blocks(blocks: Iterable[Block]) -> None:
    """The text and the tables of a document."""
    from rich import box, table
    from rich.console import Console

    from signsight.report.document import Table

    console = Console(markup=False, highlight=False, emoji=False)
    for block in blocks:
        if isinstance(block, str):
            console.print(_printable(block), end="\n\n")
        elif isinstance(block, Table):
            shown = table.Table(
                title=block.caption, title_justify="left", box=box.SIMPLE_HEAD, min_width=40
            )
            for title, numeric in zip(block.header, block.numeric, strict=True):
                shown.add_column(title, justify="right" if numeric else "left", overflow="fold")
            for row in block.rows:
                shown.add_row(*map(_printable, row))
            console.print(shown)
