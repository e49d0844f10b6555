"""The layers' rows that ONNX has an operator for. It has no gradients."""

from benches.arrays import Array
from benches.layers import EPSILON, window_size
from benches.peers.onnx_graph import Graph, Recipe
from benches.rows import Row

ONNX_LAYERS = {
    "layer_norm": "LayerNormalization",
    "batchnorm": "BatchNormalization",
    "conv2d": "Conv",
}


def _recipe(graph: Graph, row: Row, inputs: list[Array]) -> str:
    """Parameters are constant, and so packed ahead. The operators take channels first only."""
    x, parameters, operator = graph.input(inputs[0]), inputs[1:], ONNX_LAYERS[row.op]
    x = graph.node("Transpose", x, perm=(0, 3, 1, 2)) if row.channels_last else x
    if row.op == "conv2d":
        weights = graph.constant(parameters[0].transpose(3, 2, 0, 1).copy())
        z = graph.node(operator, x, weights, strides=[row.stride] * 2, pads=[window_size(row) // 2] * 4)
    else:
        # The gain and the bias come before the statistics.
        z = graph.node(operator, x, *map(graph.constant, parameters[-2:] + parameters[:-2]), epsilon=EPSILON)
    return graph.node("Transpose", z, perm=(0, 2, 3, 1)) if row.channels_last else z


def forms(row: Row) -> dict[str, Recipe]:
    return {ONNX_LAYERS[row.op]: _recipe} if row.op in ONNX_LAYERS else {}
