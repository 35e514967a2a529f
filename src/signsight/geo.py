"""Where the camera was: from a photo's EXIF, or from a GPX trace and a time."""

import math
from bisect import bisect_left
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from PIL import Image
from PIL.ExifTags import GPS, IFD, Base

from signsight.errors import SignsightError, needs_extra
from signsight.files import PathLike, decode_text

LONGEST_GAP = 60
"""Seconds between two points of a trace, beyond which the way between them is not known."""
_STANDING = 20
"""Metres. Loggers pause while they stand, so a gap between points this close is no gap."""
_LEAST_MOVE = 3
"""Metres. The direction of a shorter move is the receiver's noise."""
_METRES_PER_DEGREE = 111_195


@dataclass(frozen=True)
class Position:
    """The camera's place, in WGS 84 degrees."""

    latitude: float
    longitude: float
    heading: float | None = None
    """Degrees clockwise from north."""
    time: datetime | None = None


def photo_position(path: PathLike) -> Position | None:
    """None for a photo with no GPS fix, or with a void or malformed one."""
    try:
        with Image.open(path) as picture:
            exif = picture.getexif()
            gps, details = exif.get_ifd(IFD.GPSInfo), exif.get_ifd(IFD.Exif)
        latitude = (
            _degrees(gps[GPS.GPSLatitude]) * {"N": 1, "S": -1}[_word(gps[GPS.GPSLatitudeRef])]
        )
        longitude = (
            _degrees(gps[GPS.GPSLongitude]) * {"E": 1, "W": -1}[_word(gps[GPS.GPSLongitudeRef])]
        )
    except Exception:  # Damaged tags can make Pillow raise nearly anything.
        return None
    if _word(gps.get(GPS.GPSStatus, "")) == "V" or not _is_fix(latitude, longitude):
        return None
    return Position(latitude, longitude, _photo_heading(gps), _photo_time(gps, details))


def _word(value: Any) -> str:
    return (
        (value.decode("latin-1") if isinstance(value, bytes) else str(value)).strip("\0 ").upper()
    )


def _degrees(parts: tuple[Any, ...]) -> float:
    degrees, minutes, seconds = parts
    # Receivers that give decimal minutes may write the seconds as 0/0.
    return (
        float(degrees) + float(minutes) / 60 + (float(seconds) / 3600 if seconds.numerator else 0)
    )


def _is_fix(latitude: float, longitude: float) -> bool:
    """Receivers with no fix write zeros."""
    return abs(latitude) <= 90 and abs(longitude) <= 180 and (latitude, longitude) != (0, 0)


def _photo_heading(gps: Mapping[int, Any]) -> float | None:
    with suppress(KeyError, TypeError, ValueError, ArithmeticError):
        if 0 <= (heading := float(gps[GPS.GPSImgDirection])) <= 360:
            return heading % 360
    return None


def _photo_time(gps: Mapping[int, Any], details: Mapping[int, Any]) -> datetime | None:
    """The satellites' time, or else the camera's, which may lack a zone."""
    with suppress(KeyError, TypeError, ValueError, ArithmeticError):
        day = datetime.strptime(_word(gps[GPS.GPSDateStamp]), "%Y:%m:%d").replace(tzinfo=UTC)
        hours, minutes, seconds = map(float, gps[GPS.GPSTimeStamp])
        return day + timedelta(hours=hours, minutes=minutes, seconds=seconds)
    with suppress(KeyError, ValueError):
        time = datetime.strptime(_word(details[Base.DateTimeOriginal]), "%Y:%m:%d %H:%M:%S")
        with suppress(KeyError, ValueError):
            return datetime.fromisoformat(f"{time}{_word(details[Base.OffsetTimeOriginal])}")
        return time
    return None


class Trace:
    """The timed track points of a GPX file."""

    def __init__(self, path: PathLike) -> None:
        with needs_extra("video", "reading GPX"):
            import gpxpy.gpx

        try:
            tracks = gpxpy.parse(decode_text(Path(path).read_bytes(), str(path))).tracks
        except OSError as error:
            raise SignsightError(f"{path}: {error.strerror}") from None
        except (gpxpy.gpx.GPXException, ValueError) as error:
            raise SignsightError(f"{path} cannot be read as GPX: {error}") from None
        segments = (
            {
                _utc(point.time): Position(point.latitude, point.longitude)
                for point in segment.points
                if point.time
                and point.type_of_gpx_fix != "none"
                and _is_fix(point.latitude, point.longitude)
            }
            for track in tracks
            for segment in track.segments
        )
        self._segments = [sorted(points.items()) for points in segments if points]
        if not self._segments:
            raise SignsightError(f"{path} has no track point with a time")
        self.start = min(points[0][0] for points in self._segments)
        self.end = max(points[-1][0] for points in self._segments)

    def at(self, time: datetime) -> Position | None:
        """None before and after the trace, between its segments, and in a long gap."""
        for points in self._segments:
            if points[0][0] <= time <= points[-1][0] and (found := _interpolated(points, time)):
                return found
        return None


def _utc(time: datetime) -> datetime:
    """In GPX, a time with no zone is UTC."""
    return time.astimezone(UTC) if time.tzinfo else time.replace(tzinfo=UTC)


def _interpolated(points: list[tuple[datetime, Position]], time: datetime) -> Position | None:
    if len(points) == 1:
        return replace(points[0][1], time=time)
    index = max(1, bisect_left(points, time, key=lambda point: point[0]))
    (since, before), (until, after) = points[index - 1 : index + 1]
    share = (time - since) / (until - since)
    if 0 < share < 1 and _is_gap(points[index - 1], points[index]):
        return None
    return Position(
        before.latitude + share * (after.latitude - before.latitude),
        _wrapped(before.longitude + share * _wrapped(after.longitude - before.longitude)),
        _heading(points, index),
        time,
    )


def _heading(points: list[tuple[datetime, Position]], index: int) -> float | None:
    """A vehicle that stands still faces the way it came."""
    for earlier in reversed(range(index)):
        if _is_gap(points[earlier], points[earlier + 1]):
            break
        east, north = _move(points[earlier][1], points[index][1])
        if math.hypot(east, north) >= _LEAST_MOVE:
            return math.degrees(math.atan2(east, north)) % 360
    return None


def _is_gap(first: tuple[datetime, Position], second: tuple[datetime, Position]) -> bool:
    is_long = (second[0] - first[0]).total_seconds() > LONGEST_GAP
    return is_long and math.hypot(*_move(first[1], second[1])) > _STANDING


def _move(start: Position, end: Position) -> tuple[float, float]:
    """Metres east and north. Over a trace's short steps the earth is flat enough."""
    east = _wrapped(end.longitude - start.longitude) * math.cos(math.radians(start.latitude))
    return east * _METRES_PER_DEGREE, (end.latitude - start.latitude) * _METRES_PER_DEGREE


def _wrapped(longitude: float) -> float:
    """Within -180 to 180, so that a step across the antimeridian is a short one."""
    return math.remainder(longitude, 360)
