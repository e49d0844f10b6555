from itertools import product

import numpy as np
import pytest

import ndops

from .comparing import SOME_DTYPES, agree, agree_by_name, sample
from .samples import assorted


@pytest.mark.parametrize("function", [np.concatenate, np.stack])
def test_along_an_axis(function):
    for x, axis in product(assorted(), [0, 1, -1, 3]):
        agree(function, [x, x, x], axis)
        agree(function, (x, x.astype("f4")), axis)
    x = sample("f8", 2, 3)
    for arrays in ([], x, [x, x.T], [x, x[0]], [x, x.tolist()], [x, x[:1]]):
        agree(function, arrays) if len(arrays) else agree_by_name(function.__name__, arrays)


@pytest.mark.parametrize("function", [np.vstack, np.hstack, np.dstack, np.column_stack])
def test_stacks(function):
    for x in assorted():
        agree(function, [x, x.astype("i2")])


def test_dtypes_and_outputs():
    for first, second in product(SOME_DTYPES, repeat=2):
        x = abs(sample(first, 3))
        agree(np.concatenate, [x, sample(second, 2)])
        agree(np.concatenate, [x, x], dtype=second)
        agree(np.concatenate, [x, x], out=np.zeros(6, second), casting="unsafe")
    x = sample("i1", 2, 2)
    agree(np.concatenate, [x, 3, x.T], axis=None)
    agree(np.concatenate, [x, x], out=np.zeros((2, 4), "i1"))
    agree(np.concatenate, [x, x], out=np.zeros((4, 2), "i1"), dtype="i1")
    agree(np.stack, [x, x], -1, np.zeros((2, 2, 2)))


def test_an_output_may_overlap_the_pieces():
    x = ndops.arange(6)
    assert np.concatenate([x[3:], x[:3]], out=x).tolist() == [3, 4, 5, 0, 1, 2]


def test_append():
    for x, axis in product(assorted(), [None, 0, -1]):
        agree(np.append, x, x, axis)
        agree(np.append, x, 1, axis)


PLACES = [0, -1, 3, 9, [1], [2, 0, 2, -1], [], [0, 9], slice(1, None, 2), slice(None, None, -1), np.int8([2, 1])]
PLACES += [np.array([True, False, True]), [[0, 1]]]


@pytest.mark.parametrize("obj", PLACES, ids=str)
def test_insert_and_delete(obj):
    for x, axis in product([sample("f8"), sample("i4", 3), sample("f4", 3, 4), sample("?", 4, 2, 3).T], [None, 0, -1]):
        agree(np.delete, x, obj, axis)
        for values in (7, [7.5, 8, 9], np.arange(4), [[1], [2], [3]]):
            agree(np.insert, x, obj, values, axis)
