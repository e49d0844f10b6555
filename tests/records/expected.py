"""What an output must hold, and how far from it a result may lie."""

import math
from dataclasses import dataclass

import numpy as np

from .dtypes import BOOL, FLOATS, computed_in, convert


@dataclass(frozen=True)
class Expected:
    """Each element must lie between `low` and `high`, which have the output's dtype and shape."""

    low: np.ndarray
    high: np.ndarray
    signed_zeros: bool = False

    def mismatches(self, actual):
        if actual.dtype == BOOL:
            return (actual.view(np.uint8) != self.low) & (actual.view(np.uint8) != self.high)
        if actual.dtype not in FLOATS:
            return np.asarray((actual < self.low) | (actual > self.high))
        actual, low, high = (array.astype(computed_in(array.dtype)) for array in (actual, self.low, self.high))
        inside = (low <= actual) & (actual <= high)
        if self.signed_zeros:
            inside &= np.signbit(actual) == np.signbit(low)
        return ~np.where(np.isnan(low), np.isnan(actual), inside)

    def reshape(self, shape):
        return Expected(self.low.reshape(shape), self.high.reshape(shape), self.signed_zeros)


def exactly(values, dtype, *, signed_zeros=True):
    values = convert(values, dtype)
    return Expected(values, values, signed_zeros)


def within(values, dtype, ulps, precision, scale=0):
    """`values`, give or take `ulps` of the `precision` computed in, then converted to `dtype`.

    Where terms cancel, `scale` is their size, and the error is relative to that. Converting the two bounds leaves a
    half type no more than its one rounding, and an integer no more than its truncation.
    """
    limits = np.finfo(precision)
    size = np.maximum(np.abs(values), np.where(np.isfinite(scale), np.abs(scale), 0))
    slack = np.where(np.isfinite(values), ulps * limits.eps * size + limits.smallest_normal, 0)
    if dtype == BOOL:
        return Expected(np.asarray(~(np.abs(values) <= slack)), convert(values, BOOL))
    return Expected(convert(values - slack, dtype), convert(values + slack, dtype))


def summation_ulps(terms):
    """A blocked or pairwise sum's error grows with the logarithm of its length. A running sum breaks this bound."""
    return 3 + math.log2(max(terms, 1)) / 2


def chain_ulps(terms):
    """A convolution's terms are one chain of multiply-adds, up to the depth that GEMM takes at a time."""
    return 3 + math.sqrt(min(terms, 512))
