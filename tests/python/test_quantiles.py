from itertools import product

import numpy as np
import pytest

from .comparing import agree, sample
from .samples import SPECIAL, assorted, with_nan

METHODS = [
    "linear",
    "lower",
    "higher",
    "nearest",
    "midpoint",
    "inverted_cdf",
    "averaged_inverted_cdf",
    "closest_observation",
    "interpolated_inverted_cdf",
    "hazen",
    "weibull",
    "median_unbiased",
    "normal_unbiased",
    "unknown",
]


@pytest.mark.parametrize("function", [np.median, np.nanmedian])
def test_medians(function):
    for x, axis in product([*assorted(), SPECIAL, with_nan("f4", 5, 6)], [None, 0, -1, (0, 1)]):
        agree(function, x, axis)
    agree(function, with_nan("f8", 3, 4, 5), (0, 2), keepdims=True)
    agree(function, sample("f8", 3, 4), 0, np.zeros(4))
    agree(function, np.array([1, np.inf, np.inf]))


@pytest.mark.parametrize("method", METHODS)
def test_methods(method):
    fractions = np.linspace(0, 1, 21)
    for length in (1, 4, 5, 10):
        agree(np.quantile, np.arange(length)[::-1] ** 2, fractions, method=method)
    agree(np.percentile, sample("f4", 3, 8), 30, 1, method=method)
    agree(np.nanquantile, with_nan("f8", 6, 9), fractions, 1, method=method)


@pytest.mark.parametrize("function", [np.quantile, np.percentile, np.nanquantile, np.nanpercentile])
def test_dtypes_and_axes(function):
    arrays = [sample("i2", 3, 4), sample("f4", 3, 4, 2).T, with_nan("f8", 4, 5), sample("f8")]
    for x, q, axis in product(arrays, [0.3, 1, [0.1, 0.9], np.float32(0.5)], [None, 0, (-1, 0)]):
        agree(function, x, q, axis)
    x = with_nan("f8", 4, 5)
    agree(function, x, [0.2, 0.4, 0.6], 1, keepdims=True)
    agree(function, x, [0.2, 0.4], 0, np.zeros((2, 5)))
    agree(function, np.zeros(0), 0.5)
    for q in (-0.1, 101, np.nan):
        agree(function, x, q)
