"""Find where signs may be, whatever their class and size."""

import math
from collections.abc import Callable, Iterator

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from signsight.boxes import Boxes, centres, overlaps, sizes
from signsight.files import PathLike
from signsight.images import Pixels, resize
from signsight.recognition.session import Runtime, open_model

STRIDE = 8
SIZES = (12, 76)
"""The signs that the network itself finds, by their longer edge."""
GREY = 128

_STEP = 3
"""Each copy of the picture is this many times smaller than the one before."""
_TILE, _RIM = 1536, 64
_MOST_CELLS = 4000

Network = Callable[[Pixels], NDArray[np.float32]]
"""(height, width, 3) in, with sides that are multiples of 16; (rows, columns, 5) out."""


class Detector:
    def __init__(self, model: PathLike = "shipped", runtime: Runtime | None = None) -> None:
        self._session = open_model(model, "detector", runtime)

    def find(self, picture: Image.Image, least_score: float) -> tuple[Boxes, Boxes]:
        """(n, 4) boxes and their (n,) scores, from the surest down."""
        copies = pyramid(picture)
        boxes, scores = propose(copies, self._cells, least_score * 2 / 3)
        for start in range(0, len(boxes), 64):
            some = slice(start, start + 64)
            boxes[some], scores[some] = self._look_again(copies, boxes[some], scores[some])
        boxes = boxes.clip(0, picture.size * 2)
        return _merged(np.c_[boxes, scores][(scores >= least_score) & (sizes(boxes).min(1) >= 4)])

    def _look_again(
        self, copies: list[Image.Image], boxes: Boxes, scores: Boxes
    ) -> tuple[Boxes, Boxes]:
        """At the size where the network is most exact, which a coarse copy seldom shows."""
        reach = 0.85 * sizes(boxes).max(1, keepdims=True)
        windows = np.c_[centres(boxes) - reach, centres(boxes) + reach]
        cells = self._session.run(np.array([_window(copies, box) for box in windows]))
        rows, columns = np.indices(cells.shape[:3])[1:].reshape(2, -1)
        seen = _placed(cells.reshape(-1, 5), rows, columns, (0, 0)).reshape(len(boxes), -1, 5)
        found = seen[..., :4] * reach[:, None] / 32 + np.tile(windows[:, None, :2], 2)
        fits = [overlaps(box[None], cell)[0] > 0.4 for box, cell in zip(boxes, found, strict=True)]
        second = seen[..., 4] * fits
        # The first box has a faint vote, so that it stands where the second look sees nothing.
        weights = np.c_[second, np.full(len(boxes), 0.05)][..., None] ** 4
        voted = (weights * np.concatenate([found, boxes[:, None]], 1)).sum(1) / weights.sum(1)
        return voted, (scores + second.max(1)) / 2

    def find_subjects(self, thumbnails: Pixels) -> tuple[Boxes, Boxes]:
        """The surest box of each of (n, size, size, 3), in shares of the side, and its score."""
        if thumbnails.shape[1] not in range(32, 49):
            thumbnails = np.array([resize(Image.fromarray(t), 48) for t in thumbnails])
        count, size = thumbnails.shape[:2]
        mat = (64 - size) // 2
        matted = np.full((count, 64, 64, 3), GREY, np.uint8)
        matted[:, mat : mat + size, mat : mat + size] = thumbnails
        cells = self._session.run(matted)
        # Small signs have their say later, on the picture at its full size.
        scores = (cells[..., 0] * (cells[..., 3:].max(3) > 0.4 * size)).reshape(count, -1)
        rows, columns = np.unravel_index(scores.argmax(1), cells.shape[1:3])
        best = _placed(cells[np.arange(count), rows, columns], rows, columns, (-mat, -mat))
        return (best[:, :4] / size).clip(0, 1), scores.max(1)

    def _cells(self, pixels: Pixels) -> NDArray[np.float32]:
        return self._session.run(pixels[None])[0]


def pyramid(picture: Image.Image) -> list[Image.Image]:
    """The picture and ever smaller copies, until the network could find a sign that fills one."""
    copies = [picture]
    while max(copies[-1].size) > 0.85 * SIZES[1]:
        copies.append(copies[-1].reduce(_STEP))
    return copies


def propose(copies: list[Image.Image], network: Network, least_score: float) -> tuple[Boxes, Boxes]:
    found = []
    for depth, level in enumerate(copies):
        scale = _STEP**depth
        for pixels, corner, core in _tiles(level):
            cells = network(pixels)
            rows, columns = np.nonzero(cells[..., 0] >= least_score)
            cells = _placed(cells[rows, columns], rows, columns, corner)
            middles = centres(cells[:, :4])
            is_own = ((middles >= core[:2]) & (middles < core[2:])).all(1)
            # The copy before this one showed the small signs more sharply.
            cells = cells[is_own & (sizes(cells[:, :4]).max(1) > 19 * (scale > 1))]
            cells[:, :4] *= scale
            found.append(cells)
    boxes, scores = _merged(np.concatenate(found))
    boxes = boxes.clip(0, copies[0].size * 2)
    kept = sizes(boxes).min(1) >= 4
    return boxes[kept], scores[kept]


def _tiles(picture: Image.Image) -> Iterator[tuple[Pixels, tuple[int, int], Boxes]]:
    """Overlapping parts, so that memory stays small: pixels, corner, and the box it answers for."""
    width, height = picture.size
    if max(width, height) <= _TILE + 384:
        mat = 16 if min(width, height) < 256 else 0
        yield _matted(picture, mat), (-mat, -mat), np.array([0, 0, width, height], float)
        return
    for top in range(0, height, _TILE // 2):
        for left in range(0, width, _TILE):
            core = np.array([left, top, left + _TILE, top + _TILE // 2], float)
            box = (
                (core + _RIM * np.array([-1, -1, 1, 1]))
                .clip(0, (width, height) * 2)
                .astype(int)
                .tolist()
            )
            yield _matted(picture.crop(box), 0), (box[0], box[1]), core


def _window(copies: list[Image.Image], box: Boxes) -> Pixels:
    """A square part, which may reach beyond the picture, at 64 pixels a side."""
    depth = min(int(math.log(max(1, (box[2] - box[0]) / 56), _STEP)), len(copies) - 1)
    picture, box = copies[depth], box / _STEP**depth
    inside = box.clip(0, picture.size * 2)
    place = ((inside - np.tile(box[:2], 2)) * 64 / (box[2] - box[0])).round().astype(int)
    left, top, right, bottom = place.tolist()
    pixels = np.full((64, 64, 3), GREY, np.uint8)
    if right > left and bottom > top:
        size, part = (right - left, bottom - top), tuple(inside.tolist())
        pixels[top:bottom, left:right] = np.asarray(
            picture.resize(size, Image.Resampling.BILINEAR, part)
        )
    return pixels


def _matted(picture: Image.Image, mat: int) -> Pixels:
    width, height = (-(-(length + 2 * mat) // 16) * 16 for length in picture.size)
    if (width, height) == picture.size:
        return np.asarray(picture)
    canvas = Image.new("RGB", (width, height), (GREY,) * 3)
    canvas.paste(picture, (mat, mat))
    return np.asarray(canvas)


def _placed(
    cells: Boxes, rows: NDArray[np.intp], columns: NDArray[np.intp], corner: tuple[int, int]
) -> Boxes:
    """(n, 5) as the network gives them in, (n, 5) box and score out."""
    middles = (np.stack([columns, rows], 1) + 0.5) * STRIDE + corner + cells[:, 1:3]
    return np.concatenate([middles - cells[:, 3:] / 2, middles + cells[:, 3:] / 2, cells[:, :1]], 1)


def _merged(cells: Boxes) -> tuple[Boxes, Boxes]:
    """Cells that agree on a box vote on it together, which is more exact than the surest alone."""
    cells = cells[np.argsort(-cells[:, 4], kind="stable")[:_MOST_CELLS]]
    boxes, scores = [], []
    while len(cells):
        overlap = overlaps(cells[:1, :4], cells[:, :4])[0]
        overlap[0] = 1
        weights = cells[:, 4] ** 2 * (overlap > 0.6)
        boxes.append(weights @ cells[:, :4] / weights.sum())
        scores.append(cells[0, 4])
        cells = cells[overlap < 0.45]
    return np.reshape(boxes, (-1, 4)), np.array(scores)
