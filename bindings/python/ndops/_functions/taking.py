"""Reading and writing at listed positions."""

from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_index

from .._array import as_array, ndarray
from .._calls import as_target, as_value, convert, deliver
from .._dispatch import native
from .._dtypes import BOOL, INDEX
from .._indexing import gather, nonzero, put_where
from .._rules import check_cast
from ._operands import as_indices, broadcast, laid_along, promoted, with_axis
from .creation import arange
from .grids import confined, is_within
from .joining import stack
from .repeating import resize

__all__ = ["choose", "compress", "extract", "put", "put_along_axis", "putmask", "take", "take_along_axis"]


@native
def take(a: Any, indices: Any, axis: int | None = None, out: Any = None, mode: str = "raise") -> Any:
    x, axis = with_axis(a, axis)
    return deliver(gather(x, confined(as_indices(indices), x.shape[axis], mode), axis), out)


def _key_along(shape: tuple[int, ...], indices: Any, axis: int | None) -> tuple[ndarray, ...]:
    """The key that follows the indices along one axis, and keeps its place along the others."""
    positions = as_array(indices)
    axis = normalize_axis_index(axis or 0, len(shape))
    if positions.ndim != len(shape):
        raise ValueError(f"`indices` has {positions.ndim} dimensions; it must have {len(shape)}")
    if positions.dtype.kind not in "iu":
        raise IndexError(f"`indices` must be an integer array, not one of {positions.dtype}")
    return tuple(
        convert(positions, INDEX) if each == axis else laid_along(arange(length), each, len(shape))
        for each, length in enumerate(shape)
    )


@native
def take_along_axis(arr: Any, indices: Any, axis: int | None = -1) -> ndarray:
    x = as_array(arr).ravel() if axis is None else as_array(arr)
    key, axis = _key_along(x.shape, indices, axis), (axis or 0) % x.ndim
    spans_lines = all(index.size == key[axis].shape[each] for each, index in enumerate(key) if each != axis)
    if x.ndim == 1 or not (
        x.flags.forc and spans_lines and key[axis]._is_known and is_within(key[axis], x.shape[axis])
    ):
        return x[key]  # type: ignore[no-any-return]
    # One offset for each element takes less memory than its coordinates.
    steps = [stride // x.itemsize for stride in x.strides]
    starts = sum(index * steps[each] for each, index in enumerate(key) if each != axis)
    return gather(x.ravel("A"), (key[axis] if steps[axis] == 1 else key[axis] * steps[axis]) + starts, 0)


def _put_flat(target: ndarray, positions: ndarray, values: Any) -> None:
    flat = target.ravel()
    flat[positions] = values
    if not target.flags.c_contiguous:
        target[...] = flat.reshape(target.shape)


@native
def put_along_axis(arr: Any, indices: Any, values: Any, axis: int | None) -> None:
    target = as_target(arr)
    if axis is None:
        _put_flat(target, _key_along((target.size,), indices, 0)[0], values)
    else:
        target[_key_along(target.shape, indices, axis)] = values


@native
def put(a: Any, ind: Any, v: Any, mode: str = "raise") -> None:
    target = as_target(a)
    positions, values = confined(as_indices(ind, "safe").ravel(), target.size, mode), as_value(v, target.dtype)
    if values.size:
        _put_flat(target, positions, _cycled(values, positions.shape))


def _cycled(values: ndarray, shape: tuple[int, ...]) -> ndarray:
    """Something that broadcasts to the shape as the values do when they repeat in C order."""
    return values if values.shape == shape else values.reshape(()) if values.size == 1 else resize(values, shape)


@native
def putmask(a: Any, /, mask: Any, values: Any) -> None:
    target, condition = as_target(a), convert(as_array(mask), BOOL)
    if condition.size != target.size:
        raise ValueError(f"putmask: the mask has size {condition.size}; it must be {target.size}, as the array's is")
    source = as_value(values, target.dtype)
    check_cast(source.dtype, target.dtype, "safe")
    if source.size:
        put_where(target, condition.reshape(target.shape), _cycled(source, target.shape))


@native
def compress(condition: Any, a: Any, axis: int | None = None, out: Any = None) -> Any:
    mask = as_array(condition)
    if mask.ndim != 1:
        raise ValueError("condition must be a 1-d array")
    return take(a, nonzero(mask)[0], axis, out)


@native
def extract(condition: Any, arr: Any) -> Any:
    return compress(as_array(condition).ravel(), arr)


@native
def choose(a: Any, choices: Any, out: Any = None, mode: str = "raise") -> Any:
    table = as_array(choices) if isinstance(choices, ndarray | np.ndarray) else _stacked(choices)
    picks = confined(as_indices(a, "safe"), len(table), mode)
    if not is_within(picks, len(table)):
        raise ValueError(f"invalid entry in choice array: each must be from 0 to {len(table) - 1}")
    rank = len(np.broadcast_shapes(picks.shape, table.shape[1:]))
    table = table[(slice(None), *[None] * (rank + 1 - table.ndim))]
    return deliver(take_along_axis(table, picks[(*[None] * (rank + 1 - picks.ndim), ...)], 0)[0, ...], out)


def _stacked(choices: Any) -> ndarray:
    return stack(broadcast(*promoted(*choices)))
