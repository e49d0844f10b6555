"""Ops that confine values to a range: clipping, and fake quantisation."""

from dataclasses import replace

import numpy as np

from .dtypes import FLOAT32, FLOAT64, FLOATS, INT8, INT32, INT64, NUMBERS, computed_in, widen
from .expected import Expected, exactly, within
from .model import BadCall, Case, Custom, Record, ones, op
from .values import draw, edges


def clip(x, low, high, bounds_dtype=None, dtype=None):
    """With `bounds_dtype`, the bounds are passed as inputs."""

    def reference(x):
        wide = widen(x, FLOAT64)
        clipped = np.where(wide < low, np.longdouble(low), np.where(wide > high, np.longdouble(high), wide))
        return [exactly(clipped, dtype or x.dtype)]

    if bounds_dtype is None:
        return Case(op("clipbyvalue", t=[low, high]), [x], reference, inferred=dtype is None)
    return Case(op("clipbyvalue"), [x], reference, [np.array(bound, bounds_dtype) for bound in (low, high)])


class Clip(Record):
    name = "clipbyvalue"
    custom = ("clipbyvalue",)
    dtypes = NUMBERS

    def cases(self, rng, dtype, shape):
        x = draw(rng, shape, dtype)
        return clip(x, -2.5, 3.25), clip(x, 1, 4, dtype)

    def edge_cases(self, rng, dtype):
        return [clip(edges(dtype), *bounds) for bounds in ((-1, 2), (2, 2), (-np.inf, 3), (1, np.inf))]

    def mixed_cases(self, rng):
        yield clip(edges(INT8), -300, 300, INT32)
        yield clip(edges(INT64), -5, 2**53 + 1, INT64)
        yield clip(draw(rng, (37,), FLOAT32), -1.1, 2.2, FLOAT64)
        yield clip(draw(rng, (37,), INT32), -2.5, 3.25, dtype=FLOAT32)

    def bad_calls(self):
        x = ones(3)
        yield BadCall("bounds out of order", op(self.name, t=[7, 2]), [x], [x], [7])
        yield BadCall("a NaN bound", op(self.name, t=[0, np.nan]), [x], [x], ["NaN"])
        yield BadCall("one bound", op(self.name, t=[0]), [x], [x], ["max"])
        yield BadCall("a bound is not a scalar", op(self.name), [x, ones(7), ones()], [x], [7])


def fake_quantise(x, low, high, bits=None, narrow=None):
    def reference(x):
        precision, first, last = computed_in(x.dtype), int(bool(narrow)), 2 ** (bits or 8) - 1
        wide, least, most = (widen(array, precision) for array in (x, low, high))
        step = (most - least) / (last - first)
        zero = np.floor(np.clip(np.where(step > 0, first - least / step, first), first, last) + 0.5)
        codes = np.where(step > 0, np.clip(wide / step + zero, first, last), wide * 0 + zero)
        # A value within rounding error of halfway may go to either level.
        doubt = 4 * last * np.finfo(precision).eps
        below, above = (
            within(
                (np.clip(np.floor(codes + 0.5 + shift), first, last) - zero) * step, x.dtype, 4, precision, most - least
            )
            for shift in (-doubt, doubt)
        )
        return [Expected(below.low, above.high).reshape(x.shape)]

    call = op(FakeQuantise.name, i=() if bits is None else [bits], b=() if narrow is None else [narrow])
    return Case(call, [x], reference, [low, high])


def ranges(rng, channels, dtype):
    """Most straddle zero; the others are shifted to reach it."""
    low = rng.uniform(-5, 1, channels)
    return np.array(low, dtype), np.array(low + rng.uniform(2, 7, channels), dtype)


class FakeQuantise(Record):
    name = "fake_quant_with_min_max_vars_per_channel"
    custom = (name,)
    dtypes = FLOATS

    def cases(self, rng, dtype, shape):
        yield fake_quantise(draw(rng, shape, dtype), *ranges(rng, shape[-1:] or (1,), dtype))

    def samples(self, rng, dtype):
        x, bounds = draw(rng, (3, 4, 5), dtype), ranges(rng, 5, dtype)
        return [fake_quantise(x, *bounds, bits, narrow) for bits in (None, 2, 6, 16) for narrow in (None, True)]

    def edge_cases(self, rng, dtype):
        yield fake_quantise(np.tile(edges(dtype)[:, None], 3), *ranges(rng, 3, dtype))

    def mixed_cases(self, rng):
        yield fake_quantise(draw(rng, (9, 2), FLOAT32), np.array([-2, 1], INT32), np.array([5, 4], INT32))

    def hard_cases(self, rng):
        """A range of no width has zero as its only level."""
        yield fake_quantise(draw(rng, (9, 2), FLOAT32), np.array([0, 3], FLOAT32), np.array([0, 3], FLOAT32))

    def bad_calls(self):
        x, low, high = ones(3, 5), -ones(5), ones(5)
        yield from (BadCall("bits", op(self.name, i=[bits]), [x, low, high], [x], [bits]) for bits in (1, 17, -7))
        yield BadCall("channels differ", op(self.name), [x, -ones(7), high], [x], [7])
        yield BadCall("bounds out of order", op(self.name), [x, 7 * high, high], [x], [7])
        yield BadCall("an infinite bound", op(self.name), [x, low, np.inf * high], [x], ["inf"])
        yield BadCall("another output dtype", op(self.name), [x, low, high], [x.astype(FLOAT64)], ["float64"])


class FakeQuantiseWhole(Record):
    name = "fake_quant_with_min_max_vars"
    custom = (name,)
    dtypes = FLOATS

    def calls(self, rng, x, bits=None, narrow=None):
        bounds = ranges(rng, (), x.dtype)
        case = fake_quantise(x, *bounds, bits, narrow)
        yield replace(case, call=replace(case.call, name=self.name))
        arguments = replace(case.call.arguments, t=list(map(float, bounds)))
        yield replace(case, call=Custom(self.name, arguments), parameters=())

    def cases(self, rng, dtype, shape):
        return self.calls(rng, draw(rng, shape, dtype))

    def samples(self, rng, dtype):
        for bits, narrow in ((None, None), (2, True), (6, None)):
            yield from self.calls(rng, draw(rng, (3, 4, 5), dtype), bits, narrow)

    def edge_cases(self, rng, dtype):
        return self.calls(rng, edges(dtype))

    def bad_calls(self):
        x = ones(3, 5)
        yield BadCall("bounds out of order", op(self.name, t=[7, 1]), [x], [x], [7])
        yield BadCall("no bounds", op(self.name), [x], [x], ["min"])
        yield BadCall("many bounds", op(self.name), [x, ones(7), ones(7)], [x], [7])


RECORDS = [Clip(), FakeQuantise(), FakeQuantiseWhole()]
