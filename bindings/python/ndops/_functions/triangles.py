"""Triangles and diagonals of matrices."""

import operator
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from .. import ops
from .._array import adopt, as_array, ndarray
from .._calls import as_target, as_value, assign, fit
from .._dispatch import native
from .._dtypes import BOOL, INDEX
from .._indexing import nonzero
from .creation import arange, zeros
from .repeating import resize
from .selecting import where

__all__ = [
    "diag", "diag_indices", "diag_indices_from", "diagflat", "fill_diagonal", "trace", "tri", "tril", "tril_indices",
    "tril_indices_from", "triu", "triu_indices", "triu_indices_from", "vander",
]  # fmt: skip


@native
def tri(N: int, M: int | None = None, k: int = 0, dtype: DTypeLike = float) -> ndarray:
    rows, columns = (max(operator.index(each), 0) for each in (N, N if M is None else M))
    return ops.tri(rows=rows, columns=columns, diagonal=k, dtype=np.dtype(dtype))


def _matrices(m: Any) -> ndarray:
    """A vector stands for every row of a square matrix."""
    x = as_array(m)
    if x.ndim == 0:
        raise TypeError("a triangle needs an array with at least one dimension")
    return fit(x, x.shape * 2) if x.ndim == 1 else x


@native
def tril(m: Any, k: int = 0) -> Any:
    x = _matrices(m)
    if k >= 0:
        return ops.matrix_band_part(x, below=-1, above=min(k, x.shape[-1]))
    return where(tri(x.shape[-2], x.shape[-1], k, BOOL), x, False)


@native
def triu(m: Any, k: int = 0) -> ndarray:
    return ops.triu(_matrices(m), diagonal=k)


def _diagonal(x: ndarray, length: int) -> ndarray:
    """The elements whose coordinates are all equal, as a view that may be written to if `x` may."""
    return adopt(np.lib.stride_tricks.as_strided(x._view, (length,), (sum(x.strides),)))


@native
def diag(v: Any, k: int = 0) -> ndarray:
    x = as_array(v)
    if x.ndim not in (1, 2):
        raise ValueError("Input must be 1- or 2-d.")
    return diagflat(x, k) if x.ndim == 1 else x.diagonal(k)


@native
def diagflat(v: Any, k: int = 0) -> ndarray:
    x = as_array(v).ravel()
    matrix = zeros((x.size + abs(k),) * 2, x.dtype)
    assign(_diagonal(matrix[max(-k, 0) :, max(k, 0) :], x.size), x)
    return matrix


@native
def trace(
    a: Any, offset: int = 0, axis1: int = 0, axis2: int = 1, dtype: DTypeLike | None = None, out: Any = None
) -> Any:
    return as_array(a).diagonal(offset, axis1, axis2).sum(-1, dtype, out)


def _check_diagonal(shape: tuple[int, ...], must_be_square: bool) -> None:
    if len(shape) < 2:
        raise ValueError("array must be at least 2-d")
    if must_be_square and len(set(shape)) > 1:
        raise ValueError(f"the array has shape {shape}; all its dimensions must be of equal length")


@native
def fill_diagonal(a: Any, val: Any, wrap: bool = False) -> None:
    target = as_target(a)
    _check_diagonal(target.shape, target.ndim > 2)
    values = as_value(val, target.dtype)
    if not values.size or not target.size:
        return
    if wrap and target.ndim == 2:
        rows, columns = divmod(arange(0, target.size, target.shape[1] + 1), target.shape[1])
        target[rows, columns] = resize(values, rows.size)
    else:
        assign(_diagonal(target, min(target.shape)), resize(values, min(target.shape)))


@native
def diag_indices(n: int, ndim: int = 2) -> tuple[ndarray, ...]:
    return (arange(n),) * ndim


@native
def diag_indices_from(arr: Any) -> tuple[ndarray, ...]:
    _check_diagonal(arr.shape, True)
    return diag_indices(arr.shape[0], arr.ndim)


@native
def tril_indices(n: int, k: int = 0, m: int | None = None) -> tuple[ndarray, ...]:
    return tuple(nonzero(tri(n, m, k, BOOL)))


@native
def triu_indices(n: int, k: int = 0, m: int | None = None) -> tuple[ndarray, ...]:
    return tuple(nonzero(~tri(n, m, k - 1, BOOL)))


def _matrix_shape(arr: Any) -> tuple[int, int]:
    if arr.ndim != 2:
        raise ValueError("input array must be 2-d")
    return arr.shape[0], arr.shape[1]


@native
def tril_indices_from(arr: Any, k: int = 0) -> tuple[ndarray, ...]:
    rows, columns = _matrix_shape(arr)
    return tril_indices(rows, k, columns)


@native
def triu_indices_from(arr: Any, k: int = 0) -> tuple[ndarray, ...]:
    rows, columns = _matrix_shape(arr)
    return triu_indices(rows, k, columns)


@native
def vander(x: Any, N: int | None = None, increasing: bool = False) -> ndarray:
    bases = as_array(x)
    if bases.ndim != 1:
        raise ValueError("x must be a one-dimensional array or sequence.")
    matrix = zeros((bases.size, bases.size if N is None else N), np.promote_types(bases.dtype, INDEX))
    powers = matrix if increasing else matrix[:, ::-1]
    powers[:, :1], powers[:, 1:] = 1, bases[:, None]
    ops.cumprod(powers, axes=1, out=powers)
    return matrix
