from itertools import product

import numpy as np
import pytest

import ndops

from .comparing import agree, sample
from .samples import assorted


def test_average():
    for x, axis in product(assorted(), [None, 0, (-1, 0)]):
        agree(np.average, x, axis, returned=True)
        agree(np.average, x, axis, np.asarray(abs(x) + 1, "f4"), True, slack=4)
    x = sample("f4", 2, 3, 4)
    for axis, weights in product([None, 1, (2, 0)], [[1, 2, 3], [1, -1, 0], np.arange(8).reshape(4, 2)]):
        agree(np.average, x, axis, weights, True, keepdims=True)


@pytest.mark.parametrize("function", [np.cov, np.corrcoef])
def test_variables(function):
    for x, rowvar in product(assorted(), [True, False]):
        agree(function, x, rowvar=rowvar)
        agree(function, x, x[::-1] if x.ndim else x, rowvar)
    agree(function, sample("f8", 3, 9), dtype="f4")
    agree(function, sample("f8", 3, 9), sample("f8", 8))


def test_weights_and_freedom():
    x, counts, trust = sample("f8", 3, 5), [1, 2, 0, 3, 1], np.linspace(0.5, 2, 5)
    for ddof, fweights, aweights in product([None, 0, 2, 1.5], [None, counts, trust], [None, trust, -trust]):
        agree(np.cov, x, ddof=ddof, fweights=fweights, aweights=aweights)
    agree(np.cov, x, bias=True)
    with pytest.raises(RuntimeError, match="one for each observation"):
        ndops.cov(x, fweights=[1, 2])
