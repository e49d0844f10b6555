"""Rounding, replacing and comparing values."""

import math
import operator
from typing import Any

import numpy as np

from .. import _ufuncs
from .._array import as_array, ndarray
from .._calls import as_value, convert, deliver
from .._dispatch import native
from .._dtypes import BOOL, Unsupported, real_dtype
from .._indexing import put_where
from ._operands import is_weak
from .creation import array

__all__ = [
    "allclose", "around", "array_equal", "array_equiv", "fix", "isclose", "isneginf", "isposinf", "nan_to_num",
    "real_if_close", "round",
]  # fmt: skip


@native
def round(a: Any, decimals: int = 0, out: Any = None) -> Any:
    x, decimals = as_array(a), operator.index(decimals)
    is_integer = x.dtype.kind in "iu"
    if is_integer and decimals >= 0:
        return deliver(x.copy("K") if out is None else x, out, "same_kind")
    if decimals == 0:
        return deliver(_ufuncs.rint(x), out, "same_kind")
    if x.dtype == BOOL:
        raise TypeError("bools can only be rounded to 0 decimals")
    scale = float(f"1e{abs(decimals)}")
    there, back = (_ufuncs.multiply, _ufuncs.divide) if decimals > 0 else (_ufuncs.divide, _ufuncs.multiply)
    scaled = there(x, scale)
    back(_ufuncs.rint(scaled, out=scaled), scale, out=scaled)
    return deliver(convert(scaled, x.dtype), out, "same_kind")


@native
def around(a: Any, decimals: int = 0, out: Any = None) -> Any:
    return round(a, decimals, out)


@native
def fix(x: Any, out: Any = None) -> Any:
    return deliver(_ufuncs.trunc(as_array(x)), out, "same_kind")


@native
def nan_to_num(x: Any, copy: bool | None = True, nan: Any = 0.0, posinf: Any = None, neginf: Any = None) -> Any:
    result = array(as_array(x), copy=copy)
    if result.dtype.kind == "f" and not (result._is_known and _ufuncs.isfinite(result).all()):
        largest = float(np.finfo(result.dtype).max)
        replacements = (
            (_ufuncs.isnan(result), nan),
            (result == math.inf, largest if posinf is None else posinf),
            (result == -math.inf, -largest if neginf is None else neginf),
        )
        for mask, value in replacements:
            put_where(result, mask, as_value(value, result.dtype))
    return deliver(result)


@native
def isposinf(x: Any, out: Any = None) -> Any:
    return deliver(as_array(x) == math.inf, out)


@native
def isneginf(x: Any, out: Any = None) -> Any:
    return deliver(as_array(x) == -math.inf, out)


@native
def real_if_close(a: Any, tol: float = 100) -> ndarray:
    return as_array(a)


def _closeness(a: Any, b: Any, rtol: Any, atol: Any, equal_nan: bool) -> ndarray:
    x = a if is_weak(a) and not is_weak(b) else as_array(a)
    y = as_value(b, real_dtype(x.dtype)) if is_weak(b) else as_array(b)
    y = convert(y, real_dtype(y.dtype))
    gap = x - y
    is_close: ndarray = _ufuncs.absolute(gap, out=gap) <= abs(y) * rtol + atol
    is_close &= _ufuncs.isfinite(y)
    is_close |= y == x
    if equal_nan:
        is_close |= _ufuncs.isnan(as_array(x)) & _ufuncs.isnan(y)
    return is_close


@native
def isclose(a: Any, b: Any, rtol: Any = 1e-5, atol: Any = 1e-8, equal_nan: bool = False) -> Any:
    return deliver(_closeness(a, b, rtol, atol, equal_nan))


@native
def allclose(a: Any, b: Any, rtol: Any = 1e-5, atol: Any = 1e-8, equal_nan: bool = False) -> bool:
    return bool(_closeness(a, b, rtol, atol, equal_nan).all())


def _comparable(a1: Any, a2: Any) -> tuple[ndarray, ndarray]:
    try:
        return as_array(a1), as_array(a2)
    except ValueError as ragged:
        raise Unsupported(str(ragged)) from None


@native
def array_equal(a1: Any, a2: Any, equal_nan: bool = False) -> bool:
    x, y = _comparable(a1, a2)
    if x.shape != y.shape:
        return False
    matches = x == y
    if equal_nan:
        matches |= _ufuncs.isnan(x) & _ufuncs.isnan(y)
    return bool(matches.all())


@native
def array_equiv(a1: Any, a2: Any) -> bool:
    x, y = _comparable(a1, a2)
    try:
        np.broadcast_shapes(x.shape, y.shape)
    except ValueError:
        return False
    return bool((x == y).all())
