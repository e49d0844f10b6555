"""Finding positions."""

from typing import Any

from .. import _indexing, ops
from .._array import as_array, ndarray
from .._calls import allocate, deliver
from .._dispatch import native
from .._dtypes import INDEX
from ._operands import as_indices, promoted
from .grids import is_within

__all__ = ["argwhere", "digitize", "flatnonzero", "nonzero", "searchsorted"]


@native
def nonzero(a: Any) -> tuple[ndarray, ...]:
    x = as_array(a)
    if x.ndim == 0:
        raise ValueError("Calling nonzero on 0d arrays is not allowed. Use np.atleast_1d(scalar).nonzero() instead.")
    return tuple(_indexing.nonzero(x))


@native
def flatnonzero(a: Any) -> ndarray:
    return _indexing.nonzero(as_array(a).ravel())[0]


@native
def argwhere(a: Any) -> ndarray:
    x = as_array(a)
    if x.ndim == 0:
        return allocate((int(bool(x)), 0), INDEX)
    return ops.Where(x).reshape(-1, x.ndim)


def insertion_points(ordered: ndarray, values: ndarray, *, right: bool = False) -> ndarray:
    """How many of a sorted vector's elements are below each value; or, from the right, not above it."""
    return ops.searchsorted(*promoted(ordered, values), right=right)


@native
def searchsorted(a: Any, v: Any, side: str = "left", sorter: Any = None) -> Any:
    x = as_array(a)
    if side not in ("left", "right"):
        raise ValueError(f"search side must be 'left' or 'right' (got {side!r})")
    if x.ndim != 1:
        raise ValueError(f"the sorted array has {x.ndim} dimensions; it must have one")
    if sorter is not None:
        order = as_indices(as_array(sorter))
        if order.shape != x.shape or not is_within(order, x.size):
            raise ValueError(f"sorter must hold {x.size} indices into the array")
        x = x[order]
    return deliver(insertion_points(x, as_array(v), right=side == "right"))


@native
def digitize(x: Any, bins: Any, right: bool = False) -> Any:
    values, edges = as_array(x), as_array(bins)
    if edges.ndim != 1:
        raise ValueError(f"bins has {edges.ndim} dimensions; it must have one")
    if not (edges[1:] < edges[:-1]).any():
        return deliver(insertion_points(edges, values, right=not right))
    if (edges[1:] > edges[:-1]).any():
        raise ValueError("bins must be monotonically increasing or decreasing")
    return deliver(edges.size - insertion_points(edges[::-1], values, right=not right))
