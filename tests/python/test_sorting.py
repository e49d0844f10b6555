from itertools import product

import numpy as np
import pytest

import ndops

from .comparing import agree, assert_same, sample
from .samples import SPECIAL, assorted


@pytest.mark.parametrize("function", [np.sort, np.argsort])
def test_sorts(function):
    for x, axis in product([*assorted(), SPECIAL], [None, 0, -1, 3]):
        agree(function, x, axis, stable=True)
    agree(function, SPECIAL, kind="mergesort")
    agree(function, SPECIAL, kind="bubble")
    agree(function, SPECIAL, kind="stable", stable=True)


def test_partitions():
    x = ndops.asarray(sample("f4", 6, 9))
    for kth, axis in product([2, -1, [1, 4]], [None, 0, 1]):
        expected = np.sort(np.asarray(x), axis).take(kth, axis)
        assert_same(np.partition(x, kth, axis).take(kth, axis), expected)
        assert_same(np.take_along_axis(x, np.argpartition(x, kth, axis), axis).take(kth, axis), expected)
    for function, kth in product([np.partition, np.argpartition], [9, -10, 1.0, [[1]]]):
        agree(function, np.asarray(x), kth)


def test_lexsort():
    for axis in (0, -1):
        agree(np.lexsort, (sample("f4", 5, 20), sample("?", 5, 20), sample("i1", 5, 20) // 4), axis)
    agree(np.lexsort, sample("i8", 3, 30) // 3)
    agree(np.lexsort, sample("i8", 3))
    agree(np.lexsort, (SPECIAL, SPECIAL[1:]))
