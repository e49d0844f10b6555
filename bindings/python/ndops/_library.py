"""The shared library, its errors, and the handles of its arrays."""

import ctypes
import struct
from pathlib import Path
from types import SimpleNamespace
from typing import Any, NoReturn, Self

import numpy as np
from numpy.typing import NDArray

from ._abi import SIGNATURES
from ._dtypes import CODES, dtype_of_code

# CDLL releases the GIL for each call.
c: Any = ctypes.CDLL(str(Path(__file__).with_name("libndops.so")))
for _name, (_result, _parameters) in SIGNATURES.items():
    if _name.startswith(("ndops_", "last", "ompGet", "setOmp", "deleteDataBuffer")):
        getattr(c, _name).restype, getattr(c, _name).argtypes = _result, _parameters


class NdopsError(ValueError):
    """The library refused a call. The message names the op, the value and the rule."""

    __module__ = "ndops"


def fail() -> NoReturn:
    """Raises the library's last error on this thread, without the name of the C function."""
    message = c.lastErrorMessage().decode().partition(": ")[2]
    raise (MemoryError if "cannot allocate" in message else NdopsError)(message)


def words(values: Any) -> bytes:
    """A C array of 64-bit integers or addresses."""
    return struct.pack(f"{len(values)}q", *values)


# Without declared parameter types, ctypes passes bytes, small integers and its own objects a microsecond sooner.
run_untyped, _delete = c["ndops_run"], c["ndops_array_delete"]
_delete.restype = None


class Handle(ctypes.c_void_p):
    """Owns an `NdopsArray`, and keeps alive whatever Python object holds its memory."""

    __slots__ = ("owner",)
    owner: object

    def __del__(self, delete: Any = _delete) -> None:
        delete(self)

    @classmethod
    def taking(cls, address: int | None, owner: object = None) -> Self:
        """For what a C function returned, which is null if it failed."""
        if not address:
            fail()
        handle = cls(address)
        handle.owner = owner
        return handle

    @classmethod
    def over(cls, array: NDArray[Any]) -> Self:
        size, data = array.itemsize, array.__array_interface__["data"][0]
        layout = array.ndim, words(array.shape), words([stride // size for stride in array.strides])
        return cls.taking(c.ndops_array_wrap(data, CODES[array.dtype], *layout, False, None, None), array)

    @property
    def dtype(self) -> np.dtype[Any]:
        return dtype_of_code(c.ndops_array_dtype(self))

    def view(self) -> NDArray[Any]:
        """The memory as a NumPy array, which keeps the handle alive."""
        dtype, info = self.dtype, c.ndops_array_shape_info(self)
        rank = ctypes.c_int64.from_address(info).value
        axes = struct.unpack(f"{2 * rank}q", ctypes.string_at(info + 8, 16 * rank))
        # NumPy reads a null address as a scalar's, so an empty array borrows one that is never followed.
        data = c.ndops_array_data(self) or info
        strides = None if 0 in axes[:rank] else tuple(stride * dtype.itemsize for stride in axes[rank:])
        interface = {
            "version": 3,
            "typestr": dtype.str,
            "data": (data, False),
            "shape": axes[:rank],
            "strides": strides,
        }
        return np.asarray(SimpleNamespace(__array_interface__=interface, handle=self))
