from itertools import product

import numpy as np
import pytest

import ndops

from .comparing import agree, sample
from .samples import SPECIAL, with_nan

NAMES = [
    "nansum",
    "nanprod",
    "nanmax",
    "nanmin",
    "nanmean",
    "nanvar",
    "nanstd",
    "nanargmax",
    "nanargmin",
    "nancumsum",
    "nancumprod",
]


@pytest.mark.parametrize("name", NAMES)
def test_axes_and_dtypes(name):
    arrays = [sample("i1", 3, 4), sample("f4", 3, 4), sample("f8", 2, 0), SPECIAL, np.array(np.nan)]
    arrays += [with_nan("f2", 4, 3), with_nan("f4", 5, 4), with_nan("f8", 3, 4, 2).T]
    for x, axis in product(arrays, [None, 0, -1]):
        if x.ndim or axis is None:
            agree(getattr(np, name), x, axis, slack=4)


@pytest.mark.parametrize("name", NAMES[:7])
def test_options(name):
    x = with_nan("f8", 3, 4, 5)
    agree(getattr(np, name), x, (0, 2), keepdims=True)
    agree(getattr(np, name), x, 1, out=np.zeros((3, 5)))


@pytest.mark.parametrize("function", [np.nanvar, np.nanstd])
def test_degrees_of_freedom(function):
    for x, options in product(
        [with_nan("f8", 5, 4), sample("f8", 3, 4)], [{"ddof": 1}, {"ddof": 3}, {"correction": 1}]
    ):
        agree(function, x, 0, **options)
    agree(function, with_nan("f8", 5), dtype=int)


@pytest.mark.parametrize("function", [np.nanmax, np.nanmean, np.nanvar, np.nanmedian])
def test_a_slice_of_nan_warns(function):
    with pytest.warns(RuntimeWarning):
        function(ndops.asarray(with_nan("f8", 3, 4)), 1)
