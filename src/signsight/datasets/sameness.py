"""Which pictures show one physical sign, where the data set does not say."""

import re
from dataclasses import replace

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from signsight.datasets.dataset import Split
from signsight.datasets.folders import track_of
from signsight.images import Pixels

_ALIKE = 0.95
# What copying, exporting and cutting a video into frames add to a name.
_ADDITIONS = re.compile(
    r"(_(jpe?g|png)\.rf\.[a-z0-9]+| ?\(\d+\)|[ _-]+(copy|kopie|aug[a-z]*|edit[a-z]*)( ?\d+)?"
    r"|[_-]f(rame)?[_-]?\d+|(?<=\d)(?<!\d{8})[_-]\d+)+$",  # A date's time is no frame number.
    re.IGNORECASE,
)


def with_signs_as_tracks(split: Split) -> Split:
    """Within a class, join the pictures whose names or pixels show that they are of one sign."""
    tracks = split.tracks.astype(object)
    for class_id in np.unique(split.class_ids):
        members = np.flatnonzero(split.class_ids == class_id)
        names = split.names[members].tolist()
        if all(map(track_of, names)):
            continue
        pairs = [_same(split.tracks[members].tolist()), _alike(split.pictures[members])]
        for keys in (
            [_ADDITIONS.sub("", n.rpartition(".")[0]) for n in names],
            [n.rpartition("/")[0] for n in names],
        ):
            # A stem or a folder that the whole class shares says nothing about single signs.
            pairs += [_same(keys)] if len(set(keys)) > 1 else []
        first, second = np.concatenate(pairs, 1)
        graph = coo_array((np.ones(len(first)), (first, second)), shape=(len(members),) * 2)
        _, groups = connected_components(graph, directed=False)
        tracks[members] = split.tracks[members][np.unique(groups, return_index=True)[1][groups]]
    return replace(split, tracks=tracks.astype(np.str_))


def _same(keys: list[str]) -> np.ndarray:
    """(2, pairs)"""
    _, firsts, groups = np.unique(keys, return_index=True, return_inverse=True)
    return np.stack([firsts[groups], np.arange(len(keys))])


def _alike(pictures: Pixels) -> np.ndarray:
    """(2, pairs) whose coarse pictures correlate, whatever their exposure and compression."""
    count, cell = len(pictures), pictures.shape[1] // 11
    cells = pictures[:, : 11 * cell, : 11 * cell].reshape(count, 11, cell, 11, cell, 3)
    coarse = cells.mean((2, 4), np.float32).reshape(count, -1)
    coarse -= coarse.mean(1, keepdims=True)
    coarse /= np.linalg.norm(coarse, axis=1, keepdims=True) + 1e-6
    pairs = [
        np.stack(np.nonzero(coarse[start : start + 512] @ coarse.T > _ALIKE))
        + np.array([[start], [0]])
        for start in range(0, count, 512)
    ]
    return np.concatenate(pairs, 1)
