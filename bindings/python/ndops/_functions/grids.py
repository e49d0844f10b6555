"""Coordinates in a grid."""

import math
from collections.abc import Sequence
from typing import Any

from numpy.typing import DTypeLike

from .._array import as_array, ndarray
from .._calls import allocate, assign, convert, deliver
from .._dispatch import native
from .._dtypes import BOOL, INDEX
from .._indexing import nonzero
from ._operands import as_indices, broadcast, laid_along
from .creation import _lengths, arange

__all__ = ["indices", "ix_", "meshgrid", "ravel_multi_index", "unravel_index"]


@native
def meshgrid(*xi: Any, copy: bool = True, sparse: bool = False, indexing: str = "xy") -> tuple[ndarray, ...]:
    if indexing not in ("xy", "ij"):
        raise ValueError("Valid values for `indexing` are 'xy' and 'ij'.")
    axes = [1, 0, *range(2, len(xi))] if indexing == "xy" and len(xi) > 1 else range(len(xi))
    grids = [laid_along(as_array(each), axis, len(xi)) for each, axis in zip(xi, axes, strict=True)]
    return tuple(each.copy() if copy else each for each in (grids if sparse else broadcast(*grids)))


@native
def indices(dimensions: Sequence[int], dtype: DTypeLike = int, sparse: bool = False) -> Any:
    shape = _lengths(tuple(dimensions))
    lines = ix_(*(convert(arange(length), dtype) for length in shape))
    if sparse:
        return lines
    grids = allocate((len(shape), *shape), dtype)
    for grid, line in zip(grids, lines, strict=True):
        assign(grid, line)
    return grids


def _cross_index(sequence: Any) -> ndarray:
    index = as_array(sequence)
    if index.ndim != 1:
        raise ValueError("Cross index must be 1 dimensional")
    if index.dtype == BOOL:
        return nonzero(index)[0]
    return index if index.size or hasattr(sequence, "dtype") else convert(index, INDEX)


@native
def ix_(*args: Any) -> tuple[ndarray, ...]:
    return tuple(laid_along(_cross_index(each), axis, len(args)) for axis, each in enumerate(args))


def is_within(positions: ndarray, length: int) -> bool:
    """Whether each int64 is from 0 and below the length. Read as unsigned, a negative one is above any length."""
    return not positions.size or bool(positions.view("u8").max() < length)


def confined(positions: ndarray, length: int, mode: str) -> ndarray:
    """The positions, wrapped or clipped into an axis. In mode "raise" it is for the caller to check them."""
    if mode not in ("raise", "wrap", "clip"):
        raise ValueError(f"clipmode must be one of 'clip', 'raise', or 'wrap' (got {mode!r})")
    if mode == "raise" or not length:
        return positions
    return positions % length if mode == "wrap" else as_array(positions.clip(0, length - 1))


def _slowest_first(rank: int, order: str) -> range:
    if order not in ("C", "F"):
        raise ValueError("only 'C' or 'F' order is permitted")
    return range(rank) if order == "C" else range(rank)[::-1]


@native
def unravel_index(indices: Any, shape: Any, order: str = "C") -> tuple[Any, ...]:
    rest, lengths = as_indices(as_array(indices)), _lengths(shape)
    if not is_within(rest, math.prod(lengths)):
        raise ValueError(f"an index is out of bounds for an array with size {math.prod(lengths)}")
    if not lengths and rest.ndim:
        raise ValueError("multiple indices are not supported for 0d arrays")
    coordinates = [rest.copy() if len(lengths) == 1 else rest] * len(lengths)
    axes = _slowest_first(len(lengths), order)
    for axis in axes[:0:-1]:
        coordinates[axes[0]], coordinates[axis] = divmod(coordinates[axes[0]], lengths[axis])
    return tuple(map(deliver, coordinates))


@native
def ravel_multi_index(multi_index: Any, dims: Any, mode: Any = "raise", order: str = "C") -> Any:
    lengths, coordinates = _lengths(dims), broadcast(*(as_indices(as_array(each)) for each in multi_index))
    modes = [mode] * len(lengths) if isinstance(mode, str) else mode
    if not len(coordinates) == len(modes) == len(lengths):
        raise ValueError(f"multi_index, and a sequence of modes, must have length {len(lengths)}")
    flat = allocate(coordinates[0].shape if lengths else (), INDEX, zeroed=True)
    for axis in _slowest_first(len(lengths), order):
        coordinate = confined(coordinates[axis], lengths[axis], modes[axis])
        if not is_within(coordinate, lengths[axis]):
            raise ValueError(f"a coordinate is out of bounds for axis {axis} with size {lengths[axis]}")
        flat *= lengths[axis]
        flat += coordinate
    return deliver(flat)
