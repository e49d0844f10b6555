"""The random custom ops that follow libnd4j's stream, on both libraries. Their records only bound the values."""

import numpy as np

from driver import Arguments, custom
from isolation import on_both
from records.dtypes import FLOAT32, FLOAT64, INT32, INT64
from records.moving import code, ints

CALLS = [
    ("random_bernoulli", Arguments(t=[0.3])),
    ("random_exponential", Arguments(t=[0.7])),
    ("random_normal", Arguments(t=[0.1, 2])),
    ("randomuniform", Arguments()),
    *(("randomuniform", Arguments([3, 900], [code(dtype)])) for dtype in (FLOAT32, FLOAT64, INT32, INT64)),
    *(("randomuniform", Arguments([-0.3, 1.9], [code(FLOAT32), seed])) for seed in (12345, -7)),
]


def test_streams(library, libnd4j):
    def drawn(library, name, arguments):
        return custom.evaluate(library, name, [ints([13, 27])], arguments)[0]

    for item, ours, theirs in on_both(library, libnd4j, drawn, CALLS):
        np.testing.assert_allclose(ours, theirs, rtol=1e-5, atol=1e-5, err_msg=str(item), strict=True)
