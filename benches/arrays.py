"""A row's inputs and outputs. Every process builds the same values, in memory of the same alignment."""

import math
from typing import Any

import ml_dtypes
import numpy as np
from numpy.typing import NDArray

from benches.rows import Operand, Order, Row, Shape

Array = NDArray[Any]

PAGE_BYTES = 4096


def numpy_dtype(name: str) -> np.dtype[Any]:
    return np.dtype(ml_dtypes.bfloat16 if name == "bfloat16" else name)


def is_integer(dtype: str) -> bool:
    return "int" in dtype


def is_half(dtype: str) -> bool:
    return dtype in ("float16", "bfloat16")


def aligned_empty(shape: Shape, dtype: str, order: Order) -> Array:
    """Starts on a page, so that no contender gains or loses by split cache lines or by 4K aliasing."""
    size = math.prod(shape) * numpy_dtype(dtype).itemsize
    storage = np.empty(size + PAGE_BYTES, np.uint8)
    start = -storage.ctypes.data % PAGE_BYTES
    return storage[start : start + size].view(numpy_dtype(dtype)).reshape(shape, order=order)


def make_input(operand: Operand, seed: int) -> Array:
    generator = np.random.default_rng(seed)
    drawn: np.dtype[Any] = np.dtype("float64" if operand.dtype == "float64" else "float32")
    if operand.span is None:
        values = generator.standard_normal(operand.shape, drawn)
    else:
        low, high = operand.span
        values = generator.random(operand.shape, drawn)
        values *= high - low
        values += low
    if operand.dtype == "bool":
        values = values > 0
    if operand.structure == "sorted":
        values.sort()
    if operand.structure == "positive definite":
        values = values @ values.mT / operand.shape[-1] + np.eye(operand.shape[-1])
    array = aligned_empty(operand.shape, operand.dtype, operand.order)
    array[...] = values
    if operand.structure in ("8-bit rows", "4-bit rows"):
        trailers = generator.uniform((0.01, -1), (0.1, 0), (len(array), 2))
        stored = trailers.astype("float32" if operand.structure == "8-bit rows" else "float16").view(np.uint8)
        array[:, -stored.shape[1] :] = stored
    return array


def make_inputs(row: Row) -> list[Array]:
    return [make_input(operand, seed) for seed, operand in enumerate(row.operands)]


def make_output(row: Row, inputs: list[Array]) -> Array:
    return inputs[0] if row.in_place else aligned_empty(row.output_shape, row.output_dtype, row.output_order)


def reset_output(row: Row, output: Array) -> None:
    """Undoes earlier calls, so that a form which writes nothing cannot pass on another form's result."""
    if row.in_place:
        output[...] = make_inputs(row)[0]
    else:
        output[...] = np.array(-1).astype(output.dtype) if is_integer(row.output_dtype) else np.nan
