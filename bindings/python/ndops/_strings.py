"""Strings for the few ops that take or give them. The library keeps a table of offsets, and then the bytes."""

import ctypes
import itertools
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._library import Handle, c, words

_UTF8, _UTF8_FLAG = 50, 1 << 20


def handle_of(strings: NDArray[Any]) -> Handle:
    encoded = [str(each).encode() for each in strings.flat]
    memory = np.frombuffer(words([0, *itertools.accumulate(map(len, encoded))]) + b"".join(encoded), np.int8)
    strides = [stride // strings.itemsize for stride in np.empty_like(strings, order="C").strides]
    shape_info = words([strings.ndim, *strings.shape, *strides, _UTF8_FLAG, 1, ord("c")])
    buffer = c.ndops_array_to_buffer(owner := Handle.over(memory))
    try:
        return Handle.taking(c.ndops_array_from_buffer(buffer, shape_info), owner)
    finally:
        c.deleteDataBuffer(buffer)


def holds_strings(handle: Handle) -> bool:
    return bool(c.ndops_array_dtype(handle) == _UTF8)


def read(handle: Handle) -> NDArray[Any]:
    """A NumPy array of `StringDType`."""
    shape = _integers(c.ndops_array_dims(handle), c.ndops_array_rank(handle))
    data, count = c.ndops_array_data(handle), c.ndops_array_length(handle)
    offsets = _integers(data, count + 1) if count else [0]
    text = ctypes.string_at(data + 8 * len(offsets), offsets[-1]) if count else b""
    return np.array([text[start:end].decode() for start, end in itertools.pairwise(offsets)], "T").reshape(shape)


def _integers(address: int, count: int) -> list[int]:
    return list((ctypes.c_int64 * count).from_address(address))
