"""Joining arrays, and adding and removing slices."""

import operator
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_index
from numpy.typing import DTypeLike

from .. import ops
from .._array import adopt, as_array, ndarray
from .._calls import allocate, as_target, as_value, assign, convert
from .._dispatch import native
from .._dtypes import BOOL, INDEX, held
from .._indexing import gather, nonzero
from .._rules import check_cast
from ._operands import along, common_dtype, is_weak, part, with_axis
from .creation import arange, ones

__all__ = ["append", "column_stack", "concat", "concatenate", "delete", "dstack", "hstack", "insert", "stack", "vstack"]


def _listed(arrays: Any) -> list[Any]:
    if not hasattr(arrays, "__getitem__"):
        raise TypeError(f"the arrays to join must be a sequence, such as a list, not a {type(arrays).__name__}")
    if not (listed := list(arrays)):
        raise ValueError("need at least one array to join")
    return listed


def _joined_shape(pieces: Sequence[ndarray], axis: int) -> tuple[int, ...]:
    first = pieces[0].shape
    before, after = first[:axis], first[axis + 1 :]
    for number, shape in enumerate(each.shape for each in pieces):
        if len(shape) != len(first) or shape[:axis] != before or shape[axis + 1 :] != after:
            raise ValueError(f"array {number} has shape {shape}; apart from axis {axis} it must be {first}, as array 0")
    return (*before, sum(each.shape[axis] for each in pieces), *after)


@native
def concatenate(
    arrays: Any,
    /,
    axis: int | None = 0,
    out: Any = None,
    *,
    dtype: DTypeLike | None = None,
    casting: Any = "same_kind",
) -> ndarray:
    if out is not None and dtype is not None:
        raise TypeError("concatenate() takes `out` or `dtype`, but not both")
    given = [each if is_weak(each) else as_array(each) for each in _listed(arrays)]
    dtype = as_target(out).dtype if out is not None else common_dtype(*given) if dtype is None else held(dtype)
    pieces = [as_value(each, np.result_type(each, dtype)) if is_weak(each) else each for each in given]
    if axis is None:
        pieces, axis = [each.ravel() for each in pieces], 0
    if pieces[0].ndim == 0:
        raise ValueError("zero-dimensional arrays cannot be concatenated")
    axis = normalize_axis_index(axis, pieces[0].ndim)
    shape, dtypes = _joined_shape(pieces, axis), {each.dtype for each in pieces}
    if out is not None and out.shape != shape:
        raise ValueError(f"the output has shape {out.shape}; it must be {shape}")
    for each in dtypes:
        check_cast(each, dtype, casting)
    if dtypes == {dtype} or out is not None:
        return ops.concat([convert(each, dtype) for each in pieces], axis=axis, out=out)
    joined, start = allocate(shape, dtype), 0
    for piece in pieces:
        assign(part(joined, axis, start, start := start + piece.shape[axis]), piece)
    return joined


concat = concatenate


@native
def stack(
    arrays: Any, axis: int = 0, out: Any = None, *, dtype: DTypeLike | None = None, casting: Any = "same_kind"
) -> ndarray:
    pieces = [as_array(each) for each in _listed(arrays)]
    if len(shapes := {each.shape for each in pieces}) > 1:
        raise ValueError(f"all input arrays must have the same shape, but there are {sorted(shapes)}")
    key = along(axis := normalize_axis_index(axis, pieces[0].ndim + 1), None)
    return concatenate([adopt(each._view[key]) for each in pieces], axis, out, dtype=dtype, casting=casting)


def _viewed(view: Callable[[Any], Any], arrays: Any) -> list[ndarray]:
    return [adopt(view(as_array(each)._view)) for each in _listed(arrays)]


@native
def vstack(tup: Any, *, dtype: DTypeLike | None = None, casting: Any = "same_kind") -> ndarray:
    return concatenate(_viewed(np.atleast_2d, tup), dtype=dtype, casting=casting)


@native
def hstack(tup: Any, *, dtype: DTypeLike | None = None, casting: Any = "same_kind") -> ndarray:
    pieces = _viewed(np.atleast_1d, tup)
    return concatenate(pieces, 0 if pieces[0].ndim == 1 else 1, dtype=dtype, casting=casting)


@native
def dstack(tup: Any) -> ndarray:
    return concatenate(_viewed(np.atleast_3d, tup), 2)


@native
def column_stack(tup: Any) -> ndarray:
    pieces = map(as_array, _listed(tup))
    return concatenate([each.reshape(-1, 1) if each.ndim < 2 else each for each in pieces], 1)


@native
def append(arr: Any, values: Any, axis: int | None = None) -> ndarray:
    return concatenate((as_array(arr), as_array(values)), axis)


def _places(obj: Any, length: int) -> ndarray:
    """What `insert` and `delete` are to work on: integers, or a mask."""
    places = arange(*obj.indices(length)) if isinstance(obj, slice) else as_array(obj)
    if places.dtype.kind == "f" and (places.size or isinstance(obj, ndarray | np.ndarray)):
        raise IndexError(f"the positions must be integers or bools, not {places.dtype}")
    if places.dtype == BOOL and places.ndim != 1:
        raise ValueError(f"a mask of positions must have one dimension, not {places.ndim}")
    return places if places.dtype == BOOL else convert(places, INDEX)


def _others(places: ndarray, length: int) -> ndarray:
    """The positions that are not among these."""
    is_other = ones(length, BOOL)
    is_other[places] = False
    return nonzero(is_other)[0]


def _resized(shape: tuple[int, ...], axis: int, length: int) -> tuple[int, ...]:
    return (*shape[:axis], length, *shape[axis + 1 :])


@native
def insert(arr: Any, obj: Any, values: Any, axis: int | None = None) -> ndarray:
    x, axis = with_axis(arr, axis, lifts_scalar=False)
    length, new = x.shape[axis], convert(as_value(values, x.dtype), x.dtype)
    places = _places(obj, length)
    if places.ndim > 1:
        raise ValueError(f"the positions must be a scalar or have one dimension, not {places.ndim}")
    places = nonzero(places)[0] if places.dtype == BOOL else places
    for place in (places.min(), places.max()) if places.size else ():
        if not -length <= place <= length:
            raise IndexError(f"index {place} is out of bounds for axis {axis} with size {length}")
    if places.size == 1:
        block = new._view[(*[None] * (x.ndim - new.ndim), ...)]
        block = block if places.ndim else np.moveaxis(block, 0, axis)
        middle = assign(allocate(_resized(x.shape, axis, block.shape[axis]), x.dtype), as_array(block))
        return concatenate((part(x, axis, None, places.item()), middle, part(x, axis, places.item(), None)), axis)
    places = ops.select(places < 0, places + length, places)
    # Each new slice moves up by the number of those that go before it.
    places += ops.invert_permutation(ops.argsort(places))
    longer = allocate(_resized(x.shape, axis, length + places.size), x.dtype)
    longer[along(axis, places)] = new
    longer[along(axis, _others(places, longer.shape[axis]))] = x
    return longer


@native
def delete(arr: Any, obj: Any, axis: int | None = None) -> ndarray:
    x, axis = with_axis(arr, axis, lifts_scalar=False)
    length = x.shape[axis]
    places = _places(obj, length)
    if places.dtype == BOOL:
        if places.size != length:
            raise ValueError(f"the mask has length {places.size}; it must be {length}, as axis {axis} is")
        return gather(x, nonzero(~places)[0], axis)
    if places.ndim == 0 and -length <= (place := operator.index(places)) < length:
        return concatenate((part(x, axis, None, place), part(x, axis, place % length + 1, None)), axis)
    return gather(x, _others(places, length), axis)
