"""The rows of classifiers and resizing that ONNX Runtime can do."""

from collections.abc import Callable

import numpy as np

from benches.arrays import Array
from benches.classifiers import SPARSE
from benches.peers.onnx_graph import Graph
from benches.rows import Row


def _log_softmax(graph: Graph, _row: Row, inputs: list[Array]) -> str:
    return graph.node("LogSoftmax", graph.input(inputs[0]))


def _entropy(graph: Graph, row: Row, inputs: list[Array]) -> str:
    terms = graph.node("Mul", _log_softmax(graph, row, inputs), graph.input(inputs[2]))
    return graph.node("Neg", graph.reduce("ReduceSum", terms, (1,), keepdims=True))


def _sparse_entropy(graph: Graph, row: Row, inputs: list[Array]) -> str:
    picked = graph.node("GatherElements", _log_softmax(graph, row, inputs[1:]), graph.input(inputs[0][:, None]), axis=1)
    return graph.node("Neg", graph.node("Squeeze", picked))


def _resize(graph: Graph, row: Row, inputs: list[Array]) -> str:
    return graph.node(
        "Resize", graph.input(inputs[0]), "", "", graph.constant(np.array(row.output_shape)), mode="linear"
    )


CLASSIFIER_RECIPES: dict[str, dict[str, Callable[[Graph, Row, list[Array]], str]]] = {
    "log_softmax": {"LogSoftmax": _log_softmax},
    "softmax_cross_entropy_loss": {"LogSoftmax": _entropy},
    SPARSE: {"LogSoftmax": _sparse_entropy},
    "resize": {"Resize": _resize},
    "resize_bilinear": {"Resize": _resize},
}
