"""Arrays made from a shape and a few numbers."""

import math
from dataclasses import dataclass

import numpy as np

from .dtypes import BOOL, FLOAT32, FLOAT64, INT8, INT32, INT64, INTEGERS, NUMBERS, UINT64, convert, widen
from .expected import exactly, within
from .model import BadCall, Case, Record, ones, op
from .moving import C_ORDER, F_ORDER, VAST, Moving, code, ints


def tri(arguments, dtype, *, declared=True):
    """The dtype is the output's, and unless it is `declared`, the op is not told of it."""
    rows, columns, diagonal = (*arguments, *(arguments[0], 0)[len(arguments) - 1 :])

    def reference():
        return [exactly(np.tri(rows, columns, np.clip(diagonal, -rows, columns)), dtype)]

    call = op("tri", i=arguments, d=[dtype] if declared else ())
    return Case(call, [], reference, inferred=declared or dtype == FLOAT32)


class Tri(Record):
    name = "tri"
    custom = ("tri",)

    def cases(self, rng, dtype, shape):
        rows, columns = math.prod(shape[:-1]), math.prod(shape[-1:])
        return [tri((rows, columns, diagonal), dtype) for diagonal in (0, -2, 3)]

    def samples(self, rng, dtype):
        yield from (
            tri(arguments, dtype) for arguments in ((4,), (3, 5), (5, 3, 1), (3, 5, -1), (3, 5, 20), (3, 5, -20))
        )
        yield tri((3, 5, 2), dtype, declared=False)

    def edge_cases(self, rng, dtype):
        yield tri((1, 1), dtype)

    def hard_cases(self, rng):
        yield from (tri((3, 5, diagonal), FLOAT32) for diagonal in (2**63 - 1, -(2**63)))
        yield tri((301, 517, 40), FLOAT64)

    def bad_calls(self):
        z = ones(3, 5)
        yield BadCall("no size", op("tri"), [], [z], ["rows"])
        yield from (BadCall("negative length", op("tri", i=shape), [], [z], [-7]) for shape in ([-7, 5], [3, -7]))
        yield BadCall("enormous", op("tri", i=[2**62, 2**62]), [], [z], [2**62])


class Create(Moving):
    name = "create"

    def calls(self, x, fresh):
        yield self.case([], lambda: np.zeros_like(x), ints(x.shape), i=[C_ORDER, code(x.dtype)], b=[True])

    def forms(self, fresh):
        yield self.case([], lambda: np.zeros((2, 3), INT8), ints([2, 3], INT32), i=[F_ORDER, code(INT8)], b=[True])

    def bad_calls(self):
        yield self.bad("no such order", 7, ints([2, 3]), i=[7])
        yield self.bad("negative length", -7, ints([2, -7]), i=[C_ORDER])


class Fill(Moving):
    name = "fill"

    def calls(self, x, fresh):
        value = np.asarray(x.flat[-1]) if x.size else fresh()
        yield self.case([], lambda: np.full(x.shape, value), ints(x.shape), value)

    def forms(self, fresh):
        for value, dtype, arguments in (
            (2.5, FLOAT32, {"t": [2.5]}),
            (-7, INT32, {"i": [-7]}),
            (True, BOOL, {"b": [True]}),
            (0.1, FLOAT64, {"t": [0.1], "d": [FLOAT64]}),
        ):
            yield self.case([], lambda v=value, t=dtype: np.full((2, 3), v, t), ints([2, 3], INT32), **arguments)

    def bad_calls(self):
        yield self.bad("no value", "value", ints([2, 3]))
        yield self.bad("several values", 7, ints([2, 3]), ones(7))
        yield self.bad("enormous", VAST, ints([VAST, 3]), t=[1])


class FillAs(Moving):
    name = "fill_as"

    def calls(self, x, fresh):
        yield self.case(x, lambda x: np.full_like(x, 3), t=[3])

    def forms(self, fresh):
        yield self.case(fresh(2, 3), lambda x: np.full_like(x, -7), i=[-7])
        yield self.case([fresh(2, 3), fresh()], np.full_like)

    def bad_calls(self):
        yield self.bad("no value", "value", ones(2, 3))


@dataclass(frozen=True)
class ConstantAs(Moving):
    name: str
    value: int

    def calls(self, x, fresh):
        yield self.case(x, lambda x: np.full_like(x, self.value))

    def forms(self, fresh):
        yield self.case(fresh(2, 3), lambda x: np.full_like(x, self.value, INT8), d=[INT8])


class Eye(Moving):
    name = "eye"

    def calls(self, x, fresh):
        *batch, rows, columns = np.atleast_2d(x).shape
        yield self._case((*batch, rows, columns), x.dtype, i=[rows, columns, *batch], t=[code(x.dtype)])

    def forms(self, fresh):
        yield from (self._case((3, 3), FLOAT32, i=listed) for listed in ([3], [-C_ORDER, 3]))
        yield self._case((2, 3, 4), FLOAT32, i=[-F_ORDER, 3, 4, 2])
        yield self._case((2, 5, 3, 4), FLOAT32, ints([3]), ints([4]), ints([2, 5]))
        yield self._case((3, 4), FLOAT32, ints([3, 4], INT32))
        yield self._case((3, 3), FLOAT64, ints(3), d=[FLOAT64])

    def bad_calls(self):
        return self.bad("no size", "rows"), self.bad("negative", -7, i=[2, -7]), self.bad("enormous", VAST, i=[VAST])

    def _case(self, shape, dtype, *parameters, **arguments):
        return self.case([], lambda: np.broadcast_to(np.eye(*shape[-2:], dtype=dtype), shape), *parameters, **arguments)


class Range(Moving):
    name = "range"
    dtypes = NUMBERS

    def calls(self, x, fresh):
        yield self._case(np.arange(2, 2 + 2 * x.size, 2), x.dtype, i=[2, 2 + 2 * x.size, 2], d=[x.dtype])

    def forms(self, fresh):
        for bounds in ([5], [2, 5], [5, -2, -3], [-10, -1, 2], [3, 3], [5, 2]):
            values = np.arange(*bounds)
            yield from (self._case(values, INT32, i=bounds), self._case(values, INT64, *map(ints, bounds)))
            yield self._case(values / 4, FLOAT32, t=np.divide([0, *bounds, 1][len(bounds) > 1 :][:3], 4))
        yield self._case(1 + 0.1 * np.arange(3), FLOAT64, *map(np.array, (1.0, 1.3, 0.1)))

    def large(self, fresh):
        yield self._case(np.arange(70_001) / 8 - 9, FLOAT32, t=[-9, 70_001 / 8 - 9, 1 / 8])
        yield self._case(np.arange(70_001) * 3 + VAST, INT64, i=[VAST, VAST + 210_001, 3])
        yield self._case([-(2**63), -1, 2**63 - 2], INT64, i=[-(2**63), 2**63 - 1, 2**63 - 1])
        yield self._case(ints([2**64 - 3, 2**64 - 2], UINT64), UINT64, *(ints(2**64 - n, UINT64) for n in (3, 1)))

    def bad_calls(self):
        yield from (self.bad("no limit", "limit"), self.bad("no step", 0, i=[1, 7, 0]))
        yield from (self.bad("not finite", str(limit), t=[0, limit]) for limit in (math.inf, math.nan))
        yield self.bad("enormous", VAST, i=[VAST])

    def _case(self, values, dtype, *parameters, **arguments):
        return self.case([], lambda: convert(values, dtype), *parameters, **arguments)


class LinSpace(Moving):
    name = "lin_space"
    dtypes = NUMBERS

    def calls(self, x, fresh):
        yield self._case(1, 100, x.size, x.dtype, t=[1, 100], i=[x.size], d=[x.dtype])

    def forms(self, fresh):
        yield from (self._case(0.5, -3, count, FLOAT32, t=[0.5, -3], i=[count]) for count in (1, 2, 7))
        yield self._case(0.1, 0.7, 9, FLOAT64, np.array(0.1), np.array(0.7), ints(9, INT32))

    def bad_calls(self):
        return self.bad("negative", -7, t=[0, 1], i=[-7]), self.bad("no stop", "stop", outputs=[ones(6)], t=[0], i=[6])

    def _case(self, start, stop, count, dtype, *parameters, **arguments):
        expected = within(np.linspace(start, stop, count), dtype, 2, FLOAT64, abs(start))
        return Case(op(self.name, **arguments), [], lambda: [expected], parameters)


def one_hot(depth, axis, on=1, off=0, dtype=FLOAT32):
    def reference(indices):
        marks = np.trunc(widen(indices, FLOAT64))[..., None] == np.arange(depth)
        return np.moveaxis(np.where(marks, on, off), -1, axis).astype(dtype)

    return reference


class OneHot(Moving):
    name = "onehot"

    def calls(self, x, fresh):
        yield self.case(x, one_hot(5, -1), i=[-1, 5])
        yield self.case(x, one_hot(3, 0, 7, 2, x.dtype), i=[0, 3], t=[7, 2], d=[x.dtype])

    def forms(self, fresh):
        x = fresh(3, 4)
        yield from (self.case(x, one_hot(4, 1), ints(4), i=[1]), self.case(x, one_hot(0, -1), i=[-1, 0]))
        yield self.case(x, one_hot(4, -1, 0.5, -2), ints(4, INT32), np.array(0.5), np.array(-2.0))

    def large(self, fresh):
        for shape, depth, axis in (((30_001,), 3, 1), ((30_001,), 3, 0), ((7,), 30_001, 1), ((9, 1501), 6, 1)):
            yield self.case(fresh(*shape), one_hot(depth, axis), i=[axis, depth])

    def bad_calls(self):
        yield from (self.bad("no depth", "depth", ones(2), i=[-1]), self.bad("negative", -7, ones(2), i=[-1, -7]))
        yield self.bad("axis out of range", 7, ones(2), i=[7, 3])


class SequenceMask(Moving):
    name = "sequence_mask"
    dtypes = INTEGERS

    def calls(self, x, fresh):
        yield self._case(np.asarray(np.minimum(x, 20), x.dtype if x.dtype in INTEGERS else INT32), 0, BOOL)

    def forms(self, fresh):
        lengths = ints([1, 3, 0], INT32)
        yield from (self._case(lengths, width, BOOL, i=[width]) for width in (5, 2))
        yield self._case(lengths, 5, FLOAT32, i=[5, code(FLOAT32)])
        yield from (self._case(lengths, 5, dtype, ints(5, INT32), d=[dtype]) for dtype in (INT8, FLOAT32))

    def bad_calls(self):
        yield self.bad("enormous", VAST, ints([1, VAST]))

    def _case(self, lengths, width, dtype, *parameters, **arguments):
        def reference(lengths):
            return np.asarray(np.arange(int(lengths.max(initial=width))) < lengths[..., None], dtype)

        return self.case(lengths, reference, *parameters, **arguments)


RECORDS = [Tri(), Create(), Fill(), FillAs(), ConstantAs("ones_as", 1), ConstantAs("zeros_as", 0), Eye(), Range()]
RECORDS += [LinSpace(), OneHot(), SequenceMask()]
