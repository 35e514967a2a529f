"""Figures that are made of pictures: samples, mistakes, previews, feature maps, the heat map."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib import colormaps
from numpy.typing import NDArray
from PIL import Image, ImageDraw

from signsight import drawing
from signsight.datasets.dataset import Dataset, Split
from signsight.datasets.scenes import MarkedScene
from signsight.evaluation.average_precision import Fault
from signsight.evaluation.metrics import Evaluation
from signsight.images import Pixels
from signsight.recognition.results import Box

_MOST_CLASSES = 120
_ROW_MAPS = 12
_MOST_MAPS = 128


def _tile(pixels: Pixels, side: int) -> Image.Image:
    return drawing.thumbnail(Image.fromarray(pixels), side)


def samples(dataset: Dataset, split: Split) -> Image.Image:
    """Three pictures of each class, the same ones every time."""
    random, cells = np.random.default_rng(0), []
    for class_id in np.unique(split.class_ids)[:_MOST_CLASSES]:
        chosen = random.permutation(np.flatnonzero(split.class_ids == class_id))[:3]
        strip = drawing.sheet([_tile(split.pictures[i], 64) for i in chosen], 3, gap=2)
        lines = drawing.wrapped(f"{class_id}  {dataset.labels[class_id].name}", 27)
        cells.append(drawing.captioned(strip, lines, 490, size=19))
    return drawing.sheet(cells, 3, gap=12)


def mistakes(result: Evaluation, split: Split) -> Image.Image:
    cells = [
        drawing.captioned(
            _tile(split.pictures[mistake.index], 96),
            [
                (mistake.true_name, drawing.INK),
                (f"read as {mistake.predicted_name}", drawing.RED),
                (f"{mistake.confidence:.1%}, {mistake.source.rpartition('/')[2]}", drawing.GREY),
            ],
            700,
            size=20,
        )
        for mistake in result.mistakes
    ]
    return drawing.sheet(cells, 2, gap=12)


def faults(
    shown: Sequence[Fault], scenes: Mapping[str, MarkedScene], *, missed: bool
) -> Image.Image:
    """Misses or false alarms, each in its surroundings."""
    cells, colour = [], "#ffd400" if missed else "#ff30c0"
    for fault in shown:
        if fault.confidence is None:
            reading = "no detection fits"
        elif fault.predicted_name:
            reading = f"{fault.confidence:.0%}: {fault.predicted_name}"
        else:
            reading = f"{fault.confidence:.0%}: a sign"
        left, top, right, bottom = fault.xyxy
        place = f"{right - left:.0f}x{bottom - top:.0f} in {fault.source.rpartition('/')[2]}"
        lines = [
            (fault.true_name or "no mark fits", drawing.INK),
            (reading, drawing.RED),
            (place, drawing.GREY),
        ]
        tile = _close_up(scenes[fault.source].load(), fault.xyxy, colour)
        cells.append(drawing.captioned(tile, lines, 700, size=20))
    return drawing.sheet(cells, 2, gap=12)


def _close_up(picture: Image.Image, box: Box, colour: str, side: int = 144) -> Image.Image:
    corners = np.reshape(box, (2, 2))
    reach = max(8, round(np.ptp(corners, axis=0).max()))
    left, top = (corners.mean(0) - reach).round().astype(int).tolist()
    tile = drawing.fitted(picture.crop((left, top, left + 2 * reach, top + 2 * reach)), side)
    outline = (corners - (left, top)) * side / (2 * reach) + [[-2], [1]]
    ImageDraw.Draw(tile).rectangle(outline.ravel().tolist(), outline=colour, width=2)
    return tile


def labelled_rows(rows: Mapping[str, Pixels], side: int = 96) -> Image.Image:
    """Each (n, height, width, 3) as a row, with its title."""
    strips = {
        title: drawing.sheet([_tile(picture, side) for picture in row], len(row), gap=4)
        for title, row in rows.items()
    }
    width = max(strip.width for strip in strips.values()) + 280
    cells = [
        drawing.captioned(strip, drawing.wrapped(title, 26), width, size=20)
        for title, strip in strips.items()
    ]
    return drawing.sheet(cells, 1, gap=2)


def _coloured(maps: NDArray[Any]) -> Pixels:
    """(channels, h, w) to (channels, h, w, 3), each channel over its own range."""
    low, high = maps.min((1, 2), keepdims=True), maps.max((1, 2), keepdims=True)
    if maps.shape[1:] == (1, 1):  # A single value has no range but that of its layer.
        low, high = low.min(), high.max()
    return colormaps["viridis"]((maps - low) / (high - low + 1e-9), bytes=True)[..., :3]


def feature_map_overview(maps: Mapping[str, NDArray[Any]]) -> Image.Image:
    """The first channels of each layer."""
    rows = {
        f"{name} ({layer.shape[1]}x{layer.shape[2]}x{len(layer)})": _coloured(layer)[:_ROW_MAPS]
        for name, layer in maps.items()
    }
    return labelled_rows(rows, side=80)


def feature_map_grid(maps: NDArray[Any]) -> Image.Image:
    """The channels of one layer."""
    tiles = [_tile(channel, 64) for channel in _coloured(maps)[:_MOST_MAPS]]
    return drawing.sheet(tiles, 16, gap=3)


def heat_overlay(picture: Image.Image, seen: Pixels, heat: NDArray[Any]) -> Image.Image:
    """The picture, the model's input, and the heat map laid over the picture."""
    side = 320
    shown = drawing.fitted(picture, side)
    smooth = Image.fromarray(heat.astype(np.float32)).resize(shown.size, Image.Resampling.BICUBIC)
    colours = Image.fromarray(colormaps["inferno"](np.asarray(smooth), bytes=True)[..., :3])
    overlay = Image.blend(shown.convert("L").convert("RGB"), colours, 0.65)
    tiles = [drawing.thumbnail(shown, side), _tile(seen, side), drawing.thumbnail(overlay, side)]
    return drawing.sheet(tiles, 3)
