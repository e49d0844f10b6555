"""Adding and removing margins."""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_tuple

from .._array import as_array, ndarray
from .._calls import allocate, as_value, assign
from .._dispatch import native
from .._dtypes import Unsupported
from .._indexing import gather, nonzero
from ._operands import part
from .creation import arange, linspace

__all__ = ["pad", "trim_zeros"]

# What fills a margin, given the array, the axis, the margin's positions and the mode's setting for that side.
# Positions count from the array's first element, so those of the leading margin are negative.
_Filler = Callable[[ndarray, int, range, Any], Any]


def _end(x: ndarray, axis: int, margin: range, length: int) -> ndarray:
    return part(x, axis, None, length) if margin.start < 0 else part(x, axis, -length, None)


def _constant(x: ndarray, axis: int, margin: range, value: Any) -> Any:
    return 0 if value is None else value


def _edge(x: ndarray, axis: int, margin: range, _: None) -> ndarray:
    return _end(x, axis, margin, 1)


def _wrap(x: ndarray, axis: int, margin: range, _: None) -> ndarray:
    if len(margin) <= x.shape[axis]:
        return part(x, axis, margin.start, None) if margin.start < 0 else part(x, axis, None, len(margin))
    return gather(x, arange(margin.start, margin.stop) % x.shape[axis], axis)


def _mirror(repeats_edge: bool, x: ndarray, axis: int, margin: range, kind: str | None) -> ndarray:
    if kind == "odd":
        raise Unsupported("ndops has no odd reflections")
    if len(margin) <= (half := x.shape[axis] - 1 + repeats_edge):
        image = as_array(np.flip(_end(x, axis, margin, len(margin) + 1 - repeats_edge), axis))
        return part(image, axis, None, len(margin)) if margin.start < 0 else part(image, axis, -len(margin), None)
    period = max(2 * half, 1)
    phase = arange(margin.start, margin.stop) % period
    return gather(x, as_array(np.minimum(phase, period - repeats_edge - phase)), axis)


def _ramp(x: ndarray, axis: int, margin: range, end: Any) -> ndarray:
    edge = _end(x, axis, margin, 1).squeeze(axis)
    ramp = linspace(np.asarray(end or 0)[()], edge, len(margin), endpoint=False, dtype=x.dtype, axis=axis)
    return as_array(ramp if margin.start < 0 else np.flip(ramp, axis))


def _statistic(function: Callable[..., Any], x: ndarray, axis: int, margin: range, length: int | None) -> Any:
    if length is not None and length <= 0:
        raise (ValueError if length else Unsupported)(f"stat_length is {length}; it must be positive")
    value = function(x if length is None else _end(x, axis, margin, round(length)), axis, keepdims=True)
    return np.rint(value) if x.dtype.kind in "iu" and value.dtype.kind == "f" else value


# Each mode's filler, and the name of its setting.
_MODES: dict[str, tuple[_Filler, str]] = {
    "constant": (_constant, "constant_values"),
    "empty": (_constant, ""),
    "edge": (_edge, ""),
    "wrap": (_wrap, ""),
    "reflect": (functools.partial(_mirror, False), "reflect_type"),
    "symmetric": (functools.partial(_mirror, True), "reflect_type"),
    "linear_ramp": (_ramp, "end_values"),
    "maximum": (functools.partial(_statistic, np.max), "stat_length"),
    "minimum": (functools.partial(_statistic, np.min), "stat_length"),
    "mean": (functools.partial(_statistic, np.mean), "stat_length"),
    "median": (functools.partial(_statistic, np.median), "stat_length"),
}


def _per_side(value: Any, rank: int) -> Any:
    return np.broadcast_to(np.asarray(value), (rank, 2))


def _widths(pad_width: Any, rank: int) -> list[list[int]]:
    if as_array(pad_width).dtype.kind != "i":
        raise TypeError("`pad_width` must be of integral type.")
    widths: list[list[int]] = _per_side(pad_width, rank).tolist()
    if any(min(pair) < 0 for pair in widths):
        raise ValueError(f"the widths are {widths}; none may be negative")
    return widths


@native
def pad(array: Any, pad_width: Any, mode: Any = "constant", **kwargs: Any) -> ndarray:
    x = as_array(array)
    widths = _widths(pad_width, x.ndim)
    if callable(mode):
        raise Unsupported("ndops does not pad with a function")
    if mode not in _MODES:
        raise ValueError(f"mode {mode!r} is not supported")
    fill, setting = _MODES[mode]
    if unknown := kwargs.keys() - {setting}:
        raise ValueError(f"unsupported keyword arguments for mode {mode!r}: {unknown}")
    settings = _per_side(kwargs.get(setting), x.ndim)
    shape = [length + sum(pair) for length, pair in zip(x.shape, widths, strict=True)]
    middle = [slice(before, before + length) for length, (before, _) in zip(x.shape, widths, strict=True)]
    padded = allocate(shape, x.dtype, "F" if x.flags.fnc else "C")
    assign(padded[(*middle, ...)], x)
    for axis, (length, (before, after)) in enumerate(zip(x.shape, widths, strict=True)):
        if not length and (before or after) and fill is not _constant:
            raise ValueError(f"can't extend empty axis {axis} using modes other than 'constant' or 'empty'")
        # The earlier axes have their margins by now, so this one's take in the corners.
        slab = padded[(..., *middle[axis + 1 :])]
        source = part(slab, axis, before, before + length)
        for margin, value in zip((range(-before, 0), range(length, length + after)), settings[axis], strict=True):
            if margin and slab.size:
                target = part(slab, axis, before + margin.start, before + margin.stop)
                assign(target, as_value(fill(source, axis, margin, value), x.dtype))
    return padded


@native
def trim_zeros(filt: Any, trim: str = "fb", axis: Any = None) -> Any:
    x, trim = as_array(filt), trim.lower()
    if trim not in ("fb", "bf", "f", "b"):
        raise ValueError(f"unexpected character(s) in `trim`: {trim!r}")
    key = [slice(None)] * x.ndim
    for each in range(x.ndim) if axis is None else normalize_axis_tuple(axis, x.ndim):
        (kept,) = nonzero(x.any(tuple(other for other in range(x.ndim) if other != each)))
        if kept.size:
            key[each] = slice(kept[0] if "f" in trim else None, kept[-1] + 1 if "b" in trim else None)
        else:
            key[each] = slice(0)
    return filt[key[0]] if x.ndim == 1 and isinstance(filt, list | tuple) else x[(*key, ...)]
