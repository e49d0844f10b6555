"""Input values: seeded ordinary ones, and those at the edges of each dtype."""

import math
import zlib
from dataclasses import dataclass

import ml_dtypes
import numpy as np

from .dtypes import BOOL, FLOATS, INTEGERS, convert


@dataclass(frozen=True)
class Domain:
    """Where an op's ordinary inputs lie."""

    low: float
    high: float
    integers: tuple[int, int] | None = None


ANYWHERE = Domain(-6, 6, integers=(-20, 20))
POSITIVE = Domain(0.1, 6)
UNIT = Domain(-1, 1)

NON_FINITE = (math.nan, math.inf, -math.inf)


def seeded(*labels):
    """A generator that depends on the labels alone, so that one test can be rerun by itself."""
    return np.random.default_rng(zlib.crc32(repr(labels).encode()))


def draw(rng, shape, dtype, domain=ANYWHERE):
    if dtype == BOOL:
        return np.asarray(rng.random(shape) < 0.5)
    if dtype in INTEGERS:
        low, high = domain.integers or (math.ceil(domain.low), math.floor(domain.high))
        return np.asarray(rng.integers(max(low, np.iinfo(dtype).min), high, shape, dtype, endpoint=True))
    values = rng.uniform(domain.low, domain.high, shape)
    # Some are whole or half numbers, so that ties, zeros and thresholds occur.
    on_grid = np.clip(np.round(values * 2) / 2 + 0.0, domain.low, domain.high)
    return np.where(rng.random(shape) < 0.3, on_grid, values).astype(dtype)


def edges(dtype, largest=math.inf):
    """A bound on the `largest` finite float also leaves out those so small that their squares vanish."""
    if dtype == BOOL:
        return np.array([False, True])
    if dtype in FLOATS:
        limits = ml_dtypes.finfo(dtype)
        magnitudes = [size for size in (0, 1e-7, 0.5, 1, 1.5, 2, 2.5, 3, 20, 100, 1e4) if size <= largest]
        if largest == math.inf:
            magnitudes += map(float, (limits.smallest_subnormal, limits.smallest_normal, limits.max))
            magnitudes += [0.5 - float(limits.eps) / 4, 1 / float(limits.eps) + 1, 2**31, 2**63]
        return convert([*NON_FINITE, *(sign * size for size in magnitudes for sign in (1.0, -1.0))], dtype)
    low, high = np.iinfo(dtype).min, np.iinfo(dtype).max
    candidates = {low, low + 1, -7, -2, -1, 0, 1, 2, 3, 7, 2**24 + 1, 2**53 + 1, high // 2 + 1, high - 1, high}
    return np.array(sorted(value for value in candidates if low <= value <= high), dtype)


def edge_rows(rng, dtype, domain=ANYWHERE, *, extremes=True, length=67):
    """Rows to reduce: each edge value at the start, in the body, in the tail, twice, and filling a row."""
    special = edges(dtype, math.inf if extremes else 0)
    positions = ([0], [length // 3], [length - 1], [17, 34], slice(None))
    rows = draw(rng, (len(special), len(positions) + 1, length), dtype, domain)
    for row_group, value, neighbour in zip(rows, special, np.roll(special, 1), strict=True):
        for row, position in zip(row_group, positions, strict=False):
            row[position] = value
        row_group[-1, [5, 40]] = value, neighbour
    return rows.reshape(-1, length)
