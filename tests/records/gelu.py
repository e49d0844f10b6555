"""The Gaussian error linear unit, exact and through tanh."""

import math

import numpy as np
from scipy.special import ndtr

from .dtypes import FLOAT32, FLOATS, INT32
from .model import BadCall, Gradient, ones, op
from .real import Real, real, smooth
from .values import Domain, draw, edges

WIDE = Domain(-9, 9)
# Where the tails have vanished in every dtype.
FLAT = 100


def chance_and_density(x, approximate):
    """The chance that a standard normal number is below x, its derivative, and how much they magnify an error in x."""
    x = np.clip(x, -FLAT, FLAT)
    if not approximate:
        return ndtr(x.astype(float)), np.exp(-x * x / 2) / math.sqrt(2 * math.pi), 1 + x * x * (x < 0)
    linear, cubic = math.sqrt(8 / math.pi), math.sqrt(8 / math.pi) * 0.044715
    u = linear * x + cubic * x**3
    return 1 / (1 + np.exp(-u)), (linear + 3 * cubic * x * x) / (2 + 2 * np.cosh(u)), 1 + abs(u) * (x < 0)


class Gelu(Real):
    name = "gelu"
    dtypes = (*FLOATS, INT32)

    def case(self, x, **arguments):
        def formula(x):
            chance, _, condition = chance_and_density(x, any(map(any, arguments.values())))
            z = np.maximum(x, -FLAT) * chance
            return [(z, z * condition)]

        return real(op(self.name, **arguments), [x], formula, 6)

    def cases(self, rng, dtype, shape):
        return [self.case(draw(rng, shape, dtype, WIDE), b=flags) for flags in ((), [True])]

    def samples(self, rng, dtype):
        return [*self.cases(rng, dtype, (3, 4, 5)), self.case(draw(rng, (7,), dtype, WIDE), i=[1])]

    def edge_cases(self, rng, dtype):
        return [self.case(edges(dtype), b=[approximate]) for approximate in (False, True)]

    def hard_cases(self, rng):
        return [self.case(np.linspace(-9, 9, 100_003, dtype=FLOAT32), b=[flag]) for flag in (False, True)]


class GeluGradient(Gelu):
    name = "gelu_bp"
    dtypes = FLOATS

    def case(self, x, **arguments):
        def formula(x, dz):
            chance, density, condition = chance_and_density(x, any(map(any, arguments.values())))
            term = np.clip(x, -FLAT, FLAT) * density
            return [(dz * (chance + term), dz * (chance + abs(term)) * condition)]

        dz = np.linspace(-3, 4, x.size).reshape(x.shape).astype(x.dtype)
        return real(op(self.name, **arguments), [x, dz], formula, 6)

    def gradients(self, rng):
        for flags in ([False], [True]):
            yield Gradient(op("gelu", b=flags), op(self.name, b=flags), [smooth(rng, 3, 7)])

    def bad_calls(self):
        yield BadCall("dz's shape differs", op(self.name), [ones(3, 5), ones(3, 7)], [ones(3, 5)], [7])


RECORDS = [Gelu(), GeluGradient()]
