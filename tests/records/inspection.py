"""Ops that describe an array, or compute on shapes."""

from dataclasses import dataclass

import numpy as np

from .dtypes import BOOL, FLOAT32, FLOAT64, FLOATS, INT16, INT32, INT64, INTEGERS
from .model import ones
from .moving import Moving, ints
from .strings import strings


class Rank(Moving):
    name = "rank"
    takes_strings = True

    def calls(self, x, fresh):
        yield self.case(x, lambda x: ints(x.ndim, INT32))


class SizeAt(Moving):
    name = "size_at"
    takes_strings = True

    def calls(self, x, fresh):
        return [self.case(np.atleast_1d(x), lambda x, axis=axis: ints(x.shape[axis]), i=[axis]) for axis in (0, -1)]

    def bad_calls(self):
        return [self.bad("axis out of range", axis, ones(2, 3), i=[axis]) for axis in (2, -3)]


class ShapesOf(Moving):
    name = "shapes_of"
    takes_strings = True

    def calls(self, x, fresh):
        yield self.case([x, fresh(7, 2)], lambda *data: [ints(array.shape) for array in data])


class IsNumeric(Moving):
    name = "is_numeric_tensor"
    takes_strings = True

    def calls(self, x, fresh):
        yield self.case(x, lambda x: x.dtype != BOOL)


def java_hash(x):
    """libnd4j's levels, each computed whole."""

    def widened(values):
        if x.dtype in FLOATS:
            return values.view(INT64) if x.dtype == FLOAT64 else values.astype(FLOAT32).view(INT32)
        return values.astype(INT64)

    def hashes(values):
        count, words = max(-(-len(values) // 32), 1), widened(values).tolist()
        blocks = (words[index * count :][:32] for index in range(count))
        sums = (31 ** len(block) + sum(word * 31**power for power, word in enumerate(block[::-1])) for block in blocks)
        return np.array([total % 2**64 for total in sums], np.uint64).view(INT64)

    level = hashes(x.ravel())
    while len(level) > 32:
        level = hashes((level.astype(FLOAT32) if x.dtype in FLOATS and x.dtype != FLOAT64 else level).astype(x.dtype))
    return level[0]


class HashCode(Moving):
    name = "hashcode"

    def calls(self, x, fresh):
        yield self.case(x, java_hash)

    def samples(self, rng, dtype):
        return [case for shape in ((5,), (3, 4, 5), (33, 35)) for case in self.cases(rng, dtype, shape)]

    def large(self, fresh):
        return [self.case(fresh(length), java_hash) for length in (1024, 1025, 32_769)]


class OnShapes(Moving):
    """The inputs are shapes, and x only lends its own."""

    dtypes = (INT64, INT32, *(dtype for dtype in INTEGERS if dtype not in (INT64, INT32)))

    def calls(self, x, fresh):
        dtype = x.dtype if x.dtype in INTEGERS else INT64
        yield self.on(ints([min(length, 99) for length in (1, *x.shape)], dtype))

    def partner(self, shape):
        return ints([2, 3, *[1] * (len(shape) - 1)], shape.dtype)


class BroadcastShape(OnShapes):
    name = "broadcast_dynamic_shape"

    def on(self, shape):
        return self.case([], lambda: ints([2, 3, *shape[1:]], shape.dtype), shape, self.partner(shape))

    def bad_calls(self):
        return [self.bad("bad shape", 7, ints([2, 3]), ints(shape)) for shape in ([7], [-7], [[1] * 7] * 2)]


class BroadcastAxes(OnShapes):
    name = "broadcastgradientargs"

    def on(self, shape):
        axes = [0, 1], 2 + np.flatnonzero(shape[1:] != 1)
        return self.case([], lambda: [ints(each, shape.dtype) for each in axes], shape, self.partner(shape))

    def forms(self, fresh):
        yield self.case([], lambda: [ints([]), ints([])], ints([]), ints([]))

    bad_calls = BroadcastShape.bad_calls


class ReductionShape(OnShapes):
    name = "evaluate_reduction_shape"

    def on(self, shape):
        return self.case([], lambda: ints(shape[1:]), shape, ints([0], INT32))

    def forms(self, fresh):
        for axes, flags, result in (
            ([-1, 0], [True], [1, 3, 1]),
            ([0, 1], [False, True], [1, 4]),
            ([1, 2], [False, True], [5, 1]),
            ([0, 1, 2], [False, True], [1, 1]),
            ([], [True], [1, 1, 1]),
        ):
            yield self.case([], lambda result=result: ints(result), ints([5, 3, 4]), ints(axes), b=flags)

    def bad_calls(self):
        yield self.bad("axis out of range", 7, ints([2, 3]), ints([7]))


@dataclass(frozen=True)
class Print(Moving):
    """`test_printing` reads the text. These dtypes keep it out of the CPU-level probe's, whose output is JSON."""

    name: str
    dtypes = (INT16,)
    takes_strings = True

    def calls(self, x, fresh):
        yield self.case(x, lambda _: ints(0, INT32))

    def bad_calls(self):
        yield self.bad("the message is a number", "float32", strings("x"), ones())


RECORDS = [Rank(), SizeAt(), ShapesOf(), IsNumeric(), HashCode(), BroadcastShape(), BroadcastAxes(), ReductionShape()]
RECORDS += map(Print, ("print_variable", "print_affinity"))
