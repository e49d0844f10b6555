import itertools
import operator
import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as npst

import ndops

from .comparing import DTYPES, SOME_DTYPES, agree, sample

UFUNCS = sorted({getattr(np, name) for name in ndops.__all__ if isinstance(getattr(ndops, name), ndops.ufunc)}, key=str)
ELEMENTWISE = [ufunc for ufunc in UFUNCS if ufunc.signature is None]
BINARY = [ufunc for ufunc in ELEMENTWISE if ufunc.nin == 2]
OPERATORS = "add sub mul truediv floordiv mod pow and_ or_ xor lshift rshift lt le eq ne gt ge".split()
SCALARS = [True, 3, -2, 300, 2**63, -(2**70), 2.5, 2.0, np.int8(3), np.float32(1.5), np.uint64(2)]
FOLDS = [np.add, np.multiply, np.maximum, np.minimum, np.logical_or, np.logical_and, np.logical_xor]
FOLDS += [np.bitwise_and, np.bitwise_xor, np.fmax, np.gcd, np.hypot, np.logaddexp]


def name(ufunc):
    return ufunc.__name__


@pytest.mark.parametrize("ufunc", ELEMENTWISE, ids=name)
def test_every_dtype(ufunc):
    for dtypes in itertools.product(DTYPES, repeat=ufunc.nin):
        if ufunc is np.reciprocal and dtypes[0].kind != "f":
            # NumPy converts the reciprocal of 0 to an integer, which is undefined.
            agree(ufunc, np.array([1, 2, -1]).astype(dtypes[0]))
            continue
        agree(ufunc, *(sample(dtype, *shape) for dtype, shape in zip(dtypes, [(5, 7), (7,)], strict=False)), slack=2)


@pytest.mark.parametrize("ufunc", ELEMENTWISE, ids=name)
def test_special_values(ufunc):
    for dtype in ("f2", "f4", "f8"):
        values = np.array([0, -0.0, 1, -1, 0.5, 3, np.inf, -np.inf, np.nan], dtype)
        agree(ufunc, *[values[:, None], values][: ufunc.nin], slack=2)


@given(st.sampled_from(OPERATORS), st.sampled_from(DTYPES), st.sampled_from(SCALARS), st.booleans())
def test_promotion_with_scalars(symbol, dtype, scalar, reflected):
    function = getattr(operator, symbol)
    # The second call takes the short way.
    for _ in range(2):
        agree(lambda x: function(scalar, x) if reflected else function(x, scalar), sample(dtype, 9), slack=2)


@given(
    st.sampled_from(OPERATORS),
    st.tuples(*[st.sampled_from(DTYPES)] * 2),
    npst.mutually_broadcastable_shapes(num_shapes=2, min_side=0) | st.just(([(2, 3), (2,)],)),
    st.booleans(),
)
def test_broadcasting_and_promotion(symbol, dtypes, shapes, in_place):
    function = getattr(operator, f"i{symbol.rstrip('_')}", None) if in_place else None
    for _ in range(2):
        agree(
            function or getattr(operator, symbol),
            *(sample(dtype, *shape) for dtype, shape in zip(dtypes, shapes[0], strict=True)),
            slack=2,
        )


@pytest.mark.parametrize("ufunc", [np.less, np.equal, np.greater_equal], ids=name)
def test_signed_and_unsigned_compare_exactly(ufunc):
    signed, unsigned = np.array([-1, 0, 2**63 - 1, 2**62 + 1]), np.array([0, 2**64 - 1, 2**63 - 1, 2**62], "u8")
    agree(ufunc, signed[:, None], unsigned)
    agree(ufunc, unsigned[:, None], signed)


@pytest.mark.parametrize("ufunc", [np.add, np.divide, np.less, np.power], ids=name)
def test_out_where_dtype_and_casting(ufunc):
    x, y, mask = sample("i2", 3, 4), abs(sample("i2", 4)) + 1, sample("?", 3, 1)
    for dtype, shape, where in itertools.product(SOME_DTYPES, [(3, 4), (2, 3, 4), (4,)], [True, mask, x]):
        agree(ufunc, x, y, out=sample(dtype, *shape), where=where)
    for dtype, casting in itertools.product(SOME_DTYPES, ["no", "safe", "same_kind", "unsafe"]):
        agree(ufunc, abs(x), y, dtype=dtype, casting=casting)


def test_out_is_returned_as_it_was_given():
    x = ndops.ones(3)
    for out in (ndops.zeros(3), np.zeros(3)):
        assert np.add(x, x, out) is out and ndops.divmod(x, 2, None, out)[1] is out and out[0] == 1


@pytest.mark.parametrize("ufunc", FOLDS, ids=name)
@pytest.mark.parametrize("dtype", SOME_DTYPES, ids=str)
def test_reduce_and_accumulate(ufunc, dtype):
    x = sample(dtype, 3, 7)
    for axis, keepdims in itertools.product([0, -1, None, (0, 1), (), 2], [False, True]):
        agree(ufunc.reduce, x, axis, keepdims=keepdims, slack=4)
        agree(ufunc.reduce, x[:0], axis, keepdims=keepdims, slack=4)
    for options in (
        {"initial": 1},
        {"where": sample("?", 7)},
        {"where": sample("?", 7), "initial": 1},
        {"dtype": "f8"},
    ):
        agree(ufunc.reduce, x, 1, **options, slack=4)
    for axis in (0, 1, 2):
        agree(ufunc.accumulate, x, axis, slack=4)


def test_outer():
    agree(np.subtract.outer, sample("f4", 2, 3), sample("i1", 4))


@pytest.mark.parametrize("ufunc", [np.matmul, np.vecdot, np.matvec, np.vecmat], ids=name)
def test_products(ufunc):
    shapes = [(), (3,), (2, 3), (3, 3), (4, 3, 3), (0, 3), (3, 0), (1,)]
    for dtype, x, y in itertools.product(SOME_DTYPES, shapes, shapes):
        agree(ufunc, sample(dtype, *x), sample(dtype, *y), slack=4)
    agree(operator.imatmul, sample("f8", 3, 3), sample("f4", 3, 3), slack=4)


def test_a_product_is_in_c_order():
    x = ndops.ones((3, 4))
    assert (x.T @ x).flags.c_contiguous


def test_ufuncs_describe_and_pickle_themselves():
    assert (ndops.add.nin, ndops.multiply.identity, ndops.abs.__name__) == (2, 1, "absolute")
    assert pickle.loads(pickle.dumps(ndops.add)) is ndops.add


def test_another_library_has_its_turn():
    class Other:
        def __array_ufunc__(self, ufunc, method, *inputs):
            return "other"

    class Aloof:
        __array_ufunc__ = None

        def __radd__(self, x):
            return "aloof"

    x = ndops.ones(2)
    assert (x + Other(), ndops.add(x, Other()), x + Aloof()) == ("other", "other", "aloof")
