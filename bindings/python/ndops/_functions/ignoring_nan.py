"""Reductions and running totals that pass over NaN."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from .. import _ufuncs
from .._array import as_array, ndarray
from .._calls import as_target, convert, deliver
from .._dispatch import native, warn
from .._dtypes import FLOAT32, held
from .._folds import NOT_GIVEN, Axis, fold, resolve_axes
from .._indexing import put_where
from .._tracing import may_hold, surely_holds
from . import reductions, selecting

__all__ = [
    "nanargmax", "nanargmin", "nancumprod", "nancumsum", "nanmax", "nanmean", "nanmin", "nanprod", "nanstd", "nansum",
    "nanvar",
]  # fmt: skip


def _nan_mask(x: ndarray) -> ndarray | None:
    """None, if there is no NaN."""
    return mask if x.dtype.kind == "f" and may_hold(mask := _ufuncs.isnan(x)) else None


def _replaced(a: Any, value: float) -> Any:
    mask = _nan_mask(x := as_array(a))
    return x if mask is None else selecting.where(mask, value, x)


@native
def nansum(
    a: Any,
    axis: Axis = None,
    dtype: DTypeLike | None = None,
    out: Any = None,
    keepdims: bool = False,
    initial: Any = NOT_GIVEN,
    where: Any = True,
) -> Any:
    return reductions.sum(_replaced(a, 0), axis, dtype, out, keepdims, initial, where)


@native
def nanprod(
    a: Any,
    axis: Axis = None,
    dtype: DTypeLike | None = None,
    out: Any = None,
    keepdims: bool = False,
    initial: Any = NOT_GIVEN,
    where: Any = True,
) -> Any:
    return reductions.prod(_replaced(a, 1), axis, dtype, out, keepdims, initial, where)


@native
def nancumsum(a: Any, axis: int | None = None, dtype: DTypeLike | None = None, out: Any = None) -> Any:
    return reductions.cumsum(_replaced(a, 0), axis, dtype, out)


@native
def nancumprod(a: Any, axis: int | None = None, dtype: DTypeLike | None = None, out: Any = None) -> Any:
    return reductions.cumprod(_replaced(a, 1), axis, dtype, out)


def _extreme(reduce: Callable[..., Any], loser: float, a: Any, axis: Axis, out: Any, keepdims: bool) -> Any:
    x = as_array(a)
    # NaN propagates, so a plain result without any is the answer.
    extreme = as_array(reduce(x, axis, keepdims=keepdims))
    if _nan_mask(extreme) is None:
        return deliver(extreme, out)
    replace_nan = _ufuncs.fmax if loser < 0 else _ufuncs.fmin
    extreme = as_array(reduce(replace_nan(x, loser), axis, keepdims=keepdims))
    if may_hold(extreme == loser) and may_hold(is_undefined := _ufuncs.isnan(x).all(axis, keepdims=keepdims)):
        if surely_holds(is_undefined):
            warn("All-NaN slice encountered")
        put_where(extreme, as_array(is_undefined), as_array(math.nan))
    return deliver(extreme, out)


@native
def nanmax(a: Any, axis: Axis = None, out: Any = None, keepdims: bool = False) -> Any:
    return _extreme(reductions.max, -math.inf, a, axis, out, keepdims)


@native
def nanmin(a: Any, axis: Axis = None, out: Any = None, keepdims: bool = False) -> Any:
    return _extreme(reductions.min, math.inf, a, axis, out, keepdims)


def _contenders(a: Any, axis: int | None, loser: float) -> Any:
    if (mask := _nan_mask(x := as_array(a))) is None:
        return x
    if as_array(mask.all(axis)).any():
        raise ValueError("All-NaN slice encountered")
    return selecting.where(mask, loser, x)


@native
def nanargmax(a: Any, axis: int | None = None, out: Any = None, *, keepdims: bool = False) -> Any:
    return reductions.argmax(_contenders(a, axis, -math.inf), axis, out, keepdims=keepdims)


@native
def nanargmin(a: Any, axis: int | None = None, out: Any = None, *, keepdims: bool = False) -> Any:
    return reductions.argmin(_contenders(a, axis, math.inf), axis, out, keepdims=keepdims)


def _mask_for_moment(x: ndarray, dtype: DTypeLike | None, out: Any) -> ndarray | None:
    for each in (dtype, None if out is None else as_target(out).dtype):
        if x.dtype.kind == "f" and each is not None and held(each).kind != "f":
            raise TypeError(f"a moment of floats needs a floating-point result, not {np.dtype(each)}")
    return _nan_mask(x)


def _mean(x: ndarray, is_nan: ndarray, axis: Axis, dtype: DTypeLike | None) -> tuple[ndarray, ndarray]:
    """The means, in float32 or wider, and the counts. Both keep the axes."""
    wide = np.promote_types(x.dtype if dtype is None else dtype, FLOAT32)
    totals = as_array(selecting.where(is_nan, 0, x).sum(axis, wide, keepdims=True))
    counts = x.size // totals.size - as_array(reductions.count_nonzero(is_nan, axis, keepdims=True))
    totals /= counts
    return totals, counts


def _finished(moments: ndarray, axis: Axis, dtype: DTypeLike, out: Any, keepdims: bool) -> Any:
    return deliver(convert(moments if keepdims else moments.squeeze(axis), dtype), out)


@native
def nanmean(a: Any, axis: Axis = None, dtype: DTypeLike | None = None, out: Any = None, keepdims: bool = False) -> Any:
    if (is_nan := _mask_for_moment(x := as_array(a), dtype, out)) is None:
        return reductions.mean(x, axis, dtype, out, keepdims)
    means, counts = _mean(x, is_nan, axis, dtype)
    if surely_holds(counts == 0):
        warn("Mean of empty slice")
    return _finished(means, axis, x.dtype if dtype is None else dtype, out, keepdims)


def _spread(
    is_root: bool, a: Any, axis: Axis, dtype: DTypeLike | None, out: Any, ddof: float, keepdims: bool, correction: Any
) -> Any:
    if correction is not NOT_GIVEN:
        if ddof != 0:
            raise ValueError("ddof and correction can't be provided simultaneously.")
        ddof = correction
    is_nan = _mask_for_moment(x := as_array(a), dtype, out)
    if is_nan is None and (ddof == 0 or x.dtype.kind != "f" or not x.size):
        return (reductions.std if is_root else reductions.var)(x, axis, dtype, out, ddof, keepdims)
    is_nan = _ufuncs.isnan(x) if is_nan is None else is_nan
    means, counts = _mean(x, is_nan, axis, dtype)
    deviations, freedom = put_where(x - means, is_nan, as_array(0)), counts - ddof
    variances = fold(b"reduce_sqnorm", deviations, resolve_axes(axis, x.ndim), deviations.dtype, True)
    variances /= freedom
    if surely_holds(is_undefined := freedom <= 0):
        warn("Degrees of freedom <= 0 for slice.")
    if may_hold(is_undefined):
        put_where(variances, is_undefined, as_array(math.nan))
    spreads = _ufuncs.sqrt(variances) if is_root else variances
    return _finished(spreads, axis, x.dtype if dtype is None else dtype, out, keepdims)


@native
def nanvar(
    a: Any,
    axis: Axis = None,
    dtype: DTypeLike | None = None,
    out: Any = None,
    ddof: float = 0,
    keepdims: bool = False,
    *,
    correction: Any = NOT_GIVEN,
) -> Any:
    return _spread(False, a, axis, dtype, out, ddof, keepdims, correction)


@native
def nanstd(
    a: Any,
    axis: Axis = None,
    dtype: DTypeLike | None = None,
    out: Any = None,
    ddof: float = 0,
    keepdims: bool = False,
    *,
    correction: Any = NOT_GIVEN,
) -> Any:
    return _spread(True, a, axis, dtype, out, ddof, keepdims, correction)
