"""The standard has no scalars, so every result is an array."""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np

from .._array import as_array, ndarray
from .._dtypes import CODES

Function = Callable[..., Any]


def _arrays(result: Any) -> Any:
    if isinstance(result, np.generic):
        return as_array(result) if result.dtype in CODES else np.asarray(result)
    if isinstance(result, ndarray):
        return as_array(result)
    return getattr(result, "_make", tuple)(map(_arrays, result)) if isinstance(result, tuple) else result


def standard(function: Function) -> Function:
    """The function, with a 0-d array for each NumPy scalar that it returns."""

    @functools.wraps(function, assigned=("__name__", "__doc__"), updated=())
    def call(*arguments: Any, **options: Any) -> Any:
        return _arrays(function(*arguments, **options))

    call.__module__ = "ndops.array_api.linalg" if function.__module__.endswith("linalg") else "ndops.array_api"
    call.__qualname__ = function.__name__
    return call
