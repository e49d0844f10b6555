"""The rows on codes and on embedding tables, and their answers."""

from dataclasses import replace
from typing import Any

import numpy as np

from benches.arrays import Array
from benches.rows import BAGS, CODING, INTEGER_PRODUCTS, M, Operand, Row, in_both_layouts, matmul
from benches.windows import slide

# Powers of two, so that the right codes do not depend on the precision of a library's rescaling.
X_SCALE, WEIGHTS_SCALE, Z_SCALE = 2.0**-6, 2.0**-7, 2.0**-1
OFFSET = 128
"""Of every uint8 array. The int8 weights have none."""

WIDTH = 64
BAG_COUNT, BAG_SIZE = 16384, 64
BITS = {"8-bit rows": 8, "4-bit rows": 4}


def _in_codes(twin: Row) -> Row:
    x, weights = twin.operands
    # Without VNNI the peers' sums saturate, and so are wrong, unless the weights keep to seven bits.
    codes = Operand(x.shape, "uint8", span=(0, 256)), Operand(weights.shape, "int8", span=(-64, 64))
    return replace(twin, name=f"int8 {twin.name}", group=INTEGER_PRODUCTS, operands=codes, scored=True, twin=twin.name)


def _bags(label: str, table: Operand) -> Row:
    rows = table.shape[0]
    indices = Operand((BAG_COUNT * BAG_SIZE,), "int64", span=(0, rows - 0.5))
    name = f"embedding bag {label}, 1M of {rows // M}M rows"
    return Row(name, BAGS, "embedding_bag", (table, indices), cast_to="float32", given_shape=(BAG_COUNT, WIDTH))


_FLOAT_PRODUCT = replace(matmul("matmul 512", (512, 512), (512, 512)), scored=False)

ROWS = (
    _FLOAT_PRODUCT,
    _in_codes(_FLOAT_PRODUCT),
    _in_codes(in_both_layouts("conv", 8, 64, 56, outputs=64)[1]),
    _bags("f32", Operand((M, WIDTH))),
    _bags("8-bit", Operand((2 * M, WIDTH + 8), "uint8", span=(0, 256), structure="8-bit rows")),
    _bags("4-bit", Operand((4 * M, WIDTH // 2 + 4), "uint8", span=(0, 256), structure="4-bit rows")),
    Row("quantise 4M", CODING, "quantize", (Operand((4 * M,), span=(-2.5, 2.5)),), cast_to="uint8"),
    Row("dequantise 4M", CODING, "dequantize", (Operand((4 * M,), "uint8", span=(0, 256)),), cast_to="float32"),
)


def bag_starts() -> Array:
    return np.arange(BAG_COUNT) * BAG_SIZE


def table_bits(row: Row) -> int | None:
    return BITS.get(row.operands[0].structure or "")


def _decoded(rows: Array, bits: int | None) -> Any:
    if bits is None:
        return rows.astype(np.float64)
    codes, trailers = np.split(rows, [WIDTH * bits // 8], 1)
    scales, minima = trailers.copy().view(np.float32 if bits == 8 else np.float16).astype(np.float64).T[..., None]
    return (codes if bits == 8 else np.stack([codes & 15, codes >> 4], -1).reshape(-1, WIDTH)) * scales + minima


def answer(row: Row, inputs: list[Array]) -> Any:
    if row.op == "embedding_bag":
        return _decoded(inputs[0][inputs[1]], table_bits(row)).reshape(BAG_COUNT, BAG_SIZE, WIDTH).sum(1)
    x, *weights = (array.astype(np.float64) for array in inputs)
    if row.op == "quantize":
        return np.clip(np.rint(x / X_SCALE) + OFFSET, 0, 255)
    reals = (x - OFFSET) * X_SCALE
    if row.op == "dequantize":
        return reals
    sums = reals @ weights[0] if row.op == "matmul" else slide(row, reals, weights[0])
    return np.clip(np.floor(sums * WEIGHTS_SCALE / Z_SCALE + OFFSET + 0.5), 0, 255)
