"""The gradients of reductions, and `norm`."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy import where

from .axes import as_rows, axis_choices, reduced_shape, spanned
from .dtypes import INT32
from .model import BadCall, Gradient, ones, op
from .real import Real, real, smooth
from .values import ANYWHERE, Domain, draw


def from_rows(rows, shape, axes):
    """The inverse of `as_rows`."""
    inner = spanned(len(shape), axes)
    moved = rows.reshape(reduced_shape(shape, axes) + tuple(shape[axis] for axis in inner))
    return np.moveaxis(moved, range(-len(inner), 0), inner)


def axis_calls(shape):
    """Lists of axes, each with its iArgs and its trailing inputs."""
    for axes in ((), *axis_choices(len(shape))[::2]):
        yield axes, axes, ()
    for axes in axis_choices(len(shape))[1::2]:
        yield axes, (), [np.array(axes, INT32)]


@dataclass(frozen=True)
class ReductionGradient(Real):
    """`slopes` maps rows, and Bessel's correction, to each element's derivative or to that and its scale."""

    name: str
    slopes: Callable
    corrections: tuple[bool, ...] = ()
    domain: Domain = ANYWHERE

    def case(self, rng, x, axes, i, parameters, *flags):
        def formula(x, dz):
            if not x.size:
                return [x]
            slopes = self.slopes(as_rows(x, axes), *(flags[1:] or self.corrections[:1]))
            pair = slopes if isinstance(slopes, tuple) else (slopes, slopes)
            dz = dz.reshape(reduced_shape(x.shape, axes, keep_dims=True))
            return [tuple(from_rows(each, x.shape, axes) * dz for each in pair)]

        dz = draw(rng, reduced_shape(x.shape, axes, keep_dims=flags[:1] == (True,)), x.dtype)
        return real(op(self.name, i=i, b=flags), [x, dz], formula, 16, parameters)

    def cases(self, rng, dtype, shape):
        x = draw(rng, shape, dtype, self.domain)
        return [self.case(rng, x, *call) for call in axis_calls(shape)]

    def samples(self, rng, dtype):
        yield from self.cases(rng, dtype, (3, 4, 5))
        x = draw(rng, (3, 4, 5), dtype, self.domain)
        for flags in [(True, corrected) for corrected in self.corrections] or [(True,)]:
            yield self.case(rng, x, (0, 2), (0, 2), (), *flags)

    def gradients(self, rng):
        for axes, flags in (((), ()), ((0, 2), (True, True)), ((1,), (False,))):
            calls = (op(name, i=axes, b=flags) for name in (self.name.removesuffix("_bp"), self.name))
            yield Gradient(*calls, [rng.choice([-1, 1], (2, 3, 2)) * rng.uniform(0.5, 1.5, (2, 3, 2))])

    def bad_calls(self):
        x = ones(3, 5)
        yield BadCall("axis out of range", op(self.name, i=[7]), [x, ones(3)], [x], [7])
        yield BadCall("dz's shape differs", op(self.name, i=[1]), [x, ones(7)], [x], [7])


def first(find):
    return lambda rows: np.arange(rows.shape[1]) == find(rows, axis=1, keepdims=True)


def of_norm_max(rows):
    signs = where(np.isnan(rows), np.copysign(1, rows), np.sign(rows))
    return where(first(np.argmax)(abs(rows)), signs, 0)


def of_product(rows):
    one = np.ones_like(rows[:, :1])
    before, after = (np.cumprod(np.hstack([one, each[:, :-1]]), 1) for each in (rows, rows[:, ::-1]))
    others = before * after[:, ::-1]
    # The quotient of the whole product is NaN for a NaN element too, unless another is zero.
    others = where(np.isnan(rows), np.nan, others)
    zeros_elsewhere = (rows == 0).sum(1, keepdims=True) > (rows == 0)
    return where(zeros_elsewhere, 0, others), others * (1 + rows.shape[1] / 16)


def of_norm2(rows):
    norm = np.sqrt((rows**2).sum(1, keepdims=True))
    return where(norm == 0, 0, rows / norm)


def of_variance(rows, corrected):
    scale = 2 / max(rows.shape[1] - corrected, 1)
    return (rows - rows.mean(1, keepdims=True)) * scale, (abs(rows) + abs(rows).mean(1, keepdims=True)) * scale


def of_deviation(rows, corrected):
    spread = np.sqrt(rows.var(1, keepdims=True) * rows.shape[1] / max(rows.shape[1] - corrected, 1))
    flat = np.ptp(rows, axis=1, keepdims=True) == 0
    return tuple(where(flat, 0, each / (2 * spread)) for each in of_variance(rows, corrected))


class DotGradient(Real):
    name = "reduce_dot_bp"

    def cases(self, rng, dtype, shape):
        for axes, i, parameters in axis_calls(shape):
            kept = reduced_shape(shape, axes, keep_dims=True)
            data = [draw(rng, each, dtype) for each in (shape, shape, reduced_shape(shape, axes))]

            def formula(x, y, dz, kept=kept):
                return [y * dz.reshape(kept), x * dz.reshape(kept)]

            yield real(op(self.name, i=i), data, formula, 1, parameters)

    def gradients(self, rng):
        yield Gradient(op("matmul"), op(self.name), [smooth(rng, 5), smooth(rng, 5)])

    def bad_calls(self):
        x = ones(3, 5)
        yield BadCall("y's shape differs", op(self.name), [x, ones(3, 7), ones()], [x, ones(3, 7)], [7])


class Norm(Real):
    name = "norm"

    def case(self, x, t, order, axes, i, parameters):
        def formula(x):
            rows = abs(as_rows(x, axes))
            norms = rows.max(1, initial=0) if order == math.inf else (rows**order).sum(1) ** (1 / np.longdouble(order))
            return [norms.reshape(reduced_shape(x.shape, axes))]

        return real(op(self.name, t=t, i=i), [x], formula, 8, parameters)

    def cases(self, rng, dtype, shape):
        return [self.case(draw(rng, shape, dtype), [3], 2, *call) for call in axis_calls(shape)]

    def samples(self, rng, dtype):
        yield from self.cases(rng, dtype, (3, 4, 5))
        for t, order in (([0], 2), ([1], 2), ([2], 1), ([4], math.inf), ([5, 3], 3)):
            yield self.case(draw(rng, (3, 4), dtype), t, order, (1,), (1,), ())

    def bad_calls(self):
        for t in ([7], [-7], [0.7], [5, -7]):
            yield BadCall("no such norm", op(self.name, t=t), [ones(3)], [ones()], t[-1:])


RECORDS = [
    ReductionGradient("reduce_sum_bp", np.ones_like),
    ReductionGradient("reduce_mean_bp", lambda rows: np.ones_like(rows) / rows.shape[1]),
    ReductionGradient("reduce_prod_bp", of_product, domain=Domain(0.75, 1.25)),
    ReductionGradient("reduce_max_bp", first(np.argmax)),
    ReductionGradient("reduce_min_bp", first(np.argmin)),
    ReductionGradient("reduce_norm_max_bp", of_norm_max),
    ReductionGradient("reduce_norm1_bp", np.sign),
    ReductionGradient("reduce_norm2_bp", of_norm2),
    ReductionGradient("reduce_sqnorm_bp", lambda rows: 2 * rows),
    ReductionGradient("reduce_variance_bp", of_variance, (False, True)),
    ReductionGradient("reduce_stdev_bp", of_deviation, (False, True)),
    DotGradient(),
    Norm(),
]
