"""Putting elements in order. Every sort is stable, whichever kind is asked for."""

from typing import Any

from numpy.lib.array_utils import normalize_axis_index

from .. import ops
from .._array import as_array, ndarray
from .._dispatch import native
from .._dtypes import Unsupported
from ._operands import with_axis
from .taking import take_along_axis

__all__ = ["argpartition", "argsort", "lexsort", "partition", "sort"]


def _check_options(kind: str | None, order: Any, stable: bool | None) -> None:
    if order is not None:
        raise Unsupported("ndops has no fields to order by")
    if kind is not None and stable is not None:
        raise ValueError("`kind` and `stable` can't be provided at the same time")
    if kind is not None and kind[:1].lower() not in ("q", "h", "m", "s"):
        raise ValueError(f"sort kind must be one of 'quick', 'heap', or 'stable' (got {kind!r})")


@native
def sort(
    a: Any, axis: int | None = -1, kind: str | None = None, order: Any = None, *, stable: bool | None = None
) -> ndarray:
    _check_options(kind, order, stable)
    x = as_array(a)
    return ops.sort(x.ravel()) if axis is None else ops.sort(x, axis=normalize_axis_index(axis, x.ndim))


@native
def argsort(
    a: Any, axis: int | None = -1, kind: str | None = None, order: Any = None, *, stable: bool | None = None
) -> ndarray:
    _check_options(kind, order, stable)
    x, axis = with_axis(a, axis)
    return ops.argsort(x, axis=axis)


def _check_partition(a: Any, kth: Any, axis: int | None, kind: str) -> None:
    (x, axis), ranks = with_axis(a, axis), as_array(kth)
    if kind != "introselect":
        raise ValueError(f"select kind must be 'introselect' (got {kind!r})")
    if ranks.dtype.kind == "f":
        raise TypeError("Partition index must be integer")
    if ranks.dtype.kind == "b" or ranks.ndim > 1:
        raise ValueError("kth must be an integer or a sequence of integers")
    for rank in (int(ranks.min()), int(ranks.max())) if x.size and ranks.size else ():
        if not -x.shape[axis] <= rank < x.shape[axis]:
            raise ValueError(f"kth(={rank}) out of bounds ({x.shape[axis]})")


@native
def partition(a: Any, kth: Any, axis: int | None = -1, kind: str = "introselect", order: Any = None) -> ndarray:
    """The result is fully sorted, which partitions it at every place."""
    _check_partition(a, kth, axis, kind)
    return sort(a, axis, order=order)


@native
def argpartition(a: Any, kth: Any, axis: int | None = -1, kind: str = "introselect", order: Any = None) -> ndarray:
    """The result sorts fully, which partitions at every place."""
    _check_partition(a, kth, axis, kind)
    return argsort(a, axis, order=order)


@native
def lexsort(keys: Any, axis: int = -1) -> Any:
    columns = [as_array(each) for each in keys]
    if not columns:
        raise TypeError("need sequence of keys with len > 0 in lexsort")
    if len({each.shape for each in columns}) > 1:
        raise ValueError("all keys need to be the same shape")
    order = argsort(columns[0], axis)
    if columns[0].ndim == 0:
        return order[0]
    for column in columns[1:]:
        order = take_along_axis(order, argsort(take_along_axis(column, order, axis), axis), axis)
    return order
