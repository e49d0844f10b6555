"""The float64 answer to each row, and how near to it a contender must come."""

from collections.abc import Callable
from typing import Any

import ml_dtypes
import numpy as np

from benches.arrays import Array, is_half, is_integer, make_inputs, numpy_dtype
from benches.rows import Row

ELEMENTWISE_EPSILONS = 4
ACCUMULATING_EPSILONS = 256
ACCUMULATING_OPS = frozenset({"sum", "var", "norm2", "dot", "softmax", "matmul"})

# A peer may trade accuracy for speed. This bound only shows that it did the same job.
PEER_TOLERANCE = 0.02


def _erf(x: Array) -> Any:
    # Slow to import, and few rows need it.
    from scipy.special import erf  # type: ignore[import-untyped]

    return erf(x)


def _softmax(x: Array, axis: tuple[int, ...]) -> Any:
    powers = np.exp(x - x.max(axis, keepdims=True))
    return powers / powers.sum(axis, keepdims=True)


PLAIN_OPS: dict[str, Callable[..., Any]] = {
    "add": np.add,
    "copy": np.copy,
    "exp": np.exp,
    "log": np.log,
    "sin": np.sin,
    "tanh": np.tanh,
    "sigmoid": lambda x: 1 / (1 + np.exp(-x)),
    "erf": _erf,
    "dot": np.dot,
    "matmul": np.matmul,
}

AXIS_OPS: dict[str, Callable[..., Any]] = {
    "sum": np.sum,
    "max": np.max,
    "argmax": lambda x, axes: np.argmax(x, axes and axes[0]),
    "var": np.var,
    "norm2": lambda x, axes: np.sqrt(np.sum(x * x, axes)),
    "softmax": _softmax,
}


class Reference:
    def __init__(self, row: Row) -> None:
        inputs = [array.astype(np.float64) for array in make_inputs(row)]
        expected = PLAIN_OPS[row.op](*inputs) if row.op in PLAIN_OPS else AXIS_OPS[row.op](*inputs, row.axes)
        self._row = row
        self._expected = np.asarray(expected, np.float64).ravel()
        self._typical_size = float(np.linalg.norm(self._expected) / np.sqrt(self._expected.size))

    def disagreement(self, result: Array, *, strict: bool) -> str | None:
        """Describes the first element out of bounds, if any. `strict` is the bound for ndops."""
        relative, absolute = self._strict_tolerances() if strict else self._peer_tolerances()
        actual = result.ravel()
        block = 1 << 16  # Keeps the float64 temporaries in cache.
        for start in range(0, actual.size, block):
            expected = self._expected[start : start + block]
            error = np.abs(actual[start : start + block].astype(np.float64) - expected)
            agrees = error <= relative * np.abs(expected) + absolute
            if not agrees.all():
                index = start + int(agrees.argmin())
                return f"element {index} is {float(actual[index]):.17g}, not {self._expected[index]:.17g}"
        return None

    def _strict_tolerances(self) -> tuple[float, float]:
        dtype = self._row.output_dtype
        if is_integer(dtype):
            return 0, 0
        limits = ml_dtypes.finfo(numpy_dtype(dtype))  # type: ignore[no-untyped-call]
        if is_half(dtype):
            # Computed in float32, so the last rounding is all that shows, and that may be to a subnormal.
            return float(limits.eps), float(limits.smallest_subnormal)
        epsilons = ACCUMULATING_EPSILONS if self._row.op in ACCUMULATING_OPS else ELEMENTWISE_EPSILONS
        relative = epsilons * float(limits.eps)
        # A product's terms cancel, so its error follows the typical element and not the element itself.
        return relative, relative * self._typical_size if self._row.op == "matmul" else 0

    def _peer_tolerances(self) -> tuple[float, float]:
        return (0, 0) if is_integer(self._row.output_dtype) else (PEER_TOLERANCE, PEER_TOLERANCE * self._typical_size)
