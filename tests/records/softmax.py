"""Softmax, its logarithm and their gradients."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from .dtypes import FLOAT16, FLOAT32, FLOAT64, FLOATS, INT32, computed_in, widen
from .expected import summation_ulps, within
from .model import BadCall, Case, Gradient, Record, ones, op
from .real import Real, real, smooth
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


def log_chances(x, axis):
    """The logarithm of softmax, and the size of its terms."""
    shifted = x - x.max(axis, keepdims=True, initial=-np.inf)
    log_sum = np.log(np.exp(shifted).sum(axis, keepdims=True))
    return shifted - log_sum, 1 + log_sum - shifted


def chances(x, axis):
    """Softmax, and the scale of its error: the exponential turns the rounding of its argument into a relative one."""
    logarithm, size = log_chances(x, axis)
    return np.exp(logarithm), np.exp(logarithm) * np.where(np.isinf(size), 1, size)


def softmax_gradient(x, dz, axis):
    p, scale = chances(x, axis)
    mean, terms = ((a * b).sum(axis, keepdims=True) for a, b in ((p, dz), (scale, abs(dz))))
    return p * (dz - mean), scale * abs(dz) + (p + scale) * terms


def log_softmax_gradient(x, dz, axis):
    p, scale = chances(x, axis)
    return dz - p * dz.sum(axis, keepdims=True), abs(dz) + scale * abs(dz).sum(axis, keepdims=True)


@dataclass(frozen=True)
class AlongLines(Real):
    name: str
    formula: Callable
    inputs = 1

    def case(self, rng, x, axis=None):
        def formula(*arrays):
            pair = self.formula(*map(np.atleast_1d, arrays), -1 if axis is None else axis)
            return [tuple(each.reshape(x.shape) for each in pair)]

        data = [x, *(draw(rng, x.shape, x.dtype) for _ in range(1, self.inputs))]
        return real(op(self.name, i=() if axis is None else [axis]), data, formula, 8)

    def cases(self, rng, dtype, shape):
        return [self.case(rng, draw(rng, shape, dtype), axis) for axis in (None, *range(len(shape) - 1))]

    def edge_cases(self, rng, dtype):
        rows = edge_rows(rng, dtype, extremes=False)
        return self.case(rng, rows), self.case(rng, rows.T.copy(), 0)

    def hard_cases(self, rng):
        for dtype in (FLOAT32, FLOAT64):
            for length in (1, 3, 16, 31, 32, 33, 100, 1024, 1025, 4096, 4128, 4129):
                yield from (self.case(rng, draw(rng, (19, length), dtype), axis) for axis in (0, 1))
            yield self.case(rng, draw(rng, (19, 131), dtype, Domain(9900, 10100)))
        yield self.case(rng, draw(rng, (2, 300_007), FLOAT32))
        yield self.case(rng, draw(rng, (300_007, 2), FLOAT32), 0)

    def bad_calls(self):
        x = ones(3, 5)
        yield BadCall("axis out of range", op(self.name, i=[7]), [x] * self.inputs, [x], [7])


class GradientAlongLines(AlongLines):
    inputs = 2

    def gradients(self, rng):
        for axis in (0, -1):
            yield Gradient(op(self.name.removesuffix("_bp"), i=[axis]), op(self.name, i=[axis]), [smooth(rng, 3, 4)])

    def bad_calls(self):
        yield from super().bad_calls()
        yield BadCall("dz's shape differs", op(self.name), [ones(3, 5), ones(3, 7)], [ones(3, 5)], [7])


RECORDS = [
    Softmax(),
    AlongLines("log_softmax", log_chances),
    GradientAlongLines("softmax_bp", softmax_gradient),
    GradientAlongLines("log_softmax_bp", log_softmax_gradient),
]
