from itertools import product

import numpy as np
import pytest

from .comparing import SOME_DTYPES, agree, agree_by_name, sample
from .samples import SPECIAL, assorted


@pytest.mark.parametrize("function", [np.tril, np.triu, np.diag, np.diagflat, np.trace])
def test_offsets(function):
    for x, k in product(assorted(), [0, 1, -2, 9, -9]):
        agree(function, x, k)
    agree(function, SPECIAL.reshape(3, 3))


def test_trace_options():
    agree(np.trace, sample("i1", 3, 4, 5), 1, 2, 0, "f4")
    agree(np.trace, sample("f8", 3, 4, 5), out=np.zeros(5))


def test_masks_and_indices():
    for rows, columns, k in product([0, 3], [None, 0, 5], [0, 2, -1, -7]):
        agree_by_name("tri", rows, columns, k)
        agree_by_name("tril_indices", rows, k, columns)
        agree_by_name("triu_indices", rows, k, columns)
    agree_by_name("tri", 3, dtype=bool)
    agree_by_name("diag_indices", 3, 4)
    for function, shape in product(
        [np.diag_indices_from, np.tril_indices_from, np.triu_indices_from], [(3,), (3, 3), (2, 4), (2, 2, 2)]
    ):
        agree(function, np.zeros(shape))


def test_fill_diagonal():
    for x, value, wrap in product([*assorted(), np.zeros((8, 3)), np.zeros((2, 2, 2))], [9, [1, 0]], [False, True]):
        agree(np.fill_diagonal, x, value, wrap)


def test_vander():
    for dtype, columns, increasing in product(SOME_DTYPES, [None, 0, 1, 3], [False, True]):
        agree(np.vander, sample(dtype, 4), columns, increasing)
    agree(np.vander, np.zeros((2, 2)))
