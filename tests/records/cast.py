"""Conversion between dtypes."""

import numpy as np

from driver.shape_info import DTYPE_CODES

from .dtypes import ALL, FLOAT16, FLOAT32, FLOAT64, HALVES, INT32, UINT16
from .expected import exactly
from .model import BadCall, Case, Legacy, Record, ones, op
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


RECORDS = [Cast()]
