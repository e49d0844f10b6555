"""Distinct values, in order of first appearance."""

import numpy as np

from .dtypes import FLOAT32, INT64, computed_in
from .expected import exactly
from .family import Member
from .model import BadCall, Case, ones, op
from .values import draw, edges


def keys_of(x):
    """Python's 0.0 and -0.0 are one key already; NaNs need to be given one."""
    return [value if value == value else "nan" for value in x.ravel().astype(computed_in(x.dtype)).tolist()]


def unique(name, x):
    def reference(x):
        keys, first_position = keys_of(x), {}
        for position, key in enumerate(keys):
            first_position.setdefault(key, position)
        numbers = {key: number for number, key in enumerate(first_position)}
        indices = np.array([numbers[key] for key in keys], INT64)
        counts = [exactly(np.bincount(indices), INT64)] if name == "unique_with_counts" else []
        return [exactly(x.ravel()[list(first_position.values())], x.dtype), exactly(indices, INT64), *counts]

    return Case(op(name), [x], reference)


def calls(name, rng, dtype, shape):
    yield unique(name, draw(rng, shape, dtype))


def unique_edges(name, rng, dtype):
    values = edges(dtype)
    # Negation also gives a NaN with other bits.
    yield unique(name, rng.permutation(np.concatenate([values, -values, values])))


def hard_calls(name, rng):
    return unique(name, rng.permutation(100_000) << 32), unique(name, np.zeros(100_000, FLOAT32))


def bad_calls(name):
    outputs = [ones(3), ones(7, dtype=INT64), ones(7, dtype=INT64)]
    yield BadCall("too few places for the values", op(name), [np.arange(7, dtype=FLOAT32)], outputs, [3])


RECORDS = [
    Member(name, calls, bad_calls, edges=unique_edges, hard=hard_calls) for name in ("unique", "unique_with_counts")
]
