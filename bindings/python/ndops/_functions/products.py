"""Products of vectors, matrices and tensors."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_index, normalize_axis_tuple
from numpy.lib.stride_tricks import sliding_window_view

from .. import ops
from .._array import adopt, as_array, ndarray
from .._calls import allocate, as_target, assign, convert, deliver
from .._dispatch import native, warn
from .._dtypes import BOOL, DType, Unsupported
from .._ufuncs import matmul, multiply

__all__ = ["convolve", "correlate", "cross", "dot", "inner", "kron", "outer", "tensordot", "vdot"]

# A product may copy its operand, so a correlation gives it windows of about this many elements at a time.
_WINDOW_ELEMENTS = 1 << 20


def _contract(x: ndarray, y: ndarray, x_axes: Sequence[int], y_axes: Sequence[int]) -> ndarray:
    """Sums the products over pairs of axes, as one matrix product."""
    summed = [x.shape[axis] for axis in x_axes]
    if summed != [y.shape[axis] for axis in y_axes]:
        raise ValueError(f"shapes {x.shape} and {y.shape} not aligned along axes {tuple(x_axes)} and {tuple(y_axes)}")
    x_kept = [axis for axis in range(x.ndim) if axis not in x_axes]
    y_kept = [axis for axis in range(y.ndim) if axis not in y_axes]
    rows, columns = [x.shape[axis] for axis in x_kept], [y.shape[axis] for axis in y_kept]
    left = x.transpose([*x_kept, *x_axes]).reshape(math.prod(rows), math.prod(summed))
    right = y.transpose([*y_axes, *y_kept]).reshape(math.prod(summed), math.prod(columns))
    return (left @ right if summed else left * right).reshape(rows + columns)


@native
def dot(a: Any, b: Any, out: Any = None) -> Any:
    x, y = as_array(a), as_array(b)
    if x.ndim == 0 or y.ndim == 0:
        product = x * y
    elif y.ndim <= 2 and x.shape[-1] == y.shape[0]:
        product = x @ y
    else:
        product = _contract(x, y, [x.ndim - 1], [max(y.ndim - 2, 0)])
    if out is not None and not (as_target(out).dtype == product.dtype and out.flags.c_contiguous):
        raise ValueError(f"output array is not acceptable; it must be C-contiguous, and of {product.dtype}")
    return deliver(product, out)


@native
def vdot(a: Any, b: Any, /) -> Any:
    return deliver(_contract(as_array(a).reshape(-1), as_array(b).reshape(-1), [0], [0]))


@native
def inner(a: Any, b: Any, /) -> Any:
    x, y = as_array(a), as_array(b)
    return deliver(_contract(x, y, [x.ndim - 1], [y.ndim - 1]) if x.ndim and y.ndim else x * y)


@native
def outer(a: Any, b: Any, out: Any = None) -> Any:
    return multiply(as_array(a).reshape(-1, 1), as_array(b).reshape(1, -1), out=out)


@native
def tensordot(a: Any, b: Any, axes: Any = 2) -> ndarray:
    x, y = as_array(a), as_array(b)
    x_axes, y_axes = axes if np.iterable(axes) else (range(-axes, 0), range(axes))
    return _contract(x, y, normalize_axis_tuple(x_axes, x.ndim), normalize_axis_tuple(y_axes, y.ndim))


@native
def kron(a: Any, b: Any) -> Any:
    x, y = as_array(a), as_array(b)
    rank = max(x.ndim, y.ndim)
    blocks, cells = ((1,) * (rank - each.ndim) + each.shape for each in (x, y))
    left = x.reshape([length for count in blocks for length in (count, 1)])
    right = y.reshape([length for count in cells for length in (1, count)])
    return deliver((left * right).reshape([count * length for count, length in zip(blocks, cells, strict=True)]))


def _vectors(a: Any, axis: int) -> ndarray:
    x = as_array(a)
    if x.ndim == 0:
        raise ValueError("At least one array has zero dimension")
    if (length := x.shape[normalize_axis_index(axis, x.ndim)]) not in (2, 3):
        raise ValueError(f"incompatible dimensions for cross product: a vector has length {length}; it must be 2 or 3")
    return adopt(np.moveaxis(x._view, axis, -1))


def _in_space(vectors: ndarray, dtype: DType) -> ndarray:
    """Vectors in the plane gain a third component of zero."""
    if vectors.shape[-1] == 3:
        return convert(vectors, dtype)
    warn("Arrays of 2-dimensional vectors are deprecated. Use arrays of 3-dimensional vectors.", DeprecationWarning)
    longer = allocate([*vectors.shape[:-1], 3], dtype, zeroed=True)
    longer[..., :2] = vectors
    return longer


@native
def cross(a: Any, b: Any, axisa: int = -1, axisb: int = -1, axisc: int = -1, axis: int | None = None) -> ndarray:
    if axis is not None:
        axisa = axisb = axisc = axis
    x, y = _vectors(a, axisa), _vectors(b, axisb)
    if (dtype := np.promote_types(x.dtype, y.dtype)) == BOOL:
        raise TypeError("a cross product subtracts, which bools cannot")
    product = ops.cross(*map(adopt, np.broadcast_arrays(_in_space(x, dtype)._view, _in_space(y, dtype)._view)))
    if x.shape[-1] == y.shape[-1] == 2:
        return adopt(product._view[..., 2]).copy()
    return adopt(np.moveaxis(product._view, -1, axisc))


def _sequence(a: Any, name: str) -> ndarray:
    x = as_array(a)
    if x.ndim != 1 or x.size == 0:
        raise ValueError(f"{name} has shape {x.shape}; it must have one axis, and cannot be empty")
    return x


def _margins(mode: Any, width: int) -> tuple[int, int]:
    """How far a kernel of this width reaches beyond each end of the signal."""
    margins = {"valid": (0, 0), "same": (width // 2, (width - 1) // 2), "full": (width - 1, width - 1)}
    if isinstance(mode, int):
        raise Unsupported("ndops has no numbered modes")
    if mode not in margins:
        raise ValueError(f"mode must be one of 'valid', 'same', or 'full' (got {mode!r})")
    return margins[mode]


def _slide(signal: ndarray, kernel: ndarray, mode: Any) -> ndarray:
    """The correlation with a kernel that is no longer than the signal."""
    dtype, (before, after) = np.promote_types(signal.dtype, kernel.dtype), _margins(mode, kernel.size)
    padded = allocate([before + signal.size + after], dtype, zeroed=True)
    assign(padded[before : before + signal.size], signal)
    windows, weights = sliding_window_view(padded._view, kernel.size), kernel.astype(dtype)
    sums, step = allocate([len(windows)], dtype), max(_WINDOW_ELEMENTS // kernel.size, 16)
    for start in range(0, len(windows), step):
        sums[start : start + step] = matmul(adopt(windows[start : start + step]), weights)
    return sums


@native
def correlate(a: Any, v: Any, mode: Any = "valid") -> ndarray:
    x, y = _sequence(a, "a"), _sequence(v, "v")
    return _slide(x, y, mode) if x.size >= y.size else _slide(y, x, mode)[::-1].copy()


@native
def convolve(a: Any, v: Any, mode: Any = "full") -> ndarray:
    x, y = _sequence(np.atleast_1d(a), "a"), _sequence(np.atleast_1d(v), "v")
    return _slide(x, y[::-1], mode) if x.size >= y.size else _slide(y, x[::-1], mode)
