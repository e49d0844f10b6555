"""Softmax."""

import numpy as np

from .dtypes import FLOAT16, FLOAT32, FLOAT64, FLOATS, INT32, computed_in, widen
from .expected import summation_ulps, within
from .model import BadCall, Case, Record, ones, op
from .values import Domain, draw, edge_rows


def softmax(x, axis=None):
    def reference(x):
        along, precision = -1 if axis is None else axis, computed_in(x.dtype)
        wide = np.atleast_1d(widen(x, precision))
        shifted = wide - wide.max(along, keepdims=True, initial=-np.inf)
        result = np.exp(shifted) / np.exp(shifted).sum(along, keepdims=True)
        ulps = summation_ulps(wide.shape[along])
        # The shift rounds by half an ULP of itself, which the exponential turns into a relative error.
        return [within(result, x.dtype, ulps, precision, result * (1 - shifted / (2 * ulps))).reshape(x.shape)]

    return Case(op("softmax", i=() if axis is None else [axis]), [x], reference)


class Softmax(Record):
    name = "softmax"
    custom = ("softmax",)
    dtypes = FLOATS

    def cases(self, rng, dtype, shape):
        x = draw(rng, shape, dtype)
        return [softmax(x, axis) for axis in (None, *range(-len(shape), -1), *range(len(shape))[-1:])]

    def edge_cases(self, rng, dtype):
        rows = edge_rows(rng, dtype)
        return softmax(rows), softmax(rows.T.copy(), 0)

    def hard_cases(self, rng):
        for dtype in (FLOAT32, FLOAT64, FLOAT16):
            for length in (1, 2, 3, 7, 8, 9, 10, 15, 16, 17, 31, 33, 64, 100, 1000):
                x = draw(rng, (67, length), dtype)
                yield from (softmax(x, 1), softmax(x, 0))
            for domain in (Domain(9990, 10010), Domain(-10010, -9990), Domain(-200, 200)):
                x = draw(rng, (19, 131), dtype, domain)
                yield from (softmax(x, 1), softmax(x, 0))
        yield softmax(draw(rng, (2, 300_007), FLOAT32))
        for dtype, level in ((FLOAT32, -1e30), (FLOAT32, 1e15), (FLOAT64, 1e9), (FLOAT16, -60_000)):
            yield softmax(np.full(2**18 + 1, level, dtype))
        yield softmax(draw(rng, (100_003, 3), FLOAT32), 0)

    def bad_calls(self):
        x, integers = ones(3, 5), ones(3, 5, dtype=INT32)
        yield from (BadCall("axis out of range", op("softmax", i=[axis]), [x], [x], [axis]) for axis in (7, -7))
        yield BadCall("integer input", op("softmax"), [integers], [x], ["int32"])
        yield BadCall("integer output", op("softmax"), [x], [integers], ["int32"])


RECORDS = [Softmax()]
