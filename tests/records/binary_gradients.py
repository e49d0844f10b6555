"""The gradients of ops on two operands that broadcast."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy import where

from .dtypes import FLOAT32, FLOAT64, INT32, real_dtype
from .model import BadCall, Gradient, ones, op
from .real import Real, real, summed_to
from .values import ANYWHERE, Domain, draw

# No quotient of two of these is so near a whole number that rounding could carry it across.
COARSE = (-5.5, -2.25, -0.75, 0.5, 1.25, 3, 7)


@dataclass(frozen=True)
class BinaryGradient(Real):
    """`slopes` gives the derivatives by x and by y. Without a `domain`, the operands are coarse."""

    name: str
    slopes: Callable
    domain: Domain | None = ANYWHERE

    def case(self, rng, dtypes, shapes, dz_shape=None):
        def operand(shape, dtype):
            return draw(rng, shape, dtype, self.domain) if self.domain else np.array(rng.choice(COARSE, shape), dtype)

        def formula(x, y, dz):
            dz = np.broadcast_to(dz, np.broadcast_shapes(x.shape, y.shape))
            return [summed_to(a.shape, slope * dz) for a, slope in zip((x, y), self.slopes(x, y), strict=True)]

        dz = draw(rng, np.broadcast_shapes(*shapes) if dz_shape is None else dz_shape, dtypes[0])
        data = [*map(operand, shapes, dtypes), dz]
        return real(op(self.name), data, formula, 12, dtypes=list(map(real_dtype, dtypes)))

    def cases(self, rng, dtype, shape):
        for shapes in dict.fromkeys([(shape, shape), (shape, shape[-1:]), ((*shape[:-1], 1), shape[-1:])]):
            yield self.case(rng, [dtype] * 2, shapes)

    def samples(self, rng, dtype):
        yield from self.cases(rng, dtype, (3, 4, 5))
        yield from (self.case(rng, [dtype] * 2, shapes) for shapes in (((3, 4), ()), ((), (3, 4))))

    def edge_cases(self, rng, dtype):
        """Ties."""
        case = self.case(rng, [dtype] * 2, [(9,), (9,)])
        yield case.with_data([case.data[0], case.data[0].copy(), case.data[2]])

    def mixed_cases(self, rng):
        yield self.case(rng, [FLOAT32, FLOAT64], [(4, 5), (5,)], ())
        if self.domain:
            yield self.case(rng, [INT32, FLOAT32], [(4, 5), (4, 1)])

    def gradients(self, rng):
        low = min(self.domain.low, 0.5) if self.domain else -4
        for shapes in (((2, 3), (2, 3)), ((2, 1, 3), (4, 1)), ((3,), ())):
            data = [np.asarray(rng.uniform(low, 4, shape)) for shape in shapes]
            data = [each + np.sign(each) for each in data]
            yield Gradient(op(self.name.removesuffix("_bp")), op(self.name), data)

    def bad_calls(self):
        x = ones(3, 5)
        yield BadCall("shapes do not broadcast", op(self.name), [x, ones(7), x], [x, ones(7)], [7])
        yield BadCall("dz's shape differs", op(self.name), [x, x, ones(3, 7)], [x, x.copy()], [7])


def of_quotient(x, y):
    return 1 / y, -x / y**2


def of_remainder(x, y):
    return 1, -np.floor(x / y)


def of_power(x, y):
    return where(y == 0, 0, y * x ** (y - 1)), where(x > 0, x**y * np.log(x), 0)


class PowGradient(BinaryGradient):
    def hard_cases(self, rng):
        """Bases that have no logarithm."""
        x, y = (grid.astype(FLOAT32) for grid in np.meshgrid([-2, 0, 1, 3], [0, 1, 2, 3]))
        yield self.case(rng, [FLOAT32] * 2, [x.shape] * 2).with_data([x, y, ones(*x.shape)])


RECORDS = [
    BinaryGradient("add_bp", lambda x, y: (1, 1)),
    BinaryGradient("assign_bp", lambda x, y: (0, 1)),
    BinaryGradient("subtract_bp", lambda x, y: (1, -1)),
    BinaryGradient("reversesubtract_bp", lambda x, y: (-1, 1)),
    BinaryGradient("multiply_bp", lambda x, y: (y, x)),
    BinaryGradient("divide_bp", of_quotient, None),
    BinaryGradient("realdiv_bp", of_quotient, None),
    BinaryGradient("reversedivide_bp", lambda x, y: of_quotient(y, x)[::-1], None),
    BinaryGradient("floordiv_bp", lambda x, y: (0, 0), None),
    BinaryGradient("floormod_bp", of_remainder, None),
    BinaryGradient("mod_bp", of_remainder, None),
    BinaryGradient("reversemod_bp", lambda x, y: (0, 0), None),
    BinaryGradient("squaredsubtract_bp", lambda x, y: (2 * (x - y), 2 * (y - x))),
    BinaryGradient("maximum_bp", lambda x, y: (x >= y, y >= x)),
    BinaryGradient("minimum_bp", lambda x, y: (x <= y, y <= x)),
    PowGradient("Pow_bp", of_power, Domain(0.5, 4)),
]
