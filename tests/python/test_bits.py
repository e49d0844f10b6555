from itertools import product

import numpy as np
import pytest

from .comparing import agree, sample
from .samples import assorted


@pytest.mark.parametrize("bitorder", ["big", "little", "middle"])
def test_packbits(bitorder):
    for x, axis in product([*assorted(), sample("?", 16, 19)], [None, 0, -1]):
        agree(np.packbits, x, axis, bitorder)


@pytest.mark.parametrize("bitorder", ["big", "little"])
def test_unpackbits(bitorder):
    arrays = [np.arange(256, dtype="u1").reshape(64, 4), sample("u1", 2), sample("u1"), sample("i1", 2)]
    for x, axis, count in product(arrays, [None, 0, -1], [None, 0, 5, -3, 40, -40]):
        agree(np.unpackbits, x, axis, count, bitorder)
