"""What the families share in reading their operands."""

from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_index

from .._array import as_array, ndarray
from .._calls import convert, fit
from .._dtypes import INDEX, DType
from .._rules import check_cast


def is_weak(value: Any) -> bool:
    """Python's numbers take their precision from the other operands."""
    return type(value) in (int, float)


def common_dtype(*values: Any) -> DType:
    return np.result_type(*(each if is_weak(each) else as_array(each).dtype for each in values))


def promoted(*values: Any) -> list[ndarray]:
    """The operands, as arrays of the dtype that they promote to."""
    operands = [each if is_weak(each) else as_array(each) for each in values]
    dtype = common_dtype(*operands)
    return [convert(as_array(each), dtype) for each in operands]


def broadcast(*arrays: ndarray) -> list[ndarray]:
    shape = np.broadcast_shapes(*(each.shape for each in arrays))
    return [fit(each, shape) for each in arrays]


def as_indices(value: Any, casting: str = "same_kind") -> ndarray:
    """Positions or counts. An array must cast to int64 by the rule, and anything else is read as integers."""
    array = as_array(value if isinstance(value, ndarray | np.ndarray) else np.asarray(value, INDEX))
    check_cast(array.dtype, INDEX, casting)
    return convert(array, INDEX)


def with_axis(a: Any, axis: int | None, *, lifts_scalar: bool = True) -> tuple[ndarray, int]:
    """The array and the axis, counted from the front. No axis means the only one of the flattened array."""
    x = as_array(a)
    if axis is None or (x.ndim == 0 and lifts_scalar):
        x = x.ravel()
    return x, normalize_axis_index(0 if axis is None else axis, x.ndim)


def along(axis: int, index: Any) -> tuple[Any, ...]:
    """The key that applies an index to one axis."""
    return (*[slice(None)] * axis, index, ...)


def part(x: ndarray, axis: int, start: int | None, stop: int | None) -> ndarray:
    return x[along(axis, slice(start, stop))]  # type: ignore[no-any-return]


def laid_along(vector: ndarray, axis: int, rank: int) -> ndarray:
    """A view that broadcasts along every other axis."""
    return vector.reshape([vector.size if each == axis else 1 for each in range(rank)])
