"""Binary search."""

import math

import numpy as np

from .dtypes import ALL, FLOAT32, FLOAT64, INT8, INT64, computed_in, promote
from .expected import exactly
from .model import BadCall, Case, ones, op
from .real import Real
from .values import draw, edges


class Search(Real):
    name = "searchsorted"
    dtypes = ALL

    def calls(self, items, values):
        """Both are parameters, since a sweep that rearranged the items would unsort them."""
        common = computed_in(promote(items.dtype, values.dtype))
        items = items[np.argsort(items.astype(common))]
        for side in ("left", "right"):
            found = exactly(np.searchsorted(items.astype(common), values.astype(common), side), INT64)
            yield Case(op(self.name, b=[side == "right"]), [], lambda found=found: [found], [items, values])

    def cases(self, rng, dtype, shape):
        return self.calls(draw(rng, math.prod(shape[-1:]), dtype), draw(rng, shape, dtype))

    def edge_cases(self, rng, dtype):
        yield from self.calls(edges(dtype).repeat(2), edges(dtype))
        yield from self.calls(edges(dtype)[:0], edges(dtype))

    def mixed_cases(self, rng):
        for first, second in ((INT8, FLOAT32), (FLOAT64, INT64), (FLOAT32, FLOAT64)):
            yield from self.calls(draw(rng, 19, first), draw(rng, (5, 7), second))

    def hard_cases(self, rng):
        for length in (*range(1, 10), 1023, 1024, 1025):
            yield from self.calls(draw(rng, length, FLOAT32), draw(rng, 5001, FLOAT32))

    def bad_calls(self):
        yield BadCall("not a vector", op(self.name), [ones(3, 7), ones(3)], [ones(3, dtype=INT64)], [7])


RECORDS = [Search()]
