"""The catalogue's rows that ONNX has an operator for."""

import numpy as np

from benches.arrays import Array
from benches.catalogue import CLASSES, MARGIN, REPEATS, TOP
from benches.peers.onnx_graph import Graph, Recipe
from benches.rows import Row

ONNX_OPS = {
    "concat": "Concat",
    "stack": "Concat",
    "tile": "Tile",
    "pad": "Pad",
    "strided_slice": "Slice",
    "reverse": "Slice",
    "gather": "Gather",
    "scatter_add": "ScatterND",
    "select": "Where",
    "onehot": "OneHot",
    "cumsum": "CumSum",
    "top_k": "TopK",
    "unique": "Unique",
}
# The constant inputs that follow the row's own.
CONSTANTS: dict[str, list[object]] = {
    "tile": [[REPEATS] * 2],
    "pad": [[MARGIN] * 4],
    "strided_slice": [[0, 1], [2048, 2048], [0, 1], [2, 2]],
    "reverse": [[-1], [-(2**62)], [1], [-1]],
    "onehot": [CLASSES, np.array([0, 1], np.float32)],
    "top_k": [[TOP]],
}
ATTRIBUTES: dict[str, dict[str, int | str]] = {
    "scatter_add": {"reduction": "add"},
    "top_k": {"outputs": 2},
    "unique": {"outputs": 3, "sorted": 0},
}


def _recipe(graph: Graph, row: Row, inputs: list[Array]) -> str:
    axis = row.axes[0] if row.axes else 0
    if row.op == "stack":
        inputs = [array[None] for array in inputs]
    if row.op == "scatter_add":
        inputs = [inputs[0], inputs[1][:, None], inputs[2]]
    constants = [axis] if row.op == "cumsum" else CONSTANTS.get(row.op, [])
    values = [*map(graph.input, inputs), *(graph.constant(np.asarray(each)) for each in constants)]
    attributes = {"axis": axis} if ONNX_OPS[row.op] == "Concat" else ATTRIBUTES.get(row.op, {})
    return graph.node(ONNX_OPS[row.op], *values, **attributes)


def forms(row: Row) -> dict[str, Recipe]:
    return {ONNX_OPS[row.op]: _recipe} if row.op in ONNX_OPS else {}
