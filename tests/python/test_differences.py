from itertools import product

import numpy as np
import pytest

from .comparing import agree, sample
from .samples import SPECIAL, assorted


def test_diff():
    for x, n, axis in product(assorted(), [0, 1, 2, 5, -1], [0, -1]):
        agree(np.diff, x, n, axis)
    x = sample("i1", 3, 4)
    agree(np.diff, x, prepend=0)
    agree(np.diff, x, 2, 0, x[:1], 0.5)


def test_ediff1d():
    for x, end in product(assorted()[1:], [None, np.uint8([1, 2]), 0.5]):
        agree(np.ediff1d, x, end)
        agree(np.ediff1d, x, to_begin=end)


@pytest.mark.parametrize("edge_order", [1, 2, 3])
def test_gradient(edge_order):
    for x in assorted():
        agree(np.gradient, x, edge_order=edge_order, slack=4)
    x, uneven = sample("f8", 5, 4), np.array([0, 1, 1.5, 3.5, 4])
    for spacings in [(0.5,), (2, 3), (uneven, 2), (uneven, np.uint8([9, 7, 4, 0])), (1, np.arange(4)), (1, uneven)]:
        agree(np.gradient, x, *spacings, edge_order=edge_order)
    agree(np.gradient, x, uneven, axis=0, edge_order=edge_order)
    agree(np.gradient, x, 1, 2, 3)


def test_trapezoid():
    for x, axis in product(assorted()[:7] + assorted()[8:], [0, -1]):
        agree(np.trapezoid, x, dx=0.5, axis=axis, slack=4)
        agree(np.trapezoid, x, sample("f4", x.shape[axis]), axis=axis, slack=4)
        agree(np.trapezoid, x, x, axis=axis, slack=4)


def test_interp():
    knots = np.array([-2, -0.5, 0, 1.5, 2])
    heights = [sample("i4", 5), np.array([1, np.inf, np.inf, 2, np.nan]), np.zeros(4)]
    options = [{}, {"left": 9, "right": -9}, {"period": 4.75}, {"period": 0}]
    for x, each, option in product([sample("f4", 5, 6), SPECIAL, knots, 0.25], heights, options):
        agree(np.interp, x, knots, each, **option)
    agree(np.interp, knots, [0], [3], -1)
    agree(np.interp, knots, [-1, 0, 0, 2], [1, 2, 5, 3])
    agree(np.interp, knots, [-np.inf, 1], [0, 10])
    agree(np.interp, knots, [], [])


def test_unwrap():
    options = [{}, {"period": 4}, {"period": 5}, {"discont": 5}, {"axis": 0}]
    for dtype, option in product(["i4", "f4", "f8"], options):
        agree(np.unwrap, sample(dtype, 4, 9) * 3, slack=8, **option)
