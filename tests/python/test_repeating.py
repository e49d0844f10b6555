from itertools import product

import numpy as np
import pytest

import ndops

from .comparing import agree, sample
from .samples import assorted


def test_tile_and_resize():
    for x, shape in product(assorted(), [2, 0, (), (2, 1), (1, 3, 1, 2), (7, 5)]):
        agree(np.tile, x, shape)
        agree(np.resize, x, shape)
    agree(np.tile, np.ones(2), -1)
    agree(np.resize, np.ones(2), -1)


def test_repeat():
    for x, counts, axis in product(assorted(), [2, 0, [3], [1, 0, 2], np.uint8([1, 2, 0, 1])], [None, 0, -1]):
        agree(np.repeat, x, counts, axis)
    for counts in (-1, [1, -1, 1], [[1, 1, 1]], np.ones(3)):
        agree(np.repeat, sample("f8", 3), counts)


def test_roll():
    for x, shift, axis in product(assorted(), [1, -14, (1, 2)], [None, -1, (0, 1), (0, 0)]):
        agree(np.roll, x, shift, axis)


@pytest.mark.parametrize("function", [np.tile, np.repeat, np.roll, np.resize])
def test_the_result_is_a_copy(function):
    x = ndops.ones(1)
    assert not np.shares_memory(function(x, 1), x)
