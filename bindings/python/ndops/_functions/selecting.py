"""Picking each element from one of several arrays."""

from typing import Any

import numpy as np

from .. import _ufuncs
from .._array import as_array, ndarray
from .._calls import allocate, as_target, as_value, assign, convert, deliver, run, run_into
from .._dispatch import native
from .._dtypes import BOOL, DType
from .._folds import NOT_GIVEN
from .._indexing import put_where
from ._operands import broadcast, common_dtype, is_weak, promoted
from .searching import nonzero

__all__ = ["clip", "select", "where"]


@native
def where(condition: Any, x: Any = NOT_GIVEN, y: Any = NOT_GIVEN, /) -> Any:
    if x is NOT_GIVEN:
        return nonzero(condition)
    if y is NOT_GIVEN:
        raise ValueError("either both or neither of x and y should be given")
    return run(b"select", broadcast(convert(as_array(condition), BOOL), *promoted(x, y)))


@native
def select(condlist: Any, choicelist: Any, default: Any = 0) -> ndarray:
    if len(condlist) != len(choicelist) or not len(condlist):
        raise ValueError(f"there are {len(condlist)} conditions and {len(choicelist)} choices; each needs the other")
    masks, (*choices, otherwise) = [as_array(each) for each in condlist], promoted(*choicelist, default)
    for number, mask in enumerate(masks):
        if mask.dtype != BOOL:
            raise TypeError(f"invalid entry {number} in condlist: should be boolean ndarray")
    shape = np.broadcast_shapes(*(each.shape for each in (*masks, *choices, otherwise)))
    selected = assign(allocate(shape, otherwise.dtype), otherwise)
    for mask, choice in zip(masks[::-1], choices[::-1], strict=True):
        put_where(selected, mask, choice)
    return selected


def _binding(low: Any, high: Any, dtype: DType) -> tuple[Any, Any]:
    """Drops a Python integer that no element of the dtype can pass."""
    if dtype.kind not in "iu":
        return low, high
    limits = np.iinfo(dtype)
    return (
        None if type(low) is int and low <= limits.min else low,
        None if type(high) is int and high >= limits.max else high,
    )


def _between(x: ndarray, low: Any, high: Any, out: Any) -> Any:
    bounds = [each if is_weak(each) else as_array(each) for each in (low, high)]
    dtype = common_dtype(x, *bounds)
    x, low, high = (convert(as_value(each, dtype), dtype) for each in (x, *bounds))
    if dtype == BOOL or any(each.ndim or not each._is_known for each in (low, high)) or not low.item() <= high.item():
        return _ufuncs.minimum(_ufuncs.maximum(x, low), high, out=out)
    if out is None:
        return run(b"clipbyvalue", (x, low, high))
    if (target := as_target(out)).dtype != dtype or target.shape != x.shape:
        return _ufuncs.positive(run(b"clipbyvalue", (x, low, high)), out=out)
    run_into(b"clipbyvalue", (x, low, high), (target,))
    return out


@native
def clip(
    a: Any,
    a_min: Any = NOT_GIVEN,
    a_max: Any = NOT_GIVEN,
    out: Any = None,
    *,
    min: Any = NOT_GIVEN,
    max: Any = NOT_GIVEN,
) -> Any:
    if a_min is NOT_GIVEN and a_max is NOT_GIVEN:
        a_min, a_max = (None if each is NOT_GIVEN else each for each in (min, max))
    elif a_min is NOT_GIVEN or a_max is NOT_GIVEN:
        raise TypeError("clip() needs both of 'a_min' and 'a_max', or neither")
    elif min is not NOT_GIVEN or max is not NOT_GIVEN:
        raise ValueError("clip() takes 'min' and 'max', or 'a_min' and 'a_max', but not both")
    x = as_array(a)
    low, high = _binding(a_min, a_max, x.dtype)
    if low is None:
        clipped = _ufuncs.positive(x, out=out) if high is None else _ufuncs.minimum(x, high, out=out)
    else:
        clipped = _ufuncs.maximum(x, low, out=out) if high is None else _between(x, low, high, out)
    return deliver(clipped) if out is None else clipped
