"""Which pictures an epoch shows, and how often."""

import numpy as np
import torch
from numpy.typing import NDArray

from signsight.datasets.dataset import Dataset, Ids
from signsight.images import Pixels
from signsight.runs.recipe import Data, Recipe
from signsight.training.augmentation import augment, effects, to_batch, to_pixels


def filled(dataset: Dataset, recipe: Recipe) -> tuple[Pixels, Ids]:
    """The training pictures and their classes, with rare classes filled up by copies.

    Where augmentation applies to the fill, the copies share the effects out equally, one each.
    """
    train = dataset.split("train")
    originals = _to_copy(train.class_ids, recipe.data.fill_to)
    if not len(originals):
        return train.pictures, train.class_ids
    pictures, class_ids = train.pictures[originals], train.class_ids[originals]
    if recipe.augmentation.applies_to == "fill":
        alone = list(effects(recipe.augmentation).values())
        for index, effect in enumerate(alone):
            share = torch.arange(len(pictures))[index :: len(alone)]
            for part in (part.numpy() for part in share.split(1024) if len(part)):
                batch, ids = to_batch(pictures[part]), torch.from_numpy(class_ids[part])
                batch, ids = augment(batch, ids, effect, dataset.labels)
                pictures[part], class_ids[part] = to_pixels(batch), ids.numpy()
    return np.concatenate([train.pictures, pictures]), np.concatenate([train.class_ids, class_ids])


def _to_copy(class_ids: Ids, fill_to: int) -> Ids:
    copies = []
    for class_id in np.unique(class_ids):
        members = np.flatnonzero(class_ids == class_id)
        shuffled = members[torch.randperm(len(members)).numpy()]
        copies.append(np.resize(shuffled, max(0, fill_to - len(members))))
    return np.concatenate(copies)


def showings(class_ids: Ids, settings: Data) -> NDArray[np.float64]:
    """How often an epoch shows each picture, on average."""
    weights = np.bincount(class_ids)[class_ids].astype(float) ** -settings.balance
    return weights * max(len(class_ids), settings.least_per_epoch) / weights.sum()


def examples(class_ids: Ids, each: int, random: np.random.Generator) -> Ids:
    """The indices of up to `each` pictures of every class."""
    members = (np.flatnonzero(class_ids == class_id) for class_id in np.unique(class_ids))
    return np.concatenate([random.permutation(indices)[:each] for indices in members])


def epoch_order(expected: NDArray[np.float64]) -> Ids:
    """Shuffled indices in which each picture stands its expected number of times, rounded up or
    down. Drawing with replacement would instead miss a third of the pictures in each epoch."""
    shuffled = torch.randperm(len(expected)).numpy()
    points = np.arange(round(expected.sum())) + 0.5
    picks = shuffled[np.searchsorted(expected[shuffled].cumsum(), points)]
    return picks[torch.randperm(len(picks)).numpy()]
