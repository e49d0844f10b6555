"""ONNX Runtime: a small optimised graph a row, run through IO binding on the row's own arrays."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import onnxruntime
from onnx import NodeProto, TensorProto, helper, numpy_helper
from onnxruntime.capi import onnxruntime_pybind11_state as errors

from benches.arrays import Array
from benches.peers import Form, Forms, Settings
from benches.rows import DRAWS, REDUCTIONS, WINDOW_PADDING, WINDOW_SIZE, WINDOWS, Row

OPSET = 21
IR_VERSION = 10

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


def _element_type(array: Array) -> int:
    return int(helper.np_dtype_to_tensor_dtype(array.dtype))


class Graph:
    """Collects nodes. Each method returns the name of the value that it adds; the last node gives the output."""

    def __init__(self) -> None:
        self._nodes: list[NodeProto] = []
        self._constants: list[TensorProto] = []
        self._inputs: dict[str, Array] = {}

    def node(self, op_type: str, *inputs: str, outputs: int = 1, wanted: int = 0, **attributes: Any) -> str:
        names = [f"value{len(self._nodes)}_{index}" for index in range(outputs)]
        self._nodes.append(helper.make_node(op_type, inputs, names, **attributes))
        self._last_value = names[wanted]
        return self._last_value

    def constant(self, array: Array) -> str:
        name = f"constant{len(self._constants)}"
        self._constants.append(numpy_helper.from_array(array, name))
        return name

    def input(self, array: Array) -> str:
        if not array.flags.c_contiguous:
            # ONNX tensors have no strides.
            return self.node("Transpose", self.input(array.T))
        name = f"input{len(self._inputs)}"
        self._inputs[name] = array
        return name

    def reduce(self, op_type: str, value: str, axes: tuple[int, ...] | None, *, keepdims: bool = False) -> str:
        listed_axes = [self.constant(np.array(axes, np.int64))] if axes else []
        return self.node(op_type, value, *listed_axes, keepdims=int(keepdims))

    def bind(self, output: Array) -> Form:
        output_name = self._last_value
        declared = [
            helper.make_tensor_value_info(name, _element_type(array), array.shape)
            for name, array in (*self._inputs.items(), (output_name, output))
        ]
        graph = helper.make_graph(self._nodes, "row", declared[:-1], declared[-1:], self._constants)
        model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", OPSET)], ir_version=IR_VERSION)
        options = onnxruntime.SessionOptions()
        options.use_per_session_threads = False
        session = onnxruntime.InferenceSession(model.SerializeToString(), options, ["CPUExecutionProvider"])
        binding = session.io_binding()
        for name, array in self._inputs.items():
            binding.bind_input(name, "cpu", 0, _element_type(array), array.shape, array.ctypes.data)
        binding.bind_output(output_name, "cpu", 0, _element_type(output), output.shape, output.ctypes.data)
        return Form(partial(session.run_with_iobinding, binding))


Recipe = Callable[[Graph, Row, list[Array]], str]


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
    return graph.node("Cast", _apply(graph, row, widened), to=_element_type(inputs[0]))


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
