"""The catalogue's rows in PyTorch."""

from functools import partial
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from benches.arrays import Array
from benches.catalogue import BINS, MARGIN, REPEATS, TOP
from benches.peers import Form, Forms
from benches.rows import Row


def forms(row: Row, inputs: list[Tensor], out: Tensor) -> Forms:
    x, axis = inputs[0], row.axes[0] if row.axes else 0
    match row.op:
        case "concat":
            return {"cat": Form(partial(torch.cat, inputs, axis, out=out))}
        case "stack":
            return {"stack": Form(partial(torch.stack, inputs, out=out))}
        case "tile":
            return {"copy_": Form(partial(out.view(REPEATS, len(x), REPEATS, -1).copy_, x[:, None]))}
        case "pad":
            return {
                "pad": Form(partial(functional.pad, x, [MARGIN] * 4), np.asarray),
                "slices": Form(partial(_pad, x, out)),
            }
        case "strided_slice":
            return {"copy_": Form(partial(out.copy_, x[::2, 1::2]))}
        case "reverse":
            return {"flip": Form(partial(x.flip, 1), np.asarray)}
        case "gather":
            forms = {"index_select": Form(partial(torch.index_select, x, 0, inputs[1], out=out))}
            return forms | {"take": Form(partial(torch.take, *inputs, out=out))} if x.ndim == 1 else forms
        case "scatter_add":
            return _scatter_forms(*inputs)
        case "select":
            return {"where": Form(partial(torch.where, *inputs, out=out))}
        case "onehot":
            return {"zero_, scatter_": Form(lambda: out.zero_().scatter_(1, x[:, None], 1))}
        case "cumsum":
            return {"cumsum": Form(partial(torch.cumsum, x, axis, out=out))}
        case "top_k":
            return {"topk": Form(partial(torch.topk, x, TOP, out=(out, torch.empty(out.shape, dtype=torch.int64))))}
        case "unique":
            return {"unique": Form(partial(torch.unique, x, sorted=False, return_inverse=True), partial(_part, 0))}
        case "segment_sum":
            return {
                f"zero_, {name}": Form(partial(_after_zeroing, out, form))
                for name, form in _scatter_forms(out, inputs[1], x).items()
            }
        case "histogram_fixed_width":
            return {"histc": Form(partial(torch.histc, x, BINS, 0, 1), np.asarray)}
        case "qr" | "svd":
            return {row.op: Form(partial(getattr(torch.linalg, row.op), x), partial(_part, 1))}
    return {row.op: Form(partial(getattr(torch.linalg, row.op), *inputs), np.asarray)}


def _part(index: int, results: Any) -> Array:
    return np.asarray(results[index])


def _pad(x: Tensor, out: Tensor) -> None:
    out[MARGIN:-MARGIN, MARGIN:-MARGIN] = x
    out[:MARGIN] = out[-MARGIN:] = out[:, :MARGIN] = out[:, -MARGIN:] = 0


def _scatter_forms(target: Tensor, indices: Tensor, updates: Tensor) -> Forms:
    return {
        "index_add_": Form(partial(target.index_add_, 0, indices, updates)),
        "scatter_add_": Form(partial(target.scatter_add_, 0, indices[:, None].expand(updates.shape), updates)),
    }


def _after_zeroing(out: Tensor, form: Form) -> None:
    out.zero_()
    form.call()
