"""A small ONNX graph, run through IO binding on a row's own arrays."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import onnxruntime
from onnx import NodeProto, TensorProto, helper, numpy_helper

from benches.arrays import Array
from benches.peers import Form
from benches.rows import Row

OPSET = 21
IR_VERSION = 10


def element_type(array: Array) -> int:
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
            helper.make_tensor_value_info(name, element_type(array), array.shape)
            for name, array in (*self._inputs.items(), (output_name, output))
        ]
        graph = helper.make_graph(self._nodes, "row", declared[:-1], declared[-1:], self._constants)
        model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", OPSET)], ir_version=IR_VERSION)
        options = onnxruntime.SessionOptions()
        options.use_per_session_threads = False
        session = onnxruntime.InferenceSession(model.SerializeToString(), options, ["CPUExecutionProvider"])
        binding = session.io_binding()
        for name, array in self._inputs.items():
            binding.bind_input(name, "cpu", 0, element_type(array), array.shape, array.ctypes.data)
        binding.bind_output(output_name, "cpu", 0, element_type(output), output.shape, output.ctypes.data)
        return Form(partial(session.run_with_iobinding, binding))


Recipe = Callable[[Graph, Row, list[Array]], str]
