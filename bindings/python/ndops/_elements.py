"""What iterating over a vector yields.

NumPy chooses who answers `poly(x)`, `roots(x)` or `hstack(x)` from the elements of x, and not from x. So those are
NumPy scalars of a subclass, which passes such a call on to the array.
"""

import functools
from collections.abc import Callable, Collection, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray


def _pass_on(self: Any, function: Callable[..., Any], types: Collection[type], arguments: Any, options: Any) -> Any:
    others = [kind for kind in types if not issubclass(kind, np.generic)]
    if not all(issubclass(kind, np.ndarray) for kind in others):
        return NotImplemented
    first = arguments[0] if arguments else None
    override = getattr(type(first), "__array_function__", _pass_on)
    if override is _pass_on or isinstance(first, np.ndarray):
        return np.empty(0).__array_function__(function, others, arguments, options)
    return override(first, function, [type(first)], arguments, options)


@functools.cache
def _element_type(dtype: np.dtype[Any]) -> type:
    members = {"__array_function__": _pass_on, "__repr__": lambda self: repr(dtype.type(self)), "__slots__": ()}
    return type(dtype.name, (dtype.type,), members | {"__module__": "ndops"})


def elements(vector: NDArray[Any]) -> Iterator[Any]:
    return map(_element_type(vector.dtype), vector)
