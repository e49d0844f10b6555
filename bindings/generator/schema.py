"""Reads the ops' declarations from a built library, and works out the parameters of a function for each."""

import ctypes
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

_INTEGERS = frozenset(f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64))
_FLOATS = frozenset({"float16", "bfloat16", "float32", "float64"})
_DTYPE_SETS = {
    _INTEGERS: "integers",
    _FLOATS: "floats",
    _INTEGERS | _FLOATS: "numbers",
    _INTEGERS | _FLOATS | {"bool"}: "numbers or bool",
}


@dataclass(frozen=True)
class Operand:
    name: str
    count: Literal["one", "optional", "variadic"]
    dtypes: tuple[str, ...]
    like_first_input: bool
    is_view: bool

    def describe_dtypes(self) -> str:
        dtypes = _DTYPE_SETS.get(frozenset(self.dtypes), " or ".join(self.dtypes))
        return f"{dtypes}, of the first input's dtype" if self.like_first_input else dtypes


@dataclass(frozen=True)
class Argument:
    """`default` is None if the argument is required, or if the op works one out."""

    name: str
    type: Literal["int", "ints", "float", "bool", "dtype"]
    required: bool
    default: int | float | bool | str | list[int] | None


@dataclass(frozen=True)
class Op:
    """libnd4j lets many values be passed either as an input or as an argument. Here each has one place."""

    name: str
    doc: str
    inputs: tuple[Operand, ...]
    outputs: tuple[Operand, ...]
    arguments: tuple[Argument, ...]

    @property
    def has_fixed_outputs(self) -> bool:
        return all(output.count == "one" for output in self.outputs)

    def describe_results(self) -> str:
        return "; ".join(
            f"{output.name}: {'a view where strides allow' if output.is_view else output.describe_dtypes()}"
            for output in self.outputs
        )


def read(library: Path) -> str:
    schema = ctypes.CDLL(str(library.resolve())).ndops_schema
    schema.restype = ctypes.c_char_p
    return str(schema().decode())


def parse(schema: str) -> list[Op]:
    return [_op(entry) for entry in json.loads(schema)]


def _op(entry: dict[str, Any]) -> Op:
    sources = [source for argument in entry["arguments"] for source in argument["sources"]]
    named = [argument for argument in entry["arguments"] if not all(map(_is_input, argument["sources"]))]
    replaceable = {source for argument in named for source in argument["sources"]}
    inputs = [parse_operand(operand) for operand in entry["inputs"]]
    while inputs and inputs[-1].count == "optional" and f"inputs[{len(inputs) - 1}]" in replaceable:
        inputs.pop()
    always_given = {f"inputs[{index}]" for index, operand in enumerate(inputs) if operand.count != "optional"}
    maybe_given = {f"inputs[{index}]" for index in range(len(inputs))}
    arguments = [
        _argument(argument, has_input=not maybe_given.isdisjoint(argument["sources"]))
        for argument in named
        if argument["sources"][0] not in always_given and f"inputs[-1] if {argument['name']}" not in sources
    ]
    return Op(entry["name"], entry["doc"], tuple(inputs), tuple(map(parse_operand, entry["outputs"])), tuple(arguments))


def _is_input(source: str) -> bool:
    return source.startswith("inputs[")


def parse_operand(entry: dict[str, Any]) -> Operand:
    return Operand(entry["name"], entry["count"], tuple(entry["dtypes"]), entry["like_first_input"], "view_of" in entry)


def _argument(entry: dict[str, Any], *, has_input: bool) -> Argument:
    """An argument that an input can supply must be possible to leave out."""
    if has_input and entry["type"] != "ints":
        return Argument(entry["name"], entry["type"], required=False, default=None)
    return Argument(entry["name"], entry["type"], entry["required"], entry["default"])
