import itertools

import numpy as np
import pytest

import ndops

from .comparing import DTYPES, SOME_DTYPES, agree, sample

FUNCTIONS = "sum prod max amin any all ptp count_nonzero mean var std argmax argmin cumsum cumprod".split()
FUNCTIONS += ["cumulative_sum", "cumulative_prod"]


@pytest.mark.parametrize("name", FUNCTIONS)
def test_axes_and_dtypes(name):
    for dtype, shape, axis in itertools.product(DTYPES, [(), (5,), (2, 0), (2, 3, 2)], [None, 0, -1, (0, 2), (), 3]):
        if not (name.startswith("cum") and isinstance(axis, tuple)):
            agree(getattr(np, name), sample(dtype, *shape), axis=axis, slack=4)


@pytest.mark.parametrize("name", ["sum", "max", "any", "mean", "std", "argmin"])
def test_keepdims_out_and_layouts(name):
    x = sample("f8", 4, 6, 5)
    for view, axis in itertools.product([x, x.T, x[::-1, ::2]], [None, 1]):
        agree(getattr(np, name), view, axis, keepdims=True)
        agree(getattr(np, name), view, axis, out=np.zeros_like(getattr(np, name)(view, axis)))
    agree(getattr(np, name), x, 0, out=np.zeros(7, int if name == "argmin" else float))


@pytest.mark.parametrize("name", ["sum", "prod", "mean", "cumsum"])
def test_the_dtype_argument(name):
    for source, dtype in itertools.product(["i1", "f4"], SOME_DTYPES):
        agree(
            getattr(np, name),
            abs(sample(source, 3, 2)) + 1,
            0,
            dtype=dtype,
            slack=1e7 if source == "f4" and dtype == "f8" else 2,
        )


@pytest.mark.parametrize("options", [{"ddof": 1}, {"ddof": 2.5}, {"ddof": 9}, {"correction": 1}])
def test_degrees_of_freedom(options):
    for function in (np.var, np.std):
        agree(function, sample("f8", 5, 3), 0, **options)


def test_the_initial_total():
    agree(np.cumulative_prod, sample("i4", 3, 4), axis=1, include_initial=True)


def test_long_sums_keep_their_digits():
    assert ndops.ones((2**24 + 2**20, 2), "f4").sum(0).tolist() == [2**24 + 2**20] * 2
    assert ndops.asarray(np.tile(np.float16([-1, 1]), 50_000)).var() == 1
