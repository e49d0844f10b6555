"""Selecting elements by index."""

import numpy as np

from .dtypes import FLOAT16, FLOAT32, FLOAT64, INT8, INT32, INT64, INTEGERS, UINT64
from .expected import exactly
from .model import BadCall, Case, Record, ones, op
from .values import draw, edges


def gather(x, indices, axis=None, *, axis_dtype=None, dtype=None):
    """With `axis_dtype`, the axis is passed as a third input."""

    def reference(x, indices):
        return [exactly(np.take(x, indices.astype(INT64), axis or 0), dtype or x.dtype)]

    if axis_dtype is not None:
        return Case(op("gather"), [x, indices], reference, [np.array(axis, axis_dtype)])
    return Case(op("gather", i=() if axis is None else [axis]), [x, indices], reference, inferred=dtype is None)


def gather_listed(x, indices, axis):
    def reference(x):
        return [exactly(np.take(x, indices[0] if len(indices) == 1 else indices, axis), x.dtype)]

    return Case(op("gather", i=[axis, *indices]), [x], reference)


def indices_into(rng, length, shape, dtype=INT64, *, negative=False):
    return np.asarray(rng.integers(-length if negative else 0, max(length, 1), shape)).astype(dtype)


class Gather(Record):
    name = "gather"
    custom = ("gather",)

    def cases(self, rng, dtype, shape):
        x = draw(rng, shape or (1,), dtype)
        for axis, length in enumerate(x.shape):
            # As many indices as the axis is long give the output the input's shape, so that the two can alias.
            yield gather(x, indices_into(rng, length, (length,), (INT64, INT32)[axis % 2], negative=True), axis)
        if x.size:
            yield gather(x, indices_into(rng, x.shape[0], (2, 3)))

    def samples(self, rng, dtype):
        x = draw(rng, (3, 4, 5), dtype)
        for axis in range(-3, 3):
            for shape in ((), (1,), (7,), (2, 1, 3)):
                yield gather(x, indices_into(rng, x.shape[axis], shape), axis)
        yield from (gather(x, indices_into(rng, 3, (6,), each)) for each in (*INTEGERS, FLOAT32))
        yield from (gather(x, indices_into(rng, 5, (6,)), -1, axis_dtype=each) for each in (INT32, INT64))
        yield from (gather_listed(x, listed, 1) for listed in ([2], [3, 0], [1] * 40))

    def edge_cases(self, rng, dtype):
        values = edges(dtype)
        yield gather(values, rng.permutation(len(values)))

    def mixed_cases(self, rng):
        for first, second in ((FLOAT32, FLOAT64), (INT32, FLOAT32)):
            yield gather(draw(rng, (5, 7), first), indices_into(rng, 7, (9,)), 1, dtype=second)

    def hard_cases(self, rng):
        """Each small size of row has its own loop, and long rows are cut."""
        for dtype in (INT8, FLOAT16, FLOAT32, FLOAT64):
            for width in (1, 2, 3, 4, 8, 12, 16, 33):
                yield gather(draw(rng, (3, 50, width), dtype), indices_into(rng, 50, (1100,), negative=True), 1)
        yield gather(draw(rng, (5, 40_001), FLOAT32), indices_into(rng, 5, (7,), INT8, negative=True))
        yield gather(draw(rng, (20_001, 5, 2), FLOAT32), indices_into(rng, 5, (2,)), 1)
        yield gather(draw(rng, (3, 4), FLOAT32), np.zeros((0, 2), INT32), 1)

    def bad_calls(self):
        x, z = ones(5, 2), ones(2, 2)
        for dtype, wrong in ((INT32, 5), (INT8, -6), (INT64, 2**63 - 1), (INT64, -(2**63)), (UINT64, 2**64 - 1)):
            yield BadCall("index out of range", op("gather"), [x, np.array([1, wrong], dtype)], [z], [wrong])
        for wrong in (1.5, np.nan, 7):
            yield BadCall("no position", op("gather"), [x, np.array([1, wrong], FLOAT32)], [z], [wrong])
        late = np.append(np.zeros(99_999, INT32), INT32.type(7))
        yield BadCall("the last of many is out of range", op("gather"), [x, late], [ones(100_000, 2)], [7])
        yield BadCall("a listed index is out of range", op("gather", i=[0, 1, 7]), [x], [z], [7])
        yield BadCall("an empty axis", op("gather", i=[0, 0, 0]), [ones(0, 2)], [z], ["length 0"])
        yield BadCall("no indices", op("gather", i=[0]), [x], [z], ["indices"])
        yield from (BadCall("axis out of range", op("gather", i=[axis, 0, 1]), [x], [z], [axis]) for axis in (7, -7))
        deep = [ones(*[1] * 20), np.zeros([1] * 20, INT32)]
        yield BadCall("rank too high", op("gather"), deep, [ones()], [39])


RECORDS = [Gather()]
