"""Whether a thread is tracing a function for `ndops.compile`.

The few places that call the library or make an array ask `if traces and (trace := current())`, so that an eager call
pays only for a look at an empty set.
"""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ._compile.trace import Trace


class TraceError(RuntimeError):
    """A function did something that its graph could not do again."""

    __module__ = "ndops"


class _Thread(threading.local):
    trace: "Trace | None" = None


# Those under way, on all threads.
traces: set["Trace"] = set()
_thread = _Thread()


def current() -> "Trace | None":
    return _thread.trace


@contextmanager
def recording(trace: "Trace | None") -> Iterator[None]:
    """Gives this thread's calls to a trace, or with None lets them run eagerly."""
    outer, _thread.trace = _thread.trace, trace
    if trace:
        traces.add(trace)
    try:
        yield
    finally:
        _thread.trace = outer
        if trace:
            traces.remove(trace)


def may_hold(mask: Any) -> bool:
    """Whether any element is true, or may be in some call of a compiled function. It guards a shortcut."""
    return not getattr(mask, "_is_known", True) or bool(mask.any())


def surely_holds(mask: Any) -> bool:
    """Whether any element is true in every call. It guards a complaint about a result that is NaN anyway."""
    return getattr(mask, "_is_known", True) and bool(mask.any())
