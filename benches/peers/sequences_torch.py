"""The rows of sequence models in PyTorch. Each function takes the output, and then the row's inputs."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from benches.peers import Form, Forms
from benches.rows import Row
from benches.sequences import BETA1, BETA2, EPSILON, HEADS, RATE, from_the_start


def _lstm(_out: Tensor, x: Tensor, input_weights: Tensor, recurrent_weights: Tensor, bias: Tensor) -> Forms:
    layer = torch.nn.LSTM(len(input_weights), len(recurrent_weights)).eval()
    for own, given in zip(layer.parameters(), (input_weights.T, recurrent_weights.T, bias, 0 * bias), strict=True):
        own.copy_(given)
    return {"LSTM": Form(lambda: layer(x)[0], np.asarray)}


def _attention(out: Tensor, *operands: Tensor) -> Forms:
    batch, features, steps = out.shape
    pairs = [(operands[at], operands[at + 3].flatten(0, 1)) for at in range(3)]
    output_weights = operands[6].T.contiguous().expand(batch, -1, -1)

    def fused() -> None:
        heads = (torch.bmm(x.mT, weights.T.expand(batch, -1, -1)).view(batch, steps, HEADS, -1) for x, weights in pairs)
        z = functional.scaled_dot_product_attention(*(each.transpose(1, 2) for each in heads))
        torch.bmm(output_weights, z.transpose(1, 2).reshape(batch, steps, -1).mT, out=out)

    def by_products() -> None:
        q, k, v = (torch.bmm(weights.expand(batch, -1, -1), x).view(batch, HEADS, -1, steps) for x, weights in pairs)
        weights = torch.softmax(q.mul_((features // HEADS) ** -0.5).mT @ k, -1)
        torch.bmm(output_weights, (v @ weights.mT).view(batch, -1, steps), out=out)

    return {"scaled_dot_product_attention": Form(fused), "products": Form(by_products)}


def _gelu(out: Tensor, x: Tensor) -> Forms:
    return {"gelu": Form(partial(torch.ops.aten.gelu.out, x, out=out))}


def _gelu_gradient(out: Tensor, x: Tensor, dz: Tensor) -> Forms:
    return {"gelu_backward": Form(partial(torch.ops.aten.gelu_backward.grad_input, dz, x, grad_input=out))}


def _adam(out: Tensor, gradient: Tensor, squares: Tensor, means: Tensor) -> Forms:
    """It takes the step from the parameters, so from zeros it gives minus the step."""
    settings: dict[str, Any] = {"lr": RATE, "beta1": BETA1, "beta2": BETA2, "eps": EPSILON, "weight_decay": 0.0}
    lists: tuple[list[Tensor], ...] = [out.zero_()], [gradient], [means], [squares], [], [torch.ones(())]
    call = partial(torch.ops.aten._fused_adam_, *lists, **settings, amsgrad=False, maximize=False)
    return {"fused": Form(call, lambda _: -np.asarray(out), from_the_start([out, squares, means], call))}


_FORMS: dict[str, Callable[..., Forms]] = {
    "lstmLayer": _lstm,
    "multi_head_dot_product_attention": _attention,
    "gelu": _gelu,
    "gelu_bp": _gelu_gradient,
    "adam_updater": _adam,
}


def forms(row: Row, inputs: list[Tensor], out: Tensor) -> Forms:
    return _FORMS[row.op](out, *inputs)
