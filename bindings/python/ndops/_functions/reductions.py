"""Totals, extremes and moments along axes."""

import builtins
import math
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_index
from numpy.typing import DTypeLike

from .._array import as_array, ndarray
from .._calls import allocate, assign, convert, deliver
from .._dispatch import native, warn
from .._dtypes import BOOL, INDEX, Unsupported, held, real_dtype
from .._folds import NOT_GIVEN, Axis, accumulate, fold, reduce, reduced_shape, resolve_axes

__all__ = [
    "all", "amax", "amin", "any", "argmax", "argmin", "count_nonzero", "cumprod", "cumsum", "cumulative_prod",
    "cumulative_sum", "max", "mean", "min", "prod", "ptp", "std", "sum", "var",
]  # fmt: skip


@native
def sum(
    a: Any,
    axis: Axis = None,
    dtype: DTypeLike | None = None,
    out: Any = None,
    keepdims: bool = False,
    initial: Any = NOT_GIVEN,
    where: Any = True,
) -> Any:
    return reduce(np.add, a, axis, dtype, out, keepdims, initial, where)


@native
def prod(
    a: Any,
    axis: Axis = None,
    dtype: DTypeLike | None = None,
    out: Any = None,
    keepdims: bool = False,
    initial: Any = NOT_GIVEN,
    where: Any = True,
) -> Any:
    return reduce(np.multiply, a, axis, dtype, out, keepdims, initial, where)


@native
def max(
    a: Any, axis: Axis = None, out: Any = None, keepdims: bool = False, initial: Any = NOT_GIVEN, where: Any = True
) -> Any:
    return reduce(np.maximum, a, axis, None, out, keepdims, initial, where)


@native
def min(
    a: Any, axis: Axis = None, out: Any = None, keepdims: bool = False, initial: Any = NOT_GIVEN, where: Any = True
) -> Any:
    return reduce(np.minimum, a, axis, None, out, keepdims, initial, where)


@native
def amax(*arguments: Any, **options: Any) -> Any:
    return max(*arguments, **options)


@native
def amin(*arguments: Any, **options: Any) -> Any:
    return min(*arguments, **options)


@native
def any(a: Any, axis: Axis = None, out: Any = None, keepdims: bool = False, *, where: Any = True) -> Any:
    return reduce(np.logical_or, a, axis, BOOL, out, keepdims, where=where)


@native
def all(a: Any, axis: Axis = None, out: Any = None, keepdims: bool = False, *, where: Any = True) -> Any:
    return reduce(np.logical_and, a, axis, BOOL, out, keepdims, where=where)


@native
def ptp(a: Any, axis: Axis = None, out: Any = None, keepdims: bool = False) -> Any:
    x = as_array(a)
    return deliver(as_array(max(x, axis, None, keepdims)) - min(x, axis, None, keepdims), out, "same_kind")


@native
def count_nonzero(a: Any, axis: Axis = None, *, keepdims: bool = False) -> Any:
    x = as_array(a)
    return deliver(fold(b"count_nonzero", x, resolve_axes(axis, x.ndim), INDEX, keepdims))


def _moment(
    op: bytes, a: Any, axis: Axis, dtype: DTypeLike | None, keepdims: bool, **arguments: Any
) -> tuple[ndarray, int]:
    """The moment, and the number of elements in each."""
    x = as_array(a)
    if x.ndim == 0 and axis is not None and axis != ():
        raise np.exceptions.AxisError(f"axis {axis} is out of bounds for array of dimension 0")
    axes, result = resolve_axes(axis, x.ndim), real_dtype(x.dtype) if dtype is None else held(dtype)
    if result.kind != "f":
        raise Unsupported("ndops has no integer moments")
    if count := math.prod(x.shape[axis] for axis in axes):
        return fold(op, x, axes, result, keepdims, **arguments), count
    warn("Mean of empty slice")
    return assign(allocate(reduced_shape(x.shape, axes, keepdims), result), as_array(math.nan)), 0


@native
def mean(a: Any, axis: Axis = None, dtype: DTypeLike | None = None, out: Any = None, keepdims: bool = False) -> Any:
    if dtype is not None and held(dtype).kind != "f":
        x = as_array(a)
        count = math.prod(x.shape[axis] for axis in resolve_axes(axis, x.ndim))
        return deliver(convert(as_array(sum(x, axis, dtype, None, keepdims)) / count, dtype), out)
    return deliver(_moment(b"reduce_mean", a, axis, dtype, keepdims)[0], out)


def _spread(
    op: bytes, power: float, a: Any, axis: Axis, dtype: DTypeLike | None, keepdims: bool, ddof: float, correction: Any
) -> ndarray:
    if correction is not NOT_GIVEN:
        if ddof != 0:
            raise ValueError("ddof and correction can't be provided simultaneously.")
        ddof = correction
    spread, count = _moment(op, a, axis, dtype, keepdims)
    if ddof and count:
        if ddof >= count:
            warn("Degrees of freedom <= 0 for slice")
        spread *= (count / (count - ddof)) ** power if ddof < count else math.inf
    return spread


@native
def var(
    a: Any,
    axis: Axis = None,
    dtype: DTypeLike | None = None,
    out: Any = None,
    ddof: float = 0,
    keepdims: bool = False,
    *,
    correction: Any = NOT_GIVEN,
) -> Any:
    return deliver(_spread(b"reduce_variance", 1, a, axis, dtype, keepdims, ddof, correction), out)


@native
def std(
    a: Any,
    axis: Axis = None,
    dtype: DTypeLike | None = None,
    out: Any = None,
    ddof: float = 0,
    keepdims: bool = False,
    *,
    correction: Any = NOT_GIVEN,
) -> Any:
    return deliver(_spread(b"reduce_stdev", 0.5, a, axis, dtype, keepdims, ddof, correction), out)


def _position(op: bytes, a: Any, axis: int | None, out: Any, keepdims: bool) -> Any:
    x = as_array(a)
    axes = resolve_axes(None if axis is None else axis.__index__(), x.ndim) if not isinstance(axis, tuple) else None
    if axes is None:
        raise TypeError("'tuple' object cannot be interpreted as an integer")
    if builtins.any(x.shape[axis] == 0 for axis in axes):
        raise ValueError(f"attempt to get {op.decode()} of an empty sequence")
    return deliver(fold(op, x, axes, INDEX, keepdims), out)


@native
def argmax(a: Any, axis: int | None = None, out: Any = None, *, keepdims: bool = False) -> Any:
    return _position(b"argmax", a, axis, out, keepdims)


@native
def argmin(a: Any, axis: int | None = None, out: Any = None, *, keepdims: bool = False) -> Any:
    return _position(b"argmin", a, axis, out, keepdims)


def _running(numpys: np.ufunc, a: Any, axis: int | None, dtype: DTypeLike | None, out: Any) -> Any:
    x = as_array(a)
    return accumulate(numpys, x.ravel() if axis is None or x.ndim == 0 else x, axis or 0, dtype, out)


@native
def cumsum(a: Any, axis: int | None = None, dtype: DTypeLike | None = None, out: Any = None) -> Any:
    return _running(np.add, a, axis, dtype, out)


@native
def cumprod(a: Any, axis: int | None = None, dtype: DTypeLike | None = None, out: Any = None) -> Any:
    return _running(np.multiply, a, axis, dtype, out)


def _cumulative(
    numpys: np.ufunc, a: Any, axis: int | None, dtype: DTypeLike | None, out: Any, include_initial: bool
) -> Any:
    x = as_array(a)
    if axis is None and x.ndim > 1:
        raise ValueError("For arrays which have more than one dimension ``axis`` argument is required.")
    totals = _running(numpys, x, axis, dtype, None)
    if not include_initial:
        return deliver(totals, out)
    axis = normalize_axis_index(axis or 0, totals.ndim)
    longer = allocate([length + (place == axis) for place, length in enumerate(totals.shape)], totals.dtype)
    lines = longer.swapaxes(0, axis)
    lines[:1], lines[1:] = numpys.identity, totals.swapaxes(0, axis)
    return deliver(longer, out)


@native
def cumulative_sum(
    x: Any,
    /,
    *,
    axis: int | None = None,
    dtype: DTypeLike | None = None,
    out: Any = None,
    include_initial: bool = False,
) -> Any:
    return _cumulative(np.add, x, axis, dtype, out, include_initial)


@native
def cumulative_prod(
    x: Any,
    /,
    *,
    axis: int | None = None,
    dtype: DTypeLike | None = None,
    out: Any = None,
    include_initial: bool = False,
) -> Any:
    return _cumulative(np.multiply, x, axis, dtype, out, include_initial)
