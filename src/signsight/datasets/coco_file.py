"""One COCO annotation file, checked: its categories, and its pictures with their boxes."""

import json
import math
from dataclasses import dataclass, field
from typing import Any

from signsight.errors import SignsightError
from signsight.files import decode_text


@dataclass(frozen=True)
class Annotation:
    xyxy: tuple[float, float, float, float]
    category: str
    is_crowd: bool


@dataclass(frozen=True)
class Entry:
    file_name: str
    size: tuple[int, int] | None
    annotations: list[Annotation] = field(default_factory=list)


@dataclass(frozen=True)
class CocoFile:
    path: str
    categories: list[str]
    entries: list[Entry]


def read_coco_file(data: bytes, path: str) -> CocoFile | None:
    """None for a file of another kind, such as COCO's captions or its list of test pictures."""
    try:
        content = json.loads(decode_text(data, path))
    except (ValueError, RecursionError) as error:
        raise SignsightError(f"{path} is not valid JSON: {error}") from None
    if not isinstance(content, dict) or {"images", "annotations", "categories"} - content.keys():
        return None
    categories: dict[str, str] = {}
    entries: dict[str, Entry] = {}
    for section in ("categories", "images", "annotations"):
        if not isinstance(content[section], list):
            raise SignsightError(f"{path}: {section} must be a list")
        for index, record in enumerate(content[section]):
            try:
                if not isinstance(record, dict):
                    raise SignsightError("is not an object")
                if section == "categories":
                    categories[_new_id(record, categories)] = _text(record, "name")
                elif section == "images":
                    entries[_new_id(record, entries)] = _entry(record)
                else:
                    entry = _referred(record, "image_id", entries)
                    entry.annotations.append(_annotation(record, categories))
            except SignsightError as error:
                raise SignsightError(f"{path}: {section}[{index}] {error}") from None
    boxes = [one.xyxy for entry in entries.values() for one in entry.annotations]
    if boxes and max(map(max, boxes)) < 2:
        raise SignsightError(f"{path}: its boxes are shares of the picture; COCO's are in pixels")
    return CocoFile(path, list(categories.values()), list(entries.values()))


def _text(record: Any, key: str) -> str:
    """Ids are numbers in COCO itself and strings in some exports."""
    value = record.get(key)
    if not isinstance(value, str | int | float):
        raise SignsightError(f"has no {key}")
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def _new_id(record: Any, known: dict[str, Any]) -> str:
    if (key := _text(record, "id")) in known:
        raise SignsightError(f"repeats the id {key!r}")
    return key


def _referred(record: Any, key: str, known: dict[str, Any]) -> Any:
    if (wanted := _text(record, key)) not in known:
        raise SignsightError(f"has the {key} {wanted!r}, which the file does not list")
    return known[wanted]


def _numbers(values: Any) -> list[float]:
    """Empty unless it is a list of finite numbers, which may be in quotes."""
    try:
        numbers = [float(value) for value in values] if isinstance(values, list) else []
    except (TypeError, ValueError, OverflowError):
        return []
    return numbers if all(map(math.isfinite, numbers)) else []


def _entry(record: Any) -> Entry:
    width, height = _numbers([record.get("width"), record.get("height")]) or (0, 0)
    size = (round(width), round(height)) if 1 <= width < 2**31 and 1 <= height < 2**31 else None
    return Entry(_text(record, "file_name"), size)


def _annotation(record: Any, categories: dict[str, str]) -> Annotation:
    box = _numbers(record.get("bbox"))
    if len(box) != 4 or min(box[2:]) < 0:
        raise SignsightError("needs a bbox of left, top, width and height")
    left, top, width, height = box
    is_crowd = record.get("iscrowd") in (1, "1")
    category = _referred(record, "category_id", categories)
    return Annotation((left, top, left + width, top + height), category, is_crowd)
