"""Medians and quantiles, with NaN and without."""

import functools
import math
from collections.abc import Callable
from typing import Any

from numpy.lib.array_utils import normalize_axis_tuple

from .. import _ufuncs, ops
from .._array import as_array, ndarray
from .._calls import convert, deliver
from .._dispatch import native, warn
from .._dtypes import BOOL, INDEX, Unsupported, real_dtype
from .._folds import Axis, reduced_shape
from .._indexing import gather, put_where
from .._tracing import may_hold, surely_holds
from ._operands import is_weak
from .creation import full
from .joining import stack
from .selecting import where
from .taking import take_along_axis

__all__ = ["median", "nanmedian", "nanpercentile", "nanquantile", "percentile", "quantile"]

# Up to this many ranks, selecting each is faster than one sort.
_FEW = 4

# Where a quantile is among n sorted elements, counting from 0.
_Place = Callable[[Any, ndarray], Any]


def _plotting_position(alpha: float, beta: float) -> _Place:
    """Hyndman and Fan's family."""
    return lambda n, q: q * n + (q * (1 - alpha - beta) + alpha) - 1


def _halfway(place: ndarray) -> Any:
    return (_ufuncs.floor(place) + _ufuncs.ceil(place)) / 2


_PICKING: dict[str, _Place] = {
    "lower": lambda n, q: _ufuncs.floor(q * (n - 1)),
    "higher": lambda n, q: _ufuncs.ceil(q * (n - 1)),
    "nearest": lambda n, q: _ufuncs.rint(q * (n - 1)),
    "inverted_cdf": lambda n, q: _ufuncs.ceil(q * n - 1),
    "closest_observation": lambda n, q: _ufuncs.rint(q * n) - 1,
}
_INTERPOLATING: dict[str, _Place] = {
    "linear": lambda n, q: q * (n - 1),
    "midpoint": lambda n, q: _halfway(q * (n - 1)),
    "averaged_inverted_cdf": lambda n, q: (_ufuncs.ceil(q * n - 1) + _ufuncs.floor(q * n)) / 2,
    "interpolated_inverted_cdf": _plotting_position(0, 1),
    "hazen": _plotting_position(1 / 2, 1 / 2),
    "weibull": _plotting_position(0, 0),
    "median_unbiased": _plotting_position(1 / 3, 1 / 3),
    "normal_unbiased": _plotting_position(3 / 8, 3 / 8),
}


class _Samples:
    """An array as a matrix, with a row for each result. Ranks have a last axis that broadcasts along the rows."""

    def __init__(self, a: Any, axis: Axis, keepdims: bool, skips_nan: bool) -> None:
        x = as_array(a)
        axes = tuple(range(x.ndim)) if axis is None else normalize_axis_tuple(axis, x.ndim)
        self.shape, length = reduced_shape(x.shape, axes, keepdims), math.prod(x.shape[each] for each in axes)
        others = [each for each in range(x.ndim) if each not in axes]
        self.rows = x.transpose([*others, *axes]).reshape(math.prod(self.shape), length)
        # How many elements take part: one number for all the rows, or one for each.
        self.counts, self._has_nan = as_array([length]), None
        if x.dtype.kind == "f" and may_hold(is_nan := _ufuncs.isnan(self.rows)):
            if not skips_nan:
                self._has_nan = is_nan.any(1)
            else:
                if surely_holds((counts := length - is_nan.sum(1)) == 0):
                    warn("All-NaN slice encountered")
                self.counts = _ufuncs.maximum(counts, 1)

    def at(self, ranks: ndarray) -> ndarray:
        """Each row's elements of these ranks. NaN ranks last."""
        if self.counts.size != 1:
            picked = take_along_axis(ops.sort(self.rows).T, ranks.reshape(-1, len(self.rows)), 0)
        elif 0 < ranks.size <= _FEW and ranks._is_known and self.rows.dtype != BOOL:
            select = functools.cache(lambda rank: ops.nth_element(self.rows, rank))
            picked = stack([select(rank) for rank in ranks.ravel().tolist()])
        else:
            picked = gather(ops.sort(self.rows).T, ranks.ravel(), 0)
        return picked.reshape(*ranks.shape[:-1], len(self.rows))

    def deliver(self, results: ndarray, out: Any) -> Any:
        if self._has_nan is not None:
            put_where(results, self._has_nan, as_array(math.nan))
        return deliver(results.reshape((*results.shape[:-1], *self.shape)), out)

    def undefined(self, out: Any) -> Any:
        warn("Mean of empty slice")
        return deliver(full(self.shape, math.nan, real_dtype(self.rows.dtype)), out)


def _median(samples: _Samples, out: Any) -> Any:
    if not samples.rows.shape[1]:
        return samples.undefined(out)
    middle = stack(((samples.counts - 1) // 2, samples.counts // 2))
    return samples.deliver(samples.at(middle).mean(0), out)


@native
def median(a: Any, axis: Axis = None, out: Any = None, overwrite_input: bool = False, keepdims: bool = False) -> Any:
    return _median(_Samples(a, axis, keepdims, skips_nan=False), out)


@native
def nanmedian(a: Any, axis: Axis = None, out: Any = None, overwrite_input: bool = False, keepdims: bool = False) -> Any:
    return _median(_Samples(a, axis, keepdims, skips_nan=True), out)


def _fractions(q: Any, whole: int) -> ndarray:
    fractions = as_array(q) if whole == 1 else as_array(q) / whole
    if fractions.ndim > 2:
        raise ValueError("q must be a scalar or 1d")
    if not all(0 <= each <= 1 for each in fractions.ravel().tolist()):
        raise ValueError(f"{'Quantiles' if whole == 1 else 'Percentiles'} must be in the range [0, {whole}]")
    return fractions[..., None]  # type: ignore[no-any-return]


def _blend(low: ndarray, high: ndarray, share: ndarray) -> Any:
    """Each half is measured from its own end, so that both ends are exact."""
    gap = high - low
    return where(share < 0.5, low + gap * share, high - gap * (1 - share))


def _quantile(a: Any, q: Any, axis: Axis, out: Any, method: str, keepdims: bool, whole: int, skips_nan: bool) -> Any:
    samples, fractions = _Samples(a, axis, keepdims, skips_nan), _fractions(q, whole)
    if not (place_of := _PICKING.get(method) or _INTERPOLATING.get(method)):
        raise ValueError(f"{method!r} is not a valid method. Use one of: {[*_INTERPOLATING, *_PICKING]}")
    if not samples.rows.shape[1]:
        if skips_nan:
            return samples.undefined(out)
        raise IndexError("cannot take a quantile of no elements")
    picks = method in _PICKING or (method == "linear" and fractions.dtype.kind != "f")
    fractions, last = convert(fractions, real_dtype(fractions.dtype)), samples.counts - 1
    place = _ufuncs.maximum(place_of(convert(samples.counts, fractions.dtype), fractions), 0)
    below = _ufuncs.minimum(convert(place, INDEX), last)
    if picks:
        return samples.deliver(samples.at(below), out)
    low, high = samples.at(stack((below, _ufuncs.minimum(below + 1, last))))
    share = convert(place % 1, real_dtype(low.dtype) if is_weak(q) else None)
    return samples.deliver(_blend(low, high, share), out)


def _defined(name: str, whole: int, skips_nan: bool) -> Callable[..., Any]:
    def function(
        a: Any,
        q: Any,
        axis: Axis = None,
        out: Any = None,
        overwrite_input: bool = False,
        method: str = "linear",
        keepdims: bool = False,
        *,
        weights: Any = None,
    ) -> Any:
        if weights is not None:
            raise Unsupported("ndops has no weighted quantiles")
        return _quantile(a, q, axis, out, method, keepdims, whole, skips_nan)

    function.__name__ = name
    return native(function)


quantile = _defined("quantile", 1, skips_nan=False)
percentile = _defined("percentile", 100, skips_nan=False)
nanquantile = _defined("nanquantile", 1, skips_nan=True)
nanpercentile = _defined("nanpercentile", 100, skips_nan=True)
