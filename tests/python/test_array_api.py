import math
import pickle

import numpy as np
import pytest

import ndops

from .comparing import assert_same, sample

xp = ndops.ones(1).__array_namespace__()

MATRIX = sample("f8", 3, 3) + 9 * np.eye(3)
VECTOR, INTEGERS, BOOLS = MATRIX[0], np.array([2, 0, 2]), np.array([True, False, True])
# The functions of the standard, under arguments that they take.
CALLS = [
    ([3], "arange empty eye ones zeros"),
    ([3, 1.5], "full"),
    ([0, 1, 5], "linspace"),
    (
        [MATRIX],
        """
        asarray empty_like from_dlpack ones_like tril triu zeros_like flip matrix_transpose unstack broadcast_arrays
        abs acos acosh asin asinh atan atanh ceil clip conj cos cosh exp expm1 floor imag isfinite isinf isnan log log1p
        log2 log10 negative positive real reciprocal round sign signbit sin sinh sqrt square tan tanh trunc
        all any argmax argmin count_nonzero diff max mean min nonzero prod std sum var sort result_type
        linalg.cholesky linalg.det linalg.diagonal linalg.eigh linalg.eigvalsh linalg.inv linalg.matrix_norm
        linalg.matrix_rank linalg.matrix_transpose linalg.pinv linalg.qr linalg.slogdet linalg.svd linalg.svdvals
        linalg.trace linalg.vector_norm
        """,
    ),
    (
        [VECTOR, VECTOR[::-1]],
        """
        add atan2 copysign divide equal floor_divide greater greater_equal hypot less less_equal logaddexp maximum
        minimum multiply nextafter not_equal pow remainder subtract matmul vecdot meshgrid
        linalg.cross linalg.matmul linalg.outer linalg.vecdot
        """,
    ),
    ([MATRIX, MATRIX.T], "tensordot linalg.solve linalg.tensordot"),
    ([INTEGERS], "argsort bitwise_invert cumulative_prod cumulative_sum"),
    ([INTEGERS], "unique_all unique_counts unique_inverse unique_values"),
    ([INTEGERS, 1], "bitwise_and bitwise_left_shift bitwise_or bitwise_right_shift bitwise_xor"),
    ([BOOLS], "logical_not"),
    ([BOOLS, ~BOOLS], "logical_and logical_or logical_xor"),
    ([BOOLS, VECTOR, 0.0], "where"),
    ([np.sort(VECTOR), VECTOR], "searchsorted"),
    ([VECTOR, INTEGERS], "repeat take take_along_axis"),
    ([MATRIX, 2], "expand_dims full_like roll linalg.matrix_power"),
    ([MATRIX, (1, 3, 3)], "broadcast_to reshape tile"),
    ([MATRIX, (1, 0)], "permute_dims"),
    ([MATRIX, 0, 1], "moveaxis"),
    ([MATRIX[None], 0], "squeeze"),
    ([[VECTOR, VECTOR]], "concat stack"),
    ([MATRIX, np.dtype("f4")], "astype can_cast"),
    ([np.dtype("f4"), "numeric"], "isdtype"),
]
ARGUMENTS = {name: arguments for arguments, names in CALLS for name in names.split()}
# The standard leaves their elements, signs or order open.
NOT_UNIQUE = {"empty", "empty_like", "unique_values", "linalg.eigh", "linalg.qr", "linalg.svd"}
DTYPES = "bool int8 int16 int32 int64 uint8 uint16 uint32 uint64 float32 float64".split()


def lookup(module, name):
    return getattr(module.linalg, name.removeprefix("linalg.")) if "." in name else getattr(module, name)


def ours(value):
    return (
        ndops.asarray(value) if isinstance(value, np.ndarray) else [*map(ours, value)] if type(value) is list else value
    )


@pytest.mark.parametrize("name", ARGUMENTS)
def test_each_function_gives_arrays_without_fallback(name):
    result, expected = lookup(xp, name)(*ours(ARGUMENTS[name])), lookup(np, name)(*ARGUMENTS[name])
    pairs = zip(result, expected, strict=True) if isinstance(expected, tuple) else [(result, expected)]
    for part, numpys in pairs:
        if isinstance(numpys, np.ndarray | np.generic):
            assert isinstance(part, ndops.ndarray) and (part.shape, part.dtype) == (numpys.shape, numpys.dtype)
    if name not in NOT_UNIQUE:
        assert_same(result, expected)


def test_the_names_are_the_standards():
    others = (
        "e inf nan newaxis pi complex64 complex128 finfo iinfo linalg __array_api_version__ __array_namespace_info__"
    )
    assert {*xp.__all__, *(f"linalg.{name}" for name in xp.linalg.__all__)} == {*ARGUMENTS, *DTYPES, *others.split()}
    assert (xp.e, xp.inf, xp.newaxis, xp.pi) == (math.e, math.inf, None, math.pi) and math.isnan(xp.nan)
    assert all(xp.zeros(1, dtype=getattr(xp, name)).dtype == name for name in DTYPES)
    assert pickle.loads(pickle.dumps([xp.sum, xp.linalg.det])) == [xp.sum, xp.linalg.det]


def test_versions():
    x = ndops.ones(1)
    assert x.__array_namespace__(api_version="2023.12") is xp and xp.__array_api_version__ == "2024.12"
    with pytest.raises(ValueError, match="1999"):
        x.__array_namespace__(api_version="1999.12")


def test_inspection():
    info = xp.__array_namespace_info__()
    assert list(info.dtypes()) == DTYPES and list(info.dtypes(kind=("bool", "complex floating"))) == ["bool"]
    assert info.devices() == [info.default_device()] == [xp.ones(1, device="cpu").device]
    assert info.default_dtypes()["real floating"] == xp.ones(1).dtype
    assert xp.ones((1,) * info.capabilities()["max dimensions"]).__array_namespace__() is xp


def test_limits_are_pythons_numbers():
    info = xp.finfo(xp.ones(1, dtype=xp.float32))
    assert (info.bits, info.eps, info.smallest_normal, info.dtype) == (32, 2**-23, 2**-126, xp.float32)
    assert type(info.max) is float and info.min == -info.max
    assert xp.iinfo(xp.int8).min == -128 and xp.iinfo(xp.ones(1, dtype=xp.uint8)).max == 255


@pytest.mark.parametrize("axis", [0, -1])
def test_descending_sorts_are_stable(axis):
    x = sample("i4", 20, 30)
    assert_same(xp.sort(ours(x), axis=axis, descending=True), -np.sort(-x, axis))
    assert_same(xp.argsort(ours(x), axis=axis, descending=True), np.argsort(-x, axis, stable=True))


def test_where_the_standard_differs_from_numpy():
    x = ours(MATRIX)
    assert xp.clip(xp.astype(x, xp.float32), min=x, max=5).dtype == xp.float32
    assert [type(each) for each in xp.unstack(x[0])] == [ndops.ndarray] * 3
    assert xp.expand_dims(x).shape == (1, 3, 3)
    assert_same(xp.vecdot(x, x, axis=-2), np.vecdot(MATRIX, MATRIX, axis=-2))
    assert_same(xp.linalg.pinv(ours(np.diag(np.float32([1, 1e-8])))), np.diag(np.float32([1, 0])))
