"""Tests of values: those that give a bool, and those that fail."""

import operator
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from driver.shape_info import STRING

from .dtypes import ALL, BOOL, FLOAT32, FLOATS, NUMBERS
from .expected import exactly
from .model import BadCall, Case, ones, op
from .real import Real
from .values import NON_FINITE, POSITIVE, draw, edges


def unchanged(x):
    return [exactly(x, x.dtype)]


@dataclass(frozen=True)
class OfFirsts(Real):
    name: str
    test: Callable
    dtypes = ALL

    def case(self, x, y):
        return Case(op(self.name), [x, y], lambda x, y: [exactly(self.test(x.flat[0], y.flat[0]), BOOL)])

    def cases(self, rng, dtype, shape):
        x = draw(rng, () if 0 in shape else shape, dtype)
        yield from (self.case(x, y) for y in (draw(rng, (), dtype), np.array(x.flat[0])))

    def edge_cases(self, rng, dtype):
        return [self.case(*map(np.array, rng.choice(edges(dtype), 2))) for _ in range(6)]

    def bad_calls(self):
        yield BadCall("y is empty", op(self.name), [ones(), ones(7, 0)], [ones(dtype=BOOL)], [7])


class Not(Real):
    name = "boolean_not"
    dtypes = (BOOL, *NUMBERS)

    def cases(self, rng, dtype, shape):
        yield Case(op(self.name), [draw(rng, shape, dtype)], lambda x: [exactly(x == 0, BOOL)])


class CheckNumerics(Real):
    name = "check_numerics"
    message = np.array("layer 7", STRING)

    def cases(self, rng, dtype, shape):
        yield Case(op(self.name), [draw(rng, shape, dtype)], unchanged)

    def edge_cases(self, rng, dtype):
        yield Case(op(self.name), [edges(dtype, 1e4)[len(NON_FINITE) :]], unchanged, [self.message])

    def bad_calls(self):
        for dtype in FLOATS:
            for value in NON_FINITE:
                x = np.array([2] * 40 + [value], dtype)
                yield BadCall("not finite", op(self.name), [x, self.message], [np.ones_like(x)], ["layer 7"])
        yield BadCall("no message", op(self.name), [np.array([np.nan], FLOAT32)], [ones(1)], ["NaN"])


class Assert(Real):
    name = "Assert"
    dtypes = ALL

    def cases(self, rng, dtype, shape):
        x = np.ones(shape, BOOL) if dtype == BOOL else draw(rng, shape, dtype, POSITIVE)
        yield Case(op(self.name), [x], unchanged)

    def edge_cases(self, rng, dtype):
        yield Case(op(self.name), [np.array([1, 0], dtype)], unchanged)

    def bad_calls(self):
        yield from (BadCall("false", op(self.name), [np.zeros((), d)], [ones(dtype=d)], [0]) for d in (BOOL, FLOAT32))


RECORDS = [
    OfFirsts("eq_scalar", operator.eq),
    OfFirsts("neq_scalar", operator.ne),
    OfFirsts("gt_scalar", operator.gt),
    OfFirsts("gte_scalar", operator.ge),
    OfFirsts("lt_scalar", operator.lt),
    OfFirsts("lte_scalar", operator.le),
    Not(),
    CheckNumerics(),
    Assert(),
]
