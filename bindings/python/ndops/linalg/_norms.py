"""Norms, and the ranks and condition numbers of matrices."""

import math
import operator
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_tuple
from numpy.linalg import LinAlgError

from .._array import adopt, as_array, ndarray
from .._calls import convert, deliver
from .._dispatch import native
from .._dtypes import real_dtype
from .._folds import Axis, fold, reduced_shape
from .._functions.creation import eye
from .._indexing import put_where
from ._decompositions import slogdet, svd, svdvals
from ._equations import inv
from ._operands import real_stack, stack

__all__ = ["cond", "matrix_norm", "matrix_rank", "norm", "vector_norm"]

_VECTOR_NORMS = {None: b"reduce_norm2", 2: b"reduce_norm2", 1: b"reduce_norm1"}


def _real(a: Any) -> ndarray:
    x = as_array(a)
    return convert(x, real_dtype(x.dtype))


def _vector_norm(x: ndarray, order: Any, axes: tuple[int, ...]) -> Any:
    if isinstance(order, str):
        raise ValueError(f"Invalid norm order {order!r} for vectors")
    if op := _VECTOR_NORMS.get(order):
        return fold(op, x, axes, x.dtype, False)
    if order == 0:
        return fold(b"reduce_sum", x != 0, axes, x.dtype, False)
    if math.isinf(order):
        return abs(x).max(axes, initial=0) if order > 0 else abs(x).min(axes)
    return fold(b"reduce_sum", abs(x) ** float(order), axes, x.dtype, False) ** (1 / float(order))


def _matrix_norm(x: ndarray, order: Any) -> Any:
    if order in (None, "fro", "f"):
        return _vector_norm(x, 2, (x.ndim - 2, x.ndim - 1))
    if order == "nuc":
        return svdvals(x).sum(-1)
    if order not in (1, -1, 2, -2, math.inf, -math.inf):
        raise ValueError(f"Invalid norm order {order!r} for matrices")
    sizes = svdvals(x) if abs(order) == 2 else _vector_norm(x, 1, (x.ndim - (2 if abs(order) == 1 else 1),))
    return sizes.max(-1, initial=0) if order > 0 else sizes.min(-1)


def _shaped(norms: Any, x: ndarray, axes: tuple[int, ...], keepdims: bool) -> Any:
    return deliver(as_array(norms).reshape(reduced_shape(x.shape, axes, keepdims)))


@native
def vector_norm(x: Any, /, *, axis: Axis = None, keepdims: bool = False, ord: Any = 2) -> Any:
    x = _real(x)
    axes = normalize_axis_tuple(range(x.ndim) if axis is None else axis, x.ndim)
    return _shaped(_vector_norm(x, ord, axes), x, axes, keepdims)


@native
def matrix_norm(x: Any, /, *, keepdims: bool = False, ord: Any = "fro") -> Any:
    return norm(x, ord, (-2, -1), keepdims)


@native
def norm(x: Any, ord: Any = None, axis: Axis = None, keepdims: bool = False) -> Any:
    x = _real(x)
    if axis is None and ord is None:
        return vector_norm(x, keepdims=keepdims)
    given = range(x.ndim) if axis is None else axis if isinstance(axis, tuple) else [operator.index(axis)]
    if len(given) not in (1, 2):
        raise ValueError(f"Improper number of dimensions to norm: {len(given)}; it must be 1 or 2")
    axes = normalize_axis_tuple(given, x.ndim)
    if len(axes) == 1:
        return _shaped(_vector_norm(x, ord, axes), x, axes, keepdims)
    return _shaped(_matrix_norm(adopt(np.moveaxis(x._view, axes, (-2, -1))), ord), x, axes, keepdims)


@native
def matrix_rank(A: Any, tol: Any = None, hermitian: bool = False, *, rtol: Any = None) -> Any:
    x = as_array(A)
    if tol is not None and rtol is not None:
        raise ValueError("`tol` and `rtol` can't be both set.")
    if x.ndim < 2:
        return int(x.any())
    values = svd(x, compute_uv=False, hermitian=hermitian)
    if tol is not None:
        return np.count_nonzero(values > as_array(tol)[..., None], -1)
    fraction = max(x.shape[-2:]) * np.finfo(values.dtype).eps if rtol is None else rtol
    return np.count_nonzero(values > as_array(fraction)[..., None] * values[..., :1], -1)


def _inverse_norm(x: ndarray, order: Any) -> Any:
    """It is infinite for a singular matrix."""
    is_singular = as_array(slogdet(x).sign == 0)
    regular = put_where(x.copy(), is_singular[..., None, None], eye(x.shape[-1], dtype=x.dtype))
    return put_where(as_array(_matrix_norm(inv(regular), order)), is_singular, as_array(math.inf))


@native
def cond(x: Any, p: Any = None) -> Any:
    if 0 in stack(x).shape[-2:]:
        raise LinAlgError("cond is not defined on empty arrays")
    x = real_stack(x, square=p not in (None, 2, -2))
    if p in (None, 2, -2):
        values = svdvals(x)
        ratio = values[..., -1] / values[..., 0] if p == -2 else values[..., 0] / values[..., -1]
    else:
        ratio = _inverse_norm(x, p) * _matrix_norm(x, p)
    is_undefined = np.isnan(ratio) & ~np.isnan(x).any((-2, -1))
    return deliver(put_where(as_array(ratio), as_array(is_undefined), as_array(math.inf)))
