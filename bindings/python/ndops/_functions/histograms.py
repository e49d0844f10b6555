"""Counting elements in bins."""

import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from .. import ops
from .._array import as_array, ndarray
from .._calls import convert
from .._dispatch import native, warn
from .._dtypes import BOOL, FLOAT64, INDEX, Unsupported, real_dtype
from .._indexing import put_where
from ._operands import as_indices, common_dtype
from .creation import linspace, zeros
from .differences import diff
from .joining import concatenate
from .quantiles import percentile
from .searching import insertion_points

__all__ = ["bincount", "histogram", "histogram_bin_edges"]

_Estimator = Callable[[ndarray], float]


@native
def bincount(x: Any, /, weights: Any = None, minlength: int = 0) -> ndarray:
    numbers, minlength = as_array(x), operator.index(minlength)
    if numbers.ndim != 1:
        raise ValueError(f"the numbers to count have {numbers.ndim} dimensions; they must have one")
    numbers = as_indices(x)
    if minlength < 0:
        raise ValueError("'minlength' must not be negative")
    if weights is not None and (weights := convert(as_array(weights), FLOAT64)).shape != numbers.shape:
        raise ValueError(f"the weights have shape {weights.shape}; it must be {numbers.shape}, as the numbers' is")
    if not numbers.size:
        return zeros(minlength, INDEX)
    dtype = INDEX if weights is None else FLOAT64
    return ops.bincount(numbers, weights, min_length_value=minlength, max_length_value=2**63 - 1, dtype=dtype)


def _extent(x: ndarray) -> float:
    return float(x.max()) - float(x.min())


def _freedman_diaconis(x: ndarray) -> float:
    lower, upper = percentile(x, [25, 75]).tolist()
    return float(2 * (upper - lower) * x.size ** (-1 / 3))


# The width of a bin, by each rule of thumb.
_WIDTHS: dict[str, _Estimator] = {
    "sqrt": lambda x: _extent(x) / math.sqrt(x.size),
    "sturges": lambda x: _extent(x) / (math.log2(x.size) + 1),
    "rice": lambda x: _extent(x) / (2 * x.size ** (1 / 3)),
    "scott": lambda x: (24 * math.sqrt(math.pi) / x.size) ** (1 / 3) * float(x.std()),
    "fd": _freedman_diaconis,
    "auto": lambda x: min(max(_freedman_diaconis(x), _WIDTHS["sqrt"](x) / 2), _WIDTHS["sturges"](x)),
}


def _outer_edges(x: ndarray, limits: Any) -> tuple[Any, Any]:
    first, last = limits if limits is not None else (x.min(), x.max()) if x.size else (0, 1)
    if not (math.isfinite(first) and math.isfinite(last) and first <= last):
        raise ValueError(f"the range is [{first}, {last}]; it must be finite and in order")
    return (first - 0.5, last + 0.5) if first == last else (first, last)


def _estimator(rule: str, is_weighted: bool) -> _Estimator:
    if rule in ("doane", "stone"):
        raise Unsupported(f"ndops lacks the estimator {rule!r}")
    if rule not in _WIDTHS:
        raise ValueError(f"{rule!r} is not a valid estimator for `bins`")
    if is_weighted:
        raise TypeError("the number of bins cannot be estimated for weighted data")
    return _WIDTHS[rule]


def _estimated_count(estimator: _Estimator, x: ndarray, first: Any, last: Any) -> int:
    inside = x[(x >= first) & (x <= last)]
    if not inside.size or not (width := estimator(inside)):
        return 1
    return math.ceil((float(last) - float(first)) / (width if x.dtype.kind == "f" else max(width, 1)))


def _edges(x: ndarray, bins: Any, limits: Any, is_weighted: bool) -> ndarray:
    if np.ndim(bins):
        edges = as_array(bins)
        if edges.ndim != 1 or (edges[:-1] > edges[1:]).any():
            raise ValueError("`bins` must be 1d and increase monotonically, when an array")
        return edges
    wanted = _estimator(bins, is_weighted) if isinstance(bins, str) else operator.index(bins)
    first, last = _outer_edges(x, limits)
    count = wanted if isinstance(wanted, int) else _estimated_count(wanted, x, first, last)
    if count < 1:
        raise ValueError("`bins` must be positive, when an integer")
    edges = linspace(first, last, count + 1, dtype=real_dtype(common_dtype(first, last, x)))
    if (edges[:-1] >= edges[1:]).any():
        raise ValueError(f"Too many bins for data range. Cannot create {count} finite-sized bins.")
    return edges  # type: ignore[no-any-return]


def _flattened(a: Any, weights: Any) -> tuple[ndarray, ndarray | None]:
    x = as_array(a)
    if x.dtype == BOOL:
        warn("Converting input from bool to uint8 for compatibility.")
        x = convert(x, np.uint8)
    if weights is not None and (weights := as_array(weights)).shape != x.shape:
        raise ValueError("weights should have the same shape as a.")
    return x.ravel(), None if weights is None else weights.ravel()


@native
def histogram_bin_edges(a: Any, bins: Any = 10, range: Any = None, weights: Any = None) -> ndarray:
    return _edges(_flattened(a, weights)[0], bins, range, weights is not None)


def _counts(x: ndarray, edges: ndarray) -> ndarray:
    ordered = ops.sort(x)
    return diff(concatenate((insertion_points(ordered, edges[:-1]), insertion_points(ordered, edges[-1:], right=True))))


def _totals(x: ndarray, edges: ndarray, weights: ndarray) -> ndarray:
    # Bins count from 1 here, and 0 takes what is outside them.
    bins = put_where(insertion_points(edges[:-1], x, right=True), ~(x <= edges[-1:]), as_array(0))
    return convert(bincount(bins, weights, edges.size)[1:], weights.dtype)


@native
def histogram(
    a: Any, bins: Any = 10, range: Any = None, density: bool | None = None, weights: Any = None
) -> tuple[ndarray, ndarray]:
    x, weights = _flattened(a, weights)
    edges = _edges(x, bins, range, weights is not None)
    heights = _counts(x, edges) if weights is None else _totals(x, edges, weights)
    return heights / convert(diff(edges), FLOAT64) / heights.sum() if density else heights, edges
