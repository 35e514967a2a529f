"""Signs as GeoJSON points (RFC 7946), tagged for OpenStreetMap."""

import json
import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from signsight.errors import SignsightError, UsageError
from signsight.files import PathLike, write_text
from signsight.geo import Position, photo_position
from signsight.recognition.results import Failure, Scene, Sign, Track

_OURS = re.compile(rb'\s*$|\{"type": "FeatureCollection", "generator": "signsight"')


@dataclass(frozen=True)
class Mapped:
    points: int
    unplaced: int
    """Signs that were left out, because nothing says where the camera was."""


def write_geojson(results: Iterable[Scene | Track | Failure], path: PathLike) -> Mapped:
    """Write a point for each sign of `detect_many` or `track`, at the camera's position.

    If `results` ends in a `SignsightError`, as a damaged video does, the points so far are kept.
    """
    path = Path(path)
    _check_name(path)
    features, unplaced, answered, failed = list[str](), 0, False, False
    try:
        for result in results:
            if isinstance(result, Failure):
                failed = True
                continue
            answered = True
            signs, position = _placed(result)
            if position is None:
                unplaced += len(signs)
            else:
                features += [json.dumps(_feature(s, result.source, position)) for s in signs]
    except SignsightError:
        if features:
            _write(path, features)
        raise
    if answered or not failed:  # A mistyped input must not empty an earlier map.
        _write(path, features)
    return Mapped(len(features), unplaced)


def _check_name(path: Path) -> None:
    if path.suffix.lower() not in (".geojson", ".json"):
        raise UsageError(f"{path} must end in .geojson or .json")
    if path.is_file():
        with path.open("rb") as file:
            if _OURS.match(file.read(100)):
                return
    if path.exists():
        raise UsageError(f"{path} exists and is not signsight's; choose another name")


def _placed(result: Scene | Track) -> tuple[tuple[Sign | Track, ...], Position | None]:
    if isinstance(result, Track):
        return (result,), result.position
    return result.signs, photo_position(result.source) if result.source and result.signs else None


def _feature(sign: Sign | Track, source: str | None, position: Position) -> dict[str, Any]:
    # Flat, and with no `name`: JOSM turns each property into a tag.
    properties = {
        "traffic_sign": f"DE:{sign.code}" if sign.code else None,
        "label": sign.name,
        "confidence": round(sign.confidence, 3),
        "time": position.time.isoformat() if position.time else None,
        "source": source,
        "heading": None if position.heading is None else round(position.heading, 1) % 360,
    }
    if isinstance(sign, Track):
        properties |= {"track_id": sign.track_id, "video_time": sign.last_time, "crop": sign.crop}
    point = [round(position.longitude, 7), round(position.latitude, 7)]
    return {
        "type": "Feature",
        "geometry": {"type": "Point", "coordinates": point},
        "properties": {key: value for key, value in properties.items() if value is not None},
    }


def _write(path: Path, features: list[str]) -> None:
    head = '{"type": "FeatureCollection", "generator": "signsight", "features": [\n'
    write_text(path, head + ",\n".join(features) + "\n]}\n")
