"""The float64 answer to each row, and how near to it a contender must come."""

from collections.abc import Callable
from typing import Any

import ml_dtypes
import numpy as np

from benches import catalogue
from benches.arrays import Array, is_half, is_integer, make_inputs, numpy_dtype
from benches.rows import BAGS, DRAWS, GENERATOR_STATE, INTEGER_PRODUCTS, LAYERS, WINDOWS, Row
from benches.suites import suite_answer, suite_rows
from benches.windows import slide

ELEMENTWISE_EPSILONS = 4
ACCUMULATING_EPSILONS = 256
CANCELLING_OPS = frozenset({"matmul", "conv", "depthwise", "scatter_add", "segment_sum", "cumsum"}) | catalogue.SOLVERS
CANCELLING_OPS |= {row.op for row in suite_rows() if row.group.name in (LAYERS.name, BAGS.name)}
ACCUMULATING_OPS = frozenset({"sum", "var", "norm2", "dot", "softmax"}) | CANCELLING_OPS

# A peer may trade accuracy for speed. This bound only shows that it did the same job.
PEER_TOLERANCE = 0.02
MOMENT_TOLERANCE = 0.01
NORMAL_TOLERANCE = 1e-5


def _erf(x: Array) -> Any:
    # Slow to import, and few rows need it.
    from scipy.special import erf  # type: ignore[import-untyped]

    return erf(x)


def _softmax(x: Array, axis: tuple[int, ...]) -> Any:
    powers = np.exp(x - x.max(axis, keepdims=True))
    return powers / powers.sum(axis, keepdims=True)


def _unlikely_draws(op: str, draws: Array) -> str | None:
    """A peer has a stream of its own, so its draws are judged by their first four moments."""
    expected = (0.5, 1 / 3, 0.25, 0.2) if op == "uniform" else (0, 1, 0, 3)
    for power, moment in enumerate(expected, 1):
        terms = draws.astype(np.float64) ** power
        if not abs(terms.mean() - moment) < MOMENT_TOLERANCE * terms.std():
            return f"moment {power} is {terms.mean():.6g}, not {moment:.6g}"
    return None


def _stream(op: str, count: int) -> Any:
    """libnd4j's draws. Its generator is a hash of the position, in 32-bit arithmetic."""
    root, node = map(np.uint32, GENERATOR_STATE)
    position: Any = np.arange(2, count + 2, dtype=np.uint32)
    first = root | position * (node + np.uint32(24243287))
    mixed = (first ^ node ^ position * (first + np.uint32(723829))) * np.uint32(0x9E3779BB)
    uniforms = ((mixed << 5 | mixed >> 27) * np.uint32(5) >> 9).astype(np.float32) / np.float32(1 << 23)
    if op == "uniform":
        return uniforms
    least = np.float32(1e-5)
    u, v = np.split(least + uniforms * (1 - least), 2)
    radius, angle = np.sqrt(-2 * np.log(u.astype(np.float64))), 2 * np.pi * v.astype(np.float64)
    return np.concatenate([radius * np.cos(angle), radius * np.sin(angle)])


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
    "sort": np.sort,
    "argsort": np.sort,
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
        # An embedding table is too large to widen whole.
        inputs = [array if row.group == BAGS else array.astype(np.float64) for array in make_inputs(row)]
        if row.group.suite:
            expected = catalogue.comparable(row, suite_answer(row, inputs))
        elif row.op in WINDOWS:
            expected = slide(row, *inputs)
        elif row.op in DRAWS:
            expected = _stream(row.op, inputs[0].size)
        else:
            expected = PLAIN_OPS[row.op](*inputs) if row.op in PLAIN_OPS else AXIS_OPS[row.op](*inputs, row.axes)
        self._row, self._first_input = row, inputs[0]
        self._expected = np.asarray(expected, np.float64).ravel()
        self._typical_size = float(np.linalg.norm(self._expected) / np.sqrt(self._expected.size))

    def disagreement(self, result: Array, *, strict: bool) -> str | None:
        """Describes the first element out of bounds, if any. `strict` is the bound for ndops."""
        if self._row.op in DRAWS and not strict:
            return _unlikely_draws(self._row.op, result)
        if self._row.op == "argsort":
            # Equal values may come in any order.
            if not np.array_equal(np.sort(result), np.indices(result.shape)[-1]):
                return "the positions are not a permutation"
            result = np.take_along_axis(self._first_input, result, -1)
        result = catalogue.comparable(self._row, result)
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
        if is_integer(dtype) or self._row.op in ("sort", "maxpool", "uniform"):
            return 0, 0
        if self._row.op == "normal":
            return 0, NORMAL_TOLERANCE
        limits = ml_dtypes.finfo(numpy_dtype(dtype))  # type: ignore[no-untyped-call]
        if is_half(dtype):
            # Computed in float32, so the last rounding is all that shows, and that may be to a subnormal.
            return float(limits.eps), float(limits.smallest_subnormal)
        epsilons = ACCUMULATING_EPSILONS if self._row.op in ACCUMULATING_OPS else ELEMENTWISE_EPSILONS
        relative = epsilons * float(limits.eps)
        # A product's terms cancel, so its error follows the typical element and not the element itself.
        return relative, relative * self._typical_size if self._row.op in CANCELLING_OPS else 0

    def _peer_tolerances(self) -> tuple[float, float]:
        if self._row.group == INTEGER_PRODUCTS:
            return 0, 1  # The peers round halves to even.
        return (0, 0) if is_integer(self._row.output_dtype) else (PEER_TOLERANCE, PEER_TOLERANCE * self._typical_size)
