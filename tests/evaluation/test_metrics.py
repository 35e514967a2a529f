import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import softmax

from signsight.catalog import Label
from signsight.evaluation.calibration import fit_temperature
from signsight.evaluation.metrics import measure

LABELS = [Label(name) for name in "abcd"]


def scored(rows, truth, among=(0, 1, 2, 3)):
    names = np.arange(len(truth)).astype(str)
    return measure(np.array(rows), np.array(truth), LABELS, list(among), names)


def test_a_worked_example():
    rows = [[0.9, 0.1, 0, 0], [0.3, 0.7, 0, 0], [0, 1, 0, 0], [0.9, 0, 0.1, 0]]
    result = scored(rows, [0, 0, 1, 2])
    assert (result.count, result.errors, result.accuracy) == (4, 2, 0.5)
    assert result.accuracy_interval == pytest.approx((0.15004, 0.84996), abs=1e-5)
    assert [(c.precision, c.recall) for c in result.classes] == [
        (0.5, 0.5),
        (0.5, 1),
        (None, 0),
        (None, None),
    ]
    assert (result.mean_precision, result.mean_recall) == pytest.approx((1 / 3, 0.5))
    assert result.confusion[0] == (1, 1, 0, 0)
    assert [(m.source, m.true_name, m.predicted_name) for m in result.mistakes] == [
        ("3", "c", "a"),
        ("1", "a", "b"),
    ]
    assert result.calibration_error == pytest.approx((2 * 0.4 + 0.7) / 4)
    assert [score.name for score in result.ranked()] == ["c", "a", "b"]


def test_the_answer_is_among_the_data_sets_own_classes():
    assert scored([[0.7, 0.1, 0, 0.2]], [3], among=[1, 3]).accuracy == 1


@given(st.integers(1, 60), st.integers(0, 1000))
def test_the_figures_agree_with_each_other(count, seed):
    random = np.random.default_rng(seed)
    result = scored(random.dirichlet([1] * 4, count), random.integers(4, size=count))
    assert np.sum(result.confusion) == count == sum(one.count for one in result.reliability)
    assert np.trace(result.confusion) == count - result.errors
    assert result.accuracy_interval[0] <= result.accuracy <= result.accuracy_interval[1]


@pytest.mark.parametrize("temperature", [0.5, 3])
def test_a_known_temperature_is_recovered(temperature):
    random = np.random.default_rng(0)
    logits = random.normal(0, 2, (5000, 5))
    truth = (logits + random.gumbel(size=logits.shape)).argmax(1)
    assert fit_temperature(logits * temperature, truth) == pytest.approx(temperature, rel=0.05)


def test_a_few_right_answers_do_not_make_a_model_certain():
    logits = np.eye(4) * 3
    confidence = softmax(logits / fit_temperature(logits, np.arange(4)), axis=1).max()
    assert confidence == pytest.approx(0.875, abs=0.01)
