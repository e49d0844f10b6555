"""Repeating and rotating the elements."""

import math
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_tuple

from .. import ops
from .._array import as_array, ndarray
from .._calls import allocate, assign, run
from .._dispatch import native
from ._operands import as_indices, with_axis
from .creation import _lengths, zeros

__all__ = ["repeat", "resize", "roll", "tile"]


@native
def tile(A: Any, reps: Any) -> ndarray:
    x, counts = as_array(A), _lengths(reps)
    x = x[(*[None] * (len(counts) - x.ndim), ...)]
    return ops.tile(x, repeats=(1,) * (x.ndim - len(counts)) + counts) if x.ndim else x.copy()


@native
def repeat(a: Any, repeats: Any, axis: int | None = None) -> ndarray:
    (x, axis), counts = with_axis(a, axis), as_indices(repeats, "safe")
    if counts.ndim > 1 or counts.size not in (1, x.shape[axis]):
        raise ValueError(f"repeats has shape {counts.shape}; it must be one count, or {x.shape[axis]} of them")
    return ops.repeat(x, counts.ravel(), counts_then_axis=axis)


@native
def roll(a: Any, shift: Any, axis: Any = None) -> ndarray:
    x = as_array(a)
    if axis is None:
        return roll(x.ravel(), shift, 0).reshape(x.shape)
    pairs = np.broadcast(np.asarray(shift), normalize_axis_tuple(axis, x.ndim, allow_duplicate=True))
    if pairs.ndim > 1:
        raise ValueError("'shift' and 'axis' should be scalars or 1D sequences")
    if not x.size or not pairs.size:
        return x.copy()
    shifts = [0] * x.ndim
    for steps, each in pairs:
        shifts[each] = (shifts[each] + int(steps)) % x.shape[each]
    return run(b"roll", (x, as_array(shifts), as_array(range(x.ndim))))


@native
def resize(a: Any, new_shape: Any) -> ndarray:
    flat, shape = as_array(a).ravel(), _lengths(new_shape)
    if not flat.size:
        return zeros(shape, flat.dtype)
    resized = allocate((math.prod(shape),), flat.dtype)
    copies, rest = divmod(resized.size, flat.size)
    assign(resized[: resized.size - rest].reshape(copies, flat.size), flat)
    assign(resized[resized.size - rest :], flat[:rest])
    return resized.reshape(shape)
