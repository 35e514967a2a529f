import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from signsight.catalog import GTSRB
from signsight.datasets.loading import load_dataset
from signsight.runs.recipe import Augmentation, Data, load_recipe
from signsight.training import sampling
from signsight.training.augmentation import augment

EFFECTS = [name for name in Augmentation.model_fields if name != "applies_to"]


@pytest.fixture
def batch():
    torch.manual_seed(0)
    return torch.rand(43, 3, 32, 32) * 200


def test_a_mirrored_picture_gets_the_mirrored_class_or_stays(batch):
    pictures, class_ids = augment(batch, torch.arange(43), Augmentation(mirror=1), GTSRB)
    assert class_ids[[14, 17, 33, 34, 38]].tolist() == [14, 17, 34, 33, 39]
    for index, label in enumerate(GTSRB):
        expected = batch[index] if label.mirror is None else batch[index].flip(2)
        assert torch.equal(pictures[index], expected)


@pytest.mark.parametrize("name", EFFECTS)
def test_each_effect_changes_pictures_and_stays_in_range(batch, name):
    settings = Augmentation(**{name: {"inset": (-2, 1), "rotation": 15}.get(name, 0.2)})
    before = batch.clone()
    pictures, _ = augment(batch, torch.arange(43), settings, GTSRB)
    assert torch.equal(batch, before)
    assert pictures.shape == batch.shape
    assert (pictures - batch).abs().max() > 10
    assert 0 <= pictures.min() <= pictures.max() <= 255


def test_a_vanishing_warp_changes_nothing(batch):
    pictures, _ = augment(batch, torch.arange(43), Augmentation(rotation=1e-6, affine=1e-9), GTSRB)
    assert torch.allclose(pictures, batch, atol=0.01)


def test_a_shift_stays_within_its_share_of_the_side():
    torch.manual_seed(0)
    dot = torch.zeros(200, 3, 32, 32)
    dot[:, :, 16, 16] = 255
    pictures, _ = augment(dot, torch.zeros(200, dtype=int), Augmentation(shift=0.125), GTSRB)
    columns = pictures.sum((1, 2)).argmax(1)
    assert (columns.min(), columns.max()) == (12, 20)


def test_filling_adds_changed_copies_up_to_the_count():
    dataset = load_dataset("drawn", 32)
    train = dataset.split("train")
    torch.manual_seed(0)
    recipe = load_recipe("lenet-dropout").override({"data.fill_to": 100})
    pictures, class_ids = sampling.filled(dataset, recipe)
    assert set(np.bincount(class_ids)) == {100}
    assert np.array_equal(pictures[: len(train)], train.pictures)
    assert len({picture.tobytes() for picture in pictures}) > 0.98 * len(pictures)


@given(st.lists(st.integers(1, 40), min_size=1, max_size=6), st.floats(0, 1), st.integers(0, 300))
def test_an_epoch_shows_each_picture_about_as_often_as_due(counts, balance, least):
    class_ids = np.repeat(np.arange(len(counts)), counts)
    expected = sampling.showings(class_ids, Data(balance=balance, least_per_epoch=least))
    order = sampling.epoch_order(expected)
    assert len(order) == max(len(class_ids), least)
    assert np.abs(np.bincount(order, minlength=len(class_ids)) - expected).max() < 1 + 1e-6


def test_full_balance_makes_the_classes_equal():
    class_ids = np.array([0] * 9 + [1])
    assert np.bincount(class_ids, sampling.showings(class_ids, Data(balance=1))) == pytest.approx(
        [5, 5]
    )
