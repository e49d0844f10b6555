"""The 16 condition modes that several legacy ops share."""

import numpy as np


def _is(test, values):
    return test(values.astype(float) if values.dtype == object else values)


_MODES = (
    lambda v, c, eps: abs(v - c) <= eps,
    lambda v, c, eps: abs(v - c) > eps,
    lambda v, c, eps: v < c,
    lambda v, c, eps: v > c,
    lambda v, c, eps: v <= c,
    lambda v, c, eps: v >= c,
    lambda v, c, eps: abs(v) < c,
    lambda v, c, eps: abs(v) > c,
    lambda v, c, eps: _is(np.isinf, v),
    lambda v, c, eps: _is(np.isnan, v),
    lambda v, c, eps: v == c,
    lambda v, c, eps: v != c,
    lambda v, c, eps: abs(v) >= c,
    lambda v, c, eps: abs(v) <= c,
    lambda v, c, eps: _is(np.isfinite, v),
    lambda v, c, eps: ~_is(np.isfinite, v),
)
BAD_MODES = (16, -1)


def holds(values, comparand, eps, mode):
    return _MODES[int(mode.item())](values, comparand, eps)


def each_mode(*leading):
    """extraParams lists that end in the mode."""
    return tuple((*leading, mode) for mode in range(len(_MODES)))


def takes_mode(extras):
    return [extra and extra[-1] for extra in extras] == list(range(len(_MODES)))
