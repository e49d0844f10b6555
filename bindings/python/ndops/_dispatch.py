"""Decides who answers a NumPy call: ndops, or NumPy on the same memory."""

import functools
import inspect
import itertools
import os
import traceback
import warnings
from collections.abc import Callable, Collection
from contextvars import ContextVar
from typing import Any, TypeVar, cast

import numpy as np

from ._array import as_array, ndarray, unwrap, wrap
from ._dtypes import Unsupported
from ._operators import UFUNCS
from ._tracing import TraceError, current, traces

Function = TypeVar("Function", bound=Callable[..., Any])

# What runs each of NumPy's functions that ndops has.
FUNCTIONS: dict[Callable[..., Any], Callable[..., Any]] = {}

# The default of NumPy's `initial`, and of its other arguments that have none.
NOT_GIVEN: Any = np._NoValue

MODES = ("allow", "warn", "error")


class FallbackWarning(UserWarning):
    """NumPy computed a result, because ndops lacks the function, an option or a dtype."""

    __module__ = "ndops.fallback"


class FallbackError(NotImplementedError):
    """NumPy would have computed a result, and the mode forbids that."""

    __module__ = "ndops.fallback"


def checked_mode(mode: str) -> str:
    if mode not in MODES:
        raise ValueError(f"the fallback mode is {mode!r}; it must be one of {MODES}")
    return mode


process_mode = checked_mode(os.environ.get("NDOPS_FALLBACK", "allow"))
block_mode: ContextVar[str | None] = ContextVar("block_mode", default=None)


def warn(message: str, category: type[Warning] = RuntimeWarning) -> None:
    """Points at the caller's line, however deep in the package this is."""
    modules = (frame.f_globals.get("__name__", "") for frame, _ in traceback.walk_stack(inspect.currentframe()))
    depth = sum(1 for _ in itertools.takewhile(lambda name: name.partition(".")[0] == "ndops", modules))
    warnings.warn(message, category, stacklevel=depth + 1)


def hand_over(function: Callable[..., Any], arguments: Any, options: dict[str, Any], reason: object) -> Any:
    """Has NumPy make the call, if the mode allows."""
    mode = block_mode.get() or process_mode
    if mode == "error":
        raise FallbackError(_fallback_message(function, reason)) from None
    if mode == "warn":
        warn(_fallback_message(function, reason), FallbackWarning)
    try:
        return call_numpy(function, arguments, options)
    except TraceError as error:
        if not current():
            raise
        raise TraceError(f"{_fallback_message(function, reason)}. A graph cannot call NumPy") from error


def _fallback_message(function: Callable[..., Any], reason: object) -> str:
    owner = getattr(function, "__self__", None)
    name = f"{owner.__name__}.{function.__name__}" if isinstance(owner, np.ufunc) else function.__name__
    return f"{name.removesuffix('.__call__').strip('_')} falls back to NumPy: {reason}"


def call_numpy(function: Callable[..., Any], arguments: Any, options: dict[str, Any]) -> Any:
    """Where NumPy returns one of its arguments, as it does `out`, the caller gets back the object that it gave."""
    plain, plain_options = unwrap(tuple(arguments)), unwrap(options)
    pairs = [*zip(plain, arguments, strict=True), *zip(plain_options.values(), options.values(), strict=True)]
    if isinstance(options.get("out"), tuple):
        pairs += zip(plain_options["out"], options["out"], strict=True)
    outs = out if isinstance(out := options.get("out"), tuple) else (out,)
    given = {id(view): own for view, own in pairs if isinstance(own, ndarray) or any(own is out for out in outs)}

    def restore(result: Any) -> Any:
        return given[id(result)] if id(result) in given else wrap(result)

    # An ndops array in some other container would be dispatched on again, without end.
    result = getattr(function, "_implementation", function)(*plain, **plain_options)
    return tuple(map(restore, result)) if type(result) is tuple else restore(result)


def attempt(own: Callable[..., Any], numpys: Callable[..., Any], arguments: Any, options: dict[str, Any]) -> Any:
    """Calls `own`, or NumPy's function if that meets a dtype or an argument that it lacks."""
    try:
        return own(*arguments, **options)
    except Unsupported as lack:
        reason = str(lack)
    except TypeError:
        try:
            inspect.signature(own).bind(*arguments, **options)
        except TypeError as mismatch:
            reason = str(mismatch)
        else:
            raise
    return hand_over(numpys, arguments, options, reason)


def _register(numpys: Callable[..., Any], name: str, own: Function) -> Function:
    is_linalg = name.startswith("linalg.")
    own.__name__ = own.__qualname__ = name.removeprefix("linalg.")
    own.__module__ = "ndops.linalg" if is_linalg else "ndops"
    own.__doc__ = f"As `numpy.{name}`, on ndops arrays." + (
        f"\n\n{inspect.cleandoc(own.__doc__)}" if own.__doc__ else ""
    )
    FUNCTIONS[numpys] = own
    return own


def numpy_function(name: str) -> Callable[..., Any]:
    return cast(Callable[..., Any], functools.reduce(getattr, name.split("."), np))


def native(function: Function) -> Function:
    """Makes a function ndops's version of NumPy's of that name: `numpy.linalg`'s, if it is in `ndops.linalg`.

    It needs only the parameters that it supports, under NumPy's names and in NumPy's order. A call with any other goes
    to NumPy, and so does one that raises `Unsupported`.
    """
    name = f"linalg.{function.__name__}" if function.__module__.startswith("ndops.linalg") else function.__name__
    numpys = numpy_function(name)

    @functools.wraps(function)
    def call(*arguments: Any, **options: Any) -> Any:
        # NumPy's own functions pass this on for an option that their caller left out.
        given = {name: value for name, value in options.items() if value is not NOT_GIVEN}
        return attempt(function, numpys, arguments, given)

    return cast(Function, _register(numpys, name, call))


def describing(name: str, viewed: int | None = 1) -> Callable[..., Any]:
    """For a function that only makes views or describes memory. NumPy does that, and it is not a fallback.

    It leaves the elements of the first `viewed` arguments unread; or with None, those of all.
    """
    numpys = numpy_function(name)

    def call(*arguments: Any, **options: Any) -> Any:
        if traces and (trace := current()):
            return trace.describe(numpys, arguments, options, slice(viewed))
        return call_numpy(numpys, arguments, options)

    call.__wrapped__ = numpys  # type: ignore[attr-defined]
    return _register(numpys, name, call)


def call_function(function: Callable[..., Any], types: Collection[type], arguments: Any, options: Any) -> Any:
    if not all(issubclass(kind, ndarray | np.ndarray | np.generic) for kind in types):
        return NotImplemented
    if own := FUNCTIONS.get(function):
        return own(*arguments, **options)
    return hand_over(function, arguments, options, "ndops lacks the function")


def overrides_ufuncs(operand: object) -> bool:
    """Whether this is some other library's array, which should have its turn."""
    override = getattr(type(operand), "__array_ufunc__", np.ndarray.__array_ufunc__)
    return override is not np.ndarray.__array_ufunc__ and override is not ndarray.__array_ufunc__


def call_ufunc(ufunc: np.ufunc, method: str, inputs: Any, options: dict[str, Any]) -> Any:
    if any(map(overrides_ufuncs, (*inputs, *options.get("out", ())))):
        return NotImplemented
    if own := UFUNCS.get(ufunc):
        return getattr(own, method)(*inputs, **options)
    return hand_over(getattr(ufunc, method), inputs, options, "ndops lacks the ufunc")


def call_operator(ufunc: np.ufunc, operator: Callable[..., Any], operands: Any, options: dict[str, Any]) -> Any:
    """For an operand that is no ndops array or number.

    NumPy's operators do more than its ufuncs: they give way to matrices and sparse arrays, and find strings unequal.
    """
    (other,) = (each for each in operands if not isinstance(each, ndarray))
    if overrides_ufuncs(other):
        return NotImplemented if other.__array_ufunc__ is None and not options else ufunc(*operands, **options)
    if getattr(other, "__array_priority__", 0) > 0:
        return hand_over(operator, operands, {}, f"a {type(other).__name__} has its own operators")
    try:
        as_array(other)
    except Unsupported as lack:
        return hand_over(operator, operands, {}, lack)
    return ufunc(*operands, **options)
