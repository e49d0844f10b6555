"""Distinct elements, and arrays as sets."""

import math
from typing import Any, NamedTuple

import numpy as np

from .. import _ufuncs, ops
from .._array import as_array, ndarray
from .._calls import allocate, convert
from .._dispatch import native
from .._dtypes import BOOL, INDEX, Unsupported
from .._indexing import gather, nonzero
from ._operands import promoted, with_axis
from .creation import arange, full, ones, zeros
from .joining import append, concatenate
from .searching import insertion_points
from .sorting import lexsort

__all__ = [
    "intersect1d", "isin", "setdiff1d", "setxor1d", "union1d", "unique", "unique_all", "unique_counts",
    "unique_inverse", "unique_values",
]  # fmt: skip

# Up to this many candidates, comparing with each is faster than a binary search.
_FEW = 8


class UniqueAllResult(NamedTuple):
    values: ndarray
    indices: ndarray
    inverse_indices: ndarray
    counts: ndarray


class UniqueCountsResult(NamedTuple):
    values: ndarray
    counts: ndarray


class UniqueInverseResult(NamedTuple):
    values: ndarray
    inverse_indices: ndarray


def _starts_run(ordered: ndarray, equal_nan: bool = False) -> ndarray:
    """Whether each element of a sorted vector, or each row of a matrix, differs from the one before."""
    starts = ones(len(ordered), BOOL)
    if ordered.ndim > 1:
        (ordered[1:] != ordered[:-1]).any(1, out=starts[1:])
        return starts
    _ufuncs.not_equal(ordered[1:], ordered[:-1], out=starts[1:])
    if equal_nan and ordered.size and math.isnan(ordered[-1]):
        starts[int(ordered.argmax()) + 1 :] = False
    return starts


def _sorting_order(items: ndarray) -> ndarray:
    if items.ndim == 1:
        return ops.argsort(items)
    return lexsort(items.T[::-1]) if items.size else arange(len(items))


@native
def unique(
    ar: Any,
    return_index: bool = False,
    return_inverse: bool = False,
    return_counts: bool = False,
    axis: int | None = None,
    *,
    equal_nan: bool = True,
    sorted: bool = True,
) -> Any:
    """The values are always sorted."""
    given = as_array(ar)
    x, axis = with_axis(given, axis)
    items = x if x.ndim == 1 else x.transpose(axis, *(each for each in range(x.ndim) if each != axis))
    items = items if x.ndim == 1 else items.reshape(len(items), math.prod(items.shape[1:]))
    order = _sorting_order(items) if return_index or return_inverse or x.ndim > 1 else None
    ordered = ops.sort(items) if order is None else gather(items, order, 0)
    starts_run = _starts_run(ordered, equal_nan)
    (starts,) = nonzero(starts_run)
    results = [gather(ordered, starts, 0) if order is None else gather(x, firsts := order[starts], axis)]
    if return_index:
        results.append(firsts)
    if return_inverse:
        starts_run[:1] = False
        inverse = allocate(starts_run.shape, INDEX)
        inverse[order] = starts_run.cumsum()
        results.append(inverse.reshape(given.shape) if x.ndim == 1 else inverse)
    if return_counts:
        results.append(append(starts, len(items))[1:] - starts)
    return tuple(results) if len(results) > 1 else results[0]


@native
def unique_all(x: Any) -> UniqueAllResult:
    return UniqueAllResult(*unique(x, True, True, True, equal_nan=False))


@native
def unique_counts(x: Any) -> UniqueCountsResult:
    return UniqueCountsResult(*unique(x, return_counts=True, equal_nan=False))


@native
def unique_inverse(x: Any) -> UniqueInverseResult:
    return UniqueInverseResult(*unique(x, return_inverse=True, equal_nan=False))


@native
def unique_values(x: Any) -> Any:
    return unique(x, equal_nan=False)


def _span(integers: ndarray) -> int:
    signed = convert(integers, INDEX)
    return int(signed.max()) - int(signed.min())


def _in_table(x: ndarray, candidates: ndarray) -> ndarray:
    """Looks integers up by their distance above the least candidate, which wraps to a great one for those below."""
    x, candidates = (convert(each, INDEX) for each in (x, candidates))
    least, beyond = int(candidates.min()), _span(candidates) + 1
    table = zeros(beyond + 1, BOOL)
    table[candidates - least] = True
    distances = (x - least).view(np.uint64)
    return gather(table, _ufuncs.minimum(distances, beyond, out=distances).view(INDEX), 0)


@native
def isin(
    element: Any, test_elements: Any, assume_unique: bool = False, invert: bool = False, *, kind: str | None = None
) -> ndarray:
    x, candidates = as_array(element), as_array(test_elements).ravel()
    are_integers = x.dtype.kind != "f" and candidates.dtype.kind != "f"
    if kind not in (None, "sort", "table") or (kind == "table" and not are_integers):
        raise ValueError(f"kind is {kind!r}; it must be None, 'sort' or, for integers and bools, 'table'")
    if candidates.size <= _FEW:
        found = full(x.shape, False)
        for place in range(candidates.size):
            found |= x == candidates[place, ...]
    elif are_integers and np.promote_types(x.dtype, candidates.dtype).kind == "f":
        raise Unsupported(f"no dtype holds both {x.dtype} and {candidates.dtype}")
    elif are_integers and _span(candidates) < x.size + candidates.size:
        found = _in_table(x, candidates)
    else:
        x, ordered = promoted(x, ops.sort(candidates))
        found = gather(ordered, insertion_points(ordered[:-1], x), 0) == x
    return ~found if invert else found


def _as_set(a: Any, assume_unique: bool) -> ndarray:
    return as_array(a).ravel() if assume_unique else as_array(unique(a))


@native
def intersect1d(ar1: Any, ar2: Any, assume_unique: bool = False, return_indices: bool = False) -> Any:
    if not return_indices:
        ordered = ops.sort(concatenate((_as_set(ar1, assume_unique), _as_set(ar2, assume_unique))))
        return ordered[:-1][ordered[1:] == ordered[:-1]]
    (x, x_places), (y, y_places) = unique(ar1, return_index=True), unique(ar2, return_index=True)
    order = ops.argsort(both := concatenate((x, y)))
    ordered, places = both[order], concatenate((x_places, y_places))[order]
    (pairs,) = nonzero(ordered[1:] == ordered[:-1])
    return ordered[pairs], places[pairs], places[1:][pairs]


@native
def union1d(ar1: Any, ar2: Any) -> Any:
    return unique(concatenate((ar1, ar2), None))


@native
def setdiff1d(ar1: Any, ar2: Any, assume_unique: bool = False) -> Any:
    x = _as_set(ar1, assume_unique)
    return x[isin(x, ar2, invert=True)]


@native
def setxor1d(ar1: Any, ar2: Any, assume_unique: bool = False) -> Any:
    ordered = ops.sort(concatenate((_as_set(ar1, assume_unique), _as_set(ar2, assume_unique))))
    starts_run = _starts_run(ordered)
    return ordered[starts_run & append(starts_run, True)[1:]]
