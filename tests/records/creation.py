"""Arrays made from arguments alone."""

import math

import numpy as np

from .dtypes import FLOAT32, FLOAT64
from .expected import exactly
from .model import BadCall, Case, Record, ones, op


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


RECORDS = [Tri()]
