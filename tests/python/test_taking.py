from itertools import product

import numpy as np
import pytest

from .comparing import agree, sample
from .samples import assorted


@pytest.mark.parametrize("mode", ["raise", "wrap", "clip"])
def test_take(mode):
    for x, indices, axis in product(assorted(), [0, [[2, -1]], [], np.uint8([70])], [None, -1]):
        agree(np.take, x, indices, axis, mode=mode)


def test_take_with_options():
    x = sample("f8", 3, 4)
    agree(np.take, x, [0, 2], 0, np.zeros((2, 4)))
    agree(np.take, x, np.array([True, False]))
    agree(np.take, x, np.ones(2))
    agree(np.take, x, [0], mode="nearest")


def test_along_an_axis():
    for x, axis in product(assorted()[:7] + assorted()[8:], [0, -1]):
        order = np.argsort(x, axis)
        agree(np.take_along_axis, x, order, axis)
        agree(np.put_along_axis, x, order, np.sort(x, axis)[::-1], axis)
    x = sample("f8", 3, 4)
    for indices, axis in product([[[0, -1]], [[9]], [1, 11], [[0.0]], [[0], [1]]], [None, 0, 1]):
        agree(np.take_along_axis, x, np.array(indices), axis)
        agree(np.put_along_axis, x, np.array(indices), 9, axis)


@pytest.mark.parametrize("mode", ["raise", "wrap", "clip"])
def test_put(mode):
    arrays = [sample("i2", 3, 4), sample("f8", 4, 3).T, sample("f8", 0)]
    for x, indices, values in product(arrays, [1, [0, -2, 5, 0], [[40]]], [9, [7, 8], np.arange(9.0)]):
        agree(np.put, x, indices, values, mode)


def test_putmask():
    for x, values in product([sample("i4", 3, 4), sample("f8", 4, 3).T], [9, [7, 8], np.arange(12.0).reshape(3, 4)]):
        for mask in (sample("?", 3, 4), sample("i1", 12), sample("?", 4)):
            agree(np.putmask, x, mask, values)


def test_compress_and_extract():
    for x, condition in product(assorted(), [[0, 2], [True, False, True, False, False], [[1]]]):
        agree(np.extract, condition, x)
        agree(np.compress, condition, x, -1)


@pytest.mark.parametrize("mode", ["raise", "wrap", "clip"])
def test_choose(mode):
    choices = [sample("f4", 3, 4), [sample("i1", 4), 5, sample("i1", 3, 1)], sample("i8", 3)]
    for picks, each in product([np.array(1), np.array([[2], [0], [1]]), sample("i4", 4), sample("?", 4)], choices):
        agree(np.choose, picks, each, mode=mode)
