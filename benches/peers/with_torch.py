"""PyTorch in eager mode, on tensors that share the row's arrays."""

from functools import partial
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from benches.arrays import Array
from benches.peers import Form, Forms, Settings, require_threads
from benches.rows import DRAWS, WINDOW_PADDING, WINDOW_SIZE, WINDOWS, Row
from benches.suites import suite_forms


class PyTorch:
    def __init__(self, settings: Settings) -> None:
        torch.set_num_threads(settings.threads)
        require_threads("PyTorch", torch.get_num_threads(), settings.threads)
        # Never left: the process does nothing else, and calls skip autograd's bookkeeping.
        self._inference_mode = torch.inference_mode()
        self._inference_mode.__enter__()

    def describe(self) -> str:
        blas = ", MKL" if torch.backends.mkl.is_available() else ""
        return f"{torch.__version__} ({torch.backends.cpu.get_cpu_capability()} kernels{blas})"

    def forms(self, row: Row, inputs: list[Array], output: Array) -> Forms:
        tensors, out = [_share(array) for array in inputs], _share(output)
        if row.group.suite:
            return suite_forms("torch", row, tensors, out)
        x = tensors[0]
        match row.op:
            case "add":
                return _add_forms(row, x, tensors[1], out)
            case "copy":
                return {"copy_": Form(partial(out.copy_, x))}
            case "sum":
                return {"sum": Form(partial(torch.sum, x, row.axes, dtype=x.dtype, out=out))}
            case "max":
                forms = {"amax": Form(partial(torch.amax, x, row.axes or (), out=out))}
                return forms if row.axes else forms | {"max": Form(partial(torch.max, x), np.asarray)}
            case "argmax":
                searched, axis = (x, row.axes[0]) if row.axes else (x.reshape(-1), 0)
                values = torch.empty(out.shape, dtype=x.dtype)
                return {
                    "argmax": Form(partial(torch.argmax, searched, axis, out=out)),
                    "max": Form(partial(torch.max, searched, axis, out=(values, out))),
                }
            case "var":
                return {
                    "var": Form(partial(torch.var, x, row.axes, correction=0, out=out)),
                    "two passes": Form(partial(_two_pass_variance, x, row.axes, torch.empty_like(x), out)),
                }
            case "norm2":
                return {"vector_norm": Form(partial(torch.linalg.vector_norm, x, dim=row.axes, out=out))}
            case "softmax":
                return {"softmax": Form(partial(torch.softmax, x, row.axes[0] if row.axes else -1, out=out))}
            case "sort":
                return {"sort": Form(partial(torch.sort, x, out=(out, torch.empty(x.shape, dtype=torch.int64))))}
            case "argsort":
                return {"sort": Form(partial(torch.sort, x, out=(torch.empty_like(x), out)))}
            case op if op in DRAWS:
                return {}
            case op if op in WINDOWS:
                return {op: _window_form(row, *tensors)}
            case "matmul":
                return _matmul_forms(x, tensors[1], out)
        return {row.op: Form(partial(getattr(torch, row.op), *tensors, out=out))}


def _share(array: Array) -> Tensor:
    if array.dtype.name == "bfloat16":
        return torch.from_numpy(array.view(np.int16)).view(torch.bfloat16)
    return torch.from_numpy(array)


def _add_forms(row: Row, x: Tensor, y: Tensor, out: Tensor) -> Forms:
    if row.in_place:
        return {"add_": Form(partial(x.add_, y))}
    forms = {"add": Form(partial(torch.add, x, y, out=out))}
    if row.operands[1].order != row.output_order:
        # `copy_` transposes in tiles, which `add` does not.
        forms["copy_, add_"] = Form(lambda: out.copy_(y).add_(x))
    return forms


def _window_form(row: Row, x: Tensor, weights: Tensor | None = None) -> Form:
    x = x.permute(0, 3, 1, 2) if row.channels_last else x

    def result(z: Any) -> Array:
        return np.asarray(z.permute(0, 2, 3, 1) if row.channels_last else z)

    if weights is None:
        return Form(partial(functional.max_pool2d, x, WINDOW_SIZE, row.stride, WINDOW_PADDING), result)
    groups, order = (1, (3, 2, 0, 1)) if row.op == "conv" else (x.shape[1], (2, 3, 0, 1))
    layout = torch.channels_last if row.channels_last else torch.contiguous_format
    weights = weights.permute(order).clone(memory_format=layout)
    return Form(partial(functional.conv2d, x, weights, None, row.stride, WINDOW_PADDING, 1, groups), result)


def _two_pass_variance(x: Tensor, axes: tuple[int, ...] | None, scratch: Tensor, out: Tensor) -> None:
    torch.sub(x, x.mean(axes, keepdim=True), out=scratch)
    torch.mean(scratch.square_(), axes, out=out)


def _matmul_forms(a: Tensor, b: Tensor, out: Tensor) -> Forms:
    if a.ndim == 3:
        return {"bmm": Form(partial(torch.bmm, a, b, out=out))}
    forms = {"mm": Form(partial(torch.mm, a, b, out=out))}
    if a.shape[0] == 1:
        forms["mv"] = Form(partial(torch.mv, b.t(), a[0], out=out[0]))
    elif b.shape[1] == 1:
        forms["mv"] = Form(partial(torch.mv, a, b[:, 0], out=out[:, 0]))
    return forms
