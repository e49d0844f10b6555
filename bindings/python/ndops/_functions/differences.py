"""Differences, derivatives and integrals of samples, and values between them."""

import math
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_index, normalize_axis_tuple

from .. import _ufuncs
from .._array import as_array, ndarray
from .._calls import allocate_like, as_value, convert, deliver, fit
from .._dispatch import native
from .._dtypes import BOOL, FLOAT64, real_dtype
from .._folds import NOT_GIVEN
from .._indexing import gather, put_where
from ._operands import common_dtype, is_weak, laid_along, part
from .creation import full
from .joining import append, concatenate
from .searching import insertion_points
from .selecting import where
from .sorting import argsort

__all__ = ["diff", "ediff1d", "gradient", "interp", "trapezoid", "unwrap"]


@native
def diff(a: Any, n: int = 1, axis: int = -1, prepend: Any = NOT_GIVEN, append: Any = NOT_GIVEN) -> ndarray:
    x = as_array(a)
    if n == 0:
        return x
    if n < 0:
        raise ValueError(f"order must be non-negative but got {n}")
    if x.ndim == 0:
        raise ValueError("diff requires input that is at least one dimensional")
    axis = normalize_axis_index(axis, x.ndim)
    if len(pieces := [as_array(each) for each in (prepend, x, append) if each is not NOT_GIVEN]) > 1:
        slice_shape = (*x.shape[:axis], 1, *x.shape[axis + 1 :])
        x = concatenate([each if each.ndim else fit(each, slice_shape) for each in pieces], axis)
    subtract = _ufuncs.not_equal if x.dtype == BOOL else _ufuncs.subtract
    for _ in range(n):
        x = subtract(part(x, axis, 1, None), part(x, axis, None, -1))
    return x


@native
def ediff1d(ary: Any, to_end: Any = None, to_begin: Any = None) -> ndarray:
    x = as_array(ary).ravel()
    pieces = [as_array(each) for each in (to_begin, x[1:] - x[:-1], to_end) if each is not None]
    return concatenate(pieces, None, dtype=x.dtype) if len(pieces) > 1 else pieces[0]


def _steps(spacing: Any, length: int) -> Any:
    """The distance between samples along an axis: one number, or a vector if they are uneven."""
    if is_weak(spacing):
        return spacing
    given = as_array(spacing)
    if given.ndim == 0:
        return given
    if given.shape != (length,):
        raise ValueError(f"the coordinates have shape {given.shape}; they must be a scalar, or {length} in a vector")
    steps = diff(convert(given, real_dtype(given.dtype)))
    return steps[0, ...] if (steps == steps[:1]).all() else steps


def _derivative(f: ndarray, axis: int, spacing: Any, edge_order: int) -> ndarray:
    if f.shape[axis] <= edge_order:
        raise ValueError(f"axis {axis} has {f.shape[axis]} elements; a gradient needs at least {edge_order + 1}")
    steps, result = _steps(spacing, f.shape[axis]), allocate_like(f)
    y, slopes = f.swapaxes(0, axis), result.swapaxes(0, axis)
    if np.ndim(steps):
        steps = laid_along(steps, 0, f.ndim)
        before, after, chords = steps[:-1], steps[1:], diff(y, axis=0) / steps
        slopes[1:-1] = (after * chords[:-1] + before * chords[1:]) / (before + after)
    else:
        inner = _ufuncs.subtract(y[2:], y[:-2], out=slopes[1:-1])
        inner /= 2.0 * steps
    for inwards in (1, -1):
        ends = y[::inwards]
        near, far = (steps[::inwards][:1], steps[::inwards][1:2]) if np.ndim(steps) else (steps, steps)
        slope = (ends[1:2] - ends[:1]) / near
        if edge_order == 2:
            # The slope at the end of the parabola through three samples.
            slope += (slope - (ends[2:3] - ends[1:2]) / far) * near / (near + far)
        slopes[::inwards][:1] = slope * inwards
    return result


@native
def gradient(f: Any, *varargs: Any, axis: Any = None, edge_order: int = 1) -> Any:
    x = as_array(f)
    axes = range(x.ndim) if axis is None else normalize_axis_tuple(axis, x.ndim)
    spacings = varargs or (1.0,)
    if len(spacings) == 1 and np.ndim(spacings[0]) == 0:
        spacings *= len(axes)
    if len(spacings) != len(axes):
        raise TypeError(f"there are {len(spacings)} spacings for {len(axes)} axes")
    if edge_order > 2:
        raise ValueError("'edge_order' greater than 2 not supported")
    x = convert(x, FLOAT64) if x.dtype.kind in "iu" else x
    slopes = tuple(_derivative(x, *each, edge_order) for each in zip(axes, spacings, strict=True))
    return slopes[0] if len(slopes) == 1 else slopes


@native
def trapezoid(y: Any, x: Any = None, dx: Any = 1.0, axis: int = -1) -> Any:
    heights = as_array(y)
    own_axis = normalize_axis_index(axis, heights.ndim)
    if x is not None:
        places = as_array(x)
        dx = laid_along(diff(places), own_axis, heights.ndim) if places.ndim == 1 else diff(places, axis=axis)
    areas = (part(heights, own_axis, 1, None) + part(heights, own_axis, None, -1)) * dx
    return (areas / 2.0).sum(axis)


def _on_polyline(x: ndarray, knots: ndarray, heights: ndarray) -> ndarray:
    """The height at each x from the first knot to the last."""
    segments = insertion_points(knots[1:], x, right=True)
    offsets, start = x - gather(knots, segments, 0), gather(heights, segments, 0)
    if x.size < knots.size:
        # A few places must not cost a pass over all the knots. The last has no offset, so any slope serves it.
        last = segments.clip(max=knots.size - 2)
        rise, run = (gather(each[1:], last, 0) - gather(each, last, 0) for each in (heights, knots))
        slope = rise / run
    else:
        slope = gather(append(diff(heights) / diff(knots), 0.0), segments, 0)
    if all(each._is_known and _ufuncs.isfinite(each).all() for each in (slope, offsets)):
        offsets *= slope
        offsets += start
        return offsets
    # An infinity gives NaN from its own end of a segment, but perhaps not from the other.
    ends = (segments + 1).clip(max=knots.size - 1)
    forwards, end = offsets * slope + start, gather(heights, ends, 0)
    backwards = where(start == end, start, (x - gather(knots, ends, 0)) * slope + end)
    result = where(offsets == 0, start, where(_ufuncs.isnan(forwards), backwards, forwards))
    return put_where(result, _ufuncs.isnan(x), x)


@native
def interp(x: Any, xp: Any, fp: Any, left: Any = None, right: Any = None, period: Any = None) -> Any:
    places, knots, heights = (convert(as_array(each), FLOAT64) for each in (x, xp, fp))
    if knots.ndim != 1 or knots.shape != heights.shape or not knots.size:
        raise ValueError(f"xp and fp have shapes {knots.shape} and {heights.shape}; they must be vectors of one length")
    if period is not None:
        if not (period := abs(period)):
            raise ValueError("period must be a non-zero value")
        places, knots, left, right = places % period, knots % period, None, None
        order = argsort(knots)
        knots, heights = knots[order], heights[order]
        knots = concatenate((knots[-1:] - period, knots, knots[:1] + period))
        heights = concatenate((heights[-1:], heights, heights[:1]))
    flat = places.ravel()
    result = _on_polyline(flat, knots, heights) if knots.size > 1 else full(flat.shape, heights[0])
    put_where(result, flat < knots[:1], as_array(heights[0] if left is None else left))
    put_where(result, flat > knots[-1:], as_array(heights[-1] if right is None else right))
    return deliver(result.reshape(places.shape))


@native
def unwrap(p: Any, discont: Any = None, axis: int = -1, *, period: Any = 2 * math.pi) -> ndarray:
    x = as_array(p)
    jumps, dtype = diff(x, axis=axis), common_dtype(x, period)
    half = period / 2 if dtype.kind == "f" else period // 2
    shortest = (jumps + half) % period - half
    if dtype.kind == "f" or period % 2 == 0:
        # A jump of half a period keeps its direction.
        put_where(shortest, (shortest == -half) & (jumps > 0), as_value(half, dtype))
    corrections = where(abs(jumps) < (period / 2 if discont is None else discont), 0, shortest - jumps)
    result = x.astype(dtype)
    later = part(result, normalize_axis_index(axis, x.ndim), 1, None)
    _ufuncs.add(later, corrections.cumsum(axis), out=later, casting="unsafe")
    return result
