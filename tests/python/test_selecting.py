from itertools import product

import numpy as np

from .comparing import SOME_DTYPES, agree, sample
from .samples import SPECIAL, assorted


def test_where():
    mask = sample("?", 3, 4)
    for first, second in product(SOME_DTYPES, repeat=2):
        agree(np.where, mask, sample(first, 4), sample(second, 2, 3, 1))
    for x, other in product(assorted(), [0, 0.1, True, np.float32(2)]):
        agree(np.where, x, x, other)
    agree(np.where, mask, 1, 2.5)
    agree(np.where, SPECIAL, 1, 0)
    agree(np.where, mask)
    agree(np.where, mask, 1)
    agree(np.where, mask, sample("f8", 3), 0)


def test_select():
    x = sample("f4", 3, 4)
    for choices, default in product([[x, -x], [1, sample("i1", 4)], [x]], [0, 2.5, sample("f8", 2, 1, 1)]):
        agree(np.select, [x > 1, x[0] > -1], choices, default)
    agree(np.select, [x], [x])


def test_clip():
    bounds = [(1, 3), (3, 1), (None, 2), (0.5, None), (-300, 70000), (np.nan, 1), (np.float32(0), np.int8(2))]
    for x, (low, high) in product([*assorted(), SPECIAL], bounds):
        agree(np.clip, x, low, high)
    x = sample("f8", 3, 4)
    agree(np.clip, x, x[0], x[:, :1])
    agree(np.clip, x, max=1)
    agree(np.clip, x)
    agree(np.clip, x, 1)
    agree(np.clip, x, 0, 1, min=0)
    agree(np.clip, np.array([0, 2**63 - 1]), 2**62 + 1, 2**62 + 3)
    agree(lambda x: x.clip(0, 1, out=x), x)
    for out in (np.zeros((3, 4), "f4"), np.zeros((2, 3, 4)), np.zeros((3, 4), int)):
        agree(np.clip, x, 0, 1, out)
