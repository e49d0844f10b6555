"""Making arrays."""

import math
import operator
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from .. import ops
from .._array import adopt, as_array, ndarray, wrap
from .._calls import allocate, allocate_like, as_target, as_value, assign, convert
from .._dispatch import describing, native
from .._dtypes import BOOL, FLOAT64, Unsupported, held
from .._indexing import put_where
from .._rules import check_cast, order_of
from .._tracing import current, traces

__all__ = [
    "arange", "array", "asanyarray", "asarray", "ascontiguousarray", "asfortranarray", "astype", "copy", "copyto",
    "empty", "empty_like", "eye", "from_dlpack", "frombuffer", "full", "full_like", "identity", "linspace", "ones",
    "ones_like", "zeros", "zeros_like",
]  # fmt: skip

Shape = int | Iterable[int]


def _lengths(shape: Any) -> tuple[int, ...]:
    lengths = tuple(map(operator.index, shape if np.iterable(shape) else [shape]))
    if min(lengths, default=0) < 0:
        raise ValueError("negative dimensions are not allowed")
    if math.prod(filter(None, lengths)) >= 1 << 63:
        raise ValueError(f"array is too big; its shape is {lengths}")
    return lengths


def _check_device(device: str | None) -> None:
    if device not in (None, "cpu"):
        raise ValueError(f'Device not understood. Only "cpu" is allowed, but received: {device}')


def _has_order(x: ndarray, order: str | None) -> bool:
    return (letter := order_of(order, "K")) in "KA" or bool(x.flags[letter])


def _from(value: Any, dtype: Any, order: Any, copy: bool | None) -> Any:
    if not isinstance(value, ndarray | np.ndarray):
        # Reading Python's objects computes nothing.
        made = wrap(np.asarray(value, dtype, order, copy=copy))
        # A trace follows writes only to memory of its own.
        is_new = isinstance(made, ndarray) and isinstance(value, np.generic | int | float | list | tuple)
        return made.copy("K") if is_new and traces and current() else made
    try:
        x = as_array(value if isinstance(value, ndarray) else np.asarray(value))
        wanted = x.dtype if dtype is None else held(dtype)
    except Unsupported:
        return wrap(np.asarray(value, dtype, order, copy=copy))
    if not copy and wanted == x.dtype and _has_order(x, order):
        return x
    if copy is False:
        raise ValueError("Unable to avoid copy while creating an array as requested.")
    return assign(allocate_like(x, wanted, order), x)


@native
def asarray(
    a: Any,
    dtype: DTypeLike | None = None,
    order: str | None = None,
    *,
    device: str | None = None,
    copy: bool | None = None,
) -> ndarray:
    """It shares the memory of a NumPy array or a tensor. What ndops cannot hold comes back as a NumPy array."""
    _check_device(device)
    return _from(a, dtype, order, copy)  # type: ignore[no-any-return]


@native
def asanyarray(
    a: Any,
    dtype: DTypeLike | None = None,
    order: str | None = None,
    *,
    device: str | None = None,
    copy: bool | None = None,
) -> ndarray:
    if isinstance(a, np.ndarray) and type(a) is not np.ndarray:
        raise Unsupported("ndops has no subclasses")
    return asarray(a, dtype, order, device=device, copy=copy)


@native
def array(
    object: Any,
    dtype: DTypeLike | None = None,
    *,
    copy: bool | None = True,
    order: str | None = "K",
    subok: bool = False,
    ndmin: int = 0,
) -> ndarray:
    if subok and isinstance(object, np.ndarray) and type(object) is not np.ndarray:
        raise Unsupported("ndops has no subclasses")
    made: ndarray = _from(object, dtype, order, copy)
    return made[(None,) * (ndmin - made.ndim) + (...,)] if ndmin > made.ndim else made


@native
def ascontiguousarray(a: Any, dtype: DTypeLike | None = None) -> ndarray:
    return array(a, dtype, copy=None, order="C", ndmin=1)


@native
def asfortranarray(a: Any, dtype: DTypeLike | None = None) -> ndarray:
    return array(a, dtype, copy=None, order="F", ndmin=1)


@native
def copy(a: Any, order: str = "K", subok: bool = False) -> ndarray:
    return array(a, order=order, subok=subok)


@native
def astype(x: Any, dtype: DTypeLike, /, *, copy: bool = True, device: str | None = None) -> ndarray:
    return asarray(x, np.dtype(dtype), device=device, copy=copy or None)


@native
def copyto(dst: Any, src: Any, casting: Any = "same_kind", where: Any = True) -> None:
    target = as_target(dst)
    source = as_value(src, np.result_type(target.dtype, src)) if type(src) in (int, float) else as_array(src)
    check_cast(source.dtype, target.dtype, casting)
    if where is True:
        assign(target, source)
    else:
        put_where(target, convert(as_array(where), BOOL), source)


def _new(shape: Shape, dtype: DTypeLike | None, order: str, device: str | None, *, zeroed: bool = False) -> ndarray:
    _check_device(device)
    if (order := order_of(order, "C")) not in "CF":
        raise ValueError("only 'C' or 'F' order is permitted")
    return allocate(_lengths(shape), dtype, order, zeroed=zeroed)


@native
def empty(shape: Shape, dtype: DTypeLike | None = None, order: str = "C", *, device: str | None = None) -> ndarray:
    return _new(shape, dtype, order, device)


@native
def zeros(shape: Shape, dtype: DTypeLike | None = None, order: str = "C", *, device: str | None = None) -> ndarray:
    return _new(shape, dtype, order, device, zeroed=True)


@native
def ones(shape: Shape, dtype: DTypeLike | None = None, order: str = "C", *, device: str | None = None) -> ndarray:
    return assign(_new(shape, dtype, order, device), as_array(True))


def _filled(target: ndarray, value: Any) -> ndarray:
    # As in NumPy, a Python integer must fit, and anything else is converted.
    return assign(target, as_value(value, target.dtype) if type(value) is int else as_array(value))


@native
def full(
    shape: Shape, fill_value: Any, dtype: DTypeLike | None = None, order: str = "C", *, device: str | None = None
) -> ndarray:
    return _filled(_new(shape, as_array(fill_value).dtype if dtype is None else dtype, order, device), fill_value)


def _like(
    a: Any, dtype: DTypeLike | None, order: str, shape: Shape | None, device: str | None, *, zeroed: bool = False
) -> ndarray:
    _check_device(device)
    model = as_array(a)
    if shape is None:
        return allocate_like(model, dtype, order, zeroed=zeroed)
    lengths = _lengths(shape)
    if (order := order_of(order, "K", model)) == "K":
        order = order_of("A", "A", model) if len(lengths) == model.ndim else "C"
    return allocate(lengths, model.dtype if dtype is None else dtype, order, zeroed=zeroed)


@native
def empty_like(
    prototype: Any,
    dtype: DTypeLike | None = None,
    order: str = "K",
    subok: bool = True,
    shape: Shape | None = None,
    *,
    device: str | None = None,
) -> ndarray:
    return _like(prototype, dtype, order, shape, device)


@native
def zeros_like(
    a: Any,
    dtype: DTypeLike | None = None,
    order: str = "K",
    subok: bool = True,
    shape: Shape | None = None,
    *,
    device: str | None = None,
) -> ndarray:
    return _like(a, dtype, order, shape, device, zeroed=True)


@native
def ones_like(
    a: Any,
    dtype: DTypeLike | None = None,
    order: str = "K",
    subok: bool = True,
    shape: Shape | None = None,
    *,
    device: str | None = None,
) -> ndarray:
    return _filled(_like(a, dtype, order, shape, device), True)


@native
def full_like(
    a: Any,
    fill_value: Any,
    dtype: DTypeLike | None = None,
    order: str = "K",
    subok: bool = True,
    shape: Shape | None = None,
    *,
    device: str | None = None,
) -> ndarray:
    return _filled(_like(a, dtype, order, shape, device), fill_value)


@native
def eye(
    N: int,
    M: int | None = None,
    k: int = 0,
    dtype: DTypeLike | None = None,
    order: str = "C",
    *,
    device: str | None = None,
) -> ndarray:
    matrix = zeros((N, N if M is None else M), dtype, order, device=device)
    diagonal = matrix._view.diagonal(k)
    diagonal.flags.writeable = True
    assign(adopt(diagonal), as_array(True))
    return matrix


@native
def identity(n: int, dtype: DTypeLike | None = None) -> ndarray:
    return eye(n, dtype=dtype)


def _positions(count: int, dtype: DTypeLike) -> ndarray:
    return ops.range(start=0, limit=count, step=1, dtype=dtype) if count > 0 else empty(0, dtype)


@native
def arange(
    start: Any = None, stop: Any = None, step: Any = None, dtype: DTypeLike | None = None, *, device: str | None = None
) -> ndarray:
    _check_device(device)
    start, stop = (0, start) if stop is None else (0 if start is None else start, stop)
    bounds = [as_array(each) for each in (start, stop, 1 if step is None else step)]
    dtype = np.result_type(np.intp, *(each.dtype for each in bounds)) if dtype is None else held(dtype)
    if dtype == BOOL:
        raise Unsupported("ndops has no ranges of bools")
    start, stop, step = (each.item() for each in bounds)
    count = (
        -((start - stop) // step) if all(type(each) is int for each in (start, stop, step)) else (stop - start) / step
    )
    if not abs(count) < 1 << 63:
        raise ValueError(f"arange: cannot compute a length from {start}, {stop} and {step}")
    # NumPy rounds the first two elements to the dtype, and steps by their difference.
    first, second = (as_array(np.asarray(each, dtype)) for each in (start, start + step if count > 1 else start))
    steps = _positions(math.ceil(count), np.promote_types(dtype, np.float32) if dtype.kind == "f" else np.int64)
    if first or second != 1:
        wide = steps.dtype
        steps *= convert(second, wide) - convert(first, wide)
        steps += convert(first, wide)
    return convert(steps, dtype)


@native
def linspace(
    start: Any,
    stop: Any,
    num: int = 50,
    endpoint: bool = True,
    retstep: bool = False,
    dtype: DTypeLike | None = None,
    axis: int = 0,
    *,
    device: str | None = None,
) -> Any:
    _check_device(device)
    if (num := operator.index(num)) < 0:
        raise ValueError(f"Number of samples, {num}, must be non-negative.")
    working = held(
        np.result_type(*(each if type(each) in (int, float) else as_array(each) for each in (start, stop)), 1.0)
    )
    first, last = (convert(as_array(each), working) for each in (start, stop))
    span, gaps = last - first, num - 1 if endpoint else num
    step = span / gaps if gaps > 0 else as_array(math.nan)
    positions = convert(_positions(num, FLOAT64), working).reshape(-1, *[1] * span.ndim)
    samples = positions * (step if gaps > 0 else span) + first
    if endpoint and num > 1:
        samples[-1] = last
    if dtype is not None and held(dtype).kind in "iu":
        samples = ops.Floor(samples)
    samples = convert(adopt(np.moveaxis(samples._view, 0, axis)), dtype)
    return (samples, step[()]) if retstep else samples


from_dlpack = describing("from_dlpack", viewed=0)
frombuffer = describing("frombuffer", viewed=0)
