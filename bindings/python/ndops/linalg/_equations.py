"""Solutions and inverses: exact, and by least squares."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.linalg import LinAlgError

from .. import ops
from .._array import adopt, as_array, ndarray
from .._calls import allocate, convert
from .._dispatch import native
from .._dtypes import FLOAT64
from .._folds import NOT_GIVEN
from .._functions.creation import eye
from .._functions.taking import take_along_axis
from .._indexing import put_where
from .._library import NdopsError
from ._decompositions import svd
from ._operands import real_stack, refused_as, result_dtype, stack

__all__ = ["inv", "lstsq", "pinv", "solve", "tensorinv", "tensorsolve"]


def _spread(matrices: ndarray, batch: tuple[int, ...]) -> ndarray:
    return adopt(np.broadcast_to(matrices._view, batch + matrices.shape[-2:]))


def _solve_nearly_singular(a: ndarray, b: ndarray) -> ndarray:
    """The library's solver refuses a pivot that is lost in rounding. NumPy refuses only one that is zero."""
    factors, rows = ops.lu(convert(a, FLOAT64), dtype=np.int64)
    sides = take_along_axis(convert(b, FLOAT64), rows[..., None], -2)
    lower = ops.matrix_set_diag(factors, np.ones_like(rows, FLOAT64))
    with refused_as("Singular matrix"):
        return convert(ops.triangular_solve(factors, ops.triangular_solve(lower, sides), lower=False), b.dtype)


def _solve(a: ndarray, b: ndarray) -> ndarray:
    batch = np.broadcast_shapes(a.shape[:-2], b.shape[:-2])
    if a.ndim == 2 and math.prod(batch) > 1 and b.size:
        # Side by side, all the right sides share one factorisation.
        sides = adopt(np.moveaxis(b._view, -2, 0))
        return adopt(np.moveaxis(_solve(a, sides.reshape(len(a), -1)).reshape(sides.shape)._view, 0, -2))
    a, b = _spread(a, batch), _spread(b, batch)
    try:
        return ops.solve(a, b)
    except NdopsError:
        return _solve_nearly_singular(a, b)


@native
def solve(a: Any, b: Any) -> Any:
    x, y = stack(a, square=True), as_array(b)
    sides = convert(y[:, None] if y.ndim == 1 else y, result_dtype(x, y))
    if sides.ndim < 2 or sides.shape[-2] != x.shape[-1]:
        raise ValueError(f"solve: a has shape {x.shape} and b {y.shape}; b must have {x.shape[-1]} rows")
    solution = _solve(convert(x, sides.dtype), sides)
    return solution[..., 0] if y.ndim == 1 else solution


@native
def inv(a: Any) -> ndarray:
    x = real_stack(a, square=True)
    try:
        return ops.matrix_inverse(x)
    except NdopsError:
        return _solve_nearly_singular(x, _spread(eye(x.shape[-1], dtype=x.dtype), x.shape[:-2]))


@native
def tensorsolve(a: Any, b: Any, axes: Sequence[int] | None = None) -> Any:
    x, y = as_array(a), as_array(b)
    if axes is not None:
        x = adopt(np.moveaxis(x._view, axes, range(-len(axes), 0)))
    shape = x.shape[y.ndim - x.ndim :]
    if x.size != (count := math.prod(shape)) ** 2:
        raise LinAlgError(f"a has shape {x.shape}; its first {y.ndim} axes must hold as many elements as the rest")
    return solve(x.reshape(count, count), y.reshape(-1)).reshape(shape)


@native
def tensorinv(a: Any, ind: int = 2) -> ndarray:
    x = as_array(a)
    if ind <= 0:
        raise ValueError(f"Invalid ind argument {ind}; it must be positive")
    rows, columns = x.shape[:ind], x.shape[ind:]
    return inv(x.reshape(math.prod(rows), math.prod(columns))).reshape(columns + rows)


def _reciprocals(values: ndarray, cutoff: Any) -> ndarray:
    """Those of the singular values above a fraction of the largest, and zero for the rest."""
    is_large = values > as_array(cutoff)[..., None] * values[..., :1]
    return put_where(allocate(is_large.shape, values.dtype, zeroed=True), is_large, 1 / values)


@native
def pinv(a: Any, rcond: Any = None, hermitian: bool = False, *, rtol: Any = NOT_GIVEN) -> Any:
    x = stack(a)
    if rcond is not None and rtol is not NOT_GIVEN:
        raise ValueError("`rtol` and `rcond` can't be both set.")
    if 0 in x.shape[-2:]:
        return allocate(x.mT.shape, x.dtype)
    u, values, vh = svd(x, full_matrices=False, hermitian=hermitian)
    if rcond is None:
        rcond = 1e-15 if rtol is NOT_GIVEN else max(x.shape[-2:]) * np.finfo(u.dtype).eps if rtol is None else rtol
    return (vh.mT * _reciprocals(values, rcond)[..., None, :]) @ u.mT


@native
def lstsq(a: Any, b: Any, rcond: float | None = None) -> tuple[ndarray, ndarray, np.int32, ndarray]:
    x, y = as_array(a), as_array(b)
    if x.ndim != 2 or y.ndim not in (1, 2) or len(x) != len(y):
        raise LinAlgError(f"Incompatible dimensions: a has shape {x.shape} and b {y.shape}")
    dtype, (rows, columns), epsilon = result_dtype(x, y), x.shape, np.finfo(FLOAT64).eps
    matrix, sides = convert(x, FLOAT64), convert(y[:, None] if y.ndim == 1 else y, FLOAT64)
    u, values, vh = svd(matrix, full_matrices=False)
    # To LAPACK, a cutoff that is no proper fraction means the rounding error.
    cutoff = epsilon * max(rows, columns) if rcond is None else rcond if 0 < rcond < 1 else epsilon / 2
    weights = _reciprocals(values, cutoff)
    solution, rank = vh.mT @ (weights[:, None] * (u.mT @ sides)), np.int32(np.count_nonzero(weights))
    residuals = ((matrix @ solution - sides) ** 2).sum(0) if rank == columns < rows else allocate([0], dtype)
    solution = solution[:, 0] if y.ndim == 1 else solution
    return convert(solution, dtype), convert(residuals, dtype), rank, convert(values, dtype)
