"""The Array API standard's namespace, which `ndarray.__array_namespace__` returns.

Most of its functions are those of `ndops`, except that a result without axes is an array and not a NumPy scalar.
"""

import sys as _sys
from types import ModuleType as _ModuleType
from typing import Any as _Any

import numpy as _np

import ndops as _ndops

from . import _differences, linalg
from ._differences import *
from ._inspection import Info as _Info
from ._results import standard as _standard

__array_api_version__ = "2024.12"
__array_namespace_info__ = _Info

_VERSIONS = ("2021.12", "2022.12", "2023.12", __array_api_version__)
_CONSTANTS = "e inf nan newaxis pi".split()
_DTYPES = "bool int8 int16 int32 int64 uint8 uint16 uint32 uint64 float32 float64 complex64 complex128".split()
_AS_NUMPY = """
    arange asarray empty empty_like eye from_dlpack full full_like linspace ones ones_like tril triu zeros zeros_like
    astype can_cast isdtype result_type

    abs acos acosh add asin asinh atan atan2 atanh bitwise_and bitwise_invert bitwise_left_shift bitwise_or
    bitwise_right_shift bitwise_xor ceil conj copysign cos cosh divide equal exp expm1 floor floor_divide greater
    greater_equal hypot imag isfinite isinf isnan less less_equal log log1p log2 log10 logaddexp logical_and logical_not
    logical_or logical_xor maximum minimum multiply negative nextafter not_equal positive pow real reciprocal remainder
    round sign signbit sin sinh sqrt square subtract tan tanh trunc

    matmul matrix_transpose tensordot
    broadcast_to concat flip moveaxis permute_dims repeat reshape roll squeeze stack tile unstack
    argmax argmin count_nonzero nonzero searchsorted take take_along_axis where
    unique_all unique_counts unique_inverse unique_values
    all any cumulative_prod cumulative_sum diff max mean min prod std sum var
""".split()

__all__ = ["__array_api_version__", "__array_namespace_info__", "linalg"]
__all__ += _differences.__all__
__all__ += _CONSTANTS + _DTYPES + _AS_NUMPY

globals().update({name: getattr(_np, name) for name in _CONSTANTS})
globals().update({name: _np.dtype(name) for name in _DTYPES})
globals().update({name: _standard(getattr(_ndops, name)) for name in _AS_NUMPY})


def _namespace(api_version: str | None) -> _ModuleType:
    if api_version is not None and api_version not in _VERSIONS:
        raise ValueError(f"version {api_version!r} of the Array API standard is not supported; these are: {_VERSIONS}")
    return _sys.modules[__name__]


def __getattr__(name: str) -> _Any:
    # It tells type checkers that there are more names than they can see.
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
