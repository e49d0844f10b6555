import itertools

import numpy as np
import pytest

import ndops

from .comparing import DTYPES, SOME_DTYPES, agree, assert_same, sample

PRODUCTS = [np.dot, np.vdot, np.inner, np.outer, np.kron]
SHAPES = [(), (0,), (1,), (3,), (2, 3), (3, 2), (3, 0), (2, 3, 3)]
MODES = ["valid", "same", "full"]


@pytest.mark.parametrize("product", PRODUCTS)
def test_shapes(product):
    for left, right in itertools.product(SHAPES, repeat=2):
        agree(product, sample("f8", *left), sample("f8", *right, seed=1))
    agree(product, sample("f8", 4, 4).T, sample("f8", 8, 4)[::-2])


@pytest.mark.parametrize("product", [*PRODUCTS, np.cross, np.convolve, np.correlate, np.polyadd, np.polymul])
def test_dtypes(product):
    for left, right in [*zip(DTYPES, DTYPES, strict=True), *itertools.combinations(SOME_DTYPES, 2)]:
        agree(product, sample(left, 3), sample(right, 3, seed=1))
    agree(product, np.array([1, np.nan, np.inf]), [1, 0, 2])


def test_python_numbers_are_not_weak_in_a_dot_product():
    agree(np.dot, sample("f4", 3), 2.0)
    agree(np.inner, 2, sample("i1", 3))


def test_outs():
    x = sample("f8", 3, 3)
    for out in (np.zeros((3, 3)), np.zeros((3, 3), "f4"), np.zeros((3, 3), order="F"), np.zeros((3, 4))):
        agree(np.dot, x, x, out=out)
        agree(np.outer, x[0], x[1], out=out)
    agree(lambda x: np.dot(x, x, x), x)


@pytest.mark.parametrize("axes", [0, 1, 2, (0, 2), ([1, 0], [0, 2]), ([-1], [1]), ([], []), ([0, 1], [2]), (0, 0)])
def test_tensordot(axes):
    for dtype in ("?", "i2", "f8"):
        agree(np.tensordot, sample(dtype, 2, 3, 4), sample(dtype, 3, 4, 2), axes)
    agree(np.tensordot, sample("f8", 2, 0, 0), sample("f8", 0, 0, 2), axes)


def test_cross():
    for left, right in itertools.product([(), (3,), (4,), (0, 3), (4, 3), (5, 1, 3)], repeat=2):
        agree(np.cross, sample("f8", *left), sample("i4", *right))
    for options in ({"axis": 0}, {"axisa": 0, "axisb": 1, "axisc": 0}, {"axisa": 2}, {"axisc": 2}):
        agree(np.cross, sample("f8", 3, 3), sample("f8", 3, 3, seed=1), **options)


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_cross_in_the_plane():
    for left, right in itertools.product([(2,), (3,), (4, 2), (4, 3)], repeat=2):
        agree(np.cross, sample("f4", *left), sample("i2", *right, seed=1), axisc=0)
    with pytest.warns(DeprecationWarning, match="2-dimensional"):
        ndops.cross([1, 2], [3, 4])


@pytest.mark.parametrize("function", [np.convolve, np.correlate])
def test_sliding_products(function):
    for left, right, mode in itertools.product(range(7), range(7), [*MODES, "other"]):
        agree(function, sample("f8", left), sample("f8", right, seed=1), mode)
    for shape in [(), (2, 2)]:
        agree(function, sample("f8", 3), sample("f8", *shape))
    agree(function, sample("i8", 5000)[::-1], sample("i8", 700), "same")


def test_a_long_kernel_takes_linear_memory():
    """All its windows at once would be 40 GB."""
    ones = ndops.ones(2_000_000, "f4")
    assert_same(np.correlate(ones[: 100_000 + 999], ones[:100_000]), np.full(1000, 100_000, "f4"))


@pytest.mark.parametrize(
    "subscripts",
    """
    i i-> ii ii->i iji->j ji ij->j Ba aB ij,jk ij,kj->ki i,i i,j ij,ij->ij ij,ij->j ij,k->i bij,bjk->bik iij,jkk ,i ,
    ij,jk,kl i,ij,j i,i,i->i ea,fb,abcd,gc,hd->efgh ab,cd,bc,da ij,j,k,->ki
    """.split(),
)
def test_einsum(subscripts):
    terms = subscripts.partition("->")[0].split(",")
    for dtype, least in itertools.product(["?", "i1", "u8", "f8"], [0, 2]):
        shapes = [[least + ord(label) % 2 for label in term] for term in terms]
        operands = [sample(dtype, *shape, seed=seed) for seed, shape in enumerate(shapes)]
        agree(np.einsum, subscripts, *operands, slack=100)


@pytest.mark.parametrize(
    "subscripts",
    """
    ...,... ...i,...i i...,i... ...ij,...jk i...j,j...->...i ...i,i->i... ...,...-> ij,jk ij,ij->i ii,j ...ii,...->...i
    i,j->ii i,j->k i,j->...ij i.,j ......,i i1,j i,j,k i i,j->i->j i,j-i
    """.split(),
)
def test_einsum_broadcasts_and_refuses_as_numpy_does(subscripts):
    for left, right in itertools.product([(), (3,), (1, 3), (3, 3), (3, 1), (2, 3, 3)], repeat=2):
        agree(np.einsum, subscripts, sample("f8", *left), sample("f8", *right, seed=1))


def test_einsum_with_lists():
    x, y = sample("f8", 2, 3), sample("f8", 3, 4)
    for rest in ([[1, 2]], [[1, 30]], [[1, 2], [2, 27]], [[1, ...], [..., 27]], [[1, 52]], [[1, "j"]]):
        agree(np.einsum, x, [27, 1], y, *rest)


def test_einsum_options():
    x, y = sample("i1", 4, 4) * 20, sample("f4", 4, 4)
    for options in ({"dtype": "f8"}, {"dtype": "i4"}, {"dtype": "i4", "casting": "unsafe"}, {"optimize": "greedy"}):
        agree(np.einsum, " ij, jk -> ik", x, y, slack=100, **options)
    for out in (np.zeros((4, 4), "i4"), np.zeros((4, 4), "?"), np.zeros(4, "i1")):
        agree(np.einsum, "ij,jk", x, x, out=out)
    assert ndops.einsum("ij,jk", y, y, order="F").flags.fnc


def test_einsum_gives_a_view_where_it_sums_nothing():
    x = ndops.zeros((3, 3))
    np.einsum("ii->i", x)[...] = 1
    assert_same(x, np.eye(3))


def test_einsum_avoids_large_intermediates():
    """From the left, the first product would have 10**12 elements."""
    x = ndops.ones(1_000_000)
    assert np.einsum("i,j,i,j", x, x, x, x) == 1e12


def test_polynomials():
    for dtype, left, right in itertools.product(["i2", "f4", "f8"], [0, 1, 4], [0, 1, 3]):
        p, q = sample(dtype, left), sample(dtype, right, seed=1)
        for function in (np.polyadd, np.polysub, np.polymul, np.polyval):
            agree(function, p, q)
        for function in (np.polyder, np.polyint):
            agree(function, p, right - 1)
        agree(np.polyint, p, 2, q)
    agree(np.polymul, np.array([0, 0, 1, 2]), [0, 3])
    agree(np.polyval, sample("f8", 4), 2)
    with ndops.fallback.mode("allow"):
        assert ndops.polyadd(np.poly1d([1, 2]), [1]) == np.poly1d([1, 3])


@pytest.mark.parametrize("options", [{}, {"full": True}, {"w": np.arange(1.0, 10)}, {"w": np.ones(2)}, {"rcond": 1e-9}])
def test_polyfit(options):
    for degree, shape in itertools.product([-1, 0, 3], [(9,), (9, 2), (8,)]):
        agree(np.polyfit, np.arange(-4, 5), sample("f8", *shape), degree, **options)


def test_polyfit_warns_of_too_few_points():
    with pytest.warns(np.exceptions.RankWarning):
        ndops.polyfit([1, 2], [3, 4], 2)
