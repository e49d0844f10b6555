"""Ops that keep each element, or its bits, in its place in c order."""

import math

import numpy as np

from .dtypes import FLOAT16, FLOAT32, FLOAT64, INT8, INT32, INT64, NUMBERS, UINT16
from .model import ones
from .moving import C_ORDER, F_ORDER, VAST, Moving, code, ints


class Reshape(Moving):
    name = "reshape"

    def calls(self, x, fresh):
        yield self.case(x, np.ravel, i=[-1])
        yield self.case(x, lambda x: x.reshape(x.shape[::-1]), i=[-C_ORDER, *x.shape[::-1]])

    def forms(self, fresh):
        x = fresh(3, 4, 5)
        yield self.case(x, lambda x: x.reshape(6, 10), i=[6, -1])
        yield self.case(x, lambda x: x.reshape(6, 10), i=[-F_ORDER, -1, 10])
        yield self.case(x, lambda x: x.reshape(2, 15, 2), ints([2, -1, 2], INT32))
        yield self.case(x, lambda x: x.reshape(20, 3), ints([20, 3]), i=[-C_ORDER])
        yield self.case(fresh(1, 1), lambda x: x.reshape(()))
        yield self.case(fresh(0, 6), lambda x: x.reshape(2, 0, 3), i=[2, 0, -1])

    def bad_calls(self):
        for shape, offending in (([2, 7], 7), ([7, -1], 7), ([-1, -1], -1), ([-2, -3], -3), ([VAST, 4], VAST)):
            yield self.bad("does not fit", offending, ones(6), i=shape)


class SetShape(Moving):
    name = "set_shape"

    def calls(self, x, fresh):
        yield self.case(x, lambda x: x.reshape(1, *x.shape[::-1]), ints([1, *x.shape[::-1]]))

    def forms(self, fresh):
        yield self.case(ints(7), np.atleast_1d, ints([1]))

    def bad_calls(self):
        yield self.bad("does not fit", 7, ones(6), ints([7]))


class ReshapeAs(Moving):
    name = "reshapeas"

    def calls(self, x, fresh):
        yield self.case([x, fresh(*x.shape[::-1])], lambda x, y: x.reshape(y.shape))

    def bad_calls(self):
        yield self.bad("does not fit", 7, ones(7), ones(2, 3))


class Flatten2D(Moving):
    name = "flatten_2d"

    def calls(self, x, fresh):
        yield self._case(x, x.ndim // 2)

    def forms(self, fresh):
        return [self._case(fresh(2, 3, 4), axis) for axis in (-3, -1, 0, 3)]

    def bad_calls(self):
        return [self.bad("axis out of range", axis, ones(2, 3), i=[axis]) for axis in (3, -3)]

    def _case(self, x, axis):
        return self.case(x, lambda x: x.reshape(math.prod(x.shape[:axis]), math.prod(x.shape[axis:])), i=[axis])


class ExpandDims(Moving):
    name = "expand_dims"

    def calls(self, x, fresh):
        yield self.case(x, lambda x: x[..., None], i=[-1])

    def forms(self, fresh):
        yield self.case(fresh(2, 3), lambda x: x[None], i=[0])
        yield self.case(fresh(2, 3), lambda x: x[:, None], ints(1, INT32))

    def bad_calls(self):
        yield from (self.bad("axis out of range", axis, ones(2, 3), i=[axis]) for axis in (3, -4))
        yield self.bad("no axis", "axis", ones(2, 3))


class Order(Moving):
    name = "order"

    def calls(self, x, fresh):
        return [self.case(x, np.copy, i=[flag]) for flag in (0, 1)]


class Expose(Moving):
    name = "expose"

    def calls(self, x, fresh):
        yield self.case([x, fresh(2, 3), ints([4, 5])], lambda *data: data)


class Bitcast(Moving):
    name = "bitcast"
    dtypes = NUMBERS

    def calls(self, x, fresh):
        yield self._case(x, INT8)
        yield self._case(x, np.dtype(f"u{x.itemsize}"))
        yield self._case(x if x.itemsize == 8 else fresh(*x.shape, 8 // x.itemsize), INT64)

    def forms(self, fresh):
        return self._case(fresh(3, 2), FLOAT64), self._case(fresh(3), FLOAT16), self._case(fresh(), UINT16)

    def bad_calls(self):
        yield self.bad("last axis", 3, ones(2, 3), i=[code(FLOAT64)])
        yield self.bad("another output dtype", "float32", ones(2, 3), i=[code(INT32)])
        yield self.bad("no such dtype", 77, ones(2, 3, dtype=FLOAT32), i=[77])

    def _case(self, x, dtype):
        def reference(x):
            pieces = x.itemsize // dtype.itemsize
            shape = x.shape[:-1] if pieces == 0 else x.shape if pieces == 1 else (*x.shape, pieces)
            return np.frombuffer(x.tobytes(), dtype).reshape(shape)

        return self.case(x, reference, i=[code(dtype)])


RECORDS = [Reshape(), SetShape(), ReshapeAs(), Flatten2D(), ExpandDims(), Order(), Expose(), Bitcast()]
