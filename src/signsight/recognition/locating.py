"""Tie a video's clock to the world's, to say where the camera was when a sign left its view."""

from collections.abc import Callable
from datetime import UTC, datetime, timedelta

from signsight.errors import UsageError
from signsight.files import PathLike
from signsight.geo import Position, Trace, photo_position
from signsight.recognition.results import Track
from signsight.video.footage import Footage

Locate = Callable[[Track], Position | None]


def locator(
    footage: Footage, gpx: PathLike | None, start: datetime | str | None, offset: float | None
) -> Locate:
    """The first frame was taken `offset` seconds after `start`, or after the trace began."""
    if gpx is None:
        if start is not None or offset is not None:
            raise UsageError("--start and --offset place a video on a trace; give --gpx too")
        paths = footage.paths
        return lambda track: photo_position(paths[track.last_frame]) if paths else None
    if footage.live:
        raise UsageError("--gpx is for recordings, not for a camera")
    if not footage.timed:
        raise UsageError("--gpx needs the times of the frames; give their rate with --fps")
    # A file's own date is no default: cameras write local time as UTC, or the recording's end.
    if start is None and offset is None:
        raise UsageError(
            "--gpx needs the time of the first frame: give --start TIME, or --offset SECONDS "
            "from the trace's first point (0 if both began together)"
        )
    given, trace = None if start is None else _zoned(start), Trace(gpx)
    try:
        origin = (given or trace.start).astimezone(UTC) + timedelta(seconds=offset or 0)
    except (OverflowError, ValueError):
        raise UsageError("--start and --offset give no time on the calendar") from None
    if origin > trace.end:
        return lambda track: None
    return lambda track: trace.at(origin + timedelta(seconds=track.last_time))


def _zoned(start: datetime | str) -> datetime:
    try:
        time = datetime.fromisoformat(start) if isinstance(start, str) else start
    except ValueError:
        time = None
    if time is None or time.tzinfo is None:
        raise UsageError(
            f"--start takes a time with its zone, such as 2025-06-01T14:30:00+02:00, not '{start}'"
        )
    return time
