import pytest

from signsight.catalog import GTSRB
from signsight.evaluation.average_precision import Fault, measure_boxes, measure_classes
from signsight.evaluation.matching import Detection, Truth

LABELS = dict(enumerate(GTSRB))
THIRTY, FIFTY, STOP, CAUTION = (GTSRB[class_id].name for class_id in (1, 2, 14, 18))
HERE, THERE = (0, 0, 20, 20), (50, 50, 90, 90)


def measure(truths, detections):
    return measure_classes(2, truths, detections, LABELS, 0.5)


def test_average_precision_ranks_and_recall_has_a_threshold():
    result = measure(
        [Truth("a", HERE, STOP), Truth("b", HERE, STOP)],
        [
            Detection("a", HERE, STOP, 0.9),
            Detection("a", (1, 1, 20, 20), STOP, 0.8),
            Detection("b", HERE, STOP, 0.3),
        ],
    )
    assert result.mean_average_precision == pytest.approx((51 + 50 * 2 / 3) / 101)
    assert (result.count, result.recall, result.classes[14].false_alarms) == (2, 0.5, 1)
    assert result.misses == (Fault("b", HERE, STOP, STOP, 0.3),)
    assert result.false_alarms == (Fault("a", (1, 1, 20, 20), STOP, STOP, 0.8),)
    assert result.category_mean_average_precision is None


@pytest.mark.parametrize(("bottom", "expected"), [(10.1, 1), (9.9, 0)])
def test_a_match_takes_half_of_the_union(bottom, expected):
    result = measure([Truth("a", HERE, STOP)], [Detection("a", (0, 0, 20, bottom), STOP, 0.9)])
    assert result.mean_average_precision == pytest.approx(expected)
    assert (result.recall, len(result.false_alarms)) == (expected, 1 - expected)


def test_a_misread_limit_is_right_for_its_category_and_other_stays_out_of_the_mean():
    result = measure(
        [Truth("a", HERE, THIRTY), Truth("a", THERE, CAUTION), Truth("b", HERE, STOP)],
        [Detection("a", HERE, FIFTY, 0.9), Detection("a", THERE, CAUTION, 0.9)],
    )
    assert result.mean_average_precision == pytest.approx(1 / 3)
    assert {one.name: one.average_precision for one in result.categories} == pytest.approx(
        {"prohibitory": 1, "danger": 1, "mandatory": None, "other": 0}
    )
    assert result.category_mean_average_precision == pytest.approx(1)
    assert result.false_alarms == (Fault("a", HERE, THIRTY, FIFTY, 0.9),)


def test_unmarked_classes_and_crowds_are_no_false_alarms():
    result = measure(
        [Truth("a", HERE, STOP), Truth("a", THERE, STOP, is_crowd=True)],
        [
            Detection("b", HERE, "Parking", 0.99),
            Detection("a", (50, 50, 60, 60), STOP, 0.95),
            Detection("a", (70, 70, 80, 80), STOP, 0.95),
            Detection("a", HERE, STOP, 0.6),
        ],
    )
    assert (result.count, result.recall, result.false_alarms) == (1, 1, ())
    assert result.mean_average_precision == pytest.approx(1)


def test_nothing_detected_scores_zero():
    result = measure([Truth("a", HERE, STOP), Truth("a", THERE, STOP)], [])
    assert (result.mean_average_precision, result.recall) == (0, 0)
    assert [miss.xyxy for miss in result.misses] == [THERE, HERE]


def test_boxes_alone_claim_nothing_about_classes():
    truths = [Truth("a", HERE, "cat"), Truth("b", THERE, "dog")]
    result = measure_boxes(2, truths, [Detection("a", HERE, None, 0.9)], 0.5)
    assert result.any_sign.average_precision == pytest.approx(51 / 101)
    assert (result.mean_average_precision, result.classes, result.recall) == (None, (), 0.5)
