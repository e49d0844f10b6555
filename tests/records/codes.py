"""What the records of quantised ops share. A code stands for `scale * (code - offset)`."""

from dataclasses import dataclass

import numpy as np

from .dtypes import FLOAT64, INT8, INT16, INT32, UINT8, UINT16, convert
from .expected import Expected
from .model import BadCall, Record, op

CODES = (INT8, UINT8, INT16, UINT16, INT32)
BAD_SCALES = (0, -0.5, np.inf, np.nan)


@dataclass(frozen=True)
class Affine:
    scale: float
    offset: int

    @classmethod
    def random(cls, rng, dtype, size=1.0):
        """Half of the scales are powers of two, so that there are exact ties."""
        scale = size * rng.uniform(0.5, 2)
        scale = 2 ** np.round(np.log2(scale)) if rng.random() < 0.5 else np.float32(scale)
        return cls(float(scale), int(rng.integers(max(np.iinfo(dtype).min, -100), 100)))

    def __iter__(self):
        return iter((self.scale, self.offset))

    def real(self, codes):
        return (codes.astype(FLOAT64) - self.offset) * self.scale

    def place(self, reals):
        return np.where(np.isnan(reals), 0, reals) / self.scale + self.offset


def any_codes(rng, shape, dtype):
    limits = np.iinfo(dtype)
    return np.asarray(rng.integers(limits.min, limits.max, shape, dtype, endpoint=True))


def half_away(places):
    return np.trunc(places + np.copysign(0.5, places))


def rounded(places, dtype, rounding, size=0, exact=False):
    """Unless they are `exact`, places within a few float32 ulps of a half may round either way."""
    slack = 0 if exact else np.nan_to_num(4 * np.finfo(np.float32).eps * (abs(places) + abs(size) + 128), posinf=0)
    return Expected(convert(rounding(places - slack), dtype), convert(rounding(places + slack), dtype))


def unless(default, dtype):
    """The dtype arguments of a call."""
    return [] if dtype == default else [dtype]


def are_dyadic(*affines):
    return all(np.frexp(each.scale)[0] == 0.5 for each in affines)


class Quantised(Record):
    """A record for the one op that it is named after. Sweeps that ask for floats get int8."""

    dtypes = CODES

    @property
    def custom(self):
        return (self.name,)

    def codes(self, dtype):
        return np.dtype(dtype) if dtype in self.dtypes else INT8

    def edge_cases(self, rng, dtype):
        limits = np.iinfo(dtype)
        for case in self.cases(rng, dtype, (4, 6)):
            ends = np.array([limits.min, limits.max], dtype)
            yield case.with_data([rng.choice(ends, x.shape) if x.dtype == dtype else x for x in case.data])

    def bad_parameters(self, inputs, outputs, operands, **arguments):
        for place in range(operands):
            for scale in BAD_SCALES:
                call = op(self.name, t=[*(1, 0) * place, scale], **arguments)
                yield BadCall("not a scale", call, inputs, outputs, [scale])
            for offset in (300, 0.5):
                call = op(self.name, t=[*(1, 0) * place, 1, offset], **arguments)
                yield BadCall("not a code", call, inputs, outputs, [offset])
