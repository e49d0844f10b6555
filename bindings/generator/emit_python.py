"""Writes `ndops.ops`: a typed Python function for each op."""

import keyword
from collections.abc import Sequence

from .schema import Argument, Op, Operand

_PREAMBLE = '''"""A function for each of the library's ops. Generated: do not edit.

Inputs are ndops arrays, or whatever `ndops.asarray` takes. Arguments go by keyword. With `out`, an op writes into
existing arrays, which may be its inputs. A refusal is an `ndops.NdopsError`.
"""

import builtins as _builtins
from collections.abc import Sequence as _Sequence
from typing import Any as _Any

from numpy.typing import ArrayLike as _ArrayLike
from numpy.typing import DTypeLike as _DTypeLike

from . import _op_calls
from ._array import ndarray as _ndarray
from ._calls import NO_ARGUMENTS as _NO_ARGUMENTS
from ._calls import Arguments as _Arguments
'''

# Some ops have the names of Python's own types.
_TYPES = {
    "int": "_builtins.int",
    "ints": "_builtins.int | _Sequence[_builtins.int]",
    "float": "_builtins.float",
    "bool": "_builtins.bool",
    "dtype": "_DTypeLike",
}
_CONVERSIONS = {"ints": "_op_calls.integers({})", "dtype": "_op_calls.code({})"}


def emit(ops: Sequence[Op]) -> str:
    ordered = sorted(ops, key=lambda op: op.name)
    return "\n\n".join([_PREAMBLE + f"\n__all__ = {[op.name for op in ordered]!r}\n", *map(_function, ordered)])


def _function(op: Op) -> str:
    inputs = {operand.name for operand in op.inputs}
    # An argument may stand in for the input of its name.
    names = [_identifier(each.name + "_value" * (each.name in inputs)) for each in op.arguments]
    is_single = op.has_fixed_outputs and len(op.outputs) == 1
    result = "_ndarray" if is_single else "tuple[_ndarray, ...]"
    if any("utf8" in output.dtypes for output in op.outputs):
        result = "_Any"
    parameters = [*map(_input, op.inputs), "*", *map(_parameter, names, op.arguments), "out: _Any = None"]
    given = ", ".join("*" * (each.count == "variadic") + _identifier(each.name) for each in op.inputs)
    values = [
        f"{each.name!r}: {_CONVERSIONS.get(each.type, '{}').format(name)}"
        for name, each in zip(names, op.arguments, strict=True)
    ]
    arguments = f"_Arguments(**{{{', '.join(values)}}})" if values else "_NO_ARGUMENTS"
    most = 0 if any(output.count == "variadic" for output in op.outputs) else len(op.outputs)
    is_view = ", is_view=True" if any(output.is_view for output in op.outputs) else ""
    return f'''def {op.name}({", ".join(parameters)}) -> {result}:
    {_docstring(op)!r}
    results: {result} = _op_calls.call(b"{op.name}", [{given}], {arguments}, out, {most}{is_view})
    return results
'''


def _docstring(op: Op) -> str:
    inputs = "; ".join(f"{operand.name}: {operand.describe_dtypes()}" for operand in op.inputs)
    return f"{op.doc}\n\nInputs: {inputs or 'none'}.\nResults: {op.describe_results()}."


def _identifier(name: str) -> str:
    return name + "_" * keyword.iskeyword(name)


def _input(operand: Operand) -> str:
    kinds = {"one": "_ArrayLike", "optional": "_ArrayLike | None = None", "variadic": "_Sequence[_ArrayLike]"}
    return f"{_identifier(operand.name)}: {kinds[operand.count]}"


def _parameter(name: str, argument: Argument) -> str:
    kind = _TYPES[argument.type]
    if argument.required:
        return f"{name}: {kind}"
    if argument.default is None or argument.type == "ints":
        return f"{name}: {kind} | None = None"
    return f"{name}: {kind} = {argument.default!r}"
