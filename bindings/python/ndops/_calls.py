"""Runs the library's ops by name, and allocates and fills arrays with it."""

import array
import ctypes
import functools
import operator
import struct
from collections.abc import Sequence
from ctypes import byref
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from ._array import MAX_RANK, adopt, as_array, ndarray, own
from ._dtypes import CODES, DType, Unsupported, held
from ._library import Handle, c, fail, run_untyped, words
from ._rules import check_cast, order_of
from ._tracing import current, traces

# An `NdopsArgument`: its name, an integer, a real, a list and that list's length.
_ARGUMENT = struct.Struct("PqdPi0P")
_pack_pair = struct.Struct("2P").pack


@functools.cache
def _c_string(name: str) -> tuple[int, object]:
    """Its address, and what keeps it there."""
    memory = ctypes.create_string_buffer(name.encode())
    return ctypes.addressof(memory), memory


class Arguments:
    """Arguments by name, as the library takes them. Lists are tuples, and one whose value is None is left out."""

    __slots__ = ("_lists", "count", "table", "values")

    def __init__(self, **values: Any) -> None:
        self.values = values
        self._lists: list[object] = []
        entries = [self._entry(_c_string(name)[0], value) for name, value in values.items() if value is not None]
        self.table, self.count = b"".join(entries), len(entries)

    def _entry(self, name: int, value: Any) -> bytes:
        if isinstance(value, tuple):
            # The spare entry gives an empty list an address.
            self._lists.append(memory := array.array("q", (*value, 0)))
            return _ARGUMENT.pack(name, 0, 0, memory.buffer_info()[0], len(value))
        if isinstance(value, float | np.floating):
            return _ARGUMENT.pack(name, 0, value, 0, 0)
        return _ARGUMENT.pack(
            name, np.int64(int(value) if isinstance(value, np.bool) else operator.index(value)), 0, 0, 0
        )


NO_ARGUMENTS = Arguments()


def table_of(arrays: Sequence[ndarray]) -> bytes:
    return words([each._handle.value for each in arrays])


def run_all(op: bytes, inputs: Sequence[ndarray], arguments: Arguments = NO_ARGUMENTS, most: int = 0) -> list[Handle]:
    """A new array for each result. Unless `most` bounds their number, the op is first asked."""
    call = (op, table_of(inputs), len(inputs), arguments.table, arguments.count)
    most = most or run_untyped(*call, None, 0)
    results = (ctypes.c_size_t * max(most, 1))()
    count = most if most < 0 else run_untyped(*call, results, len(results))
    if count < 0:
        fail()
    return [Handle.taking(address) for address in results[:count]]


def run(op: bytes, inputs: Sequence[ndarray], arguments: Arguments = NO_ARGUMENTS) -> ndarray:
    """For an op with one result, which is not a view."""
    if traces and (trace := current()):
        return trace.run(op, inputs, arguments, 1)[0]  # type: ignore[no-any-return]
    (handle,) = run_all(op, inputs, arguments, 1)
    return own(handle, handle.dtype)


def run_several(op: bytes, inputs: Sequence[ndarray], dtypes: Sequence[DType]) -> list[ndarray]:
    """For an op with at most these results, which are not views."""
    if traces and (trace := current()):
        return trace.run(op, inputs, NO_ARGUMENTS, len(dtypes))
    return list(map(own, run_all(op, inputs, most=len(dtypes)), dtypes))


def run_plain(op: bytes, dtype: DType, x: ndarray, y: ndarray | None = None) -> ndarray:
    """As `run`, in the fewest steps, for a caller who knows the result's dtype."""
    if traces and current():
        return run(op, (x,) if y is None else (x, y))
    first, result = (x._known_handle or x._handle).value, Handle()
    if y is None:
        count = run_untyped(op, _pack_pair(first, 0), 1, None, 0, byref(result), 1)
    else:
        count = run_untyped(op, _pack_pair(first, (y._known_handle or y._handle).value), 2, None, 0, byref(result), 1)
    if count < 0:
        fail()
    return own(result, dtype)


def check_writable(outputs: Sequence[ndarray]) -> None:
    for each in outputs:
        if each._known_view is not None and not each._known_view.flags.writeable:
            raise ValueError("output array is read-only")


def run_into(
    op: bytes, inputs: Sequence[ndarray], outputs: Sequence[ndarray], arguments: Arguments = NO_ARGUMENTS
) -> None:
    """The outputs may have any dtype that the op allows, and may be inputs."""
    if traces and (trace := current()):
        return trace.run_into(op, inputs, outputs, arguments)
    check_writable(outputs)
    call = (op, table_of(inputs), len(inputs), arguments.table, arguments.count)
    if c.ndops_run_into(*call, table_of(outputs), len(outputs)) < 0:
        fail()


def allocate(shape: Sequence[int], dtype: DTypeLike | None, order: str = "C", *, zeroed: bool = False) -> ndarray:
    if len(shape) > MAX_RANK:
        raise Unsupported(f"ndops has no rank above {MAX_RANK}")
    if traces and (trace := current()):
        # Leftovers would end up among the graph's constants.
        return trace.holding(np.zeros(shape, held(dtype), order))  # type: ignore[no-any-return, call-overload]
    dtype, make = held(dtype), c.ndops_array_zeros if zeroed else c.ndops_array_empty
    return own(Handle.taking(make(CODES[dtype], len(shape), words(shape), order.lower().encode())), dtype)


def allocate_like(
    model: ndarray, dtype: DTypeLike | None = None, order: str | None = "K", *, zeroed: bool = False
) -> ndarray:
    """`order` is any of NumPy's four."""
    view, dtype = model._view, model.dtype if dtype is None else dtype
    order = order_of(order, "K", view)
    if order == "K" and view.flags.forc:
        order = order_of("A", "A", view)
    if order != "K":
        return allocate(view.shape, dtype, order, zeroed=zeroed)
    axes = sorted(range(view.ndim), key=lambda axis: -abs(view.strides[axis]))
    dense = allocate([view.shape[axis] for axis in axes], dtype, zeroed=zeroed)
    return adopt(dense._view.transpose([axes.index(axis) for axis in range(view.ndim)]))


def assign(target: ndarray, source: ndarray) -> ndarray:
    """Broadcasts and converts `source` into `target`, and returns that."""
    run_into(b"assign", (target, fit(source, target.shape)), (target,))
    return target


def fit(source: ndarray, shape: tuple[int, ...]) -> ndarray:
    """A value to assign, broadcast to a shape. Like NumPy, it drops leading axes of length 1."""
    view = source._view
    if view.shape == shape:
        return source
    while view.ndim > len(shape) and len(view) == 1:
        view = view[0, ...]
    try:
        return adopt(np.broadcast_to(view, shape))
    except ValueError:
        raise ValueError(f"could not broadcast input array from shape {source.shape} into shape {shape}") from None


def convert(x: ndarray, dtype: DTypeLike | None) -> ndarray:
    """The array itself, if it has the dtype or that is None; otherwise a converted copy."""
    return x if dtype is None or x.dtype == dtype else assign(allocate_like(x, dtype), x)


def as_value(value: Any, dtype: DType) -> ndarray:
    """An operand that is about to become this dtype. Python's numbers must fit in it, as in NumPy."""
    if isinstance(value, np.generic):
        # Assignment refuses what a cast would let through, such as NaN for an integer.
        value, scalar = np.empty((), dtype), value
        value[()] = scalar
    return as_array(value if isinstance(value, ndarray | np.ndarray) else np.asarray(value, dtype))


def deliver(result: ndarray, out: Any = None, casting: Any = "unsafe") -> Any:
    """What a NumPy function returns: `out`, filled; or else the result, as a NumPy scalar if it has no axes."""
    result = as_array(result)
    if out is None:
        return result if result.ndim else result._scalar()
    target = as_target(out)
    if target.shape != result.shape:
        raise ValueError(f"output parameter has shape {target.shape}; it must be {result.shape}")
    check_cast(result.dtype, target.dtype, casting)
    assign(target, result)
    return out


def as_target(out: Any) -> ndarray:
    if not isinstance(out, ndarray | np.ndarray) or getattr(out, "_is_scalar", False):
        raise TypeError(f"the output must be an array, not {type(out).__name__}")
    return as_array(out)
