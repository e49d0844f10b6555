"""The parts of a float, and its neighbours."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from .dtypes import FLOAT16, FLOAT64, INT8, INT32, INT64
from .expected import exactly
from .model import BadCall, Case, ones, op
from .real import Real
from .values import draw, edges


def frexp(x):
    fraction, exponent = np.frexp(x.astype(FLOAT64))
    return [exactly(fraction, x.dtype), exactly(np.where(np.isfinite(x), exponent, 0), INT32)]


def modf(x):
    return [exactly(part, x.dtype) for part in np.modf(x.astype(FLOAT64))]


def spacing(x):
    target = np.where((x < 0) & (x.dtype != FLOAT16), -np.inf, np.inf).astype(x.dtype)
    return [exactly(np.where(np.isfinite(x), np.nextafter(x, target) - x, np.nan), x.dtype)]


def nextafter(x, y):
    return [exactly(np.where(x == y, y, np.nextafter(x, y)), x.dtype)]


def ldexp(x, exponent):
    return [exactly(np.ldexp(x.astype(FLOAT64), np.clip(exponent.astype(INT64), -5000, 5000)), x.dtype)]


@dataclass(frozen=True)
class OfOne(Real):
    name: str
    reference: Callable

    def cases(self, rng, dtype, shape):
        yield Case(op(self.name), [draw(rng, shape, dtype)], self.reference)

    def edge_cases(self, rng, dtype):
        yield Case(op(self.name), [edges(dtype)], self.reference)

    def hard_cases(self, rng):
        yield Case(op(self.name), [np.arange(2**16, dtype=np.uint16).view(FLOAT16)], self.reference)

    def bad_calls(self):
        yield BadCall("integers", op(self.name), [ones(3, dtype=INT8)], [ones(3), ones(3)], ["int8"])


@dataclass(frozen=True)
class OfTwo(Real):
    name: str
    reference: Callable
    # The second operand's, if not the first's.
    second: np.dtype | None = None

    def cases(self, rng, dtype, shape):
        for each in dict.fromkeys([shape, shape[-1:], ()]):
            yield Case(op(self.name), [draw(rng, shape, dtype), draw(rng, each, self.second or dtype)], self.reference)

    def edge_cases(self, rng, dtype):
        yield Case(op(self.name), [edges(dtype)[:, None], edges(self.second or dtype)], self.reference)

    def bad_calls(self):
        yield BadCall("shapes do not broadcast", op(self.name), [ones(3), ones(7)], [ones(3)], [7])


RECORDS = [
    OfOne("frexp", frexp),
    OfOne("modf", modf),
    OfOne("spacing", spacing),
    OfTwo("nextafter", nextafter),
    OfTwo("ldexp", ldexp, INT64),
]
