"""Losses and penalties."""

from .dtypes import FLOAT16, INT32, computed_in, real_dtype, widen
from .expected import summation_ulps, within
from .model import BadCall, Case, Record, ones, op
from .values import draw, edge_rows


def l2_loss(x):
    def reference(x):
        dtype = real_dtype(x.dtype)
        precision = computed_in(dtype)
        return [within((widen(x, precision) ** 2).sum() / 2, dtype, summation_ulps(x.size), precision)]

    return Case(op("l2_loss"), [x], reference)


class L2Loss(Record):
    name = "l2_loss"
    custom = ("l2_loss",)

    def cases(self, rng, dtype, shape):
        yield l2_loss(draw(rng, shape, dtype))

    def edge_cases(self, rng, dtype):
        return map(l2_loss, edge_rows(rng, dtype, extremes=False)[::5])

    def hard_cases(self, rng):
        """The sum is too large for float16, but its half is not."""
        yield l2_loss(ones(100_000, dtype=FLOAT16))

    def bad_calls(self):
        yield BadCall("integer output", op("l2_loss"), [ones(3)], [ones(dtype=INT32)], ["int32"])
        yield BadCall("the output is not a scalar", op("l2_loss"), [ones(7)], [ones(7)], [7])


RECORDS = [L2Loss()]
