"""NumPy arrays as data buffer handles with shape infos."""

import ctypes
import weakref
from itertools import accumulate, pairwise
from typing import Any

import numpy as np

from . import shape_info
from .library import Library
from .shape_info import DTYPE_CODES, STRING, Array

_BYTES = DTYPE_CODES[np.dtype(np.int8)]


class Operand:
    """A handle to an array's own memory. A string array is instead copied into storage that an op may grow."""

    def __init__(self, library: Library, array: Array) -> None:
        self.library = library
        self.array = array
        self.shape_info = shape_info.encode(array)
        self.buffer = self._copy_strings() if array.dtype == STRING else self._borrow()

    @property
    def triple(self) -> tuple[Any, ...]:
        """The three arguments by which a legacy function takes an array."""
        return self.buffer, self.shape_info, None

    @property
    def address(self) -> int:
        """The first element's address, for the functions that take raw pointers."""
        if self.array.dtype == STRING:
            return int(self.library.c.dbPrimaryBuffer(self.buffer))
        return self.array.ctypes.data if self.array.size else 0

    def read_back(self) -> None:
        """Brings strings that an op wrote into `array`; numbers are there already."""
        if self.array.dtype == STRING and self.array.size:
            header = (ctypes.c_int64 * (self.array.size + 1)).from_address(self.address)
            text = ctypes.string_at(self.address + ctypes.sizeof(header), header[-1])
            self.array.flat[:] = [text[start:end].decode(errors="replace") for start, end in pairwise(header)]

    def _borrow(self) -> int:
        array, c = self.array, self.library.c
        reaches = [(length - 1) * stride for length, stride in zip(array.shape, array.strides, strict=True)]
        before = -sum(reach for reach in reaches if reach < 0) if array.size else 0
        extent = sum(map(abs, reaches)) + array.itemsize if array.size else 0
        start = array.ctypes.data - before
        whole = self._own(c.dbCreateExternalDataBuffer(extent // array.itemsize, DTYPE_CODES[array.dtype], start, None))
        # Negative strides reach below the first element, so the storage must begin there.
        return self._own(c.dbCreateView(whole, extent - before, before)) if before else whole

    def _copy_strings(self) -> int:
        texts = [(text or "").encode() for text in self.array.flat]
        content = np.array([0, *accumulate(map(len, texts))], np.int64).tobytes() + b"".join(texts)
        buffer = self._own(self.library.c.dbAllocateDataBuffer(len(content), _BYTES, False))
        ctypes.memmove(self.library.c.dbPrimaryBuffer(buffer), content, len(content))
        return buffer

    def _own(self, handle: int) -> int:
        self.library.check()
        weakref.finalize(self, self.library.c.deleteDataBuffer, handle)
        return handle


def as_operand(library: Library, value: Array | Operand) -> Operand:
    return value if isinstance(value, Operand) else Operand(library, value)
