"""GTSDB: numbered scenes, and a gt.txt that boxes the signs of GTSRB's 43 classes."""

import re
from collections import defaultdict
from collections.abc import Iterable

from signsight import images
from signsight.catalog import GTSRB
from signsight.datasets.scenes import Mark, MarkedScene, SceneListing, as_arrays, same_shape
from signsight.datasets.tree import Tree, base_name, parent
from signsight.errors import SignsightError
from signsight.files import decode_text

LAYOUT = "GTSDB"
_WIDTH, _HEIGHT = _SIZE = 1360, 800
_FIRST_TEST_SCENE = 600
_ROW = re.compile(rb"\.\w{3,4}\W+(\d+[;,\t \"]+){4}\d")


def holds(tree: Tree) -> bool:
    return bool(_tables(tree))


def read(tree: Tree) -> SceneListing:
    scenes: dict[int, MarkedScene] = {}
    marked: set[int] = set()
    # A download may hold the training scenes a second time, with a gt.txt of their own.
    for table in sorted(_tables(tree), key=lambda table: -len(_beside(tree, table))):
        pictures = _beside(tree, table) or ({} if scenes else _below(tree, table))
        marks = _marks(tree, table)
        marked |= marks.keys()
        _check_size(tree, pictures.values(), marks)
        for number, name in pictures.items():
            boxes = as_arrays(marks.get(number, []))
            scene = MarkedScene(name, tree.files[name], _split(number), *boxes, marked_size=_SIZE)
            scenes.setdefault(number, scene)
    missing = {f"{number:05}.ppm": _split(number) for number in sorted(marked - scenes.keys())}
    return SceneListing(GTSRB, [scenes[number] for number in sorted(scenes)], missing)


def _tables(tree: Tree) -> list[str]:
    """Other data sets have a gt.txt too."""
    return [t for t in tree.named("gt.txt") if _beside(tree, t) or _ROW.search(tree.files[t]())]


def _split(number: int) -> str:
    return "train" if number < _FIRST_TEST_SCENE else "test"


def _number(path: str) -> int | None:
    stem = base_name(path).partition(".")[0]
    return int(stem) if re.fullmatch("[0-9]{1,9}", stem) else None


def _numbered(paths: Iterable[str]) -> dict[int, str]:
    """Of a scene in two formats, the original."""
    pictures = sorted(filter(images.is_picture, paths), key=lambda p: p.lower().endswith(".ppm"))
    return {number: path for path in pictures if (number := _number(path)) is not None}


def _beside(tree: Tree, table: str) -> dict[int, str]:
    home = parent(table)
    return _numbered(path for path in tree.files if parent(path) == home)


def _below(tree: Tree, table: str) -> dict[int, str]:
    """The scenes in folders of their own. Those named 00 to 42 hold crops, numbered alike."""
    home, folders = table.removesuffix(base_name(table)), defaultdict(list)
    for path in tree.files:
        if path.startswith(home) and not base_name(parent(path)).isdecimal():
            folders[parent(path)].append(path)
    found: dict[int, str] = {}
    for pictures in map(_numbered, folders.values()):
        if (number := min(pictures.keys() & found.keys(), default=None)) is not None:
            raise SignsightError(
                f"{table} could mean {found[number]} or {pictures[number]}; "
                "move it into the folder of the scenes that it marks"
            )
        found |= pictures
    return found


def _marks(tree: Tree, table: str) -> dict[int, list[Mark]]:
    marks: dict[int, list[Mark]] = defaultdict(list)
    for place, line in enumerate(decode_text(tree.files[table](), table).splitlines(), 1):
        cells = [cell for part in re.split("[;,\t]", line) if (cell := part.strip("\"' \xa0"))]
        is_heading = not marks and not any(map(images.is_picture, cells)) and not _is_row(cells)
        if cells and not is_heading:
            try:
                number, mark = _mark(cells)
            except SignsightError as error:
                raise SignsightError(f"{table}, line {place}: {error}: {line[:80]!r}") from None
            marks[number].append(mark)
    if not marks:
        raise SignsightError(f"{table} has no row of file;left;top;right;bottom;class")
    return marks


def _is_row(cells: list[str]) -> bool:
    return len(cells) > 1 and _number(cells[0]) is not None


def _mark(cells: list[str]) -> tuple[int, Mark]:
    number = _number(cells[0])
    whole = all(re.fullmatch(r"[0-9]{1,9}(\.0*)?", cell) for cell in cells[1:])
    if number is None or len(cells) != 6 or not whole:
        raise SignsightError("expected a numbered file, then left;top;right;bottom;class")
    left, top, right, bottom, class_id = (int(float(cell)) for cell in cells[1:])
    if class_id >= len(GTSRB):
        raise SignsightError(f"GTSDB's classes go from 0 to {len(GTSRB) - 1}")
    if not (left <= right <= _WIDTH and top <= bottom <= _HEIGHT):
        raise SignsightError(f"not a box within GTSDB's {_WIDTH}x{_HEIGHT} pixels")
    # gt.txt gives the last pixel inside the box, not the edge behind it.
    box = left / _WIDTH, top / _HEIGHT, (right + 1) / _WIDTH, (bottom + 1) / _HEIGHT
    return number, (*box, class_id)


def _check_size(tree: Tree, pictures: Iterable[str], marks: dict[int, list[Mark]]) -> None:
    """A shrunk copy is read only if its boxes prove to be the original's, by overshooting it."""
    for name in pictures:
        try:
            size = images.load(tree.files[name]()).size
        except SignsightError:  # It is reported when the scene is needed.
            continue
        reach = max(max(mark[2:4]) for scene in marks.values() for mark in scene) * _WIDTH
        if size != _SIZE and not (same_shape(size, _SIZE) and reach > 1.05 * size[0]):
            raise SignsightError(
                f"{name} has {size[0]}x{size[1]} pixels, not GTSDB's {_WIDTH}x{_HEIGHT}, so it is "
                "unclear what gt.txt measures. Use the original scenes, or the YOLO or COCO layout"
            )
        return
