import itertools
import pickle

import numpy as np
import pytest
import scipy.linalg
from numpy import linalg

import ndops

from .comparing import SOME_DTYPES, agree, assert_same, sample

SHAPES = [(), (3,), (0, 0), (1, 1), (4, 4), (5, 3), (3, 5), (0, 3), (3, 0), (0, 3, 3), (2, 0, 0), (2, 3, 4, 4)]
ORDERS = [None, 0, 1, -1, 2, -2, 3, 0.5, np.inf, -np.inf, "fro", "nuc", "other"]
SINGULAR = [np.zeros((2, 2)), np.ones((3, 3)), np.arange(9.0).reshape(3, 3), np.array([[1, 2], [2, 4]])]


def regular(dtype, *shape):
    """Its matrices are well conditioned, and the symmetric ones made of either triangle are positive definite."""
    x = sample(dtype, *shape)
    if x.ndim < 2:
        return x
    diagonal = np.eye(*shape[-2:], dtype=dtype)
    return np.triu(x) | diagonal if x.dtype == bool else x + diagonal * 30


def magnitudes(function):
    """The signs of singular vectors and eigenvectors are arbitrary."""
    return lambda *arguments, **options: [abs(each) for each in function(*arguments, **options)]


UNARY = {
    name: getattr(linalg, name)
    for name in """
    cholesky cond det diagonal eigvalsh inv matrix_norm matrix_rank matrix_transpose norm pinv slogdet svdvals trace
    vector_norm
    """.split()
} | {
    "upper cholesky": lambda x: linalg.cholesky(x, upper=True),
    "upper eigvalsh": lambda x: linalg.eigvalsh(x, "u"),
    "qr": magnitudes(linalg.qr),
    "r": lambda x: abs(linalg.qr(x, "r")),
}


@pytest.mark.parametrize("function", UNARY.values(), ids=UNARY)
def test_shapes_dtypes_and_layouts(function):
    for shape in SHAPES:
        agree(function, regular("f8", *shape))
    for dtype in SOME_DTYPES[1:]:
        agree(function, regular(dtype, 2, 3, 3))
    for x in (np.eye(3, dtype=bool), regular("f8", 4, 4).T, regular("f8", 8, 8)[::-2, ::-2]):
        agree(function, x)


def test_every_function_is_native():
    assert set(ndops.linalg.__all__) == set(linalg.__all__) - {"LinAlgError"}
    assert ndops.linalg.LinAlgError is linalg.LinAlgError
    assert not hasattr(ndops.linalg, "expm")


def reassembled(name, x, **options):
    factors = getattr(linalg, name)(x, **options)
    if name == "svd":
        steps = factors.S.shape[-1]
        product = factors.U[..., :steps] * factors.S[..., None, :] @ factors.Vh[..., :steps, :]
        return product, factors.U.mT @ factors.U, factors.Vh @ factors.Vh.mT
    if name == "qr":
        return factors.Q @ factors.R, factors.Q.mT @ factors.Q
    values, vectors = factors.eigenvalues, factors.eigenvectors
    return values, vectors * values[..., None, :] @ vectors.mT


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("svd", {}),
        ("svd", {"full_matrices": False}),
        ("qr", {"mode": "complete"}),
        ("eigh", {}),
        ("eigh", {"UPLO": "U"}),
        ("eigh", {"UPLO": "X"}),
    ],
)
def test_factors(name, options):
    for dtype, shape in itertools.product(["i4", "f4", "f8"], SHAPES):
        agree(reassembled, name, sample(dtype, *shape), **options)


@pytest.mark.parametrize("name", ["eig", "eigh", "qr", "slogdet", "svd"])
def test_named_tuples(name):
    ours, numpys = (getattr(module, name)(np.eye(2)) for module in (ndops.linalg, linalg))
    assert (type(ours).__name__, ours._fields) == (type(numpys).__name__, numpys._fields)
    assert type(pickle.loads(pickle.dumps(ours))) is type(ours)


@pytest.mark.parametrize("dtype", ["i4", "f4", "f8"])
def test_general_eigenvalues(dtype):
    rotation, general = np.array([[0, -1], [1, 0]], dtype), sample(dtype, 3, 6, 6)
    for x in (rotation, general, general + general.mT, sample(dtype, 0, 0), sample(dtype, 0, 2, 2)):
        (values, vectors), expected = linalg.eig(ndops.asarray(x)), linalg.eigvals(x)
        assert isinstance(values, np.ndarray if expected.dtype.kind == "c" else ndops.ndarray)
        assert values.dtype == vectors.dtype == expected.dtype
        values, vectors = np.asarray(values), np.asarray(vectors)
        tolerance = 1000 * np.finfo(values.dtype).eps
        np.testing.assert_allclose(np.sort(values), np.sort(expected), atol=tolerance)
        np.testing.assert_allclose(x @ vectors, vectors * values[..., None, :], atol=tolerance)
        np.testing.assert_array_equal(np.asarray(ndops.linalg.eigvals(x)), values)


def test_values_that_are_not_finite():
    x = np.array([[1, np.nan], [2, 3]])
    for function in (linalg.eig, linalg.eigvals, linalg.svd, linalg.pinv, linalg.det, linalg.inv, linalg.norm):
        agree(function, x)
    agree(linalg.cond, x, 1)
    agree(linalg.eig, np.array([[np.inf]]))


@pytest.mark.parametrize("x", SINGULAR)
def test_singular_matrices(x):
    for function in (linalg.inv, linalg.cholesky, linalg.det, linalg.slogdet, linalg.pinv, linalg.matrix_rank):
        agree(function, x)
    agree(linalg.solve, x, np.ones(len(x)))
    agree(linalg.matrix_power, x, -1)
    agree(linalg.lstsq, x, np.ones(len(x)))
    agree(linalg.cond, np.stack([x, np.eye(len(x))]), 1)


def test_a_nearly_singular_matrix_is_solved():
    x = np.array([[1, 1], [1, 1 + 2.0**-52]])
    agree(linalg.inv, np.stack([x, x[::-1]]))
    hilbert, ones = scipy.linalg.hilbert(20), np.ones(20)
    assert_same(hilbert @ ndops.linalg.solve(hilbert, hilbert @ ones), hilbert @ ones)


def test_solve():
    sides = [(), (3,), (4,), (0,), (3, 2), (3, 0), (2, 3), (2, 3, 1), (4, 1, 3, 2), (0, 3, 2), (5, 3, 2)]
    for left, right in itertools.product([(3,), (3, 3), (3, 2), (0, 0), (2, 3, 3)], sides):
        agree(linalg.solve, regular("f8", *left), sample("f8", *right))
    for left, right in itertools.product(SOME_DTYPES, repeat=2):
        agree(linalg.solve, regular(left, 3, 3), sample(right, 3))


def test_tensor_equations():
    x = regular("f8", 6, 6)
    for shape, count in [((2, 3, 6), 2), ((6, 3, 2), 1), ((2, 3, 6), 1), ((6, 6), 0), ((6, 6), 2)]:
        agree(linalg.tensorinv, x.reshape(shape), count)
        agree(linalg.tensorsolve, x.reshape(shape), sample("f8", *shape[:count]))
    agree(linalg.tensorsolve, np.ones((1, 1)), np.ones((1, 1)))
    agree(linalg.tensorsolve, x.reshape(6, 2, 3).transpose(2, 0, 1), sample("f8", 6), axes=(0,))


def test_least_squares():
    for (rows, columns), sides in itertools.product([(5, 3), (3, 5), (3, 3), (0, 2), (2, 0)], [(), (2,), (0,), (1, 1)]):
        for left, right in [("f8", "f8"), ("f4", "f4"), ("f4", "i2")]:
            agree(linalg.lstsq, regular(left, rows, columns), sample(right, rows, *sides))
    agree(linalg.lstsq, regular("f8", 3, 3), np.ones(4))


@pytest.mark.parametrize("cutoff", [None, -1, 0, 1e-3, 0.2, 2])
def test_cutoffs(cutoff):
    x = np.diag([1, 0.1, 1e-5, 1e-9])
    agree(linalg.lstsq, x, np.ones(4), cutoff)
    for dtype, name in itertools.product(["f4", "f8"], ["rcond", "rtol"]):
        agree(linalg.pinv, x.astype(dtype), **{name: cutoff})
        agree(linalg.matrix_rank, x.astype(dtype) * 5, **{name.replace("rcond", "tol"): cutoff}, hermitian=True)
    agree(linalg.pinv, np.stack([x, x]), np.array([1e-3, 0.2]))
    agree(linalg.pinv, x, 0.1, rtol=cutoff)


@pytest.mark.parametrize("order", ORDERS)
def test_norms(order):
    axes = [None, 0, -1, (1,), (0, 1), (-1, 0), (0, 0), (0, 1, 2), 3]
    for shape, axis, keepdims in itertools.product([(), (4,), (3, 4), (0, 2), (2, 3, 4)], axes, [False, True]):
        agree(linalg.norm, sample("f8", *shape), order, axis, keepdims)
        if shape:
            agree(linalg.vector_norm, sample("f8", *shape), ord=order, axis=axis, keepdims=keepdims)
    for dtype in SOME_DTYPES:
        agree(linalg.norm, sample(dtype, 3, 4), order, 1)
        agree(linalg.matrix_norm, sample(dtype, 2, 3, 4), ord=order)
    for dtype, shape in itertools.product(["i4", "f4"], [(3, 3), (2, 3, 3), (3, 2)]):
        agree(linalg.cond, regular(dtype, *shape), order)


@pytest.mark.parametrize("exponent", [0, 1, 2, 3, 6, -1, -3, 1.5])
def test_powers(exponent):
    for dtype, shape in itertools.product(["?", "i1", "f8"], [(3,), (0, 0), (3, 3), (2, 3), (2, 3, 3)]):
        agree(linalg.matrix_power, regular(dtype, *shape), exponent)


def test_chains():
    shapes = [(2, 7), (7, 3), (3, 9), (9, 1), (1, 4)]
    matrices = [sample("i8", *shape) for shape in shapes]
    for count in range(1, 6):
        first, *rest = matrices[:count]
        agree(linalg.multi_dot, [first, *rest])
        agree(linalg.multi_dot, [first[0], *rest, sample("i8", shapes[count - 1][1])])
    agree(linalg.multi_dot, matrices[::-1])
    agree(linalg.multi_dot, [matrices[0], matrices[1][None], matrices[2]])
    agree(linalg.multi_dot, matrices, out=np.zeros((2, 4), "i8"))
    column = ndops.ones((1_000_000, 1))
    assert linalg.multi_dot([column, column.T, column]).max() == 1_000_000


@pytest.mark.parametrize("name", ["cross", "matmul", "outer", "tensordot", "vecdot"])
def test_the_standards_products(name):
    for left, right in itertools.product([(3,), (2,), (3, 3), (2, 3, 3)], repeat=2):
        agree(getattr(linalg, name), sample("f8", *left), sample("i2", *right))
    if name in ("cross", "vecdot"):
        agree(getattr(linalg, name), sample("f8", 3, 2), sample("f8", 3, 1), axis=0)
