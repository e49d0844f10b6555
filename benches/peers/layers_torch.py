"""The layers' rows in PyTorch. A backward row is given what its forward pass would have saved, which ndops is not."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from benches.arrays import Array
from benches.layers import EPSILON, window_size
from benches.peers import Form, Forms
from benches.rows import Row

aten = torch.ops.aten


def forms(row: Row, inputs: list[Tensor], out: Tensor) -> Forms:
    if row.channels_last:
        inputs, out = list(inputs), out.permute(0, 3, 1, 2)
        for images in (0, -1) if row.op.endswith("_bp") else (0,):
            inputs[images] = inputs[images].permute(0, 3, 1, 2)

    def result(returned: Any) -> Array:
        first = returned[0] if isinstance(returned, tuple) else returned
        return np.asarray(first.permute(0, 2, 3, 1) if row.channels_last else first)

    make = _normalisation if "norm" in row.op else _pooling if "pool" in row.op else _convolution
    return {row.op: Form(make(row, out, *inputs), result)}


def _normalisation(row: Row, out: Tensor, x: Tensor, *others: Tensor) -> Callable[[], object]:
    if row.op == "layer_norm":
        return partial(functional.layer_norm, x, x.shape[1:], *others, EPSILON)
    if row.op == "layer_norm_bp":
        gain, bias, dz = others
        _, *saved = aten.native_layer_norm(x, x.shape[1:], gain, bias, EPSILON)
        return partial(aten.native_layer_norm_backward, dz, x, x.shape[1:], *saved, gain, bias, [True] * 3)
    outputs = (out, torch.empty(0), torch.empty(0))
    if row.op == "fused_batch_norm":
        return partial(torch.native_batch_norm, x, *others, None, None, True, 0.0, EPSILON, out=outputs)
    mean, variance, gain, bias = others[:4]
    if row.op == "batchnorm":
        return partial(torch.native_batch_norm, x, gain, bias, mean, variance, False, 0.0, EPSILON, out=outputs)
    saved = [mean, torch.rsqrt(variance + EPSILON)]
    return partial(aten.native_batch_norm_backward, others[4], x, gain, None, None, *saved, True, EPSILON, [True] * 3)


def _geometry(row: Row) -> list[list[int]]:
    return [[each] * 2 for each in (window_size(row), row.stride, window_size(row) // 2)]


def _pooling(row: Row, out: Tensor, x: Tensor, dz: Tensor) -> Callable[[], object]:
    if row.op == "avgpool2d_bp":
        return partial(aten.avg_pool2d_backward.grad_input, dz, x, *_geometry(row), False, True, None, grad_input=out)
    _, positions = aten.max_pool2d_with_indices(x, *_geometry(row))
    backward = aten.max_pool2d_with_indices_backward.grad_input
    return partial(backward, dz, x, *_geometry(row), [1, 1], False, positions, grad_input=out)


def _convolution(row: Row, _out: Tensor, x: Tensor, weights: Tensor, dz: Tensor | None = None) -> Callable[[], object]:
    groups, order = (1, (3, 2, 0, 1)) if row.op.startswith("conv") else (x.shape[1], (2, 3, 0, 1))
    layout = torch.channels_last if row.channels_last else torch.contiguous_format
    operands = (x, weights.permute(order).clone(memory_format=layout), None, *_geometry(row)[1:], [1, 1])
    if dz is None:
        return partial(aten.convolution, *operands, False, [0, 0], groups)
    return partial(aten.convolution_backward, dz, *operands, False, [0, 0], groups, [True, True, False])
