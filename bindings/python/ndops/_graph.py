"""Stored graphs of ops."""

import ctypes
import json
import operator
import os
import struct
import threading
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, NoReturn, Self, overload

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from . import _op_calls
from ._array import MAX_RANK, as_array, ndarray, own
from ._calls import Arguments, as_target, check_writable, table_of
from ._dtypes import CODES, DType, dtype_of_code, held
from ._library import Handle, NdopsError, c, fail, words
from ._schema import declaration

_CONVERSIONS: dict[str, Any] = {"ints": _op_calls.integers, "dtype": _op_calls.code}


@dataclass(frozen=True)
class GraphValue:
    """An input, a constant or a node's result. It means something only to its own graph, and to what that compiles."""

    __module__ = "ndops"

    _number: int
    _origin: object = field(repr=False)


class GraphPort(NamedTuple):
    """An input or an output of a compiled graph. None stands for what only a run decides."""

    name: str
    dtype: DType | None
    shape: tuple[int | None, ...] | None


GraphPort.__module__ = "ndops"


def _checked(number: int) -> int:
    if number < 0:
        fail()
    return number


def _text(text: str | bytes) -> bytes:
    encoded = text if isinstance(text, bytes) else str.encode(text)
    if b"\0" in encoded:
        raise ValueError(f"{text!r} has a null character; a name or a path must have none")
    return encoded


def _bounded(number: int, name: str, least: int, bits: int) -> int:
    """ctypes would drop the high bits."""
    if not least <= operator.index(number) < 1 << bits:
        raise ValueError(f"{name} is {number}; it must be at least {least} and below 2^{bits}")
    return operator.index(number)


class _Owner:
    """Owns one of the library's two kinds of graph."""

    _address: int | None = None
    # What this graph's values carry.
    _origin: object

    def _take(self, address: int | None, origin: object) -> Self:
        if not address:
            fail()
        self._address, self._origin = address, origin
        return self

    def __reduce__(self) -> NoReturn:
        raise TypeError(f"a {type(self).__name__} cannot be copied or pickled; Graph.save_onnx stores a graph")

    def _number(self, value: GraphValue) -> int:
        if not isinstance(value, GraphValue):
            raise TypeError(f"the value is a {type(value).__name__}; it must be a GraphValue")
        if value._origin is not self._origin:
            raise ValueError(f"value {value._number} belongs to another graph")
        return value._number


class Graph(_Owner):
    """A graph under construction. Shapes and dtypes are checked once they are known: by `compile`, or by a run."""

    __module__ = "ndops"

    def __init__(self) -> None:
        self._take(c.ndops_graph_create(), object())
        # The library lets one thread at a time use a graph, and its calls release the GIL.
        self._lock = threading.Lock()

    def __del__(self, delete: Any = c.ndops_graph_delete) -> None:
        delete(self._address)

    @classmethod
    def load_onnx(cls, path: str | os.PathLike[str]) -> Self:
        """The graph of an ONNX model."""
        graph = cls.__new__(cls)._take(c.ndops_graph_load_onnx(_text(os.fsencode(path))), object())
        graph._lock = threading.Lock()
        return graph

    def _call(self, function: Any, *arguments: Any) -> Any:
        with self._lock:
            return function(self._address, *arguments)

    def _add(self, function: Any, *arguments: Any) -> GraphValue:
        return GraphValue(_checked(self._call(function, *arguments)), self._origin)

    def _operand(self, operand: GraphValue | ArrayLike) -> int:
        return self._number(operand if isinstance(operand, GraphValue) else self.constant(operand))

    def input(self, name: str, dtype: DTypeLike, shape: Sequence[int | None] | None = None) -> GraphValue:
        """Adds an input. A length of None allows any, and a shape of None any rank."""
        given = () if shape is None else shape
        lengths = [-1 if each is None else _bounded(each, "a length", 0, 63) for each in given]
        rank = -1 if shape is None else len(lengths)
        return self._add(c.ndops_graph_input, _text(name), CODES[held(dtype)], rank, words(lengths))

    def constant(self, array: ArrayLike) -> GraphValue:
        """Adds a copy of an array."""
        return self._add(c.ndops_graph_constant, as_array(array)._handle)

    @overload
    def node(self, op: str, /, *inputs: GraphValue | ArrayLike, results: None = None, **named: Any) -> GraphValue: ...
    @overload
    def node(
        self, op: str, /, *inputs: GraphValue | ArrayLike, results: int, **named: Any
    ) -> tuple[GraphValue, ...]: ...
    def node(self, op: str, /, *inputs: GraphValue | ArrayLike, results: int | None = None, **named: Any) -> Any:
        """Adds a call of an op, with its arguments by name. An input that is an array becomes a constant.

        Gives the op's first result; or with `results`, a tuple of that many.
        """
        name, count = _text(op), 1 if results is None else _bounded(results, "results", 1, 31)
        for argument in (declaration(op) or {}).get("arguments", ()):
            if argument["name"] in named and argument["type"] in _CONVERSIONS:
                named[argument["name"]] = _CONVERSIONS[argument["type"]](named[argument["name"]])
        values = self._node(name, [self._operand(each) for each in inputs], Arguments(**named), count)
        return values[0] if results is None else values

    def _node(self, op: bytes, inputs: Sequence[int], arguments: Arguments, count: int) -> tuple[GraphValue, ...]:
        numbers = struct.pack(f"{len(inputs)}i", *inputs)
        first = self._add(c.ndops_graph_node, op, numbers, len(inputs), arguments.table, arguments.count, count)
        return tuple(GraphValue(first._number + index, self._origin) for index in range(count))

    def output(self, name: str, value: GraphValue) -> None:
        """Makes a value the next output."""
        _checked(self._call(c.ndops_graph_output, _text(name), self._number(value)))

    def compile(self) -> "CompiledGraph":
        """The graph as it now is, ready to run."""
        return CompiledGraph(self)

    def save_onnx(self, path: str | os.PathLike[str], *examples: ArrayLike) -> None:
        """Writes an ONNX model. Give an example of each input, unless fixed shapes decide every value's type."""
        arrays = [as_array(each) for each in examples]
        _checked(self._call(c.ndops_graph_save_onnx, _text(os.fsencode(path)), table_of(arrays), len(arrays)))


class CompiledGraph(_Owner):
    """A graph that is ready to run, from any number of threads at once. `Graph.compile` makes one."""

    __module__ = "ndops"

    def __init__(self, graph: Graph) -> None:
        self._take(graph._call(c.ndops_graph_compile), graph._origin)
        description = self._description()
        self._inputs = description["inputs"]
        self._outputs = list(zip(description["outputs"], description["output_values"], strict=True))

    def __del__(self, delete: Any = c.ndops_graph_delete_compiled) -> None:
        delete(self._address)

    def _description(self) -> Any:
        return json.loads(c.ndops_graph_describe(self._address) or fail())

    def __call__(self, /, *arrays: ArrayLike, **named: ArrayLike) -> Any:
        """Runs on the inputs, by position or by name. Gives the output, or a tuple if there are several."""
        results = self._run(self._in_order(arrays, named))
        return results[0] if len(results) == 1 else tuple(results)

    def _run(self, inputs: Sequence[ndarray]) -> list[ndarray]:
        places = (ctypes.c_size_t * len(self._outputs))()
        _checked(c.ndops_graph_run(self._address, table_of(inputs), len(inputs), places, len(places)))
        return [own(handle, handle.dtype) for handle in [*map(Handle.taking, places)]]

    def run_into(self, outputs: Any, /, *arrays: ArrayLike, **named: ArrayLike) -> None:
        """As a call, into an array or a sequence of them, of the results' shapes and dtypes. They may be inputs."""
        inputs = self._in_order(arrays, named)
        targets = [as_target(each) for each in (outputs if isinstance(outputs, tuple | list) else (outputs,))]
        check_writable(targets)
        _checked(c.ndops_graph_run_into(self._address, table_of(inputs), len(inputs), table_of(targets), len(targets)))

    def _in_order(self, arrays: Sequence[ArrayLike], named: dict[str, ArrayLike]) -> list[ndarray]:
        if named:
            rest = [each["name"] for each in self._inputs[len(arrays) :]]
            if named.keys() != set(rest):
                raise TypeError(
                    f"the named inputs are {list(named)}; after {len(arrays)} by position they must be {rest}"
                )
            arrays = [*arrays, *(named[name] for name in rest)]
        return [as_array(each) for each in arrays]

    @property
    def inputs(self) -> tuple[GraphPort, ...]:
        """As they were declared."""
        return tuple(
            GraphPort(each["name"], _named_dtype(each["dtype"]), None if each["shape"] is None else (*each["shape"],))
            for each in self._inputs
        )

    @property
    def outputs(self) -> tuple[GraphPort, ...]:
        """Their dtypes and shapes are known if the inputs' shapes are fixed and decide them."""

        def port(name: str, number: int) -> GraphPort:
            try:
                return GraphPort(name, *self._type(number))
            except NdopsError:
                return GraphPort(name, None, None)

        return tuple(port(*each) for each in self._outputs)

    @property
    def plan(self) -> list[list[str]] | None:
        """The last plan used: a list of ops for each group that runs as one. It may change between releases."""
        plan = self._description()["plan"]
        return plan and plan["steps"]  # type: ignore[no-any-return]

    def _type(self, number: int) -> tuple[DType, tuple[int, ...]]:
        code, lengths = ctypes.c_int(), (ctypes.c_int64 * MAX_RANK)()
        rank = _checked(c.ndops_graph_value_type(self._address, number, ctypes.byref(code), lengths, MAX_RANK))
        return dtype_of_code(code.value), tuple(lengths[:rank])

    def dtype_of(self, value: GraphValue) -> DType:
        """A value's dtype. Every input's shape must be fixed."""
        return self._type(self._number(value))[0]

    def shape_of(self, value: GraphValue) -> tuple[int, ...]:
        """A value's shape. Every input's shape must be fixed, and this one must not depend on their elements."""
        return self._type(self._number(value))[1]

    def constant_value(self, value: GraphValue) -> ndarray:
        """A value's elements, if constants and fixed shapes decide them."""
        handle = Handle.taking(c.ndops_graph_constant_value(self._address, self._number(value)))
        return own(handle, handle.dtype)


def _named_dtype(name: str) -> DType:
    if name == "bfloat16":
        raise TypeError("an input is of bfloat16, for which NumPy has no dtype")
    return np.dtype(name)
