"""npy and npz files, through the library's own reader and writer."""

import ctypes
import os
import re
import threading
from collections.abc import Callable, Iterator, Mapping
from typing import Any, Self

import numpy as np

from .._array import as_array, ndarray, own, wrap
from .._dispatch import hand_over, native
from .._dtypes import Unsupported
from .._library import Handle, NdopsError, c, fail, words

__all__ = ["load", "save", "savez", "savez_compressed"]

_ZIP_MAGIC, _NPY_MAGIC = b"PK", b"\x93N"


def _path(file: Any, suffix: str = "") -> bytes:
    if not isinstance(file, str | os.PathLike):
        raise Unsupported("ndops reads and writes only by path")
    path = os.fsencode(file)
    if b"\0" in path:
        raise ValueError("embedded null byte")
    return path if path.endswith(suffix.encode()) else path + suffix.encode()


def _loaded(address: int | None, path: bytes) -> ndarray:
    try:
        handle = Handle.taking(address)
    except NdopsError as refusal:
        if "dtype" in str(refusal).removeprefix(os.fsdecode(path)):
            raise Unsupported(str(refusal)) from None
        raise
    return own(handle, handle.dtype)


def _saved(write: Callable[..., int], *arguments: Any) -> None:
    try:
        if write(*arguments) < 0:
            fail()
    except NdopsError as refusal:
        number = re.search(r"\(os error (\d+)\)", str(refusal))
        raise (OSError(int(number[1]), str(refusal)) if number else refusal) from None


class _Archive(Mapping[str, ndarray]):
    """An npz file, whose arrays are read when they are asked for."""

    def __init__(self, path: bytes, allow_pickle: bool) -> None:
        # The library reads an archive on one thread at a time.
        self._lock = threading.Lock()
        self._path, self._allow_pickle, self._address = path, allow_pickle, c.ndops_npz_open(path)
        if not self._address:
            fail()
        self.files = [c.ndops_npz_name(self._address, at).decode() for at in range(c.ndops_npz_count(self._address))]

    def __getitem__(self, name: str) -> ndarray:
        if name not in self:
            raise KeyError(f"{name} is not a file in the archive")
        name = name if name in self.files else name.removesuffix(".npy")
        try:
            with self._lock:
                if not self._address:
                    raise ValueError("the archive is closed")
                return _loaded(c.ndops_npz_load(self._address, name.encode()), self._path)
        except Unsupported as lack:
            with hand_over(np.load, (self._path,), {"allow_pickle": self._allow_pickle}, lack) as archive:
                return wrap(archive[name])  # type: ignore[no-any-return]

    def __contains__(self, name: object) -> bool:
        return name in self.files or str(name).removesuffix(".npy") in self.files

    def __iter__(self) -> Iterator[str]:
        return iter(self.files)

    def __len__(self) -> int:
        return len(self.files)

    def close(self, close_archive: Any = c.ndops_npz_close) -> None:
        with self._lock:
            close_archive(self._address)
            self._address = None

    __del__ = close

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


@native
def load(file: Any, *, allow_pickle: bool = False) -> Any:
    path = _path(file)
    with open(path, "rb") as stream:
        magic = stream.read(len(_ZIP_MAGIC))
    if magic not in (_ZIP_MAGIC, _NPY_MAGIC) and allow_pickle:
        raise Unsupported("ndops reads no pickles")
    return _Archive(path, allow_pickle) if magic == _ZIP_MAGIC else _loaded(c.ndops_npy_load(path), path)


@native
def save(file: Any, arr: Any, allow_pickle: bool = True) -> None:
    """A failed save leaves the old file whole."""
    array = as_array(arr)
    _saved(c.ndops_npy_save, _path(file, ".npy"), array._handle)


def _save_archive(file: Any, unnamed: tuple[Any, ...], named: dict[str, Any], *, compress: bool) -> None:
    numbered = {f"arr_{number}": each for number, each in enumerate(unnamed)}
    if clashes := numbered.keys() & named.keys():
        raise ValueError(f"Cannot use un-named variables and keyword {min(clashes)}")
    arrays = {name.encode(): as_array(each) for name, each in (named | numbered).items()}
    names, handles = (ctypes.c_char_p * len(arrays))(*arrays), words([each._handle.value for each in arrays.values()])
    _saved(c.ndops_npz_save, _path(file, ".npz"), names, handles, len(arrays), compress)


@native
def savez(file: Any, *args: Any, allow_pickle: bool = True, **kwds: Any) -> None:
    _save_archive(file, args, kwds, compress=False)


@native
def savez_compressed(file: Any, *args: Any, allow_pickle: bool = True, **kwds: Any) -> None:
    _save_archive(file, args, kwds, compress=True)
