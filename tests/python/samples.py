"""Arrays for sweeps."""

import numpy as np

from .comparing import SOME_DTYPES, sample


def assorted():
    """Every kind of dtype, and then ranks, layouts and empty arrays."""
    cube = sample("f8", 3, 4, 5)
    others = [sample("f8"), sample("i4", 7), sample("f4", 0), sample("i8", 3, 0), cube, cube.T, cube[::-1, 1, ::2]]
    return [sample(dtype, 3, 4) for dtype in SOME_DTYPES] + others


def with_nan(dtype, *shape):
    """About a third are NaN, and so is the first row of a matrix."""
    x = sample(dtype, *shape)
    x[np.random.default_rng(1).random(shape) < 0.3] = np.nan
    x[(0,) * min(x.ndim, 1)] = np.nan
    return x


SPECIAL = np.array([np.nan, 1.5, np.inf, -0.0, -np.inf, 0.0, np.nan, -2.5, 1.5])
