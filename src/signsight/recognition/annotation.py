"""Draw boxes and names on a picture, legibly at any size."""

import math
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

from signsight import drawing, images
from signsight.boxes import Boxes, intersections
from signsight.errors import SignsightError
from signsight.files import PathLike
from signsight.recognition.gallery import Gallery
from signsight.recognition.results import Failure, Scene, Sign

_LEAST_SIDE = 400
# Colours that signs and streets seldom have, all light enough for black text.
_COLOURS = ("#5cff7a", "#ff9cf5", "#5ce9ff", "#ffe14d", "#ffb36b", "#c9b8ff")


def draw_signs(source: images.Source, signs: Iterable[Sign]) -> Image.Image:
    """An upright copy of the picture with its signs marked. A thumbnail is enlarged to fit them."""
    picture = images.load(source)
    factor = math.ceil(_LEAST_SIDE / max(picture.size))
    if factor > 1 or picture is source:
        picture = picture.resize((picture.width * factor, picture.height * factor))
    labels = [(np.multiply(s.xyxy, factor), f"{s.name}  {s.confidence:.0%}") for s in signs]
    return annotate(picture, dict(enumerate(labels)))


def save_scenes(
    results: Iterable[Scene | Failure], folder: PathLike, inputs: Iterable[PathLike] = ()
) -> Iterator[Scene | Failure]:
    """Pass on `detect_many`'s results, and save each file's picture with its signs marked.

    The pictures in `inputs` are never replaced, even those that an earlier call saved.
    """
    gallery = Gallery(folder, images.find_pictures(inputs))
    for result in results:
        if isinstance(result, Scene) and result.source:
            path = Path(result.source)
            try:
                picture = draw_signs(path, result.signs)
            except SignsightError as error:
                yield Failure(result.source, str(error))
                continue
            is_png = path.suffix.lower() == ".png" or max(picture.size) > 65_500  # JPEG's limit.
            gallery.save(picture, path.stem + (".png" if is_png else ".jpg"), result.source)
        yield result


def annotate(picture: Image.Image, labels: Mapping[int, tuple[Boxes, str]]) -> Image.Image:
    """Draw each (4,) box and its text on the picture itself, with no text over a sign or a text.

    The key picks the colour.
    """
    if not labels:
        return picture
    # In proportion to the picture, since a viewer fits that to the screen.
    size = max(14, round(math.sqrt(picture.width * picture.height) / 55))
    line, pen = max(2, size // 8), ImageDraw.Draw(picture)
    taken = np.array([box for box, _ in labels.values()]) + np.array([-1, -1, 1, 1]) * (line + 1)
    tags = []
    for index, (key, (_, text)) in enumerate(labels.items()):
        box, colour = taken[index], _COLOURS[key % len(_COLOURS)]
        tag = drawing.tag(text, size, picture.width, colour)
        place = _free_place(box, tag.size, picture.size, taken)
        taken = np.concatenate([taken, place[None]])
        end = ((box[:2] + box[2:]) / 2).clip(place[:2], place[2:])
        pen.line([*end.clip(box[:2], box[2:]).tolist(), *end.tolist()], colour, line)
        pen.rectangle(box.tolist(), outline="black", width=line + 1)
        pen.rectangle(box.tolist(), outline=colour, width=line)
        tags.append((tag, (round(place[0]), round(place[1]))))
    for tag, corner in tags:
        picture.paste(tag, corner)
    return picture


def _free_place(box: Boxes, size: tuple[int, int], bounds: tuple[int, int], taken: Boxes) -> Boxes:
    """(4,): the nearest place that covers the least. Beside comes first, since signs stack."""
    (left, top, right, bottom), (width, height) = box, size
    gap, middle = height / 4, (top + bottom - height) / 2
    corners = [
        corner
        for shift in np.arange(8) * (height + 2)
        for corner in (
            (right + gap, middle - shift),
            (left - gap - width, middle - shift),
            (right + gap, middle + shift),
            (left - gap - width, middle + shift),
            (left, top - gap - height - shift),
            (left, bottom + gap + shift),
        )
    ]
    inside = np.clip(corners, 0, np.subtract(bounds, size).clip(min=0)).round()
    places = np.concatenate([inside, inside + size], 1)
    return places[intersections(places, taken).sum(1).round().argmin()]
