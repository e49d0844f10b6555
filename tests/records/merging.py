"""Sums, means and maxima of several arrays, and their gradients; and axpy."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from driver.shape_info import DTYPE_CODES

from .dtypes import FLOAT16, FLOAT32, FLOAT64, FLOATS, INT32, INT64, NUMBERS, computed_in
from .expected import exactly
from .model import BadCall, Case, Gradient, ones, op
from .real import Real, real, smooth
from .values import draw


@dataclass(frozen=True)
class Merge(Real):
    """`function` reduces the first axis of the stacked arrays."""

    name: str
    function: Callable
    dtypes: tuple = NUMBERS

    def case(self, data):
        if data[0].dtype not in FLOATS:
            return Case(op(self.name), data, lambda *xs: [exactly(self.function(np.stack(xs), 0), xs[0].dtype)])
        return real(op(self.name), data, lambda *xs: [(self.function(xs, 0), self.function(np.abs(xs), 0))], 3)

    def cases(self, rng, dtype, shape):
        return [self.case([draw(rng, shape, dtype) for _ in range(count)]) for count in (4, 1, 2)]

    def mixed_cases(self, rng):
        yield self.case([draw(rng, (4, 5), dtype) for dtype in (FLOAT32, INT32, FLOAT64, FLOAT16)])

    def bad_calls(self):
        yield BadCall("shapes differ", op(self.name), [ones(3), ones(3), ones(7)], [ones(3)], [7])


def winners(arrays):
    return np.stack([array.astype(computed_in(array.dtype)) for array in arrays]).argmax(0)


class MergeIndex(Merge):
    def case(self, data):
        i, dtype = ([DTYPE_CODES[INT64]], INT64) if len(data) == 2 else ((), INT32)
        return Case(op(self.name, i=i), data, lambda *arrays: [exactly(winners(arrays), dtype)])

    def bad_calls(self):
        z = [ones(3, dtype=INT32)]
        yield BadCall("shapes differ", op(self.name), [ones(3), ones(7)], z, [7])
        yield BadCall("float positions", op(self.name, i=[DTYPE_CODES[FLOAT32]]), [ones(3)], z, [FLOAT32])


@dataclass(frozen=True)
class MergeGradient(Real):
    """`share` takes the arrays, the number of one of them, and dz."""

    name: str
    share: Callable

    def cases(self, rng, dtype, shape):
        def formula(*data):
            return [self.share(data[:-1], index, data[-1]) for index in range(len(data) - 1)]

        return [real(op(self.name), [draw(rng, shape, dtype) for _ in range(count)], formula, 1) for count in (4, 2)]

    def gradients(self, rng):
        yield Gradient(op(self.name.removesuffix("_bp")), op(self.name), list(smooth(rng, 3, 2, 3)))

    def bad_calls(self):
        yield BadCall("dz's shape differs", op(self.name), [ones(3), ones(7)], [ones(3)], [7])
        yield BadCall("dz alone", op(self.name), [ones(3)], [ones(3)])


class Axpy(Real):
    name = "axpy"

    def cases(self, rng, dtype, shape):
        data = [draw(rng, shape, dtype), draw(rng, shape, dtype)]
        for alpha, t, parameters in ((1, (), ()), (2.5, [2.5], ()), (-3, (), [np.array(-3, dtype)])):
            yield real(op(self.name, t=t), data, lambda x, y, a=alpha: [(a * x + y, a * x)], 1, parameters)

    def bad_calls(self):
        yield BadCall("shapes differ", op(self.name), [ones(3), ones(7)], [ones(3)], [7])


RECORDS = [
    Merge("mergeadd", np.sum),
    Merge("mergeavg", np.mean, FLOATS),
    Merge("mergemax", np.max),
    MergeIndex("mergemaxindex", np.argmax),
    MergeGradient("mergeadd_bp", lambda arrays, index, dz: dz),
    MergeGradient("mergeavg_bp", lambda arrays, index, dz: dz / len(arrays)),
    MergeGradient("mergemax_bp", lambda arrays, index, dz: np.where(winners(arrays) == index, dz, 0)),
    Axpy(),
]
