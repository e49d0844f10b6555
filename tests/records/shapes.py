"""Ops that measure an array, drop its axes or cut it up."""

import numpy as np

from .dtypes import FLOAT32, INT8, INT32, INT64, UINT8
from .expected import exactly
from .model import BadCall, Case, Record, ones, op
from .moving import code, unchanged
from .values import draw, edges


class ShapeOf(Record):
    name = "shape_of"
    custom = ("shape_of",)
    takes_strings = True

    def cases(self, rng, dtype, shape):
        yield self._case(draw(rng, shape, dtype), INT64)

    def samples(self, rng, dtype):
        x = draw(rng, (3, 1, 5), dtype)
        return self._case(x, INT64), self._case(x, INT32, i=[code(INT32)]), self._case(x, UINT8, d=[UINT8])

    def edge_cases(self, rng, dtype):
        yield self._case(edges(dtype), INT64)

    def bad_calls(self):
        yield BadCall("a length does not fit", op("shape_of"), [ones(128)], [ones(1, dtype=INT8)], [128])
        yield BadCall("float output", op("shape_of"), [ones(3)], [ones(1)], ["float32"])
        yield BadCall("no such dtype", op("shape_of", i=[77]), [ones(3)], [ones(1, dtype=INT64)], [77])

    def _case(self, x, dtype, **arguments):
        return Case(op("shape_of", **arguments), [x], lambda x: [exactly(np.array(x.shape, INT64), dtype)])


class Size(Record):
    name = "size"
    custom = ("size",)
    takes_strings = True

    def cases(self, rng, dtype, shape):
        yield self._case(draw(rng, shape, dtype))

    def edge_cases(self, rng, dtype):
        yield self._case(edges(dtype))

    def mixed_cases(self, rng):
        return [self._case(ones(5, 51), dtype) for dtype in (FLOAT32, INT32, UINT8)]

    def bad_calls(self):
        yield BadCall("the size does not fit", op("size"), [ones(16, 16)], [ones(dtype=UINT8)], [256])

    def _case(self, x, dtype=INT64):
        return Case(op("size"), [x], lambda x: [exactly(x.size, dtype)], inferred=dtype == INT64)


def squeeze(x, axes=(), axes_dtype=None):
    def reference(x):
        return unchanged(x.squeeze(tuple(axis for axis in axes if x.shape[axis] == 1) if axes else None))

    if axes_dtype is None:
        return Case(op("squeeze", i=axes), [x], reference)
    return Case(op("squeeze"), [x], reference, [np.array(axes, axes_dtype)])


class Squeeze(Record):
    name = "squeeze"
    custom = ("squeeze",)

    def cases(self, rng, dtype, shape):
        return squeeze(draw(rng, shape, dtype)), squeeze(draw(rng, (1, *shape, 1), dtype), (-1,))

    def samples(self, rng, dtype):
        x = draw(rng, (1, 3, 1, 1, 4), dtype)
        yield from (squeeze(x, axes) for axes in ((), (0,), (-2, 0), (1, 2), (4,)))
        yield from (squeeze(x, (2, -5), axes_dtype) for axes_dtype in (INT32, INT64))

    def edge_cases(self, rng, dtype):
        yield squeeze(edges(dtype)[None])

    def bad_calls(self):
        for axis in (7, -7):
            yield BadCall("axis out of range", op("squeeze", i=[axis]), [ones(1, 3)], [ones(3)], [axis])


class OutputReshape(Record):
    name = "test_output_reshape"
    custom = ("test_output_reshape",)

    def cases(self, rng, dtype, shape):
        yield Case(op(self.name), [draw(rng, shape, dtype)], unchanged)

    def edge_cases(self, rng, dtype):
        yield Case(op(self.name), [edges(dtype)], unchanged)


def split(x, sizes, axis=None, dtype=INT32, *, axis_as_input=False):
    def reference(x):
        rest = x.shape[axis or 0] - sum(size for size in sizes if size >= 0)
        ends = np.cumsum([rest if size < 0 else size for size in sizes])
        return unchanged(*np.split(x, ends[:-1], axis or 0))

    if axis_as_input:
        return Case(op("split_v"), [x], reference, [np.array(sizes, dtype), np.array(axis, dtype)])
    return Case(op("split_v", i=() if axis is None else [axis, len(sizes)]), [x], reference, [np.array(sizes, dtype)])


class Split(Record):
    name = "split_v"
    custom = ("split_v",)

    def cases(self, rng, dtype, shape):
        x = draw(rng, shape or (1,), dtype)
        return [split(x, [length - length // 3, length // 3], axis) for axis, length in enumerate(x.shape)]

    def samples(self, rng, dtype):
        x = draw(rng, (3, 4, 5), dtype)
        yield from (split(x, [3]), split(x, [1, 1, 1]), split(x, [2, 1, 2], -1, INT64), split(x, [1, -1, 1], 1))
        yield from (split(x, [2, 0, 2], 1), split(x, [3, 1], -2, axis_as_input=True))

    def edge_cases(self, rng, dtype):
        yield split(edges(dtype), [1, len(edges(dtype)) - 1])

    def bad_calls(self):
        def bad(why, sizes, offending, axis=0):
            inputs = [ones(5, 2), np.array(sizes, INT64)]
            return BadCall(why, op("split_v", i=[axis]), inputs, [ones(2, 2), ones(3, 2)], [offending])

        yield from (bad("too much", [2, 7], 9), bad("too little", [2, 2], 4), bad("too much beside -1", [7, -1], 7))
        yield from (bad("negative", [7, -2], -2), bad("two are open", [-1, -1], -1))
        yield bad("the total wraps", [2**63 - 1, 2**63 - 1, 7], 5)
        yield from (bad("too few outputs", [2, 2, 1], 3), bad("axis out of range", [2, 3], 7, axis=7))


def unstack(x, axis):
    return Case(op("unstack", i=[axis]), [x], lambda x: unchanged(*map(np.asarray, np.moveaxis(x, axis, 0))))


class Unstack(Record):
    name = "unstack"
    custom = ("unstack",)

    def cases(self, rng, dtype, shape):
        return unstack(draw(rng, (3, *shape), dtype), 0), unstack(draw(rng, (*shape, 2), dtype), -1)

    def samples(self, rng, dtype):
        return [unstack(draw(rng, (3, 4, 5), dtype), axis) for axis in range(-3, 3)]

    def edge_cases(self, rng, dtype):
        yield unstack(edges(dtype), 0)

    def bad_calls(self):
        x, parts = ones(2, 3), [ones(3), ones(3)]
        yield from (BadCall("axis out of range", op("unstack", i=[axis]), [x], parts, [axis]) for axis in (7, -7))
        yield BadCall("no axis", op("unstack"), [x], parts, ["axis"])
        yield BadCall("too few outputs", op("unstack", i=[0]), [ones(7, 3)], parts, [7])
        yield BadCall("too many parts", op("unstack", i=[0]), [ones(2**40, 0)], [ones(0)], [2**40])


RECORDS = [ShapeOf(), Size(), Squeeze(), OutputReshape(), Split(), Unstack()]
