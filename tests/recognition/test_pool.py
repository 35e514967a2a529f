import time
from itertools import count, islice

import pytest

from signsight.recognition.pool import in_order


def test_results_keep_their_order_however_long_each_takes():
    def work(number):
        time.sleep(number % 3 / 500)
        return -number

    assert list(in_order(work, range(30), 3)) == [-number for number in range(30)]


def test_only_a_few_items_are_read_ahead():
    endless = count()
    assert list(islice(in_order(str, endless, 2), 5)) == list("01234")
    assert next(endless) <= 5 + 2


def test_a_failure_comes_in_its_turn():
    results = in_order(int, ["1", "2", "x", "4"], 3)
    assert list(islice(results, 2)) == [1, 2]
    with pytest.raises(ValueError, match="'x'"):
        next(results)
