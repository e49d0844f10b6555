"""Hurwitz's zeta function."""

import numpy as np
from scipy import special

from .dtypes import FLOAT32, FLOAT64, FLOATS, INT32, computed_in
from .expected import within
from .model import BadCall, Case, Record, ones, op
from .values import POSITIVE, Domain, draw

ABOVE_ONE = Domain(1.05, 12)


def zeta(x, q):
    def reference(x, q):
        power, start = x.astype(FLOAT64), q.astype(FLOAT64)
        # SciPy gives NaN for the largest powers, where every term but the first has vanished.
        values = np.where(power > 1e6, start**-power, special.zeta(power, start))
        return [within(values, x.dtype, 8 if x.dtype == FLOAT64 else 1, computed_in(x.dtype))]

    return Case(op("zeta"), [x, q], reference)


class Zeta(Record):
    name = "zeta"
    custom = ("zeta",)
    dtypes = FLOATS

    def cases(self, rng, dtype, shape):
        yield zeta(draw(rng, shape, dtype, ABOVE_ONE), draw(rng, shape, dtype, POSITIVE))

    def edge_cases(self, rng, dtype):
        x, q = np.meshgrid([1.01, 2, 100, 1e4, 1e30, np.inf], [1e-4, 0.5, 1, 1.5, 1e4, 1e30, np.inf])
        yield zeta(x.astype(dtype), q.astype(dtype))

    def mixed_cases(self, rng):
        yield zeta(draw(rng, (4, 1), FLOAT32, ABOVE_ONE), draw(rng, (5,), FLOAT64, POSITIVE))

    def bad_calls(self):
        x = 2 * ones(3)
        for wrong in (1, -7, np.nan):
            yield BadCall("x too low", op("zeta"), [np.array([2, 2, wrong], FLOAT32), x], [x], [wrong])
        for wrong in (0, -7, np.nan):
            yield BadCall("q too low", op("zeta"), [x, np.array([2, 2, wrong], FLOAT32)], [x], [wrong])
        yield BadCall("shapes differ", op("zeta"), [x, ones(7)], [x], [7])
        yield BadCall("integers", op("zeta"), [x.astype(INT32), x], [x], ["int32"])


RECORDS = [Zeta()]
