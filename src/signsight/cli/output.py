"""Print results for people, or as JSON Lines for programs."""

from __future__ import annotations

import json
import os
import re
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import datetime
from typing import TYPE_CHECKING, Any

import typer

if TYPE_CHECKING:
    from signsight.recognition.mapping import Mapped
    from signsight.recognition.results import Prediction, Scene, Sign, Track
    from signsight.report.document import Block


def print_json(result: object) -> None:
    _lines.print(_JSON.encode(result))


def _plain(value: Any) -> Any:
    if isinstance(value, datetime):
        return value.isoformat()
    return os.fspath(value) if isinstance(value, os.PathLike) else vars(value)


_JSON = json.JSONEncoder(default=_plain, check_circular=False)


class _Lines:
    """Standard output. Within `in_bursts`, lines that follow each other closely are written
    together: each write hands Python's lock to a worker, and thousands slow a folder by half."""

    def __init__(self) -> None:
        self._held: list[str] = []
        self._pause = self._due = 0.0

    @contextmanager
    def in_bursts(self) -> Iterator[None]:
        self._pause = 0.02
        try:
            yield
        finally:
            self._pause = 0
            self.flush()

    def print(self, text: str) -> None:
        self._held.append(text)
        if time.monotonic() >= self._due:
            self.flush()

    def flush(self) -> None:
        held, self._held = self._held, []
        if held:
            typer.echo("\n".join(held))
        self._due = time.monotonic() + self._pause


_lines = _Lines()
in_bursts = _lines.in_bursts


def _printable(text: str) -> str:
    """A file or class name must not steer the terminal."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", lambda found: repr(found[0])[1:-1], text)


def print_error(message: str) -> None:
    _lines.flush()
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
    _lines.print("\n".join(lines))


def print_scene(scene: Scene) -> None:
    lines = [f"{_printable(scene.source or '')}: {counted(len(scene.signs), 'sign')}"]
    for sign in scene.signs:
        left, top, right, bottom = sign.xyxy
        place = f"{right - left:.0f}x{bottom - top:.0f} at {left:.0f},{top:.0f}"
        lines.append(f"  {_named(sign)}  {place}")
    typer.echo("\n".join(lines))


def print_track(track: Track) -> None:
    times = f"{_clock(track.first_time)} to {_clock(track.last_time)}"
    line = f"#{track.track_id:<3} {times}  {_named(track)}"
    line += f"  frames {track.first_frame} to {track.last_frame}"
    if track.position:
        line += f"  at {track.position.latitude:.6f}, {track.position.longitude:.6f}"
    typer.echo(line)


def print_mapped(mapped: Mapped, path: os.PathLike[str], reason: str) -> None:
    rest = f"; left out {counted(mapped.unplaced, 'sign')} {reason}" if mapped.unplaced else ""
    print_status(f"Saved {counted(mapped.points, 'point')} in {path}{rest}")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}" if count else f"no {noun}"


def _named(sign: Sign | Track) -> str:
    code = f"  StVO {_printable(sign.code)}" if sign.code else ""
    return f"{sign.confidence:6.1%}  {typer.style(_printable(sign.name), bold=True)}{code}"


def _clock(seconds: float) -> str:
    minutes, tenths = divmod(round(seconds * 10), 600)
    return f"{minutes}:{tenths / 10:04.1f}"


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
