from itertools import product

import numpy as np
import pytest

from .comparing import SOME_DTYPES, agree, sample
from .samples import SPECIAL, assorted


@pytest.mark.parametrize("function", [np.nonzero, np.flatnonzero, np.argwhere])
def test_nonzero(function):
    for x in [*assorted(), SPECIAL, np.zeros((2, 2)), np.array(0)]:
        agree(function, x)


@pytest.mark.parametrize("side", ["left", "right", "middle"])
def test_searchsorted(side):
    for dtype, values in product(SOME_DTYPES, [1, 0.37, 1000, sample("f4", 2, 3), sample("i1", 0)]):
        agree(np.searchsorted, np.sort(sample(dtype, 9)), values, side)
    agree(np.searchsorted, SPECIAL, SPECIAL, side, np.argsort(SPECIAL))
    agree(np.searchsorted, SPECIAL, 1, side, [0, 1])
    agree(np.searchsorted, np.zeros(0), SPECIAL, side)
    agree(np.searchsorted, np.zeros((2, 2)), 1, side)


def test_digitize():
    edges = [[-1, 0, 0, 1.5], [3, 1, 0], [1, 1], [], [0, 2, 1], [[0]]]
    for x, bins, right in product([sample("i4", 3, 4), SPECIAL, np.array(1.0)], edges, [False, True]):
        agree(np.digitize, x, bins, right)
