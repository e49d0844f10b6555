"""Means with variances, and the ops that scale by them or by norms."""

from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy import sqrt, where

from .axes import as_rows, axis_choices, reduced_shape, spanned
from .dtypes import ALL, FLOAT32, FLOAT64, INT32
from .expected import within
from .model import BadCall, Case, Gradient, ones, op
from .real import Real, real, smooth
from .reduction_gradients import axis_calls
from .values import POSITIVE, draw


def total(x, axes):
    return np.asarray(x.sum(tuple(spanned(x.ndim, axes)), keepdims=True))


def mean(x, axes):
    return total(x, axes) / as_rows(x, axes).shape[1]


class Moments(Real):
    name = "moments"

    @staticmethod
    def formula(axes, keep_dims, x):
        shape, centre = reduced_shape(x.shape, axes, keep_dims), mean(x, axes)
        variance = mean((x - centre) ** 2, axes) if x.size else np.zeros(shape)
        return [(centre.reshape(shape), mean(abs(x), axes).reshape(shape)), variance.reshape(shape)]

    def cases(self, rng, dtype, shape):
        x = draw(rng, shape, dtype)
        for axes, i, parameters in axis_calls(shape):
            keep = len(axes) == 1
            yield real(op(self.name, i=i, b=[True] * keep), [x], partial(self.formula, axes, keep), 8, parameters)

    def bad_calls(self):
        yield BadCall("axis out of range", op(self.name, i=[7]), [ones(3)], [ones(), ones()], [7])


class SufficientStatistics(Real):
    name = "sufficient_statistics"

    @staticmethod
    def formula(axes, shift, x):
        rows, shape = as_rows(x, axes), reduced_shape(x.shape, axes)
        sums, sizes, squares = (each.sum(1).reshape(shape) for each in (rows, abs(rows), rows**2))
        return [float(rows.shape[1]), (sums, sizes), squares, *shift]

    def cases(self, rng, dtype, shape):
        x = draw(rng, shape, dtype)
        for axes, shift in zip(axis_choices(len(shape)) or [(0,)], ((), (1.5,), (), ()), strict=False):
            formula = partial(self.formula, axes if shape else (), shift)
            yield real(op(self.name, t=shift), [x], formula, 8, [np.array(axes, INT32)])

    def bad_calls(self):
        yield BadCall(
            "axis out of range", op(self.name), [ones(3), np.array([7], INT32)], [ones(), ones(), ones()], [7]
        )


class NormaliseMoments(Real):
    name = "normalize_moments"

    def cases(self, rng, dtype, shape):
        def formula(count, sums, squares):
            centre = sums / count
            return [(centre + 1.5, 1.5), (squares / count - centre**2, centre**2)]

        data = [np.array(5, dtype), draw(rng, shape, dtype), draw(rng, shape, dtype, POSITIVE)]
        yield real(op(self.name, t=[1.5]), data, formula)

    def bad_calls(self):
        call, z = op(self.name, t=[0]), [ones(3), ones(3)]
        yield BadCall("shapes differ", call, [ones(), ones(3), ones(7)], z, [7])
        yield BadCall("many counts", call, [ones(7), ones(3), ones(3)], z, [7])


class ZeroFraction(Real):
    name = "zero_fraction"
    dtypes = ALL

    def cases(self, rng, dtype, shape):
        def reference(x):
            return [within(np.float64((x == 0).sum()) / x.size, FLOAT64, 1, FLOAT64)]

        yield Case(op(self.name), [draw(rng, shape, dtype)], reference)


def scores(x, axes):
    """The standard scores, the size of their terms, and the gain from x to them."""
    centred = x - mean(x, axes)
    deviation = sqrt(mean(centred**2, axes))
    gain = where(deviation <= 1e-14, 0, 1 / deviation)
    return centred * gain, (abs(x) + mean(abs(x), axes)) * gain, gain


class Standardise(Real):
    name = "standardize"

    def cases(self, rng, dtype, shape):
        x = draw(rng, shape, dtype)
        for axes, i, parameters in axis_calls(shape):
            yield real(op(self.name, i=i), [x], lambda x, axes=axes: [scores(x, axes)[:2]], 8, parameters)

    def hard_cases(self, rng):
        yield real(op(self.name, i=[1]), [np.full((3, 70), 0.1, FLOAT32)], lambda x: [0 * x])

    def bad_calls(self):
        yield BadCall("axis out of range", op(self.name, i=[7]), [ones(3)], [ones(3)], [7])


class StandardiseGradient(Real):
    name = "standardize_bp"

    @staticmethod
    def formula(axes, x, *others):
        (z, size, gain), dz = scores(x, axes), others[-1]
        terms = abs(dz) + mean(abs(dz), axes) + size * mean(abs(dz) * size, axes)
        return [((dz - mean(dz, axes) - z * mean(dz * z, axes)) * gain, terms * gain)]

    def cases(self, rng, dtype, shape):
        x, dz = draw(rng, shape, dtype), draw(rng, shape, dtype)
        for axes in axis_choices(len(shape)) or [()]:
            yield real(op(self.name, i=axes), [x, dz], partial(self.formula, axes), 8)

    def samples(self, rng, dtype):
        yield from self.cases(rng, dtype, (3, 4, 5))
        data = [draw(rng, (3, 4, 5), dtype), np.array([0, 2], INT32), draw(rng, (3, 4, 5), dtype)]
        yield real(op(self.name), data[:1], lambda x: self.formula((0, 2), x, data[2].astype(float)), 8, data[1:])

    def gradients(self, rng):
        for axes in ([1], [0, 2]):
            yield Gradient(op("standardize", i=axes), op(self.name, i=axes), [smooth(rng, 2, 4, 3)])

    def bad_calls(self):
        yield BadCall("dz's shape differs", op(self.name, i=[0]), [ones(3), ones(7)], [ones(3)], [7])


@dataclass(frozen=True)
class ClipNorm(Real):
    name: str
    inputs = 1

    def factors(self, x, axes, limit):
        norms = sqrt(total(x * x, axes))
        limit = limit * as_rows(x, axes).shape[1] if "avg" in self.name else limit
        return where(norms > limit, limit / norms, 1), norms

    def formula(self, axes, limit, x):
        return [x * self.factors(x, axes, limit)[0]]

    @property
    def limit(self):
        """One that some norms exceed, and that none equals."""
        return 1.6953125 if "avg" in self.name else 6.90625

    def cases(self, rng, dtype, shape):
        data = [draw(rng, shape, dtype) for _ in range(self.inputs)]
        for axes in ((), *axis_choices(len(shape))[1:]):
            yield real(op(self.name, t=[self.limit], i=axes), data, partial(self.formula, axes, self.limit), 8)
        if "avg" in self.name:
            yield real(op(self.name, t=[0.25]), data, partial(self.formula, (), 0.25), 8, [np.array(0.25, dtype)])

    def bad_calls(self):
        inputs = [ones(3)] * self.inputs
        yield BadCall("a negative limit", op(self.name, t=[-7]), inputs, [ones(3)], [-7])
        yield BadCall("axis out of range", op(self.name, t=[1], i=[7]), inputs, [ones(3)], [7])


class ClipNormGradient(ClipNorm):
    inputs = 2

    def formula(self, axes, limit, x, dz):
        factors, norms = self.factors(x, axes, limit)
        along, terms = (
            where(factors < 1, a * total(a * b, axes) / norms**2, 0) for a, b in ((x, dz), (abs(x), abs(dz)))
        )
        return [((dz - along) * factors, (abs(dz) + terms) * factors)]

    def gradients(self, rng):
        for axes, limit in (((), 0.25), ((1,), 1), ((1,), 3.5)):
            calls = (op(name, t=[limit], i=axes) for name in (self.name.removesuffix("_bp"), self.name))
            yield Gradient(*calls, [smooth(rng, 4, 3)])


class ClipTogether(Real):
    name = "clip_by_global_norm"

    def cases(self, rng, dtype, shape):
        def formula(limit, *arrays):
            norm = sqrt(sum((x * x).sum() for x in arrays))
            return [*(x * (1 if norm <= limit else limit / norm) for x in arrays), norm]

        data = [draw(rng, shape, dtype), draw(rng, (2, 3), dtype)]
        for count, limit in ((2, 3), (1, 1e4)):
            yield real(op(self.name, t=[limit]), data[:count], partial(formula, limit))

    def bad_calls(self):
        yield BadCall("a negative limit", op(self.name, t=[-7]), [ones(3)], [ones(3), ones()], [-7])


RECORDS = [
    Moments(),
    SufficientStatistics(),
    NormaliseMoments(),
    ZeroFraction(),
    Standardise(),
    StandardiseGradient(),
    ClipNorm("clipbynorm"),
    ClipNorm("clipbyavgnorm"),
    ClipNormGradient("clipbynorm_bp"),
    ClipNormGradient("clipbyavgnorm_bp"),
    ClipTogether(),
]
