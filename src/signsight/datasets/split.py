"""Hold validation pictures out of a training split, which is used up in doing so."""

import hashlib
import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from signsight.catalog import Label
from signsight.datasets.dataset import Split
from signsight.datasets.sameness import with_signs_as_tracks


def by_track(train: Split, labels: Sequence[Label]) -> tuple[Split, Split]:
    """Hold out a tenth of each class's tracks, rounded up, but never a class's only track.

    The 30 frames of a track show one physical sign, so a track never straddles the split. The
    choice follows from classes and tracks alone, not from a seed, the layout or file order.
    """
    held = np.zeros(len(train), bool)
    for class_id in np.unique(train.class_ids):
        members = train.class_ids == class_id
        tracks, lengths = np.unique(train.tracks[members], return_counts=True)
        # Tracks that lack frames come last, which gives GTSRB its well-known split sizes.
        short = lengths < np.median(lengths)
        # The ids of a user's classes shift when one is added; their names do not.
        key = class_id if labels[class_id].code else labels[class_id].name
        lots = [hashlib.sha256(f"{key}/{track}".encode()).hexdigest() for track in tracks]
        count = min(math.ceil(len(tracks) / 10), len(tracks) - 1)
        held[members] = np.isin(
            train.tracks[members], tracks[np.lexsort((np.array(lots), short))[:count]]
        )
    return _parted(train, held)


def by_sign(train: Split) -> tuple[Split, Split]:
    """For few pictures: hold out a twentieth of each class's signs, rounded down.

    Pictures whose names or pixels show that they are of one physical sign stay together.
    """
    train = with_signs_as_tracks(train)
    held = np.zeros(len(train), bool)
    for class_id in np.unique(train.class_ids):
        members = train.class_ids == class_id
        tracks = np.unique(train.tracks[members]).tolist()
        tracks.sort(key=lambda track: hashlib.sha256(track.encode()).digest())
        held[members] = np.isin(train.tracks[members], tracks[: len(tracks) // 20])
    return _parted(train, held)


def by_frame(train: Split, validation: Split) -> tuple[Split, Split]:
    """Deal the pictures out again at random. This leaks tracks, and exists to measure that leak."""
    both = Split.joined([train, validation])
    chosen = np.random.default_rng(0).permutation(len(both)) < len(validation)
    return both.select(~chosen), both.select(chosen)


def _parted(split: Split, held: NDArray[np.bool_]) -> tuple[Split, Split]:
    """The kept pictures move up within their array, since a copy would double the memory."""
    validation, kept = split.select(held), np.flatnonzero(~held)
    for start in range(0, len(kept), 4096):
        part = kept[start : start + 4096]
        split.pictures[start : start + len(part)] = split.pictures[part]
    rest = {name: array[kept] for name, array in split.arrays().items() if name != "pictures"}
    return Split(split.pictures[: len(kept)], **rest), validation
