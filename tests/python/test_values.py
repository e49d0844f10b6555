from itertools import product

import numpy as np
import pytest

from .comparing import agree, sample
from .samples import SPECIAL, assorted


def test_round():
    for x, decimals in product([*assorted(), SPECIAL, np.arange(-250, 250, 25)], [0, 1, -1, -2]):
        agree(np.round, x, decimals)
    agree(np.around, sample("f8", 5), 1, np.zeros(5))
    agree(np.round, sample("f8", 5), 1, np.zeros(5, int))
    agree(np.round, sample("f8", 5), 0.5)


@pytest.mark.parametrize("function", [np.fix, np.nan_to_num, np.isposinf, np.isneginf, np.real_if_close])
def test_of_one_array(function):
    for x in [*assorted(), SPECIAL, SPECIAL.astype("f2"), np.array(np.inf)]:
        agree(function, x)


def test_replacements():
    for copy in (True, False):
        agree(np.nan_to_num, SPECIAL, copy, np.inf, 7, -7)


@pytest.mark.parametrize("function", [np.isclose, np.allclose, np.array_equal, np.array_equiv])
def test_comparisons(function):
    for x in assorted():
        for other in (x, x + 1e-7, x * 1.001, 0, 0.37, sample("u1", 4)):
            agree(function, x, other)
    agree(function, 0.37, sample("f4", 9))
    agree(function, SPECIAL[:, None], SPECIAL)


def test_tolerances_and_nan():
    for function in (np.isclose, np.allclose, np.array_equal):
        agree(function, SPECIAL, SPECIAL, equal_nan=True)
    agree(np.isclose, sample("f8", 9, 1), sample("f8", 9), 0.3, sample("u1", 9) / 10)
