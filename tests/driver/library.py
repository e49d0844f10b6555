"""Loading a library, and its error protocol."""

import ctypes
import runpy
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np

SIGNATURES_MODULE = Path(__file__).resolve().parents[2] / "build" / "python" / "ndops_abi.py"

# In dependency order. The Maven builds name these without a search path that finds them all.
_LIBND4J_DEPENDENCIES = ("libquadmath.so.0", "libgfortran.so.5", "libopenblas.so.0", "libgomp.so.1")


class LibraryError(Exception):
    """The library refused a call. `status` is what the function returned, if it returns a status."""

    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status


class Library:
    """ndops or libnd4j. `c` holds the C functions; those that the library lacks are left unbound."""

    def __init__(self, path: str | Path) -> None:
        self.path = Path(path).resolve()
        for name in _LIBND4J_DEPENDENCIES:
            if (dependency := self.path.with_name(name)).exists():
                ctypes.CDLL(str(dependency))
        self.c = ctypes.CDLL(str(self.path))
        for name, (returns, parameters) in _signatures().items():
            if hasattr(self.c, name):
                function = getattr(self.c, name)
                function.restype, function.argtypes = returns, parameters

    def check(self, status: int | None = None) -> None:
        """Raises, and so clears, this thread's pending error."""
        if self.c.lastErrorCode():
            raise LibraryError(self.c.lastErrorMessage().decode(errors="replace"), status)
        if status:
            raise LibraryError(f"status {status} without a message", status)

    @contextmanager
    def threads(self, count: int) -> Iterator[None]:
        before = self.c.ompGetMaxThreads()
        self.c.setOmpNumThreads(count)
        try:
            yield
        finally:
            self.c.setOmpNumThreads(before)

    @cached_property
    def custom_ops(self) -> dict[str, tuple[int, ...]]:
        """Each listed name's hash, inputs, outputs, in-place flag, tArgs and iArgs."""
        entries = (entry.rstrip(":").split(":") for entry in self.c.getAllCustomOps().decode().split(";") if entry)
        return {name: tuple(map(int, fields)) for name, *fields in entries}

    def op_hash(self, op: str | int) -> int:
        return self.custom_ops[op][0] if isinstance(op, str) else op


class Call:
    """A C call with its arguments bound.

    `unchecked()` is the bare foreign call, for timing. It keeps the arguments and `owners` alive by itself.
    """

    def __init__(self, library: Library, function: str, arguments: Sequence[Any], owners: object = None) -> None:
        self._library = library
        target = getattr(library.c, function)
        converted = [
            c_type(value.ctypes.data if isinstance(value, np.ndarray) else value)
            for c_type, value in zip(target.argtypes, arguments, strict=True)
        ]
        self.unchecked: Callable[[], int | None] = partial(target, *converted)
        vars(self.unchecked)["owners"] = (arguments, owners)

    def run(self) -> None:
        self._library.check(self.unchecked())


def _signatures() -> dict[str, tuple[Any, list[Any]]]:
    if not SIGNATURES_MODULE.exists():
        raise FileNotFoundError(
            f"{SIGNATURES_MODULE} is missing; write it with "
            "`PYTHONPATH=bindings python -m generator ctypes include/ndops.h build/python/ndops_abi.py`"
        )
    return dict(runpy.run_path(str(SIGNATURES_MODULE))["SIGNATURES"])
