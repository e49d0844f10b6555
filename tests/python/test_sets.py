from itertools import product

import numpy as np
import pytest

import ndops

from .comparing import agree, sample
from .samples import SPECIAL, assorted


def test_unique():
    repeats = sample("?", 9, 2, 2).astype("f4")
    for x, axis in product([*assorted()[:7], *assorted()[8:], repeats, SPECIAL], [None, 0, -1]):
        agree(np.unique, x, True, True, True, axis)
        agree(np.unique, x, return_counts=True, axis=axis)
    agree(np.unique, np.array(2), return_inverse=True)
    agree(np.unique, SPECIAL, return_counts=True, equal_nan=False)
    agree(np.unique, SPECIAL, axis=1)


def test_the_standards_forms():
    x = sample("i4", 4, 5)
    for function in (np.unique_all, np.unique_counts, np.unique_inverse):
        agree(function, x)
        assert function(ndops.asarray(x))._fields == function(x)._fields
    agree(np.unique_all, SPECIAL)
    agree(lambda x: np.sort(np.unique_values(x)), SPECIAL)


def test_isin():
    for x, candidates in product([*assorted(), SPECIAL], [1, [], sample("i2", 30) * 2, sample("f8", 4, 3), SPECIAL]):
        agree(np.isin, x, candidates)
    for dtype in ("i8", "u8"):
        low, high = np.iinfo(dtype).min, np.iinfo(dtype).max
        x = np.array([low, low + 3, 0, 5, 2**63 - 1, high - 3, high], dtype)
        for start in (low, high - 9, 2**63 - 10):
            agree(np.isin, x, np.array(range(start, start + 10), dtype))
    agree(np.isin, sample("u1", 9), [-1, 300, 2], invert=True)
    agree(np.isin, SPECIAL, SPECIAL, kind="table")


@pytest.mark.parametrize("function", [np.intersect1d, np.union1d, np.setdiff1d, np.setxor1d])
def test_two_sets(function):
    for x, y in product([sample("i1", 3, 4), sample("i8", 7), sample("f4", 0), SPECIAL], repeat=2):
        agree(function, x, y)


def test_options():
    x, y = np.array([5, 1, 3, 8]), np.array([3, 9, 5])
    for function in (np.intersect1d, np.setdiff1d, np.setxor1d):
        agree(function, x, y, assume_unique=True)
    agree(np.intersect1d, x, y, True, True)
    agree(np.intersect1d, sample("i4", 3, 4), sample("i2", 9), return_indices=True)
