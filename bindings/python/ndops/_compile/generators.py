"""Notices draws from NumPy's and Python's generators, which would pass for constants."""

import contextlib
import functools
import inspect
import pickle
import random
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

_GENERATORS = (np.random.Generator, np.random.RandomState, random.Random)


def _attributes(owner: Any) -> list[Any]:
    return [*getattr(owner, "__dict__", {}).values()]


def _named_by(function: Any) -> list[Any]:
    if isinstance(function, functools.partial):
        return [*function.args, *function.keywords.values(), *_named_by(function.func)]
    if inspect.ismethod(function):
        return [*_attributes(function.__self__), *_named_by(function.__func__)]
    if not inspect.isfunction(function):
        return _attributes(function)
    cells = []
    for cell in function.__closure__ or ():
        # A variable may have no value yet.
        with contextlib.suppress(ValueError):
            cells.append(cell.cell_contents)
    return [*cells, *function.__globals__.values(), *(function.__defaults__ or ())]


def watch(function: Callable[..., Any], arguments: Sequence[Any]) -> Callable[[], bool]:
    """Gives a test of whether a generator has moved on: a global one, or one that the function can name."""
    seen = [*_named_by(function), *arguments, *(value for each in arguments for value in _attributes(each))]
    generators = [each for each in seen if issubclass(type(each), _GENERATORS)]
    stateful = [each for each in generators if not isinstance(each, random.SystemRandom)]

    def states() -> bytes:
        return pickle.dumps([np.random.get_state(legacy=False), random.getstate(), stateful])

    before = states()
    return lambda: states() != before
