"""The catalogue's rows in NumPy and SciPy."""

from functools import partial
from operator import itemgetter
from typing import Any

import numpy as np
import scipy.sparse  # type: ignore[import-untyped]

from benches.arrays import Array
from benches.catalogue import BINS, CLASSES, MARGIN, REPEATS, TOP
from benches.peers import Form, Forms
from benches.rows import Row

_FIRST: Any = itemgetter(0)
_SECOND: Any = itemgetter(1)


def forms(row: Row, inputs: list[Array], out: Array) -> Forms:
    x, axis = inputs[0], row.axes[0] if row.axes else 0
    match row.op:
        case "concat":
            return {"concatenate": Form(partial(np.concatenate, inputs, axis, out))}
        case "stack":
            return {"stack": Form(partial(np.stack, inputs, 0, out))}
        case "tile":
            tiles = out.reshape(REPEATS, len(x), REPEATS, -1)
            return {"copyto": Form(partial(np.copyto, tiles, x[:, None]))}
        case "pad":
            return {"pad": Form(partial(np.pad, x, MARGIN), np.asarray), "slices": Form(partial(_pad, x, out))}
        case "strided_slice" | "reverse":
            return {"copyto": Form(partial(np.copyto, out, x[:, ::-1] if row.op == "reverse" else x[::2, 1::2]))}
        case "gather":
            # The default mode buffers `out`.
            return {mode: Form(partial(x.take, inputs[1], 0, out, mode)) for mode in ("raise", "clip")}
        case "scatter_add":
            return {"add.at": Form(partial(np.add.at, *inputs))}
        case "select":
            return {"where": Form(partial(np.where, *inputs), np.asarray)}
        case "onehot":
            identity = np.eye(CLASSES, dtype=out.dtype)
            return {"take": Form(partial(identity.take, x, 0, out, "clip")), "fill, put": Form(partial(_mark, x, out))}
        case "cumsum":
            return {"cumsum": Form(partial(x.cumsum, axis, out=out))}
        case "top_k":
            return {"argpartition": Form(partial(_top, x), _FIRST)}
        case "unique":
            return {"unique": Form(partial(np.unique, x, return_inverse=True), _FIRST)}
        case "segment_sum":
            return {
                "reduceat": Form(lambda: np.add.reduceat(x, inputs[1].searchsorted(np.arange(len(out))), 0, out=out)),
                "sparse product": Form(partial(_sum_by_product, x, inputs[1]), np.asarray),
            }
        case "histogram_fixed_width":
            return {
                "histogram": Form(partial(np.histogram, x, BINS, (0, 1)), _FIRST),
                "bincount": Form(lambda: np.bincount((x * BINS).astype(np.intp)), np.asarray),
            }
        case "qr" | "svd":
            return {row.op: Form(partial(getattr(np.linalg, row.op), x), _SECOND)}
    return {row.op: Form(partial(getattr(np.linalg, row.op), *inputs), np.asarray)}


def _pad(x: Array, out: Array) -> None:
    out[MARGIN:-MARGIN, MARGIN:-MARGIN] = x
    out[:MARGIN] = out[-MARGIN:] = out[:, :MARGIN] = out[:, -MARGIN:] = 0


def _mark(indices: Array, out: Array) -> None:
    out.fill(0)
    np.put_along_axis(out, indices[:, None], 1, 1)


def _top(x: Array) -> tuple[Array, Array]:
    positions = x.argpartition(-TOP)[:, -TOP:]
    positions = np.take_along_axis(positions, np.take_along_axis(x, positions, 1).argsort()[:, ::-1], 1)
    return np.take_along_axis(x, positions, 1), positions


def _sum_by_product(x: Array, ids: Array) -> Any:
    return scipy.sparse.csc_array((np.ones(len(ids), x.dtype), ids, np.arange(len(ids) + 1))) @ x
