"""The rows of sequence models that ONNX Runtime can do. Weights are constant, and so packed ahead."""

import numpy as np

from benches.arrays import Array
from benches.peers.onnx_graph import Graph, Recipe
from benches.rows import Row
from benches.sequences import HEADS


def _lstm(graph: Graph, _row: Row, inputs: list[Array]) -> str:
    def reordered(columns: Array) -> Array:
        i, f, candidate, o = np.split(columns.T, 4)
        return np.concatenate([i, o, f, candidate])[None]

    input_weights, recurrent_weights, bias = map(reordered, inputs[1:])
    constants = map(graph.constant, (input_weights, recurrent_weights, np.hstack([bias, 0 * bias])))
    h = graph.node("LSTM", graph.input(inputs[0]), *constants, hidden_size=len(inputs[2]))
    return graph.node("Squeeze", h, graph.constant(np.array([1])))


def _fused_attention(graph: Graph, _row: Row, inputs: list[Array]) -> str:
    def projected(x: Array, weights: Array) -> str:
        rows = graph.node("Transpose", graph.input(x), perm=(0, 2, 1))
        return graph.node("MatMul", rows, graph.constant(weights.reshape(-1, x.shape[1]).T.copy()))

    heads = map(projected, inputs[:3], inputs[3:6])
    z = graph.node("MultiHeadAttention", *heads, num_heads=HEADS, domain="com.microsoft")
    return graph.node("Transpose", graph.node("MatMul", z, graph.constant(inputs[6])), perm=(0, 2, 1))


def _attention_by_products(graph: Graph, row: Row, inputs: list[Array]) -> str:
    batch, features, steps = row.output_shape

    def projected(x: Array, weights: Array) -> str:
        z = graph.node("MatMul", graph.constant(weights.reshape(-1, features)), graph.input(x))
        return graph.node("Reshape", z, graph.constant(np.array([batch, HEADS, -1, steps])))

    def flipped(value: str) -> str:
        return graph.node("Transpose", value, perm=(0, 1, 3, 2))

    q, k, v = map(projected, inputs[:3], (inputs[3] * (features // HEADS) ** -0.5, *inputs[4:6]))
    weights = graph.node("Softmax", graph.node("MatMul", flipped(q), k), axis=-1)
    z = graph.node("Reshape", graph.node("MatMul", v, flipped(weights)), graph.constant(np.array([batch, -1, steps])))
    return graph.node("MatMul", graph.constant(inputs[6].T.copy()), z)


_RECIPES: dict[str, dict[str, Recipe]] = {
    "lstmLayer": {"LSTM": _lstm},
    "multi_head_dot_product_attention": {"MultiHeadAttention": _fused_attention, "products": _attention_by_products},
    "gelu": {"Gelu": lambda graph, _row, inputs: graph.node("Gelu", graph.input(inputs[0]))},
}


def forms(row: Row) -> dict[str, Recipe]:
    return _RECIPES.get(row.op, {})
