"""The dtypes that NumPy and the library have in common."""

from typing import Any

import numpy as np
from numpy.typing import DTypeLike

DType = np.dtype[Any]

_NUMBERED = {1: "?", 3: "f2", 5: "f4", 6: "f8"} | dict(enumerate(["i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8"], 7))
_DTYPES: dict[int, DType] = {code: np.dtype(name) for code, name in _NUMBERED.items()}
CODES = {dtype: code for code, dtype in _DTYPES.items()}

BOOL, INDEX, FLOAT32, FLOAT64 = (np.dtype(name) for name in ("?", "i8", "f4", "f8"))


class Unsupported(TypeError):
    """ndops lacks a dtype or an option. A function that meets this hands its whole call to NumPy."""


def held(dtype: DTypeLike | None) -> DType:
    """As `np.dtype`, for the dtypes that ndops has."""
    result: DType = np.dtype(dtype)
    if result not in CODES:
        raise Unsupported(f"ndops has no dtype {result}")
    return result


def dtype_of_code(code: int) -> DType:
    if code not in _DTYPES:
        raise Unsupported(f"NumPy has no dtype for the library's code {code}")
    return _DTYPES[code]


def real_dtype(dtype: DType) -> DType:
    """What means and other real results of this dtype have."""
    return dtype if dtype.kind == "f" else FLOAT64
