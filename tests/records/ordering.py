"""Sorting, and questions about order."""

import math
from dataclasses import dataclass

import numpy as np

from .axes import WHOLE_ARRAY, as_rows, axis_choices, reduced_shape, spanned, tad_shape
from .dtypes import ALL, BOOL, FLOAT16, FLOAT32, FLOAT64, FLOATS, INT8, INT32, INT64, UINT64, computed_in
from .expected import exactly
from .family import Member
from .model import BadCall, Case, Record, ones, op
from .values import draw, edge_rows, edges


def sort_key(x, descending):
    """Values whose ascending order, with NaN last, is the one wanted."""
    x = x.astype(computed_in(x.dtype))
    return x if not descending else -x if x.dtype in FLOATS else ~x


def stable_order(x, axis=-1, descending=False):
    return np.argsort(sort_key(x, descending), axis, kind="stable")


def in_order(x, axis=-1, descending=False):
    """Unlike NumPy's sort, this puts -0 below 0."""
    key = sort_key(x, descending)
    return np.take_along_axis(x, np.lexsort((~np.signbit(key), key), axis), axis)


def patterns(rng, length):
    """Orders that have made one quicksort or another quadratic."""
    ramp, half = np.arange(length), length // 2
    yield from (ramp, ramp[::-1], np.full(length, 7), rng.integers(0, 2, length), rng.integers(0, 17, length))
    yield np.minimum(ramp, ramp[::-1])  # Organ pipe.
    yield from (ramp % period for period in (64, length // 64, length // 9))
    yield np.where(rng.random(length) < 0.01, ramp, 0)
    yield np.where(ramp < half, np.where(ramp % 2, half + ramp, ramp + 1), 2 * (ramp - half + 1))  # Musser's.


@dataclass(frozen=True)
class Sort(Record):
    name: str

    @property
    def custom(self):
        return (self.name,)

    def cases(self, rng, dtype, shape):
        x = draw(rng, shape, dtype)
        yield self._case(x)
        yield self._case(x, 0, True)

    def samples(self, rng, dtype):
        x = draw(rng, (3, 4, 5), dtype)
        return [self._case(x, axis, descending) for axis in (None, -3, 1, 2) for descending in (None, False, True)]

    def edge_cases(self, rng, dtype):
        values = np.tile(edges(dtype), 9)
        values = rng.permutation(np.concatenate([values, -values]) if dtype in FLOATS else values)
        return [self._case(x, -1, descending) for x in (values, edge_rows(rng, dtype)) for descending in (False, True)]

    def mixed_cases(self, rng):
        if self.name == "argsort":
            yield self._case(draw(rng, (7, 33), FLOAT64), dtype=INT32)

    def hard_cases(self, rng):
        for dtype in (FLOAT32, FLOAT64):
            # Every size of network, and every remainder of a partition.
            yield from (self._case(rng.normal(size=(3, length)).astype(dtype)) for length in range(2, 330))
            yield from (self._case(pattern.astype(dtype)) for pattern in patterns(rng, 40_009))
            yield from (self._case(rng.normal(size=shape).astype(dtype)) for shape in ((150_001,), (3, 20_011)))
        for dtype in (INT8, FLOAT16, BOOL):
            yield self._case(draw(rng, (50_021,), dtype), 0, True)
        for dtype in (INT32, INT64, UINT64):
            yield self._case(rng.choice(edges(dtype), 30_011))
        # These agree in their leading bits, which is all that fits beside a position at first.
        for shape in ((40_009,), (37, 501)):
            yield self._case(rng.choice([-(2**62), 0, 2**62], shape) + rng.integers(0, 3000, shape))

    def bad_calls(self):
        x, z = ones(3, 5), ones(3, 5, dtype=FLOAT32 if self.name == "sort" else INT64)
        yield from (BadCall("axis out of range", op(self.name, i=[axis]), [x], [z], [axis]) for axis in (7, -7))
        yield BadCall("wrong output dtype", op(self.name), [x], [ones(3, 5, dtype=FLOAT64)], ["float64"])

    def _case(self, x, axis=None, descending=None, dtype=INT64):
        def reference(x):
            arguments = np.atleast_1d(x), -1 if axis is None else axis, descending
            result = (
                exactly(in_order(*arguments), x.dtype)
                if self.name == "sort"
                else exactly(stable_order(*arguments), dtype)
            )
            return [result.reshape(x.shape)]

        call = op(self.name, i=() if axis is None else [axis], b=() if descending is None else [descending])
        return Case(call, [x], reference, inferred=dtype == INT64)


def is_max(x, axes=(), dtype=None):
    def reference(x):
        rows = as_rows(x.astype(computed_in(x.dtype)), axes)
        marks = np.arange(rows.shape[1]) == rows.argmax(1)[:, None] if x.size else rows
        inner = spanned(x.ndim, axes)
        marks = marks.reshape(reduced_shape(x.shape, axes) + tad_shape(x.shape, axes))
        return [exactly(np.moveaxis(marks, range(-len(inner), 0), inner), dtype or x.dtype)]

    return Case(op("ismax", i=axes), [x], reference, inferred=dtype is None)


class IsMax(Record):
    name = "ismax"
    custom = ("ismax",)

    def cases(self, rng, dtype, shape):
        x = draw(rng, shape, dtype)
        return [is_max(x, axes) for axes in ((), *axis_choices(len(shape)))]

    def samples(self, rng, dtype):
        yield from self.cases(rng, dtype, (3, 4, 5))
        yield from (is_max(draw(rng, (3, 4), dtype), axes) for axes in ((WHOLE_ARRAY,), (1, 0)))
        yield is_max(draw(rng, (3, 4), dtype), (1,), BOOL)

    def edge_cases(self, rng, dtype):
        yield is_max(edge_rows(rng, dtype), (1,))

    def bad_calls(self):
        x = ones(3, 5)
        return [BadCall("axis out of range", op("ismax", i=[axis]), [x], [x], [axis]) for axis in (7, -7)]


def is_rising(name, x):
    def reference(x):
        flat = x.astype(computed_in(x.dtype)).ravel()
        breaks = np.greater if name == "is_non_decreasing" else np.greater_equal
        return [exactly(not breaks(flat[:-1], flat[1:]).any(), BOOL)]

    return Case(op(name), [x], reference)


def rising_calls(name, rng, dtype, shape):
    rising = in_order(draw(rng, (math.prod(shape),), dtype))
    yield is_rising(name, rising.reshape(shape))
    # Only the last pair, or only the first, is out of order.
    yield from (is_rising(name, np.roll(rising, step).reshape(shape)) for step in (-1, 1))
    yield is_rising(name, np.arange(rising.size).astype(dtype).reshape(shape))


def rising_edges(name, _, dtype):
    rising = in_order(edges(dtype))
    return is_rising(name, rising), is_rising(name, rising[::-1].copy())


def hard_rises(name, rng):
    """A drop too small for float64 to show."""
    yield is_rising(name, np.array([2**62 + 1, 2**62]))
    yield from rising_calls(name, rng, FLOAT32, (100_003,))


RECORDS = [
    Sort("sort"),
    Sort("argsort"),
    IsMax(),
    *(
        Member(name, rising_calls, dtypes=ALL, edges=rising_edges, hard=hard_rises)
        for name in ("is_non_decreasing", "is_strictly_increasing")
    ),
]
