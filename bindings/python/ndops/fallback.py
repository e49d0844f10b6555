"""The NumPy functions that ndops hands back to NumPy, and the switch that reports it.

`__all__` lists them, those of `numpy.linalg` with a dot. Each is an attribute here, and of `ndops`. A function that
is not listed still falls back for a dtype or an option that ndops lacks.
"""

import functools
import inspect
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, Literal

import numpy as np

from . import _dispatch, _operators
from ._dispatch import FallbackError as FallbackError
from ._dispatch import FallbackWarning as FallbackWarning

_Mode = Literal["allow", "warn", "error"]


def set_mode(mode: _Mode) -> None:
    """Makes each fallback in the process silent, a `FallbackWarning` or a `FallbackError`.

    The mode starts as the environment variable NDOPS_FALLBACK says, and otherwise as "allow".
    """
    _dispatch.process_mode = _dispatch.checked_mode(mode)


@contextmanager
def mode(mode: _Mode) -> Iterator[None]:
    """As `set_mode`, for the calling thread or task, until the block ends."""
    token = _dispatch.block_mode.set(_dispatch.checked_mode(mode))
    try:
        yield
    finally:
        _dispatch.block_mode.reset(token)


def _is_lacking(function: Any) -> bool:
    is_function = callable(function) and not inspect.isclass(function)
    return is_function and function not in _operators.UFUNCS and function not in _dispatch.FUNCTIONS


@functools.cache
def _names() -> list[str]:
    # Submodules load lazily, and are no functions.
    listed = [name for name in np.__all__ if name in vars(np)] + [f"linalg.{name}" for name in np.linalg.__all__]
    return sorted(name for name in listed if _is_lacking(_dispatch.numpy_function(name)))


@functools.cache
def _function(name: str) -> Callable[..., Any]:
    numpys = _dispatch.numpy_function(name)

    @functools.wraps(numpys, updated=())
    def call(*arguments: Any, **options: Any) -> Any:
        return _dispatch.hand_over(numpys, arguments, options, "ndops lacks the function")

    call.__module__ = "ndops.linalg" if "." in name else "ndops"
    return call


def __getattr__(name: str) -> Any:
    if name == "__all__":
        return list(_names())
    if name in _names():
        return _function(name)
    raise AttributeError(f"module 'ndops.fallback' has no attribute {name!r}")
