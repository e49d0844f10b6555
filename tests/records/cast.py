"""Conversion between dtypes."""

from dataclasses import dataclass

import ml_dtypes
import numpy as np

from driver.shape_info import DTYPE_CODES

from .dtypes import ALL, BOOL, FLOAT16, FLOAT32, FLOAT64, FLOATS, HALVES, INT8, INT32, INT64, UINT16, UINT32, UINT64
from .expected import exactly
from .model import BadCall, Case, Legacy, Record, ones, op
from .real import Real
from .values import Domain, draw, edges

ASSIGN = Legacy("transform_any", 0)


def casts(x, targets):
    for target in targets:
        for call in (ASSIGN, op("cast", i=[DTYPE_CODES[target]]), op("cast", d=[target])):
            yield Case(call, [x], lambda x, target=target: [exactly(x, target)])


class Cast(Record):
    name = "Assign"
    legacy = (("transform_any", 0),)
    custom = ("cast",)

    def cases(self, rng, dtype, shape):
        return casts(draw(rng, shape, dtype), dict.fromkeys([dtype, FLOAT16, FLOAT64, INT32]))

    def samples(self, rng, dtype):
        return casts(draw(rng, (3, 7, 11), dtype, Domain(-300, 300, integers=(-100, 100))), ALL)

    def edge_cases(self, rng, dtype):
        return casts(edges(dtype), ALL)

    def hard_cases(self, rng):
        for half in HALVES:
            every_value = np.arange(2**16).astype(UINT16).view(half)
            yield from casts(every_value, [FLOAT32, INT32])
            # Halfway between neighbours, and the closest floats on either side: these tell how a cast rounds.
            for wide in (FLOAT32, FLOAT64):
                values = every_value[:0x7BFF:7].astype(wide), every_value[1:0x7C00:7].astype(wide)
                ties = values[0] / 2 + values[1] / 2
                yield from casts(np.stack([np.nextafter(ties, -np.inf), ties, np.nextafter(ties, np.inf)]), [half])
        yield Case(ASSIGN, [draw(rng, (4, 6), FLOAT32)], lambda x: [exactly(x.reshape(3, 8), FLOAT64)])

    def bad_calls(self):
        yield BadCall("no such dtype code", op("cast", i=[77]), [ones(5)], [ones(5)], [77])


@dataclass(frozen=True)
class CastTo(Real):
    name: str
    target: np.dtype
    dtypes = ALL

    def cases(self, rng, dtype, shape):
        x = draw(rng, shape, dtype, Domain(0, 100))
        yield Case(op(self.name), [x], lambda x: [exactly(x, self.target)])

    def edge_cases(self, rng, dtype):
        yield Case(op(self.name), [np.array([0, 1, 127], dtype)], lambda x: [exactly(x, self.target)])

    def bad_calls(self):
        yield BadCall("another output dtype", op(self.name), [ones(5)], [ones(5, dtype=INT8)], ["int8"])


class Bound(Real):
    name = "min_max_datatype"
    dtypes = ALL

    def cases(self, rng, dtype, shape):
        limits = None if dtype == BOOL else ml_dtypes.finfo(dtype) if dtype in FLOATS else np.iinfo(dtype)
        for largest, value in enumerate((limits.min, limits.max) if limits else (False, True)):
            expected = exactly(np.array(value, dtype), dtype)
            yield Case(op(self.name, i=[DTYPE_CODES[dtype], largest]), [], lambda expected=expected: [expected])

    def edge_cases(self, rng, dtype):
        return self.cases(rng, dtype, ())

    def bad_calls(self):
        yield BadCall("no such dtype code", op(self.name, i=[77, 0]), [], [ones()], [77])


RECORDS = [
    Cast(),
    CastTo("to_float16", FLOAT16),
    CastTo("to_float32", FLOAT32),
    CastTo("to_double", FLOAT64),
    CastTo("to_int32", INT32),
    CastTo("to_int64", INT64),
    CastTo("to_uint32", UINT32),
    CastTo("to_uint64", UINT64),
    Bound(),
]
