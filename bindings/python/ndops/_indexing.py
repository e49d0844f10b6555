"""Reading and writing through an index. NumPy makes the views, and the library gathers and scatters."""

import math
import operator
from typing import Any, NamedTuple

import numpy as np

from ._array import adopt, as_array, ndarray
from ._calls import Arguments, allocate, as_target, as_value, assign, convert, fit, run, run_into, run_several
from ._dispatch import hand_over
from ._dtypes import BOOL, INDEX, Unsupported
from ._library import NdopsError
from ._tracing import current, traces

_BASIC = frozenset((int, slice, type(None), type(...)))
_ROW_UPDATES: dict[np.ufunc, bytes] = {
    np.add: b"scatter_add",
    np.subtract: b"scatter_sub",
    np.multiply: b"scatter_mul",
    np.maximum: b"scatter_max",
    np.minimum: b"scatter_min",
}
_TUPLE_UPDATES: dict[np.ufunc, bytes] = {np.add: b"scatter_nd_add", np.subtract: b"scatter_nd_sub"}


class Selection(NamedTuple):
    """What an index with arrays in it picks."""

    # The array under the basic entries, with the axes that arrays index moved to the front.
    source: ndarray
    # One for each of those axes.
    indices: list[ndarray]
    # What they broadcast to.
    shape: tuple[int, ...]
    # Where in the result that shape's axes go.
    position: int

    @property
    def rows_shape(self) -> tuple[int, ...]:
        return self.shape + self.source.shape[len(self.indices) :]

    def tuples(self) -> ndarray:
        """The indices, stacked on a last axis."""
        stacked = allocate((*self.shape, len(self.indices)), INDEX)
        for axis, index in enumerate(self.indices):
            assign(stacked[..., axis], index)
        return stacked

    def placed(self, rows: ndarray) -> ndarray:
        front = range(len(self.shape))
        return (
            adopt(np.moveaxis(rows._view, front, [self.position + axis for axis in front])) if self.position else rows
        )

    def as_rows(self, value: ndarray) -> ndarray:
        """The inverse of `placed`, for a value to assign."""
        front, others = range(len(self.shape)), self.source.shape[len(self.indices) :]
        whole = fit(value, others[: self.position] + self.shape + others[self.position :])
        return adopt(np.moveaxis(whole._view, [self.position + axis for axis in front], front))


def _entry(entry: Any) -> Any:
    """An entry of an index, as one of the basic types or as an array of bools or integers."""
    if type(entry) in _BASIC:
        return entry
    is_array = isinstance(entry, ndarray | np.ndarray)
    if not is_array and not isinstance(entry, bool | np.bool) and hasattr(entry, "__index__") and not np.ndim(entry):
        return operator.index(entry)
    array = entry if is_array else np.asarray(entry)
    if not is_array and array.size == 0:
        array = array.astype(INDEX)
    if array.dtype.kind not in "biu":
        raise IndexError("only integers, slices, ellipsis, None and integer or boolean arrays are valid indices")
    return array if isinstance(array, ndarray) else as_array(np.asarray(array, array.dtype.newbyteorder("=")))


def _entries(key: Any) -> tuple[tuple[Any, ...], bool]:
    """The entries, and whether all are basic."""
    entries = tuple(map(_entry, key)) if isinstance(key, tuple) else (_entry(key),)
    return entries, _BASIC.issuperset(map(type, entries))


def nonzero(mask: ndarray) -> list[ndarray]:
    """For each axis, the coordinates of the elements that are not zero."""
    found = run_several(b"where_np", (mask,), [INDEX] * mask.ndim) if mask.size else []
    # If it finds nothing, the op has one result whatever the rank.
    return found if len(found) == mask.ndim else [allocate((0,), INDEX) for _ in mask.shape]


def _axes_taken(entry: Any) -> int:
    return (
        0 if entry is None or entry is ... else entry.ndim if isinstance(entry, ndarray) and entry.dtype == BOOL else 1
    )


def _check_bounds(indices: ndarray, length: int) -> None:
    """The library checks indices as it follows them, which it need not do for an empty array."""
    for index in (indices.min(), indices.max()) if indices.size else ():
        if not -length <= int(index) < length:
            raise IndexError(f"index {index} is out of bounds for an axis with size {length}")


def _is_position(entry: Any) -> bool:
    return isinstance(entry, ndarray) and entry.ndim == 0 and entry.dtype != BOOL and entry._is_known


def _select(array: ndarray, entries: tuple[Any, ...]) -> Selection:
    entries = tuple(int(entry) if _is_position(entry) else entry for entry in entries)
    spare = array.ndim - sum(map(_axes_taken, entries))
    if spare < 0:
        raise IndexError(
            f"too many indices for array: array is {array.ndim}-dimensional, but {array.ndim - spare} were indexed"
        )
    if sum(entry is ... for entry in entries) > 1:
        raise IndexError("an index can only have a single ellipsis ('...')")
    basic: list[Any] = []
    indices: dict[int, ndarray] = {}
    places = [place for place, entry in enumerate(entries) if isinstance(entry, int | ndarray)]
    for entry in entries:
        axis = len(basic) - basic.count(None)
        if type(entry) in _BASIC - {int}:
            basic += [slice(None)] * spare if entry is ... else [entry]
        elif type(entry) is int or entry.dtype != BOOL:
            if type(entry) is int and not -array.shape[axis] <= entry < array.shape[axis]:
                raise IndexError(f"index {entry} is out of bounds for axis {axis} with size {array.shape[axis]}")
            indices[len(basic)] = as_array(entry)
            basic.append(slice(None))
        elif entry.ndim == 0:
            # It adds an axis, and keeps its one element or none.
            indices[len(basic)] = allocate((int(bool(entry)),), INDEX, zeroed=True)
            basic.append(None)
        else:
            if entry.size and entry.shape != array.shape[axis : axis + entry.ndim]:
                raise IndexError(
                    f"boolean index of shape {entry.shape} did not match shape {array.shape} from axis {axis}"
                )
            indices |= enumerate(nonzero(entry), len(basic))
            basic += [slice(None)] * entry.ndim
    try:
        shape = np.broadcast_shapes(*(index.shape for index in indices.values()))
    except ValueError:
        shapes = " ".join(str(index.shape) for index in indices.values())
        raise IndexError(
            f"shape mismatch: indexing arrays could not be broadcast together with shapes {shapes}"
        ) from None
    source = np.moveaxis(array._view[tuple(basic)], list(indices), range(len(indices)))
    if source.size == 0 and math.prod(shape):
        for index, length in zip(indices.values(), source.shape, strict=False):
            _check_bounds(index, length)
    are_adjacent = places[-1] - places[0] == len(places) - 1
    return Selection(adopt(source), list(indices.values()), shape, min(indices) if are_adjacent else 0)


def _is_whole_mask(array: ndarray, entries: tuple[Any, ...]) -> bool:
    return len(entries) == 1 and entries[0].dtype == BOOL and entries[0].shape == array.shape and array.ndim > 0


def gather(array: ndarray, indices: ndarray, axis: int) -> ndarray:
    """As `numpy.take`, for an axis that is in range."""
    if array.size == 0:
        _check_bounds(indices, array.shape[axis])
    try:
        return run(b"gather", (array, indices), Arguments(axis=axis))
    except NdopsError as refusal:
        raise IndexError(str(refusal)) from None


def get(array: ndarray, key: Any) -> Any:
    entries, is_basic = _entries(key)
    if is_basic:
        picked = array._view[entries]
        if type(picked) is np.ndarray:
            return adopt(picked)
        return picked if array._is_known else adopt(array._view[(*entries, ...)])._scalar()
    if _is_whole_mask(array, entries) and array.flags.c_contiguous:
        return gather(array.ravel(), nonzero(entries[0].ravel())[0], 0)
    selection = _select(array, entries)
    source, indices, _, position = selection
    if math.prod(selection.shape) == 0:
        return selection.placed(allocate(selection.rows_shape, array.dtype))
    if len(indices) == 1:
        picked = gather(adopt(np.moveaxis(source._view, 0, position)), indices[0], position)
    else:
        try:
            picked = selection.placed(run(b"gather_nd", (source, selection.tuples())))
        except NdopsError as refusal:
            raise IndexError(str(refusal)) from None
    if not picked.ndim and not any(entry is ... for entry in entries):
        return picked._scalar()
    if traces and (trace := current()) and all(type(entry) in _BASIC or entry._is_scalar for entry in entries):
        trace.freeze_chosen(array, picked)
    return picked


def put(array: ndarray, key: Any, value: Any) -> None:
    entries, is_basic = _entries(key)
    if is_basic and len(entries) == array.ndim and set(map(type, entries)) <= {int} and not (traces and current()):
        array._values[entries] = np.asarray(value) if isinstance(value, ndarray) else value
        return
    if not array.flags.writeable:
        raise ValueError("assignment destination is read-only")
    try:
        source = as_value(value, array.dtype)
    except Unsupported as lack:
        hand_over(operator.setitem, (array, key, value), {}, lack)
        return
    if is_basic:
        assign(adopt(array._view[entries if ... in entries else (*entries, ...)]), source)
    elif _is_whole_mask(array, entries) and source.ndim == 0:
        put_where(array, entries[0], source)
    else:
        _scatter(_select(array, entries), convert(source, array.dtype), b"scatter_upd", b"scatter_nd_update")


def put_where(target: ndarray, mask: ndarray, source: ndarray) -> ndarray:
    """Assigns where the mask holds, and returns `target`. The other two broadcast to it."""
    operands = (fit(mask, target.shape), fit(convert(source, target.dtype), target.shape), target)
    run_into(b"select", operands, (target,))
    return target


def _scatter(selection: Selection, values: ndarray, by_row: bytes, by_tuple: bytes | None) -> None:
    target, updates = selection.source, selection.as_rows(values)
    if math.prod(selection.shape) == 0:
        return
    op, indices = (by_row, selection.indices[0]) if len(selection.indices) == 1 else (by_tuple, selection.tuples())
    if op is None:
        raise Unsupported("ndops has this update only for one index array")
    try:
        run_into(op, (target, indices, updates), (target,))
    except NdopsError as refusal:
        raise IndexError(str(refusal)) from None


def update_at(numpys: np.ufunc, array: Any, key: Any, values: Any = None, /) -> None:
    """`numpy.ufunc.at`: every repeat of an index counts."""
    target, (entries, is_basic) = as_target(array), _entries(key)
    if is_basic:
        part = adopt(target._view[entries if ... in entries else (*entries, ...)])
        numpys(
            part,
            *([] if values is None else [values if isinstance(values, ndarray) else np.asanyarray(values)]),
            out=part,
            casting="unsafe",
        )
        return
    if numpys not in _ROW_UPDATES or values is None or target.dtype == BOOL:
        raise Unsupported("ndops lacks this update")
    updates = as_array(values)
    if not np.can_cast(updates.dtype, target.dtype, "safe" if numpys in (np.minimum, np.maximum) else "same_kind"):
        raise Unsupported("each step would have to convert")
    _scatter(_select(target, entries), convert(updates, target.dtype), _ROW_UPDATES[numpys], _TUPLE_UPDATES.get(numpys))
