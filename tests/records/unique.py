"""Distinct values, in order of first appearance."""

import numpy as np

from .dtypes import FLOAT32, INT64, NUMBERS, computed_in
from .expected import exactly
from .model import BadCall, Case, Record, ones, op
from .values import draw, edges


def reference(x):
    flat = x.ravel()
    # Python's 0.0 and -0.0 are one key already; NaNs need to be given one.
    keys = [value if value == value else "nan" for value in flat.astype(computed_in(x.dtype)).tolist()]
    first_position = {}
    for position, key in enumerate(keys):
        first_position.setdefault(key, position)
    numbers = {key: number for number, key in enumerate(first_position)}
    indices = np.array([numbers[key] for key in keys], INT64)
    return [exactly(flat[list(first_position.values())], x.dtype), exactly(indices, INT64)]


class Unique(Record):
    name = "unique"
    custom = ("unique",)
    dtypes = NUMBERS

    def cases(self, rng, dtype, shape):
        yield Case(op("unique"), [draw(rng, shape, dtype)], reference)

    def edge_cases(self, rng, dtype):
        values = edges(dtype)
        # Negation also gives a NaN with other bits.
        yield Case(op("unique"), [rng.permutation(np.concatenate([values, -values, values]))], reference)

    def hard_cases(self, rng):
        yield Case(op("unique"), [rng.permutation(100_000) << 32], reference)
        yield Case(op("unique"), [np.zeros(100_000, FLOAT32)], reference)

    def bad_calls(self):
        x = np.arange(7, dtype=FLOAT32)
        yield BadCall("too few places for the values", op("unique"), [x], [ones(3), ones(7, dtype=INT64)], [3])


RECORDS = [Unique()]
