"""ONNX Runtime: a small optimised graph a row."""

from dataclasses import replace
from typing import Any

import numpy as np
import onnxruntime
from onnx import TensorProto, helper
from onnxruntime.capi import onnxruntime_pybind11_state as errors

from benches.arrays import Array
from benches.peers import Forms, Settings
from benches.peers.onnx_graph import Graph, Recipe, element_type
from benches.rows import DRAWS, REDUCTIONS, WINDOW_PADDING, WINDOW_SIZE, WINDOWS, Row
from benches.suites import suite_forms

PLAIN_NODES = {
    "add": "Add",
    "exp": "Exp",
    "log": "Log",
    "sin": "Sin",
    "tanh": "Tanh",
    "sigmoid": "Sigmoid",
    "erf": "Erf",
    "dot": "MatMul",
    "matmul": "MatMul",
}
REDUCE_NODES = {"sum": "ReduceSum", "max": "ReduceMax", "norm2": "ReduceL2"}


class OnnxRuntime:
    def __init__(self, settings: Settings) -> None:
        # With a pool a session, one form's spinning threads would slow the next form.
        onnxruntime.set_global_thread_pool_sizes(settings.threads, 1)

    def describe(self) -> str:
        return str(onnxruntime.__version__)

    def forms(self, row: Row, inputs: list[Array], output: Array) -> Forms:
        row, inputs, output = _without_needless_transposes(row, inputs, output)
        forms = {}
        for name, recipe in _recipes(row).items():
            graph = Graph()
            recipe(graph, row, inputs)
            try:
                forms[name] = graph.bind(output)
            except errors.NotImplemented:
                continue  # It has no kernel for this dtype.
        return forms


def _without_needless_transposes(row: Row, inputs: list[Array], output: Array) -> tuple[Row, list[Array], Array]:
    """Restates a row that is wholly in f order as its mirror image in c order."""
    output_follows = row.output_order == "F" or row.op in REDUCTIONS
    if row.op == "matmul" or not output_follows or any(operand.order == "C" for operand in row.operands):
        return row, inputs, output
    axes = row.axes and tuple(inputs[0].ndim - 1 - axis for axis in reversed(row.axes))
    return replace(row, axes=axes), [array.T for array in inputs], output.T


def _recipes(row: Row) -> dict[str, Recipe]:
    if row.op in DRAWS:
        return {}
    if row.group.suite:
        return suite_forms("onnx", row)
    if row.op in WINDOWS:
        return {row.op: _slide}
    if row.op in ("sort", "argsort"):
        return {"TopK": _top_k}
    if row.op == "var":
        return {"ReduceMean": _variance_by_mean, "ReduceSumSquare": _variance_by_sum_square}
    recipes: dict[str, Recipe] = {row.op: _direct}
    if row.op == "matmul":
        recipes["constant B"] = _matmul_by_constant
    if row.operands[0].dtype == "bfloat16" and row.op != "copy":
        recipes["through float32"] = _through_float32
    return recipes


def _apply(graph: Graph, row: Row, values: list[str]) -> str:
    if row.op in REDUCE_NODES:
        return graph.reduce(REDUCE_NODES[row.op], values[0], row.axes)
    axis = row.axes[0] if row.axes else 0
    match row.op:
        case "argmax":
            return graph.node("ArgMax", *values, axis=axis, keepdims=0)
        case "softmax":
            return graph.node("Softmax", *values, axis=axis)
        case "copy" if row.cast_to:
            return graph.node("Cast", *values, to=helper.np_dtype_to_tensor_dtype(np.dtype(row.cast_to)))
        case "copy":
            # The input's Transpose node is the copy.
            return values[0]
    return graph.node(PLAIN_NODES[row.op], *values)


def _direct(graph: Graph, row: Row, inputs: list[Array]) -> str:
    if row.op == "argmax" and row.axes is None:
        inputs = [inputs[0].reshape(-1)]
    return _apply(graph, row, [graph.input(array) for array in inputs])


def _through_float32(graph: Graph, row: Row, inputs: list[Array]) -> str:
    widened = [graph.node("Cast", graph.input(array), to=TensorProto.FLOAT) for array in inputs]
    return graph.node("Cast", _apply(graph, row, widened), to=element_type(inputs[0]))


def _matmul_by_constant(graph: Graph, row: Row, inputs: list[Array]) -> str:
    """The session packs a constant B once, outside the timed call."""
    return _apply(graph, row, [graph.input(inputs[0]), graph.constant(inputs[1])])


def _slide(graph: Graph, row: Row, inputs: list[Array]) -> str:
    """Weights are constant, and so packed ahead. The operators take channels first only."""
    x = graph.input(inputs[0])
    x = graph.node("Transpose", x, perm=(0, 3, 1, 2)) if row.channels_last else x
    window: dict[str, Any] = {
        "kernel_shape": [WINDOW_SIZE] * 2,
        "strides": [row.stride] * 2,
        "pads": [WINDOW_PADDING] * 4,
    }
    if row.op == "maxpool":
        z = graph.node("MaxPool", x, **window)
    else:
        groups, order = (1, (3, 2, 0, 1)) if row.op == "conv" else (inputs[1].shape[2], (2, 3, 0, 1))
        z = graph.node("Conv", x, graph.constant(inputs[1].transpose(order).copy()), group=groups, **window)
    return graph.node("Transpose", z, perm=(0, 2, 3, 1)) if row.channels_last else z


def _top_k(graph: Graph, row: Row, inputs: list[Array]) -> str:
    count = graph.constant(np.array(inputs[0].shape[-1:], np.int64))
    return graph.node("TopK", graph.input(inputs[0]), count, largest=0, outputs=2, wanted=int(row.op == "argsort"))


def _deviations(graph: Graph, row: Row, array: Array) -> str:
    x = graph.input(array)
    return graph.node("Sub", x, graph.reduce("ReduceMean", x, row.axes, keepdims=True))


def _variance_by_mean(graph: Graph, row: Row, inputs: list[Array]) -> str:
    deviations = _deviations(graph, row, inputs[0])
    return graph.reduce("ReduceMean", graph.node("Mul", deviations, deviations), row.axes)


def _variance_by_sum_square(graph: Graph, row: Row, inputs: list[Array]) -> str:
    (x,) = inputs
    count = np.prod([x.shape[axis] for axis in row.axes or range(x.ndim)])
    total = graph.reduce("ReduceSumSquare", _deviations(graph, row, x), row.axes)
    return graph.node("Div", total, graph.constant(np.array(count, x.dtype)))
