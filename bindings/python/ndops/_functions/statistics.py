"""Weighted means, covariances and correlations."""

import math
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_tuple
from numpy.typing import DTypeLike

from .. import _ufuncs
from .._array import as_array, ndarray
from .._calls import convert, deliver, fit
from .._dispatch import native, warn
from .._dtypes import FLOAT64, held, real_dtype
from .._folds import Axis
from .._tracing import surely_holds
from .joining import concatenate

__all__ = ["average", "corrcoef", "cov"]


def _aligned(weights: ndarray, shape: tuple[int, ...], axes: tuple[int, ...] | None) -> ndarray:
    """Weights for the whole array or for the axes alone, as a view that broadcasts to the array."""
    if weights.shape == shape:
        return weights
    if axes is None:
        raise TypeError("Axis must be specified when shapes of a and weights differ.")
    if weights.shape != tuple(shape[axis] for axis in axes):
        raise ValueError(f"the weights have shape {weights.shape}, which is not that of axes {axes} of {shape}")
    in_order = weights.transpose([axes.index(axis) for axis in sorted(axes)])
    return in_order.reshape([length if axis in axes else 1 for axis, length in enumerate(shape)])


@native
def average(a: Any, axis: Axis = None, weights: Any = None, returned: bool = False, *, keepdims: bool = False) -> Any:
    x = as_array(a)
    axes = None if axis is None else normalize_axis_tuple(axis, x.ndim)
    if weights is None:
        mean = as_array(x.mean(axes, keepdims=keepdims))
        total = as_array(mean.dtype.type(x.size / mean.size)) if returned else mean
    else:
        shares = _aligned(as_array(weights), x.shape, axes)
        dtype = np.promote_types(real_dtype(x.dtype), shares.dtype)
        total = as_array(shares.sum(axes, dtype, keepdims=keepdims))
        if surely_holds(total == 0):
            raise ZeroDivisionError("Weights sum to zero, can't be normalized")
        mean = _ufuncs.multiply(x, shares, dtype=dtype).sum(axes, keepdims=keepdims) / total
    return (deliver(mean), deliver(fit(total, mean.shape).copy())) if returned else deliver(mean)


def _variables(m: Any, rowvar: bool) -> ndarray:
    """A row for each variable, and a column for each observation."""
    x = as_array(m)
    if x.ndim > 2:
        raise ValueError(f"the observations have {x.ndim} dimensions; they may have at most 2")
    return x.reshape(1, x.size) if x.ndim < 2 else x if rowvar else x.T


def _observation_weights(name: str, given: Any, count: int) -> ndarray:
    weights = convert(as_array(given), FLOAT64)
    if name == "fweights" and (weights != _ufuncs.rint(weights)).any():
        raise TypeError("fweights must be integer")
    if weights.shape != (count,):
        raise RuntimeError(f"{name} has shape {weights.shape}; it must be ({count},), one for each observation")
    if (weights < 0).any():
        raise ValueError(f"{name} cannot be negative")
    return weights


@native
def cov(
    m: Any,
    y: Any = None,
    rowvar: bool = True,
    bias: bool = False,
    ddof: int | None = None,
    fweights: Any = None,
    aweights: Any = None,
    *,
    dtype: DTypeLike | None = None,
) -> ndarray:
    if ddof is not None and ddof != int(ddof):
        raise ValueError("ddof must be integer")
    x, lost = _variables(m, rowvar), float(not bias if ddof is None else ddof)
    dtype = FLOAT64 if dtype is None else held(dtype)
    if y is not None and len(x):
        # As in NumPy, a second array of one row is one variable, whatever `rowvar` says.
        more = _variables(y, rowvar or np.shape(y)[:1] == (1,))
        x = concatenate((x, more), dtype=dtype, casting="unsafe")
    x, count = convert(x, dtype), x.shape[1]
    weights = None if fweights is None else _observation_weights("fweights", fweights, count)
    if aweights is not None:
        reliability = _observation_weights("aweights", aweights, count)
        weights = reliability if weights is None else weights * reliability
        lost *= float(average(reliability, weights=weights))
    freedom = (count if weights is None else float(weights.sum())) - lost
    if freedom <= 0:
        warn("Degrees of freedom <= 0 for slice")
    centred = convert(x - average(x, 1, weights, keepdims=True), dtype)
    products = centred @ (centred if weights is None else centred * weights).T
    products *= 1 / freedom if freedom > 0 else math.inf
    return products.squeeze()  # type: ignore[no-any-return]


@native
def corrcoef(x: Any, y: Any = None, rowvar: bool = True, *, dtype: DTypeLike | None = None) -> Any:
    matrix = cov(x, y, rowvar, dtype=dtype)
    if matrix.ndim == 0:
        return deliver(matrix / matrix)
    deviations = _ufuncs.sqrt(matrix.diagonal())
    matrix /= deviations[:, None]
    matrix /= deviations
    return matrix.clip(-1, 1, out=matrix)
