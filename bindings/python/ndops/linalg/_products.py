"""Powers and chains of matrices, and the products and views that the Array API standard puts here."""

import operator
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from .. import _ufuncs
from .._array import adopt, as_array, ndarray
from .._calls import allocate, assign, deliver
from .._dispatch import describing, native
from .._functions import products
from .._functions.creation import eye
from ._equations import inv
from ._operands import stack

__all__ = [
    "cross", "diagonal", "matmul", "matrix_power", "matrix_transpose", "multi_dot", "outer", "tensordot", "trace",
    "vecdot",
]  # fmt: skip

diagonal = describing("linalg.diagonal")
matrix_transpose = describing("linalg.matrix_transpose")


@native
def matmul(x1: Any, x2: Any, /) -> Any:
    return deliver(as_array(x1) @ as_array(x2))


@native
def vecdot(x1: Any, x2: Any, /, *, axis: int = -1) -> Any:
    x, y = (adopt(np.moveaxis(as_array(each)._view, axis, -1)) for each in (x1, x2))
    return deliver(as_array(_ufuncs.vecdot(x, y)))


@native
def tensordot(x1: Any, x2: Any, /, *, axes: Any = 2) -> ndarray:
    return products.tensordot(as_array(x1), as_array(x2), axes)


@native
def outer(x1: Any, x2: Any, /) -> Any:
    x, y = as_array(x1), as_array(x2)
    if x.ndim != 1 or y.ndim != 1:
        raise ValueError(f"Input arrays must be one-dimensional, but they have shapes {x.shape} and {y.shape}")
    return products.outer(x, y)


@native
def cross(x1: Any, x2: Any, /, *, axis: int = -1) -> ndarray:
    x, y = as_array(x1), as_array(x2)
    if x.shape[axis] != 3 or y.shape[axis] != 3:
        raise ValueError(f"the vectors have lengths {x.shape[axis]} and {y.shape[axis]}; each must be 3")
    return products.cross(x, y, axis=axis)


@native
def trace(x: Any, /, *, offset: int = 0, dtype: DTypeLike | None = None) -> Any:
    return as_array(x).diagonal(offset, -2, -1).sum(-1, dtype)


@native
def matrix_power(a: Any, n: int) -> ndarray:
    x, exponent = stack(a, square=True), operator.index(n)
    if exponent == 0:
        return assign(allocate(x.shape, x.dtype), eye(x.shape[-1], dtype=x.dtype))
    power = base = inv(x) if exponent < 0 else x
    for bit in f"{abs(exponent):b}"[1:]:
        power = power @ power @ base if bit == "1" else power @ power
    return power


def _cheapest_product(matrices: list[ndarray]) -> ndarray:
    """Brackets the chain so that it takes the fewest multiplications."""
    count, sizes = len(matrices), [len(each) for each in matrices] + [matrices[-1].shape[1]]
    # For each run of matrices: its least cost, and where to split it for that.
    best = {(start, start + 1): (0, start) for start in range(count)}
    for width in range(2, count + 1):
        for start, stop in enumerate(range(width, count + 1)):
            best[start, stop] = min(
                (best[start, split][0] + best[split, stop][0] + sizes[start] * sizes[split] * sizes[stop], split)
                for split in range(start + 1, stop)
            )

    def product(start: int, stop: int) -> ndarray:
        split = best[start, stop][1]
        return matrices[start] if stop == start + 1 else product(start, split) @ product(split, stop)

    return product(0, count)


@native
def multi_dot(arrays: Iterable[Any], *, out: Any = None) -> Any:
    factors = [as_array(each) for each in arrays]
    if len(factors) < 2:
        raise ValueError("Expecting at least two arrays.")
    first, *middle, last = factors
    if not middle:
        return products.dot(first, last, out)
    matrices = [first[None] if first.ndim == 1 else first, *middle, last[:, None] if last.ndim == 1 else last]
    if any(each.ndim != 2 for each in matrices):
        shapes = " ".join(str(each.shape) for each in factors)
        raise np.linalg.LinAlgError(f"the shapes are {shapes}; all must be matrices, or at the ends vectors")
    return deliver(_cheapest_product(matrices).reshape(first.shape[:-1] + last.shape[1:]), out)
