"""What the generated functions of `ndops.ops` share."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from . import _strings
from ._array import as_array, ndarray, own
from ._calls import Arguments, as_target, run_all, run_into
from ._dtypes import CODES, held
from ._library import Handle
from ._tracing import current, traces


def integers(values: int | Iterable[int] | None) -> tuple[int, ...] | None:
    return values if values is None else tuple(values) if np.iterable(values) else (values,)


def code(dtype: DTypeLike | None) -> int | None:
    return None if dtype is None else CODES[held(dtype)]


def _operand(value: Any) -> ndarray:
    if isinstance(value, ndarray):
        return as_array(value)
    array = np.asanyarray(value)
    return own(_strings.handle_of(array), array.dtype) if array.dtype.kind in "UT" else as_array(array)


def _result(handle: Handle) -> Any:
    return _strings.read(handle) if _strings.holds_strings(handle) else own(handle, handle.dtype)


def call(op: bytes, inputs: list[Any], arguments: Arguments, out: Any, most: int = 0, *, is_view: bool = False) -> Any:
    """Gives one array if the op always has one result, and otherwise a tuple. Inputs left out are None."""
    while inputs and inputs[-1] is None:
        inputs.pop()
    if any(each is None for each in inputs):
        raise TypeError(f"{op.decode()}: an input is left out before one that is given")
    arrays = [_operand(each) for each in inputs]
    if out is not None:
        outs: Sequence[Any] = out if isinstance(out, tuple | list) else (out,)
        run_into(op, arrays, [as_target(each) for each in outs], arguments)
        return outs[0] if most == 1 else tuple(outs)
    results = results_of(op, arrays, arguments, most, is_view)
    return results[0] if most == 1 else tuple(results)


def results_of(op: bytes, arrays: Sequence[ndarray], arguments: Arguments, most: int, is_view: bool) -> list[Any]:
    if traces and (trace := current()):
        return trace.run(op, arrays, arguments, most)
    results = [_result(handle) for handle in run_all(op, arrays, arguments, most)]
    if is_view:
        results[0]._handle.owner = arrays[0]._handle
        if not arrays[0].flags.writeable and np.may_share_memory(results[0], arrays[0]):
            results[0].flags.writeable = False
    return results
