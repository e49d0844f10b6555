from itertools import product

import numpy as np
import pytest

from .comparing import agree, sample
from .samples import SPECIAL, assorted


def test_bincount():
    for dtype, weights, minlength in product(["?", "u1", "i4", "f8"], [None, sample("f4", 9), [1]], [0, 12, -1]):
        agree(np.bincount, abs(sample(dtype, 9)), weights, minlength)
    for x in (np.array([1, -1]), np.zeros(0, int), np.zeros((2, 2), int)):
        agree(np.bincount, x, minlength=2)


@pytest.mark.parametrize("bins", [1, 7, [-1, 0, 0, 0.37, 2], [2, 1], 0, 2.5], ids=str)
def test_histogram(bins):
    for x, limits in product([*assorted(), SPECIAL], [None, (-1, 2), (2, 1)]):
        agree(np.histogram, x, bins, limits)
    for x, weights in product([sample("f8", 9), SPECIAL], [None, sample("u2", 9), sample("f8", 9), np.ones(3)]):
        for density in (False, True):
            agree(np.histogram, x, bins, (-2, 1.5), density, weights)


@pytest.mark.parametrize("rule", ["auto", "fd", "sturges", "sqrt", "rice", "scott", "unknown"])
def test_estimators(rule):
    arrays = [np.random.default_rng(0).lognormal(size=500), sample("i4", 900), np.ones(4), np.zeros(0)]
    for x, limits in product(arrays, [None, (0, 3)]):
        agree(np.histogram_bin_edges, x, rule, limits)
    agree(np.histogram_bin_edges, arrays[0], rule, weights=arrays[0])
