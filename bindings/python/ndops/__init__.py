"""Arrays that NumPy code runs on, computed by the ndops library.

    import numpy as np
    import ndops

    x = ndops.asarray(np.arange(6.0).reshape(2, 3))  # no copy
    np.exp(x - x.mean(axis=0))                       # runs in ndops, and gives an ndops.ndarray

NumPy's functions, dtypes and constants are all here under the same names. `ndops.fallback` lists the functions that
NumPy computes.
"""

import typing as _typing

import numpy as _np

# The array type imports the modules that its protocols call, so it must come before them.
from ._array import ndarray

# isort: split
from . import _functions, _library, _ufuncs, fallback, linalg, ops, random
from ._compile import CompiledFunction, compile
from ._functions import *
from ._graph import CompiledGraph, Graph, GraphPort, GraphValue
from ._library import NdopsError
from ._settings import cpu_level, get_num_threads, ops_executed, set_num_threads, set_pool_limit
from ._tracing import TraceError
from ._ufunc import ufunc
from ._ufuncs import *

# isort: split
# This one is built on the names above.
from . import array_api

__version__: str = _library.c.ndops_version().decode()

__all__ = [
    "CompiledFunction",
    "CompiledGraph",
    "Graph",
    "GraphPort",
    "GraphValue",
    "NdopsError",
    "TraceError",
    "array_api",
    "compile",
    "cpu_level",
    "fallback",
    "get_num_threads",
    "linalg",
    "ndarray",
    "ops",
    "ops_executed",
    "random",
    "set_num_threads",
    "set_pool_limit",
    "ufunc",
]
__all__ += _functions.__all__
__all__ += _ufuncs.__all__


def __getattr__(name: str) -> _typing.Any:
    if name not in _np.__all__ or name.startswith("_"):
        raise AttributeError(f"module 'ndops' has no attribute {name!r}")
    return getattr(fallback, name, None) or getattr(_np, name)


def __dir__() -> list[str]:
    return sorted({*__all__, *(name for name in _np.__all__ if not name.startswith("_"))})
