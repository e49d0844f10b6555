"""The rows on codes, in ONNX Runtime. Weights are constant, and so packed ahead."""

import numpy as np

from benches.arrays import Array
from benches.peers.onnx_graph import Graph, Recipe
from benches.quantised import OFFSET, WEIGHTS_SCALE, X_SCALE, Z_SCALE
from benches.rows import WINDOW_PADDING, Row

NODES = {
    "quantize": "QuantizeLinear",
    "dequantize": "DequantizeLinear",
    "matmul": "QLinearMatMul",
    "conv": "QLinearConv",
}


def _recipe(graph: Graph, row: Row, inputs: list[Array]) -> str:
    def coding(scale: float, offset: int, dtype: str) -> list[str]:
        return [graph.constant(np.array(scale, np.float32)), graph.constant(np.array(offset, dtype))]

    x, of_x = graph.input(inputs[0]), coding(X_SCALE, OFFSET, "uint8")
    if len(inputs) == 1:
        return graph.node(NODES[row.op], x, *of_x)
    others = [*coding(WEIGHTS_SCALE, 0, "int8"), *coding(Z_SCALE, OFFSET, "uint8")]
    if row.op == "matmul":
        return graph.node(NODES[row.op], x, *of_x, graph.constant(inputs[1]), *others)
    # The optimiser runs this operator with the channels last, and drops both transposes.
    x, weights = graph.node("Transpose", x, perm=(0, 3, 1, 2)), graph.constant(inputs[1].transpose(3, 2, 0, 1).copy())
    z = graph.node(NODES[row.op], x, *of_x, weights, *others, pads=[WINDOW_PADDING] * 4, strides=[row.stride] * 2)
    return graph.node("Transpose", z, perm=(0, 2, 3, 1))


def forms(row: Row) -> dict[str, Recipe]:
    return {NODES[row.op]: _recipe} if row.op in NODES else {}
