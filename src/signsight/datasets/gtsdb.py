"""GTSDB: numbered scenes, and a gt.txt that boxes the signs of GTSRB's 43 classes."""

from collections import defaultdict

import numpy as np

from signsight.catalog import GTSRB, Label
from signsight.datasets.scenes import MarkedScene
from signsight.datasets.tree import Tree, base_name, parent
from signsight.images import is_picture
from signsight.tables import read_table

LAYOUT = "GTSDB"
_SIZE = 1360, 800
_FIRST_TEST_SCENE = 600
_COLUMNS = ("file", "left", "top", "right", "bottom", "class")


def read(tree: Tree) -> tuple[tuple[Label, ...], list[MarkedScene]] | None:
    tables = tree.named("gt.txt")
    if not tables:
        return None
    marks = defaultdict(set)  # The official file repeats a line.
    for row in read_table(tree.files[tables[0]](), tables[0], ["file"], unnamed=_COLUMNS):
        marks[row["file"].partition(".")[0]].add(tuple(int(row[key]) for key in _COLUMNS[1:]))
    scenes = []
    for name in filter(is_picture, tree.files):
        stem = base_name(name).partition(".")[0]
        if parent(name) == parent(tables[0]) and stem.isdecimal():
            rows = np.array(sorted(marks[stem]), np.int64).reshape(-1, 5)
            # gt.txt gives the last pixel inside the box, not the edge behind it.
            boxes = (rows[:, :4] + np.array([0, 0, 1, 1])) / np.tile(_SIZE, 2)
            split = "train" if int(stem) < _FIRST_TEST_SCENE else "test"
            scenes.append(MarkedScene(name, tree.files[name], split, boxes, rows[:, 4]))
    return GTSRB, scenes
