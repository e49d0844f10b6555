"""Activation functions and their gradients."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy import cosh, exp, tanh, where
from scipy.special import expit

from .dtypes import ALL, FLOAT32, FLOAT64, FLOATS, INT32, UINT8
from .expected import exactly
from .model import BadCall, Case, Gradient, ones, op
from .real import Real, real, smooth, summed_to
from .unary import SELU_ALPHA, SELU_SCALE, rational_tanh, rational_tanh_derivative, softplus
from .values import Domain, draw, edges

WIDE = Domain(-8, 8)


@dataclass(frozen=True)
class Activation(Real):
    """`function` takes x and then the argument, if there is one. The first of `settings` is its default."""

    name: str
    function: Callable
    settings: Sequence[float] = ()
    keeps_integers: bool = False
    # The size of terms that cancel.
    scale: float = 0
    dtypes = (*FLOATS, INT32, UINT8)

    def arguments(self):
        return [(value,) for value in self.settings] or [()]

    def case(self, x, t, *, passed=True):
        call = op(self.name, t=t if passed else ())
        if self.keeps_integers and x.dtype not in FLOATS:
            return Case(call, [x], lambda x: [exactly(self.function(x, *map(x.dtype.type, t)), x.dtype)])
        return real(call, [x], lambda x: [(self.function(x, *t), self.scale)])

    def cases(self, rng, dtype, shape):
        yield self.case(draw(rng, shape, dtype, WIDE), self.arguments()[-1])

    def samples(self, rng, dtype):
        x = draw(rng, (3, 4, 5), dtype, WIDE)
        yield from (self.case(x, t) for t in self.arguments())
        yield from (self.case(x, (default,), passed=False) for default in self.settings[:1])

    def edge_cases(self, rng, dtype):
        yield self.case(edges(dtype, 1e4), self.arguments()[-1])


@dataclass(frozen=True)
class ActivationGradient(Activation):
    """`function` is the derivative."""

    dtypes = FLOATS

    def case(self, x, t, *, passed=True, dz=None):
        dz = np.linspace(-3, 4, x.size).reshape(x.shape).astype(x.dtype) if dz is None else dz
        return real(op(self.name, t=t if passed else ()), [x, dz], lambda x, dz: [self.function(x, *t) * dz], 8)

    def edge_cases(self, rng, dtype):
        yield self.case(edges(dtype, 20), self.arguments()[-1])

    def mixed_cases(self, rng):
        x, t = draw(rng, (5, 7), FLOAT32), self.arguments()[-1]
        yield from (self.case(x, t, dz=draw(rng, shape, FLOAT64)) for shape in (x.shape, ()))

    def gradients(self, rng):
        for t in self.arguments():
            yield Gradient(op(self.name.removesuffix("_bp"), t=t), op(self.name, t=t), [2 * smooth(rng, 3, 7)])

    def bad_calls(self):
        yield BadCall("dz's shape differs", op(self.name), [ones(3, 5), ones(3, 7)], [ones(3, 5)], [7])


def pair(name, function, derivative, settings=(), **options):
    return Activation(name, function, settings, **options), ActivationGradient(f"{name}_bp", derivative, settings)


def sloped(x, alpha, shared):
    """alpha in the shape that broadcasts against x."""
    axes = {axis if axis > 0 else axis + x.ndim - 1 for axis in shared}
    return alpha.reshape([1 if axis in axes else length for axis, length in enumerate(x.shape)][1:])


class Prelu(Real):
    name = "prelu"

    def case(self, rng, x, alpha, shared):
        return real(op(self.name, i=shared), [x, alpha], lambda x, a: [where(x < 0, x * sloped(x, a, shared), x)])

    def cases(self, rng, dtype, shape):
        x = draw(rng, (2, 3)[len(shape) :] + shape, dtype)
        yield self.case(rng, x, draw(rng, x.shape[1:], dtype), ())
        yield self.case(rng, x, draw(rng, x.shape[2:] or (1,), dtype), (1,))

    def samples(self, rng, dtype):
        x = draw(rng, (2, 3, 4, 5), dtype)
        for shared, shape in (((), (12, 5)), ((2, 3), (3,)), ((0,), (3, 4, 1)), ((-1, 1), (5,)), ((1, 2, 3), ())):
            yield self.case(rng, x, draw(rng, shape, dtype), shared)

    def bad_calls(self):
        x = ones(3, 5)
        yield BadCall("alpha's length differs", op("prelu"), [x, ones(7)], [x], [7])
        yield from (BadCall("no such axis", op("prelu", i=[axis]), [x, ones(5)], [x], [axis]) for axis in (7, -7))
        yield BadCall("a vector", op("prelu"), [ones(7), ones(7)], [ones(7)], [7])


class PreluGradient(Prelu):
    name = "prelu_bp"

    def case(self, rng, x, alpha, shared):
        def formula(x, alpha, dz):
            slopes = sloped(x, alpha, shared)
            dalpha = summed_to(slopes.shape, where(x < 0, x * dz, 0))
            return [where(x < 0, slopes * dz, dz), tuple(each.reshape(alpha.shape) for each in dalpha)]

        return real(op(self.name, i=shared), [x, alpha, draw(rng, x.shape, x.dtype)], formula, 8)

    def gradients(self, rng):
        yield Gradient(op("prelu", i=[2]), op(self.name, i=[2]), [smooth(rng, 2, 3, 4), smooth(rng, 3)])

    def bad_calls(self):
        x = ones(3, 5)
        yield BadCall("dz's shape differs", op(self.name), [x, ones(5), ones(3, 7)], [x, ones(5)], [7])


class Crelu(Real):
    name = "crelu"

    def cases(self, rng, dtype, shape):
        x = draw(rng, shape or (1,), dtype)
        yield real(op(self.name), [x], lambda x: [np.maximum(np.concatenate([x, -x], -1), 0)], 0)

    def bad_calls(self):
        yield BadCall("a scalar", op(self.name), [ones()], [ones(2)])


class CreluGradient(Real):
    name = "crelu_bp"

    def cases(self, rng, dtype, shape):
        def formula(x, dz):
            positive, negative = np.split(dz, 2, -1)
            return [where(x > 0, positive, 0) - where(x < 0, negative, 0)]

        x = draw(rng, shape or (1,), dtype)
        yield real(op(self.name), [x, draw(rng, (*x.shape[:-1], 2 * x.shape[-1]), dtype)], formula, 0)

    def gradients(self, rng):
        yield Gradient(op("crelu"), op(self.name), [smooth(rng, 3, 4)])

    def bad_calls(self):
        yield BadCall("dz is not doubled", op(self.name), [ones(7), ones(7)], [ones(7)], [7])


@dataclass(frozen=True)
class Identity(Real):
    name: str
    most: int = 1
    dtypes = ALL

    def cases(self, rng, dtype, shape):
        data = [draw(rng, shape, dtype), draw(rng, shape, dtype), draw(rng, (2, *shape), INT32)]
        for count in {1, self.most}:
            yield Case(op(self.name), data[:count], lambda *arrays: [exactly(each, each.dtype) for each in arrays])


def leaky(x, slope):
    return where(x < 0, slope * x, x)


# fmt: off
RECORDS = [
    *pair("relu", lambda x, low: where(x < low, low, x), lambda x, low: x > low, (0, 1.5), keeps_integers=True),
    *pair("relu6", lambda x, low: np.minimum(where(x < low, low, x), 6), lambda x, low: (x > low) & (x < 6), (0, 1.5),
          keeps_integers=True),
    *pair("thresholdedrelu", lambda x, low: where(x <= low, 0, x), lambda x, low: x > low, (0, 1.5)),
    *pair("lrelu", leaky, lambda x, slope: where(x < 0, slope, 1), (0.01, 0.25)),
    *pair("elu", lambda x, a: where(x >= 0, x, a * np.expm1(x)), lambda x, a: where(x >= 0, 1, a * exp(x)), (1, 0.5)),
    *pair("selu", lambda x: SELU_SCALE * where(x > 0, x, SELU_ALPHA * np.expm1(x)),
          lambda x: SELU_SCALE * where(x > 0, 1, SELU_ALPHA * exp(x))),
    *pair("cube", lambda x: x * x * x, lambda x: 3 * x * x, keeps_integers=True),
    *pair("hardsigmoid", lambda x: np.clip(x / 5 + 0.5, 0, 1), lambda x: where(abs(x) > 2.5, 0, 0.2), scale=1),
    *pair("softplus", softplus, expit),
    *pair("softsign", lambda x: x / (1 + abs(x)), lambda x: (1 + abs(x)) ** -2),
    *pair("hardtanh", lambda x: np.clip(x, -1, 1), lambda x: abs(x) <= 1),
    *pair("rectifiedtanh", lambda x: np.maximum(tanh(x), 0), lambda x: where(x > 0, cosh(x) ** -2, 0)),
    *pair("rationaltanh", rational_tanh, lambda x: where(abs(x) == math.inf, 0, rational_tanh_derivative(x)), scale=1),
    ActivationGradient("sigmoid_bp", lambda x: expit(x) * expit(-x)),
    ActivationGradient("tanh_bp", lambda x: cosh(x) ** -2),
    ActivationGradient("identity_bp", np.ones_like),
    Identity("identity"), Identity("stop_gradient"), Identity("identity_n", 3),
    Prelu(), PreluGradient(), Crelu(), CreluGradient(),
]
# fmt: on
