"""Short ways to write ONNX models, and to run them."""

import numpy as np
import onnxruntime
from onnx import helper, numpy_helper

from driver.graph import Graph

DOMAIN = "org.ndops"


def node(operator, inputs, outputs="y", **attributes):
    """The names are apart by spaces, and `_` leaves one out."""
    inputs, outputs = (["" if name == "_" else name for name in names.split()] for names in (inputs, outputs))
    return helper.make_node(operator, inputs, outputs, **attributes)


def model(nodes, inputs=None, constants=None, outputs="y", opset=21):
    """An input is an example, or the shape of a float32 one."""

    def declare(name, given):
        dtype, shape = (given.dtype, given.shape) if isinstance(given, np.ndarray) else (np.dtype("f4"), given)
        return helper.make_tensor_value_info(name, helper.np_dtype_to_tensor_dtype(dtype), shape)

    graph = helper.make_graph(
        nodes,
        "graph",
        [declare(*item) for item in (inputs or {}).items()],
        [helper.make_empty_tensor_value_info(name) for name in outputs.split()],
        [numpy_helper.from_array(np.asarray(value), name) for name, value in (constants or {}).items()],
    )
    opsets = [helper.make_opsetid("", opset)]
    opsets += [helper.make_opsetid(DOMAIN, 1)] * any(each.domain == DOMAIN for each in nodes)
    return helper.make_model(graph, opset_imports=opsets, ir_version=10)


def load(library, source, folder):
    """The graph of a model, or of a file's bytes."""
    path = folder / "model.onnx"
    path.unlink(missing_ok=True)
    path.write_bytes(source if isinstance(source, bytes) else source.SerializeToString())
    return Graph(library, path)


def run_elsewhere(source, inputs):
    """ONNX Runtime's results, with each node run as it is written."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = 1, 4
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    session = onnxruntime.InferenceSession(source.SerializeToString(), options, ["CPUExecutionProvider"])
    return session.run(None, {each.name: array for each, array in zip(source.graph.input, inputs, strict=True)})


def is_standard(source):
    return all(each.domain == "" for each in source.graph.node)
