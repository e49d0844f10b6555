"""Ops that join arrays, or cut one into several. Those on existing axes are in `rearranging` and `shapes`."""

import numpy as np

from .dtypes import FLOAT32, FLOAT64, INT32
from .model import ones
from .moving import C_ORDER, F_ORDER, Moving, ints


class Stack(Moving):
    name = "stack"

    def calls(self, x, fresh):
        return [self._case([x, fresh(*x.shape), fresh(*x.shape)], axis) for axis in (0, -1)]

    def forms(self, fresh):
        yield from (self._case(list(fresh(2, 3, 4)), 1), self._case([fresh(3)], -2))
        yield self.case(list(fresh(2, 3)), lambda *parts: np.stack(parts))

    def large(self, fresh):
        for shape in ((2, 40_001), (3, 20_001), (4, 999), (5, 999), (300, 300), (40, 30, 70)):
            yield from (self._case(list(fresh(*shape)), axis) for axis in range(len(shape)))

    def mixed_cases(self, rng):
        yield self.case([ones(3), ints([4, 5, 6])], lambda *parts: np.stack(parts).astype(FLOAT32))

    def bad_calls(self):
        yield self.bad("shapes differ", 7, ones(3), ones(7))
        yield self.bad("axis out of range", 2, ones(3), ones(3), i=[2])
        yield self.bad("rank too high", 33, ones(*[1] * 32))

    def _case(self, parts, axis):
        return self.case(parts, lambda *parts: np.stack(parts, axis), i=[axis])


class ParallelStack(Moving):
    name = "parallel_stack"

    def calls(self, x, fresh):
        yield self.case([x, fresh(*x.shape)], lambda *parts: np.stack(parts))


class Flatten(Moving):
    name = "flatten"

    def calls(self, x, fresh):
        return [self._case([x, fresh(2, 3), fresh()], order) for order in (C_ORDER, F_ORDER)]

    def bad_calls(self):
        yield self.bad("no such order", 77, ones(6), i=[77])
        yield self.bad("dtypes differ", "float64", ones(3), ones(3, dtype=FLOAT64), i=[C_ORDER])

    def _case(self, parts, order):
        return self.case(parts, lambda *parts: np.concatenate([part.ravel(chr(order)) for part in parts]), i=[order])


class ConcatGradient(Moving):
    name = "concat_bp"

    def calls(self, x, fresh):
        x = np.atleast_1d(x)
        other = fresh(*x.shape[:-1], 2)
        yield self.case([x, other, fresh(*x.shape[:-1], x.shape[-1] + 2)], self._reference(-1), i=[-1])

    def forms(self, fresh):
        data = [fresh(2, 3), fresh(1, 3), fresh(4, 3), fresh(7, 3)]
        yield self.case(data, self._reference(0), i=[0])
        yield self.case(data, self._reference(0), ints(0, INT32), b=[True])

    def gradients(self, rng):
        yield self.gradient(rng, [(2, 3), (2, 1), (2, 2)], i=[1])

    def bad_calls(self):
        yield self.bad("wrong gradient", 7, ones(2, 3), ones(7, 3), i=[0])
        yield self.bad("only a gradient", 1, ones(2, 3), i=[0])

    def _reference(self, axis):
        return lambda *data: np.split(data[-1], np.cumsum([part.shape[axis] for part in data[:-2]]), axis)


class Split(Moving):
    name = "split"

    def calls(self, x, fresh):
        x = np.atleast_1d(x)
        yield self.case(np.concatenate([x, x[::-1]], -1), lambda x: np.split(x, 2, -1), i=[2, -1])

    def forms(self, fresh):
        x = fresh(6, 4)
        yield self.case(x, lambda x: np.split(x, 3), i=[3])
        yield self.case(x, lambda x: np.split(x, 2, 1), ints(1, INT32), i=[2])
        yield self.case([], lambda: np.split(x, 4, 1), ints(-1, INT32), x, i=[4])

    def bad_calls(self):
        yield from (self.bad("uneven", count, ones(4, 3), i=[count]) for count in (3, 0, -2))
        yield self.bad("axis out of range", 7, ones(4, 3), i=[2, 7])
        yield self.bad("too many parts", 2**40, ones(0, 3), i=[2**40])


class Tear(Moving):
    name = "tear"

    def calls(self, x, fresh):
        yield self.case(np.stack([x, fresh(*x.shape)])[..., None], list, i=range(1, x.ndim + 2))

    def forms(self, fresh):
        x = fresh(2, 3, 4)
        yield self.case(x, lambda x: list(x.transpose(0, 2, 1).reshape(-1, 3)), i=[1])
        yield self.case(x, lambda x: list(x.swapaxes(0, 1)), i=[2, 0])
        yield self.case(x, lambda x: [x], i=[0, 1, 2])

    def bad_calls(self):
        yield self.bad("axis out of range", 7, ones(2, 3), i=[7])


RECORDS = [Stack(), ParallelStack(), Flatten(), ConcatGradient(), Split(), Tear()]
