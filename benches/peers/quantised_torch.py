"""The rows on codes and on embedding tables, in PyTorch. Weights are packed ahead, for each engine."""

import warnings
from functools import partial
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from benches.arrays import Array
from benches.peers import Form, Forms
from benches.quantised import OFFSET, WEIGHTS_SCALE, X_SCALE, Z_SCALE, bag_starts, table_bits
from benches.rows import WINDOW_PADDING, Row

warnings.filterwarnings("ignore", "torch.quantize_per_tensor")

ENGINES = ("fbgemm", "onednn")


def _codes(z: Any) -> Array:
    return np.asarray(z.int_repr())


def _layer(row: Row, engine: str, x: Tensor, weights: Tensor) -> Form:
    torch.backends.quantized.engine = engine
    ops, weights = torch.ops.quantized, torch._make_per_tensor_quantized_tensor(weights, WEIGHTS_SCALE, 0)
    if row.op == "matmul":
        return Form(partial(ops.linear, x, ops.linear_prepack(weights.t().contiguous()), Z_SCALE, OFFSET), _codes)
    geometry = [row.stride] * 2, [WINDOW_PADDING] * 2, [1, 1], 1
    packed = ops.conv2d_prepack(weights.permute(3, 2, 0, 1).contiguous(), None, *geometry)
    convolve = partial(ops.conv2d, x.permute(0, 3, 1, 2), packed, Z_SCALE, OFFSET)
    return Form(convolve, lambda z: _codes(z).transpose(0, 2, 3, 1))


def forms(row: Row, tensors: list[Tensor], _out: Tensor) -> Forms:
    if row.op == "embedding_bag":
        (table, indices), starts, bits = tensors, torch.from_numpy(bag_starts()), table_bits(row)
        if bits is None:
            return {row.op: Form(partial(functional.embedding_bag, indices, table, starts, mode="sum"), np.asarray)}
        name = f"embedding_bag_{'byte' if bits == 8 else '4bit'}_rowwise_offsets"
        return {name: Form(partial(getattr(torch.ops.quantized, name), table, indices, starts), np.asarray)}
    if row.op == "quantize":
        quantise = partial(torch.quantize_per_tensor, tensors[0], X_SCALE, OFFSET, torch.quint8)
        return {"quantize_per_tensor": Form(quantise, _codes)}
    x = torch._make_per_tensor_quantized_tensor(tensors[0], X_SCALE, OFFSET)
    if row.op == "dequantize":
        return {"dequantize": Form(x.dequantize, np.asarray)}
    return {engine: _layer(row, engine, x, tensors[1]) for engine in ENGINES}
