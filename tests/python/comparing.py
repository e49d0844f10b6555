"""Runs the same code on NumPy arrays and on ours, and compares what happens."""

import numpy as np
import pytest

import ndops

DTYPES = [np.dtype(code) for code in ("?", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "f2", "f4", "f8")]
# One of each kind and the floats, for sweeps too slow for all.
SOME_DTYPES = [np.dtype(code) for code in ("?", "i1", "i8", "u2", "f2", "f4", "f8")]
TOLERANCES = {2: 4e-3, 4: 2e-6, 8: 1e-13}
_ERRORS = (
    np.exceptions.AxisError,
    np.linalg.LinAlgError,
    IndexError,
    OverflowError,
    ZeroDivisionError,
    TypeError,
    ValueError,
)


def sample(dtype, *shape, seed=0):
    """Small values of both signs, with zeros and repeats."""
    rng, dtype = np.random.default_rng([seed, *shape]), np.dtype(dtype)
    values = rng.integers(0 if dtype.kind in "bu" else -6, 2 if dtype.kind == "b" else 7, shape)
    return np.asarray(values * 0.37 if dtype.kind == "f" else values).astype(dtype)


def converted(value, make):
    """A copy, with `make` applied to each NumPy array in it."""
    if isinstance(value, np.ndarray):
        return make(value.copy("K") if value.flags.forc else _strided_copy(value))
    if type(value) in (list, tuple):
        return type(value)(converted(each, make) for each in value)
    return {key: converted(each, make) for key, each in value.items()} if type(value) is dict else value


def _strided_copy(array):
    copy = np.empty((*array.shape, 2), array.dtype)[::-1, ..., 0]
    copy[...] = array
    return copy


def assert_same(ours, numpys, slack=1):
    """`slack` multiplies the tolerance, for results that take many roundings."""
    if isinstance(numpys, list | tuple):
        assert isinstance(ours, list | tuple) and len(ours) == len(numpys)
        for pair in zip(ours, numpys, strict=True):
            assert_same(*pair, slack)
    elif isinstance(numpys, np.ndarray | np.generic):
        if numpys.ndim and numpys.dtype in DTYPES:
            assert isinstance(ours, ndops.ndarray)
        ours = np.asarray(ours)
        assert (ours.shape, ours.dtype) == (numpys.shape, numpys.dtype)
        if numpys.dtype.kind in "fc":
            tolerance = slack * TOLERANCES[min(numpys.real.itemsize, 8)]
            np.testing.assert_allclose(ours, numpys, rtol=tolerance, atol=tolerance)
        else:
            np.testing.assert_array_equal(ours, numpys)
    else:
        assert ours == numpys


def agree(function, *arguments, slack=1, **options):
    """Both give the same result or raise the same kind of error, and do the same to their arguments."""
    plain, wrapped = (converted((arguments, options), make) for make in (lambda array: array, ndops.asarray))
    try:
        expected = function(*plain[0], **plain[1])
    except _ERRORS as error:
        with pytest.raises(next(kind for kind in _ERRORS if isinstance(error, kind))):
            function(*wrapped[0], **wrapped[1])
        return
    assert_same(function(*wrapped[0], **wrapped[1]), expected, slack)
    for ours, numpys in zip((*wrapped[0], *wrapped[1].values()), (*plain[0], *plain[1].values()), strict=True):
        if isinstance(numpys, np.ndarray):
            assert_same(ours, numpys, slack)


def agree_by_name(name, *arguments, slack=1, **options):
    """For a function that NumPy does not dispatch, such as `zeros`."""
    try:
        expected = getattr(np, name)(*arguments, **options)
    except _ERRORS as error:
        with pytest.raises(next(kind for kind in _ERRORS if isinstance(error, kind))):
            getattr(ndops, name)(*arguments, **options)
    else:
        assert_same(getattr(ndops, name)(*arguments, **options), expected, slack)
