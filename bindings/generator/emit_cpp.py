"""Writes `ndops/ops.hpp`: for each op, a function that returns its results and one that writes into arrays."""

import textwrap
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from .schema import Argument, Op, Operand

_WIDTH = 100

_TYPES = {"int": "int64_t", "ints": "const std::vector<int64_t> &", "float": "double", "bool": "bool", "dtype": "DType"}

_RESERVED = """
    alignas alignof and and_eq asm assert auto bitand bitor bool break case catch char class compl concept const
    constexpr continue decltype default delete do double else enum errno explicit export extern false float for
    friend goto if inline int into linux long mutable namespace new noexcept not not_eq nullptr operator or or_eq
    private protected public register requires return short signed sizeof static struct switch template this throw
    true try typedef typeid typename union unix unsigned using virtual void volatile while xor xor_eq
"""

_FILE = """\
// A function for each op. Generated from the library's schema: do not edit.
#pragma once

#include <ndops/call.hpp>

namespace ndops::ops {{

{returning}
/// The same ops, writing into the arrays that are passed first. Those may also be inputs.
namespace into {{

{writing}
}}  // namespace into
}}  // namespace ndops::ops
"""


@dataclass(frozen=True)
class _Parameter:
    type: str
    name: str
    step: str
    """The method of `Call` that takes it, with `{}` for the parameter."""
    default: str | None = None
    doc: str = ""

    def declaration(self) -> str:
        declared = f"{self.type}{'' if self.type.endswith('&') else ' '}{self.name}"
        return declared if self.default is None else f"{declared} = {self.default}"


def emit(ops: Sequence[Op]) -> str:
    ordered = sorted(ops, key=lambda op: op.name.lower())
    return _FILE.format(returning="\n".join(map(_returning, ordered)), writing="\n".join(map(_writing, ordered)))


def _returning(op: Op) -> str:
    parameters = _parameters(op, [])
    doc = _comment(op.doc, *_documented(parameters), f"@return {op.describe_results()}")
    call = _call(op, parameters)
    if not op.has_fixed_outputs:
        return doc + _function("std::vector<Array>", op, parameters, f"return {call}.results();")
    if len(op.outputs) == 1:
        return doc + _function("Array", op, parameters, f"return {call}.result();")
    result = "".join(word.capitalize() for word in op.name.split("_")) + "Results"
    fields = "".join(f"    Array {_identifier(output.name)};\n" for output in op.outputs)
    members = ", ".join(f"made_[{index}]" for index in range(len(op.outputs)))
    body = f"const auto made_ = {call}.results<{len(op.outputs)}>();\n    return {{{members}}};"
    return f"struct {result} {{\n{fields}}};\n\n{doc}{_function(result, op, parameters, body)}"


def _writing(op: Op) -> str:
    outputs = [_Parameter("const Array &", f"{output.name}_out", ".output({})") for output in op.outputs]
    if not op.has_fixed_outputs:
        outputs = [_Parameter("const std::vector<Array> &", "outputs", ".outputs({})")]
    parameters = _parameters(op, outputs)
    return _comment(op.doc) + _function("void", op, parameters, f"{_call(op, parameters)}.run();")


def _parameters(op: Op, outputs: Sequence[_Parameter]) -> list[_Parameter]:
    taken = {operand.name for operand in op.inputs}
    return [*outputs, *map(_input, op.inputs), *(_argument(each, each.name in taken) for each in op.arguments)]


def _input(operand: Operand) -> _Parameter:
    name, doc = _identifier(operand.name), operand.describe_dtypes()
    if operand.count == "variadic":
        return _Parameter("const std::vector<Array> &", name, ".inputs({})", doc=doc)
    if operand.count == "optional":
        return _Parameter("const std::optional<Array> &", name, ".input({})", "std::nullopt", doc)
    return _Parameter("const Array &", name, ".input({})", doc=doc)


def _argument(argument: Argument, shares_name: bool) -> _Parameter:
    name = f"{argument.name}_value" if shares_name else _identifier(argument.name)
    c_type, step = _TYPES[argument.type], f'.argument("{argument.name}", {{}})'
    if argument.required:
        return _Parameter(c_type, name, step)
    if argument.default is None:
        return _Parameter(f"std::optional<{c_type}>", name, step, "std::nullopt")
    return _Parameter(c_type, name, step, _literal(argument))


def _literal(argument: Argument) -> str:
    if argument.type == "dtype":
        return f"DType::{_identifier(str(argument.default))}"
    if argument.default == -(2**63):
        return "INT64_MIN"
    return "{}" if argument.type == "ints" else str(argument.default).lower()


def _function(returns: str, op: Op, parameters: Sequence[_Parameter], body: str) -> str:
    head = f"inline {returns} {_identifier(op.name)}("
    declared = [each.declaration() for each in sorted(parameters, key=lambda each: each.default is not None)]
    signature = f"{head}{', '.join(declared)}) {{"
    if len(signature) > _WIDTH:
        signature = head + ",".join(f"\n    {each}" for each in declared) + ") {"
    return f"{signature}\n    {body}\n}}\n"


def _call(op: Op, parameters: Sequence[_Parameter]) -> str:
    steps = [f'ndops::Call("{op.name}")', *(parameter.step.format(parameter.name) for parameter in parameters)]
    return ("" if len("".join(steps)) < _WIDTH - 30 else "\n        ").join(steps)


def _documented(parameters: Sequence[_Parameter]) -> Iterable[str]:
    return (f"@param {parameter.name} {parameter.doc}" for parameter in parameters if parameter.doc)


def _comment(*paragraphs: str) -> str:
    return "".join(f"/// {line}\n" for paragraph in paragraphs for line in textwrap.wrap(paragraph, _WIDTH - 4))


def _identifier(name: str) -> str:
    return f"{name}_" if name in _RESERVED.split() else name
