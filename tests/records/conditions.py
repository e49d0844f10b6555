"""The 16 condition modes that several legacy ops share."""

import numpy as np


def distance(x, y):
    """Unlike other integer arithmetic, this does not wrap."""
    return abs(x - y) if x.dtype.kind == "f" else abs(x.astype(object) - y.astype(object))


_MODES = (
    lambda v, c, eps: distance(v, c) <= eps,
    lambda v, c, eps: distance(v, c) > eps,
    lambda v, c, eps: v < c,
    lambda v, c, eps: v > c,
    lambda v, c, eps: v <= c,
    lambda v, c, eps: v >= c,
    lambda v, c, eps: abs(v) < c,
    lambda v, c, eps: abs(v) > c,
    lambda v, c, eps: np.isinf(v),
    lambda v, c, eps: np.isnan(v),
    lambda v, c, eps: v == c,
    lambda v, c, eps: v != c,
    lambda v, c, eps: abs(v) >= c,
    lambda v, c, eps: abs(v) <= c,
    lambda v, c, eps: np.isfinite(v),
    lambda v, c, eps: ~np.isfinite(v),
)
BAD_MODES = (16, -1)


def holds(values, comparand, eps, mode):
    return _MODES[int(mode.item())](values, comparand, eps)


def each_mode(*leading):
    """extraParams lists that end in the mode."""
    return tuple((*leading, mode) for mode in range(len(_MODES)))


def takes_mode(extras):
    return [extra and extra[-1] for extra in extras] == list(range(len(_MODES)))
