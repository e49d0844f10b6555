"""The shapes and dtypes that linear algebra accepts, and its errors."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from numpy.linalg import LinAlgError

from .._array import as_array, ndarray
from .._calls import convert
from .._dtypes import FLOAT32, FLOAT64, DType
from .._library import NdopsError


def result_dtype(*arrays: ndarray) -> DType:
    if any(each.dtype == np.float16 for each in arrays):
        raise TypeError("array type float16 is unsupported in linalg")
    return FLOAT32 if all(each.dtype == FLOAT32 for each in arrays) else FLOAT64


def stack(a: Any, *, square: bool = False) -> ndarray:
    """Matrices along the last two axes, in any dtype."""
    x = as_array(a)
    if x.ndim < 2:
        raise LinAlgError(f"{x.ndim}-dimensional array given. Array must be at least two-dimensional")
    if square and x.shape[-2] != x.shape[-1]:
        raise LinAlgError(f"Last 2 dimensions of the array must be square; its shape is {x.shape}")
    return x


def real_stack(a: Any, *, square: bool = False) -> ndarray:
    """As `stack`, in the dtype that its decompositions have."""
    x = stack(a, square=square)
    return convert(x, result_dtype(x))


@contextmanager
def refused_as(message: str) -> Iterator[None]:
    """For an op whose shapes are checked, so that only its values can be refused."""
    try:
        yield
    except NdopsError as refusal:
        raise LinAlgError(f"{message} ({refusal})") from None
