"""Stored graphs, and their ONNX files.

graph = Graph(library)
x = graph.input("x", np.float32, [None, 3])
graph.output("y", graph.node("softmax", [x], {"axis": -1}))
(y,) = graph.compile().run([array])
"""

import ctypes
import json
import os
import weakref
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from .arrays import DTYPES, Handle, named_arguments, table, words
from .library import Library
from .shape_info import DTYPE_CODES, Array

_MOST_AXES = 32


class Graph:
    """An empty graph, or that of an ONNX model. Its values are numbers."""

    def __init__(self, library: Library, model: Path | None = None) -> None:
        self.library, c = library, library.c
        self.address: int = c.ndops_graph_create() if model is None else c.ndops_graph_load_onnx(os.fsencode(model))
        library.check()
        weakref.finalize(self, c.ndops_graph_delete, self.address)

    def input(self, name: str, dtype: DTypeLike, shape: Sequence[int | None] | None = None) -> int:
        """None allows any length, or any shape."""
        rank, dims = (-1, None) if shape is None else (len(shape), words([-1 if n is None else n for n in shape]))
        return self._add("input", name.encode(), DTYPE_CODES[np.dtype(dtype)], rank, dims)

    def constant(self, array: Array) -> int:
        handle = Handle.wrap(self.library, array)
        return self._add("constant", handle.address)

    def node(self, op: str, inputs: Sequence[int], arguments: Mapping[str, Any] | None = None, results: int = 1) -> int:
        """The first of the node's results. The others follow it."""
        values, named = (ctypes.c_int * len(inputs))(*inputs), named_arguments(arguments or {})
        return self._add("node", op.encode(), values, len(values), named, len(named), results)

    def output(self, name: str, value: int) -> int:
        return self._add("output", name.encode(), value)

    def save(self, path: Path, examples: Sequence[Array] = ()) -> None:
        handles = _wrap(self.library, examples)
        status = self.library.c.ndops_graph_save_onnx(self.address, os.fsencode(path), table(handles), len(handles))
        self.library.check(status)

    def compile(self) -> "CompiledGraph":
        return CompiledGraph(self)

    def _add(self, kind: str, *arguments: object) -> int:
        number: int = getattr(self.library.c, f"ndops_graph_{kind}")(self.address, *arguments)
        self.library.check()
        return number


class CompiledGraph:
    def __init__(self, graph: Graph) -> None:
        self.library = graph.library
        self.address: int = self.library.c.ndops_graph_compile(graph.address)
        self.library.check()
        weakref.finalize(self, self.library.c.ndops_graph_delete_compiled, self.address)
        self._output_count = len(self.describe()["outputs"])

    def run(self, inputs: Sequence[Array]) -> list[Array]:
        handles, results = _wrap(self.library, inputs), (ctypes.c_size_t * self._output_count)()
        self.library.c.ndops_graph_run(self.address, table(handles), len(handles), results, len(results))
        self.library.check()
        return [Handle(self.library, address).to_numpy() for address in results]

    def run_into(self, inputs: Sequence[Array], outputs: Sequence[Array]) -> None:
        sources, targets = _wrap(self.library, inputs), _wrap(self.library, outputs)
        run = self.library.c.ndops_graph_run_into
        self.library.check(run(self.address, table(sources), len(sources), table(targets), len(targets)))

    def value_type(self, value: int) -> tuple[np.dtype[Any], tuple[int, ...]]:
        code, dims = ctypes.c_int(), (ctypes.c_int64 * _MOST_AXES)()
        rank = self.library.c.ndops_graph_value_type(self.address, value, ctypes.byref(code), dims, len(dims))
        self.library.check()
        return DTYPES[code.value], tuple(dims[:rank])

    def constant_value(self, value: int) -> Array:
        return Handle(self.library, self.library.c.ndops_graph_constant_value(self.address, value)).to_numpy()

    def describe(self) -> Any:
        return json.loads(self.library.c.ndops_graph_describe(self.address))


def _wrap(library: Library, arrays: Sequence[Array]) -> list[Handle]:
    return [Handle.wrap(library, array) for array in arrays]
