from itertools import product

import numpy as np
import pytest

from .comparing import agree, agree_by_name, sample


def test_meshgrid():
    lines = [sample("f4", 3), sample("i8", 2, 2), sample("?", 2)]
    for count, indexing, sparse, copy in product([1, 2, 3], ["xy", "ij", "ji"], [False, True], [False, True]):
        agree(np.meshgrid, *lines[:count], indexing=indexing, sparse=sparse, copy=copy)


def test_indices():
    for shape, dtype, sparse in product([(), (3,), (2, 0), (2, 3, 4)], [int, "f4"], [False, True]):
        agree_by_name("indices", shape, dtype, sparse)


def test_ix():
    agree(np.ix_, sample("i4", 3), sample("?", 5), [], [1, 2])
    agree(np.ix_, sample("i4", 3, 1))


@pytest.mark.parametrize("order", "CFK")
def test_flat_positions(order):
    positions = [np.array(0), np.arange(24).reshape(4, 6), np.uint8([5]), np.array([-1]), np.ones(2), np.arange(0)]
    for flat, shape in product(positions, [(2, 3, 4), 24, (2, 2), ()]):
        agree(np.unravel_index, flat, shape, order)
    for mode, dims in product(["raise", "wrap", "clip", ("clip", "wrap")], [(7, 7), (3, 4), (7,)]):
        agree(np.ravel_multi_index, sample("u2", 2, 5), dims, mode, order)
        agree(np.ravel_multi_index, (sample("i4", 3, 1), [0, 2]), dims, mode, order)
