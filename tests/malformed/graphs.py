"""Graphs of one op, their compiled forms, and ONNX files, whole or damaged."""

import numpy as np

from .draft import makes
from .files import as_file, name_like, path_holding
from .handles import array_of, makes_handle
from .ops import chosen_op

# Those of `graph`: two inputs, a constant and a node's result.
_VALUE_COUNT = 4


def _values(draft, count):
    return draft.memory.items(count, np.int32, draft.dice.integers([0, draft.dice.randrange(1, 3)], 32))


@makes_handle("*.NdopsGraph")
def graph(draft):
    c, dice = draft.c, draft.dice
    handle = c.ndops_graph_create()
    for role in ("input 0", "input 1"):
        array = draft.array(role)
        dims = draft.memory.items(len(array.dims), np.int64, [dice.either(length, -1) for length in array.dims] or [0])
        c.ndops_graph_input(handle, role.encode(), array.dtype_code(dice), dice.either(array.rank, -1), dims)
    c.ndops_graph_constant(handle, array_of(draft, "constant"))
    op = chosen_op(draft)["name"].encode()
    result = c.ndops_graph_node(handle, op, _values(draft, 2), 2, None, 0, dice.integer(1, 32))
    c.ndops_graph_output(handle, b"z", dice.either(result, 0, 2))
    return handle


@makes_handle("*.NdopsCompiledGraph")
def compiled(draft):
    return draft.c.ndops_graph_compile(graph(draft))


@makes("ndops_graph_*.name")
def value_name(draft, _):
    return name_like(draft, "name")


@makes("ndops_graph_*.value", "number")
def value(draft, _):
    return draft.dice.integer(draft.dice.randrange(_VALUE_COUNT), 32)


@makes("ndops_graph_node.inputs")
def node_inputs(draft, _):
    return _values(draft, draft["input_count"])


@makes("ndops_graph_save_onnx.examples")
def examples(draft, _):
    return draft.memory.pointers(draft["example_count"], lambda index: array_of(draft, f"input {index}"))


@makes("ndops_graph_value_type.dtype")
def dtype_place(draft, _):
    return draft.memory.items(1, np.int32)


@makes("ndops_graph_value_type.dims")
def dims_places(draft, _):
    return draft.memory.items(draft["capacity"], np.int64)


@makes("ndops_graph_*_onnx.path")
def onnx_path(draft, _):
    model = draft.folder / "model"
    model.write_bytes(b"\0")
    draft.c.ndops_graph_save_onnx(graph(draft), bytes(model), None, 0)
    return draft.memory.text(path_holding(draft, as_file(draft.dice, model.read_bytes())))
