"""Ops that move elements without changing them: concat, permute and transpose."""

import itertools
from dataclasses import dataclass

import numpy as np

from .dtypes import FLOAT32, FLOAT64, INT8, INT16, INT32, INT64
from .expected import exactly
from .model import BadCall, Case, Record, ones, op
from .values import draw, edges


def concat(parts, axis, axis_dtype=None):
    """With `axis_dtype`, the axis is passed as a last input."""

    def reference(*parts):
        return [exactly(np.concatenate([np.atleast_1d(part) for part in parts], axis), parts[0].dtype)]

    if axis_dtype is None:
        return Case(op("concat", i=[axis]), parts, reference)
    return Case(op("concat", b=[True]), parts, reference, [np.array(axis, axis_dtype)])


class Concat(Record):
    name = "concat"
    custom = ("concat",)

    def cases(self, rng, dtype, shape):
        first = draw(rng, shape, dtype)
        shape = shape or (1,)
        for axis in range(len(shape)):
            others = [draw(rng, (*shape[:axis], length, *shape[axis + 1 :]), dtype) for length in (1, 0, 3)]
            yield concat([first, *others], axis)
        yield concat([first], -1)

    def samples(self, rng, dtype):
        yield from self.cases(rng, dtype, (3, 4, 5))
        yield from (concat(list(draw(rng, (2, 3, 4), dtype)), -2, axis_dtype) for axis_dtype in (INT32, INT64))
        yield concat([draw(rng, (3,), dtype), draw(rng, (), dtype)], 0)

    def edge_cases(self, rng, dtype):
        yield concat([edges(dtype), edges(dtype)[::-1].copy()], 0)

    def hard_cases(self, rng):
        yield from (concat(list(draw(rng, (1000, 1, 7), FLOAT32)), axis) for axis in (0, 1))
        yield concat(list(draw(rng, (3, 50_001, 1), FLOAT32)), 1)

    def bad_calls(self):
        x, z = ones(3, 5), ones(6, 5)
        yield BadCall("another axis differs", op("concat", i=[0]), [x, ones(3, 7)], [z], [7])
        yield BadCall("ranks differ", op("concat", i=[0]), [x, ones(3, 5, 7)], [z], [7, "rank 3"])
        yield BadCall("dtypes differ", op("concat", i=[0]), [x, x.astype(INT8)], [z], ["int8"])
        yield BadCall("no axis", op("concat"), [x, x], [z], ["axis"])
        yield from (BadCall("axis out of range", op("concat", i=[axis]), [x, x], [z], [axis]) for axis in (7, -7))


@dataclass(frozen=True)
class Permute(Record):
    name: str

    @property
    def custom(self):
        return (self.name,)

    def cases(self, rng, dtype, shape):
        x = draw(rng, shape, dtype)
        yield self._case(x)
        yield self._case(x, rng.permutation(len(shape)).tolist())

    def samples(self, rng, dtype):
        x = draw(rng, (3, 4, 5), dtype)
        yield from (self._case(x, order) for order in ((), *itertools.permutations(range(3))))
        yield from (self._case(x, (2, 0, 1), order_dtype) for order_dtype in (INT32, INT64))

    def edge_cases(self, rng, dtype):
        yield self._case(np.tile(edges(dtype), (17, 1)))

    def hard_cases(self, rng):
        """Each element size has its own tile."""
        for dtype in (INT8, INT16, FLOAT32, FLOAT64):
            for shape in ((16, 16), (17, 15), (64, 65), (129, 257), (2, 5001), (5001, 3)):
                yield self._case(draw(rng, shape, dtype))
            x = draw(rng, (5, 33, 35, 3), dtype)
            yield from (self._case(x, order) for order in ((0, 3, 1, 2), (0, 2, 1, 3), (2, 3, 0, 1)))

    def bad_calls(self):
        x = ones(3, 3, 3)
        yield BadCall("axis out of range", op(self.name, i=[0, 1, 7]), [x], [x], [7])
        yield BadCall("axis repeated", op(self.name, i=[0, 2, 2]), [x], [x], [2])
        yield BadCall("too few axes", op(self.name, i=[1, 0]), [x], [x], [2, "1, 0"])

    def _case(self, x, order=(), order_dtype=None):
        def reference(x):
            return [exactly(x.transpose(order or None), x.dtype)]

        if order_dtype is None:
            return Case(op(self.name, i=order), [x], reference)
        return Case(op(self.name), [x], reference, [np.array(order, order_dtype)])


RECORDS = [Concat(), Permute("permute"), Permute("transpose")]
