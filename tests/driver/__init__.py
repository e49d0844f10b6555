"""Calls any library with libnd4j's C ABI on NumPy arrays, without copying them.

    library = Library("target/release/libndops.so")
    legacy.prepare(library, "pairwise", 0, x, z, y=y).run()
    (product,) = custom.evaluate(library, "matmul", [a, b], Arguments(i=[0, 1]))
    timed = custom.prepare(library, "matmul", [a, b], [product], Arguments(i=[0, 1])).unchecked

The signatures come from `build/python/ndops_abi.py`, which `bindings/generator` writes.
"""

from . import custom, legacy
from .custom import Arguments
from .library import Call, Library, LibraryError
from .operand import Operand

__all__ = ["Arguments", "Call", "Library", "LibraryError", "Operand", "custom", "legacy"]
