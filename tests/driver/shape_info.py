"""Shape info words, to and from NumPy's terms."""

import ctypes
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import ml_dtypes
import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
DType = np.dtype[Any]

# UTF-8 strings are held as NumPy arrays of Python objects.
STRING = np.dtype(object)

_EMPTY = 1 << 3
_UNSIGNED = 1 << 23
_CODES_AND_BITS: dict[DType, tuple[int, int]] = {
    np.dtype(np.bool_): (1, 1 << 19),
    np.dtype(np.int8): (7, 1 << 15),
    np.dtype(np.int16): (8, 1 << 16),
    np.dtype(np.int32): (9, 1 << 17),
    np.dtype(np.int64): (10, 1 << 18),
    np.dtype(np.uint8): (11, 1 << 15 | _UNSIGNED),
    np.dtype(np.uint16): (12, 1 << 16 | _UNSIGNED),
    np.dtype(np.uint32): (13, 1 << 17 | _UNSIGNED),
    np.dtype(np.uint64): (14, 1 << 18 | _UNSIGNED),
    np.dtype(np.float16): (3, 1 << 12),
    np.dtype(ml_dtypes.bfloat16): (17, 1 << 11),
    np.dtype(np.float32): (5, 1 << 13),
    np.dtype(np.float64): (6, 1 << 14),
    STRING: (50, 1 << 20),
}
DTYPE_CODES = {dtype: code for dtype, (code, _) in _CODES_AND_BITS.items()}
_DTYPE_OF_BITS = {bits: dtype for dtype, (_, bits) in _CODES_AND_BITS.items()}


@dataclass(frozen=True)
class Description:
    """What a shape info says about an array that is yet to be allocated."""

    shape: tuple[int, ...]
    dtype: DType
    order: str

    def allocate(self) -> Array:
        return np.zeros(self.shape, self.dtype, order="F" if self.order == "f" else "C")


def element_strides(array: Array) -> list[int]:
    if any(stride % array.itemsize for stride in array.strides):
        raise ValueError(f"strides {array.strides} are not whole {array.dtype} elements")
    return [stride // array.itemsize for stride in array.strides]


def encode(array: Array) -> Array:
    strides = element_strides(array)
    extras = _CODES_AND_BITS[array.dtype][1] | (0 if array.size else _EMPTY)
    ews, order = _ews_and_order(array.shape, strides)
    return np.array([array.ndim, *array.shape, *strides, extras, ews, ord(order)], np.int64)


def read(address: int) -> list[int]:
    """Copies the words of a shape info that the library owns."""
    rank = ctypes.c_int64.from_address(address).value
    return list((ctypes.c_int64 * (2 * rank + 4)).from_address(address))


def decode(words: Sequence[int]) -> Description:
    rank, extras = words[0], words[-3]
    shape = tuple(words[1 : rank + 1])
    # NumPy has no array of rank 0 without elements.
    if extras & _EMPTY and 0 not in shape:
        shape = (0,)
    return Description(shape, _DTYPE_OF_BITS[extras & ~_EMPTY], chr(words[-1]))


def _ews_and_order(shape: Sequence[int], strides: Sequence[int]) -> tuple[int, str]:
    axes = [(length, stride) for length, stride in zip(shape, strides, strict=True) if length != 1]
    if not axes:
        return 1, "c"
    for order, inner_first in (("c", axes[::-1]), ("f", axes)):
        step = inner_first[0][1]
        if step > 0 and all(outer == length * stride for (length, stride), (_, outer) in pairwise(inner_first)):
            return step, order
    return 0, "c"
