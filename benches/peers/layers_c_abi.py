"""The layers' rows as custom ops."""

import numpy as np

from benches.arrays import Array, aligned_empty
from benches.layers import EPSILON, window_size
from benches.peers import Form, Forms
from benches.rows import Row
from driver import Arguments, Library, custom


def _arguments(row: Row) -> Arguments:
    match row.op.removesuffix("_bp"):
        case "layer_norm":
            return Arguments(t=[EPSILON], i=[1])
        case "fused_batch_norm":
            return Arguments(t=[EPSILON], i=[int(not row.channels_last), 1])
        case "batchnorm":
            return Arguments(t=[EPSILON], i=[1, 1, 3 if row.channels_last else 1])
    size = window_size(row)
    geometry = [each for each in (size, row.stride, size // 2, 1) for _ in range(2)]
    counts_padding = [1] if "pool" in row.op else []
    return Arguments(i=[*geometry, 0, *counts_padding, int(row.channels_last)])


def forms(row: Row, library: Library, inputs: list[Array], output: Array) -> Forms:
    arguments = _arguments(row)
    _, *others = custom.infer(library, row.op, inputs, arguments)
    outputs = [output, *(aligned_empty(each.shape, np.dtype(each.dtype).name, "C") for each in others)]
    return {"custom op": Form.of(custom.prepare(library, row.op, inputs, outputs, arguments))}
