"""Reductions and running totals along axes, and the ufunc methods that are built on them."""

import functools
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_index, normalize_axis_tuple
from numpy.typing import DTypeLike

from ._array import as_array, ndarray
from ._calls import Arguments, allocate, allocate_like, as_target, as_value, assign, convert, deliver, run_into
from ._dispatch import NOT_GIVEN as NOT_GIVEN
from ._dtypes import DType, Unsupported, held
from ._indexing import put_where
from ._operators import UFUNCS

Axis = int | tuple[int, ...] | None

_REDUCTIONS: dict[np.ufunc, bytes] = {
    np.add: b"reduce_sum",
    np.multiply: b"reduce_prod",
    np.maximum: b"reduce_max",
    np.minimum: b"reduce_min",
    np.logical_or: b"reduce_any",
    np.logical_and: b"reduce_all",
}
_SCANS: dict[np.ufunc, bytes] = {np.add: b"cumsum", np.multiply: b"cumprod"}
# The order of their operands does not matter, so they fold by halves.
_REORDERABLE = frozenset(_REDUCTIONS) | {np.fmax, np.fmin, np.gcd, np.hypot, np.logaddexp, np.logaddexp2}
_REORDERABLE |= {np.logical_xor, np.bitwise_and, np.bitwise_or, np.bitwise_xor}


def resolve_axes(axis: Axis, rank: int) -> tuple[int, ...]:
    if axis is None or (rank == 0 and axis in (0, -1)):
        return tuple(range(rank))
    return (normalize_axis_index(axis, rank),) if isinstance(axis, int) else normalize_axis_tuple(axis, rank)


def reduced_shape(shape: tuple[int, ...], axes: tuple[int, ...], keepdims: bool) -> list[int]:
    return [1 if axis in axes else length for axis, length in enumerate(shape) if keepdims or axis not in axes]


def fold(op: bytes, x: ndarray, axes: tuple[int, ...], dtype: DType, keepdims: bool, **arguments: Any) -> ndarray:
    """Runs a reduction into a new array. It accumulates in the type that `x` and `dtype` promote to."""
    result = allocate(reduced_shape(x.shape, axes, keepdims), dtype)
    # To the library, no axes mean all of them.
    x, axes = (x, axes) if axes else (x[..., None], (x.ndim,))
    run_into(op, (x,), (result,), Arguments(axes=axes, **arguments))
    return result


def _total_dtype(numpys: np.ufunc, x: ndarray, dtype: DTypeLike | None, out: Any) -> DType:
    result = None if out is None or dtype is not None else as_target(out).dtype
    return _resolve(numpys, x.dtype, None if dtype is None else np.dtype(dtype), result)


# NumPy finds None equal to float64, so the keys must differ in type too.
@functools.lru_cache(maxsize=1024, typed=True)
def _resolve(numpys: np.ufunc, source: DType, dtype: Any, result: Any) -> DType:
    if numpys.nin != 2 or numpys.nout != 1 or numpys.signature:
        raise Unsupported("only binary ufuncs fold")
    kinds = numpys.resolve_dtypes(
        (result, source, None), signature=(dtype, None, None), casting="unsafe", reduction=True
    )
    return held(kinds[0])


def _single(out: Any) -> Any:
    return out[0] if isinstance(out, tuple) and len(out) == 1 else None if out is ... else out


def _widenable(x: ndarray, dtype: DType) -> ndarray:
    """The library widens as it goes, so only other conversions need a copy."""
    return x if np.can_cast(x.dtype, dtype) else convert(x, dtype)


def _identity(numpys: np.ufunc, dtype: DType) -> ndarray:
    return convert(as_array(numpys.identity), dtype)


def reduce(
    numpys: np.ufunc,
    array: Any,
    axis: Axis = 0,
    dtype: DTypeLike | None = None,
    out: Any = None,
    keepdims: bool = False,
    initial: Any = NOT_GIVEN,
    where: Any = True,
) -> Any:
    x, out, own = as_array(array), _single(out), UFUNCS[numpys]
    axes, total_dtype = resolve_axes(axis, x.ndim), _total_dtype(numpys, x, dtype, out)
    if numpys not in _REORDERABLE:
        raise Unsupported("ndops folds only where the order does not matter")
    has_initial = initial is not NOT_GIVEN and initial is not None
    has_identity = numpys.identity is not None and initial is not None
    start = as_value(initial, total_dtype) if has_initial else None
    neutral = _identity(numpys, total_dtype) if has_identity and (where is not True or not x.size) else start
    if where is not True:
        if neutral is None:
            raise ValueError(f"{numpys.__name__} has no identity, so a reduction with `where` needs `initial`")
        x = put_where(assign(allocate_like(x, total_dtype), neutral), as_array(where), x)
    if any(x.shape[axis] == 0 for axis in axes):
        if neutral is None:
            raise ValueError(f"zero-size array to reduction operation {numpys.__name__} which has no identity")
        total = assign(allocate(reduced_shape(x.shape, axes, keepdims), total_dtype), neutral)
    elif op := _REDUCTIONS.get(numpys):
        total = fold(
            op, x if op in (b"reduce_any", b"reduce_all") else _widenable(x, total_dtype), axes, total_dtype, keepdims
        )
    else:
        total = _by_halves(own, convert(x, total_dtype), axes).reshape(reduced_shape(x.shape, axes, keepdims))
        total = own(total, _identity(numpys, total_dtype)) if has_identity else total.copy()
    return deliver(total if start is None else own(total, convert(start, total_dtype)), out)


def _by_halves(own: Any, x: ndarray, axes: tuple[int, ...]) -> ndarray:
    for axis in axes:
        x = x.swapaxes(0, axis)
        while len(x) > 1:
            half, rest = len(x) // 2, x[len(x) // 2 * 2 :]
            x = own(x[:half], x[half : 2 * half])
            own(x[: len(rest)], rest, out=x[: len(rest)])
        x = x.swapaxes(0, axis)
    return x


def accumulate(numpys: np.ufunc, array: Any, axis: Axis = 0, dtype: DTypeLike | None = None, out: Any = None) -> Any:
    x, out = as_array(array), _single(out)
    if x.ndim == 0:
        raise TypeError("cannot accumulate on a scalar")
    axes, total_dtype = resolve_axes(axis, x.ndim), _total_dtype(numpys, x, dtype, out)
    if len(axes) != 1:
        raise ValueError("accumulate does not allow multiple axes")
    if numpys not in _REORDERABLE:
        raise Unsupported("ndops folds only where the order does not matter")
    totals = allocate_like(x, total_dtype)
    if numpys in _SCANS and total_dtype.kind != "b":
        source = x if x.dtype == total_dtype else assign(totals, x)
        run_into(_SCANS[numpys], (source,), (totals,), Arguments(axes=axes))
    else:
        _scan_by_halves(UFUNCS[numpys], assign(totals, x).swapaxes(0, axes[0]))
    return deliver(totals, out)


def _scan_by_halves(own: Any, x: ndarray) -> None:
    """In place along the first axis, in twice the work of a plain loop."""
    if len(x) > 1:
        odd, later = x[1::2], x[2::2]
        own(x[: 2 * len(odd) : 2], odd, out=odd)
        _scan_by_halves(own, odd)
        own(odd[: len(later)], later, out=later)
