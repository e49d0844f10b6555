"""The rows of classifiers and resizing in PyTorch. A gradient may use the log-softmax that the forward pass kept."""

from collections.abc import Callable
from functools import partial

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from benches.classifiers import SPARSE
from benches.peers import Form, Forms

aten = torch.ops.aten


def _log_softmax_backward(out: Tensor, x: Tensor, dz: Tensor) -> Forms:
    return {"backward": Form(partial(torch._log_softmax_backward_data, dz, x.log_softmax(1), 1, x.dtype, out=out))}


def _entropy(out: Tensor, x: Tensor, _weight: Tensor, labels: Tensor) -> Forms:
    spare = torch.empty_like(x)
    return {
        "cross_entropy": Form(partial(functional.cross_entropy, x, labels, reduction="none"), np.asarray),
        "steps": Form(lambda: torch.sum(torch.log_softmax(x, 1, out=spare).mul_(labels), 1, True, out=out).neg_()),
    }


def _entropy_backward(out: Tensor, x: Tensor, _weight: Tensor, labels: Tensor) -> Forms:
    kept, spare = x.log_softmax(1), torch.empty_like(x)

    def both_gradients() -> None:
        torch._log_softmax_backward_data(torch.neg(labels, out=spare), kept, 1, x.dtype, out=out)
        torch.neg(kept, out=spare)

    return {"backward": Form(both_gradients)}


def _sparse_entropy(_out: Tensor, labels: Tensor, x: Tensor) -> Forms:
    spare, loss = torch.empty_like(x), partial(functional.nll_loss, target=labels, reduction="none")
    return {
        "cross_entropy": Form(partial(functional.cross_entropy, x, labels, reduction="none"), np.asarray),
        "steps": Form(lambda: loss(torch.log_softmax(x, 1, out=spare)), np.asarray),
    }


def _sparse_entropy_backward(out: Tensor, labels: Tensor, x: Tensor) -> Forms:
    kept, less = x.log_softmax(1), torch.full((len(x), 1), -1.0)
    return {
        "exp": Form(lambda: torch.exp(kept, out=out).scatter_add_(1, labels[:, None], less)),
        "softmax": Form(lambda: torch.softmax(x, 1, out=out).scatter_add_(1, labels[:, None], less)),
    }


def _resize(out: Tensor, x: Tensor) -> Forms:
    return {"upsample": Form(partial(aten.upsample_bilinear2d.out, x, out.shape[2:], False, out=out))}


# Each takes the output, and then the row's inputs.
CLASSIFIER_FORMS: dict[str, Callable[..., Forms]] = {
    "log_softmax": lambda out, x: {"log_softmax": Form(partial(torch.log_softmax, x, 1, out=out))},
    "log_softmax_bp": _log_softmax_backward,
    "softmax_cross_entropy_loss": _entropy,
    "softmax_cross_entropy_loss_grad": _entropy_backward,
    SPARSE: _sparse_entropy,
    f"{SPARSE}_grad": _sparse_entropy_backward,
    "resize": _resize,
    "resize_bilinear": lambda out, x: _resize(out.permute(0, 3, 1, 2), x.permute(0, 3, 1, 2)),
}
