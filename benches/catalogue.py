"""The rows that rearrange, index, scan, select and solve, and their answers."""

from dataclasses import replace
from typing import Any

import numpy as np

from benches.arrays import Array
from benches.rows import CATALOGUE, M, Operand, Row, Shape

REPEATS = 4
MARGIN = 2
CLASSES = 128
TOP = 10
DISTINCT = 1000
BINS = 256
SOLVERS = frozenset({"solve", "cholesky", "qr", "svd"})


def _row(name: str, op: str, *operands: Operand, gives: Shape | None = None, **others: Any) -> Row:
    return Row(name, CATALOGUE, op, operands, given_shape=gives, **others)


def _indices(count: int, limit: int) -> Operand:
    return Operand((count,), "int64", span=(0, limit - 0.5))


def _decompositions(dtype: str, label: str) -> list[Row]:
    general, positive = (Operand((512, 512), dtype, structure=structure) for structure in (None, "positive definite"))
    rows = [
        _row("solve", "solve", positive, Operand((512, 1), dtype), gives=(512, 1)),
        _row("Cholesky", "cholesky", positive),
        _row("QR", "qr", general),
        _row("SVD", "svd", general, gives=(512,)),
    ]
    return [replace(row, name=f"{row.name} 512²{label}, one thread", one_thread=True, scored=False) for row in rows]


_QUARTER, _WIDE, _ROWS = Operand((1024, 512)), Operand((1024, 2048), span=None), Operand((32768, 64))

ROWS = (
    _row("concat 4x(1024,512), axis 0", "concat", *[_QUARTER] * 4, axes=(0,), gives=(4096, 512)),
    _row("concat 4x(1024,512), axis 1", "concat", *[_QUARTER] * 4, axes=(1,), gives=(1024, 2048)),
    _row("stack 4x(1024,512)", "stack", *[_QUARTER] * 4, gives=(4, 1024, 512)),
    _row("tile (256,512) 4x4", "tile", Operand((256, 512)), gives=(256 * REPEATS, 512 * REPEATS)),
    _row("pad (1024,2048) by 2", "pad", _WIDE, gives=(1024 + 2 * MARGIN, 2048 + 2 * MARGIN)),
    _row("slice 2048² [::2, 1::2]", "strided_slice", Operand((2048, 2048)), gives=(1024, 1024)),
    _row("reverse (1024,2048), axis 1", "reverse", _WIDE),
    _row(
        "gather 32K rows of (100000,64)", "gather", Operand((100_000, 64)), _indices(32768, 100_000), gives=(32768, 64)
    ),
    _row("gather 1M elements of 1M", "gather", Operand((M,)), _indices(M, M)),
    _row(
        "scatter-add 32K rows to (10000,64)",
        "scatter_add",
        Operand((10_000, 64)),
        _indices(32768, 10_000),
        _ROWS,
        in_place=True,
    ),
    _row("where 2M", "select", Operand((2 * M,), "bool"), Operand((2 * M,)), Operand((2 * M,)), cast_to="float32"),
    _row("one-hot 16K x 128", "onehot", _indices(16384, CLASSES), gives=(16384, CLASSES), cast_to="float32"),
    *(_row(f"cumsum (1024,2048), axis {axis}", "cumsum", _WIDE, axes=(axis,)) for axis in (0, 1)),
    _row("top 10 of (1024,2048)", "top_k", _WIDE, gives=(1024, TOP)),
    _row("unique 1M int64, with inverse", "unique", _indices(M, DISTINCT), gives=(DISTINCT,)),
    _row(
        "segment sum (32768,64) to 1000",
        "segment_sum",
        _ROWS,
        replace(_indices(32768, DISTINCT), structure="sorted"),
        gives=(DISTINCT, 64),
    ),
    _row("histogram 1M, 256 bins", "histogram_fixed_width", Operand((M,), span=(0, 1)), gives=(BINS,), cast_to="int64"),
    _row(
        "solve 4096x16²",
        "solve",
        Operand((4096, 16, 16), structure="positive definite"),
        Operand((4096, 16, 1)),
        gives=(4096, 16, 1),
    ),
    *_decompositions("float32", ""),
    *_decompositions("float64", " f64"),
)


def _added_at(base: Array, indices: Array, updates: Array) -> Array:
    np.add.at(base, indices.astype(int), updates)
    return base


def answer(row: Row, inputs: list[Array]) -> Any:
    """From float64 inputs. Of several results, this is R, the singular values, or the values."""
    x, axis = inputs[0], row.axes[0] if row.axes else 0
    return {
        "concat": lambda: np.concatenate(inputs, axis),
        "stack": lambda: np.stack(inputs),
        "tile": lambda: np.tile(x, (REPEATS, REPEATS)),
        "pad": lambda: np.pad(x, MARGIN),
        "strided_slice": lambda: x[::2, 1::2],
        "reverse": lambda: x[:, ::-1],
        "gather": lambda: x[inputs[1].astype(int)],
        "scatter_add": lambda: _added_at(*inputs),
        "select": lambda: np.where(x, inputs[1], inputs[2]),
        "onehot": lambda: x[:, None] == np.arange(CLASSES),
        "cumsum": lambda: x.cumsum(axis),
        "top_k": lambda: np.sort(x)[:, : -TOP - 1 : -1],
        "unique": lambda: np.unique(x),
        "segment_sum": lambda: _added_at(np.zeros(row.output_shape), inputs[1], x),
        "histogram_fixed_width": lambda: np.bincount((x * BINS).astype(int)),
        "solve": lambda: np.linalg.solve(x, inputs[1]),
        "cholesky": lambda: np.linalg.cholesky(x),
        "qr": lambda: np.linalg.qr(x, "r"),
        "svd": lambda: np.linalg.svd(x, compute_uv=False),
    }[row.op]()  # type: ignore[no-untyped-call]


def comparable(row: Row, result: Array) -> Any:
    """Without what each library may choose: the order of distinct values, and the signs of R's rows."""
    return np.sort(result) if row.op == "unique" else np.abs(result) if row.op == "qr" else result
