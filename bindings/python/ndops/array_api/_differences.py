"""The functions whose signature or meaning in the standard is not NumPy's."""

from typing import Any, NamedTuple

import numpy as np

from .. import _functions, linalg
from .._array import as_array, ndarray
from .._dtypes import DType

__all__ = [
    "argsort", "broadcast_arrays", "clip", "expand_dims", "finfo", "iinfo", "meshgrid", "sort", "vecdot",
]  # fmt: skip


class FloatInfo(NamedTuple):
    bits: int
    eps: float
    max: float
    min: float
    smallest_normal: float
    dtype: DType


def _dtype(type: Any) -> Any:
    return type.dtype if isinstance(type, ndarray | np.ndarray | np.generic) else type


def finfo(type: Any, /) -> FloatInfo:
    """The limits of a floating dtype, or of an array's, as Python's numbers."""
    info = np.finfo(_dtype(type))
    return FloatInfo(info.bits, float(info.eps), float(info.max), float(info.min), float(info.tiny), info.dtype)


def iinfo(type: Any, /) -> "np.iinfo[Any]":
    """The limits of an integer dtype, or of an array's."""
    return np.iinfo(_dtype(type))


def broadcast_arrays(*arrays: Any) -> list[ndarray]:
    """A list of views that have one shape."""
    return list(_functions.broadcast_arrays(*arrays))


def meshgrid(*arrays: Any, indexing: str = "xy") -> list[ndarray]:
    """A list of coordinate arrays, one for each vector."""
    return list(_functions.meshgrid(*arrays, indexing=indexing))


def expand_dims(x: Any, /, axis: int = 0) -> Any:
    """A view with a new axis of length 1."""
    return _functions.expand_dims(x, axis)


def clip(x: Any, /, min: Any = None, max: Any = None) -> ndarray:
    """The elements, kept within bounds. The result has their dtype, whatever the bounds have."""
    x = as_array(x)
    return as_array(_functions.clip(x, min, max)).astype(x.dtype, copy=False)


def sort(x: Any, /, *, axis: int = -1, descending: bool = False, stable: bool = True) -> Any:
    """The elements in order along an axis. Ties keep their order in either direction."""
    if descending:
        return _functions.flip(sort(_functions.flip(x, axis), axis=axis, stable=stable), axis)
    return _functions.sort(x, axis, stable=stable)


def argsort(x: Any, /, *, axis: int = -1, descending: bool = False, stable: bool = True) -> Any:
    """The indices that sort along an axis. Ties keep their order in either direction."""
    if descending:
        from_end = argsort(_functions.flip(x, axis), axis=axis, stable=stable)
        return x.shape[axis] - 1 - _functions.flip(from_end, axis)
    return _functions.argsort(x, axis, stable=stable)


def vecdot(x1: Any, x2: Any, /, *, axis: int = -1) -> ndarray:
    """The dot products of the vectors along an axis."""
    return as_array(linalg.vecdot(x1, x2, axis=axis))
