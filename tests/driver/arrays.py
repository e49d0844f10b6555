"""The arrays that ndops owns, their files, and ops called by name. libnd4j has none of these."""

import ctypes
import os
import weakref
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Self

import numpy as np

from . import shape_info
from .library import Library
from .shape_info import DTYPE_CODES, Array

DTYPES = {code: dtype for dtype, code in DTYPE_CODES.items()}
_MOST_RESULTS = 256


class _Argument(ctypes.Structure):
    _fields_ = (
        ("name", ctypes.c_char_p),
        ("integer", ctypes.c_int64),
        ("real", ctypes.c_double),
        ("list", ctypes.POINTER(ctypes.c_int64)),
        ("length", ctypes.c_int),
    )


class Handle:
    """Takes over what a C function returned, or raises its error."""

    def __init__(self, library: Library, address: int, owner: object = None) -> None:
        library.check()
        self.library, self.address, self._owner = library, address, owner
        weakref.finalize(self, library.c.ndops_array_delete, address)

    @classmethod
    def wrap(cls, library: Library, array: Array) -> Self:
        layout = (array.ndim, words(array.shape), words(shape_info.element_strides(array)))
        code, read_only = DTYPE_CODES[array.dtype], not array.flags.writeable
        return cls(library, library.c.ndops_array_wrap(array.ctypes.data, code, *layout, read_only, None, None), array)

    def to_numpy(self) -> Array:
        """A copy, in the same order."""
        c = self.library.c
        info = shape_info.read(c.ndops_array_shape_info(self.address))
        rank, dtype = info[0], DTYPES[c.ndops_array_dtype(self.address)]
        shape, strides = info[1 : 1 + rank], [stride * dtype.itemsize for stride in info[1 + rank : -3]]
        if 0 in shape:
            return np.empty(shape, dtype)
        first = memoryview((ctypes.c_char * dtype.itemsize).from_address(c.ndops_array_data(self.address)))
        raw = np.lib.stride_tricks.as_strided(np.frombuffer(first, f"V{dtype.itemsize}"), shape, strides)
        return raw.copy("K").view(dtype)


def run(library: Library, op: str, inputs: Sequence[Array], arguments: Mapping[str, Any]) -> list[Array]:
    handles = [Handle.wrap(library, array) for array in inputs]
    named = named_arguments(arguments)
    results = (ctypes.c_size_t * _MOST_RESULTS)()
    count = library.c.ndops_run(op.encode(), table(handles), len(handles), named, len(named), results, len(results))
    library.check()
    return [Handle(library, address).to_numpy() for address in results[:count]]


def run_into(
    library: Library, op: str, inputs: Sequence[Array], arguments: Mapping[str, Any], outputs: Sequence[Array]
) -> None:
    sources, targets = ([Handle.wrap(library, array) for array in side] for side in (inputs, outputs))
    named = named_arguments(arguments)
    library.check(
        library.c.ndops_run_into(
            op.encode(), table(sources), len(sources), named, len(named), table(targets), len(targets)
        )
    )


def load_npy(library: Library, path: Path) -> Array:
    return Handle(library, library.c.ndops_npy_load(os.fsencode(path))).to_numpy()


def save_npy(library: Library, path: Path, array: Array) -> None:
    handle = Handle.wrap(library, array)
    library.check(library.c.ndops_npy_save(os.fsencode(path), handle.address))


def decode_npy(library: Library, image: bytes) -> Array:
    return Handle(library, library.c.ndops_npy_decode(image, len(image))).to_numpy()


def encode_npy(library: Library, array: Array) -> bytes:
    handle = Handle.wrap(library, array)
    size = library.c.ndops_npy_encode(handle.address, None, 0)
    library.check()
    image = ctypes.create_string_buffer(size)
    library.check(library.c.ndops_npy_encode(handle.address, image, size) - size)
    return image.raw


def load_npz(library: Library, path: Path, names: Sequence[str] | None = None) -> dict[str, Array]:
    c = library.c
    archive = c.ndops_npz_open(os.fsencode(path))
    library.check()
    try:
        if names is None:
            names = [c.ndops_npz_name(archive, index).decode() for index in range(c.ndops_npz_count(archive))]
        return {name: Handle(library, c.ndops_npz_load(archive, name.encode())).to_numpy() for name in names}
    finally:
        c.ndops_npz_close(archive)


def save_npz(library: Library, path: Path, arrays: Mapping[str, Array], *, compress: bool = False) -> None:
    handles = [Handle.wrap(library, array) for array in arrays.values()]
    names = (ctypes.c_char_p * len(arrays))(*(name.encode() for name in arrays))
    library.check(library.c.ndops_npz_save(os.fsencode(path), names, table(handles), len(arrays), compress))


def words(values: Sequence[int]) -> ctypes.Array[ctypes.c_int64]:
    return (ctypes.c_int64 * len(values))(*values)


def table(handles: Sequence[Handle]) -> ctypes.Array[ctypes.c_void_p]:
    return (ctypes.c_void_p * len(handles))(*(handle.address for handle in handles))


def named_arguments(arguments: Mapping[str, Any]) -> ctypes.Array[_Argument]:
    return (_Argument * len(arguments))(*(_argument(name, value) for name, value in arguments.items()))


def _argument(name: str, value: float | Sequence[int]) -> _Argument:
    if isinstance(value, Sequence):
        return _Argument(name.encode(), list=words(value), length=len(value))
    if isinstance(value, float):
        return _Argument(name.encode(), real=value)
    return _Argument(name.encode(), integer=value)
