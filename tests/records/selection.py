"""Choosing between two arrays."""

import numpy as np

from .dtypes import BOOL, FLOAT32, INT32, convert
from .expected import exactly
from .model import BadCall, Case, Record, ones, op
from .values import draw, edges


def select(condition, x, y):
    def reference(condition, x, y):
        shape = x.shape if condition.shape == x.shape else (condition.size, *[1] * x.ndim)[: x.ndim]
        return [exactly(np.where(condition.reshape(shape), x, convert(y, x.dtype)), x.dtype)]

    return Case(op("select"), [condition, x, y], reference)


class Select(Record):
    name = "select"
    custom = ("select",)

    def cases(self, rng, dtype, shape):
        for each in dict.fromkeys([shape, shape[:1], ()]):
            yield select(draw(rng, each, BOOL), draw(rng, shape, dtype), draw(rng, shape, dtype))

    def edge_cases(self, rng, dtype):
        values = edges(dtype)
        yield select(draw(rng, values.shape, BOOL), values, values[::-1].copy())

    def mixed_cases(self, rng):
        yield select(draw(rng, (9,), BOOL), draw(rng, (9,), FLOAT32), draw(rng, (9,), INT32))

    def hard_cases(self, rng):
        return self.cases(rng, FLOAT32, (389, 517))

    def bad_calls(self):
        x, condition = ones(3, 5), ones(3, 5, dtype=BOOL)
        yield BadCall("y's shape differs", op("select"), [condition, x, ones(3, 7)], [x], [7])
        yield BadCall("the condition's shape differs", op("select"), [ones(7, dtype=BOOL), x, x], [x], [7])
        yield BadCall("the condition is not bool", op("select"), [x, x, x], [x], ["float32"])


RECORDS = [Select()]
