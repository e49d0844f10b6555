"""`ndops.random`: NumPy's shapes, dtypes and errors, the right distributions, and repeatable draws."""

import copy
import itertools
import pickle
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from scipy import stats

import ndops
from ndops.random import default_rng

MANY = 200_000
UNLIKELY = 1e-4
GRID = np.arange(12).reshape(3, 4)

CALLS = [
    *(
        lambda rng, name=name, size=size: getattr(rng, name)(size=size)
        for name in [
            "random",
            "uniform",
            "standard_normal",
            "normal",
            "standard_exponential",
            "exponential",
            "lognormal",
        ]
        for size in (None, (), 0, 5, (2, 3), [3, 0], -1, 2.5)
    ),
    *(lambda rng, dtype=dtype: rng.random(3, dtype) for dtype in ("f2", "f4", "i8")),
    *(lambda rng, dtype=dtype: rng.integers(2, size=3, dtype=dtype) for dtype in ("?", "i1", "u2", "u8", "f4")),
    lambda rng: rng.standard_exponential(dtype="f4"),
    lambda rng: rng.random(out=np.empty(3, "f4")),
    lambda rng: rng.random(4, out=np.empty(3)),
    lambda rng: rng.normal([[1], [2]], [1, 2, 3]),
    lambda rng: rng.normal([1, 2, 3], size=(2, 3)),
    lambda rng: rng.normal([[1], [2]], size=2),
    lambda rng: rng.normal(0, -1),
    lambda rng: rng.lognormal(0, [1, -1]),
    lambda rng: rng.exponential([1, 2]),
    lambda rng: rng.exponential(-1),
    lambda rng: rng.uniform([0, 1], 2),
    lambda rng: rng.uniform(0, np.inf),
    lambda rng: rng.uniform(2, 1),
    lambda rng: rng.integers(5),
    lambda rng: rng.integers(0),
    lambda rng: rng.integers(0, size=0),
    lambda rng: rng.integers(3, 3),
    lambda rng: rng.integers([1, 5], [[7], [9]]),
    lambda rng: rng.integers([1, 5], 5),
    lambda rng: rng.integers(0, [256, 3], dtype="u1"),
    lambda rng: rng.integers(257, dtype="u1"),
    lambda rng: rng.integers(-1, 5, dtype="u1"),
    lambda rng: rng.integers(2**64, size=2, dtype="u8"),
    *(lambda rng, x=x: rng.permutation(x) for x in (0, 5, [1.5, 2], ["a", "b"], GRID, np.array(1.5))),
    lambda rng: rng.permutation(GRID, axis=2),
    *(
        lambda rng, a=a, size=size, replace=replace: rng.choice(a, size, replace)
        for a in (0, 3, 100, 2.5, [], [1.5, 2], ["a", "b"], GRID)
        for size in (None, 0, 2, (2, 2))
        for replace in (True, False)
    ),
    lambda rng: rng.choice(GRID, (5, 2), axis=1),
    *(lambda rng, p=p: rng.choice(2, 2, False, p) for p in ([0.5, 0.5], [1, 0], [1], [2, -1], [1, 1], [np.nan, 1])),
]


@pytest.mark.parametrize("call", CALLS)
def test_shapes_dtypes_and_errors_are_numpys(call):
    try:
        expected = call(np.random.default_rng(0))
    except (TypeError, ValueError, OverflowError) as error:
        with pytest.raises(type(error)):
            call(default_rng(0))
        return
    ours = call(default_rng(0))
    is_held = isinstance(expected, np.ndarray) and expected.dtype.kind != "U"
    assert type(ours) is (ndops.ndarray if is_held else type(expected))
    assert (np.shape(ours), np.asarray(ours).dtype) == (np.shape(expected), np.asarray(expected).dtype)


@pytest.mark.parametrize(
    ("draw", "distribution"),
    [
        (lambda rng: rng.random(MANY), stats.uniform()),
        (lambda rng: rng.random(MANY, "f4"), stats.uniform()),
        (lambda rng: rng.uniform(-3, 5, MANY), stats.uniform(-3, 8)),
        (lambda rng: rng.standard_normal(MANY, "f4"), stats.norm()),
        (lambda rng: rng.normal(2, 3, MANY), stats.norm(2, 3)),
        (lambda rng: rng.lognormal(1, 0.5, MANY), stats.lognorm(0.5, scale=np.e)),
        (lambda rng: rng.standard_exponential(MANY, "f4"), stats.expon()),
        (lambda rng: rng.exponential(4, MANY), stats.expon(scale=4)),
        (lambda rng: rng.integers(3 * 2**62, size=MANY, dtype="u8"), stats.uniform(0, 3.0 * 2**62)),
        (lambda rng: rng.integers(-(2**63), 2**63, MANY), stats.uniform(-(2.0**63), 2.0**64)),
    ],
)
def test_distributions(draw, distribution):
    draws = np.asarray(draw(default_rng(1))).astype(float)
    assert stats.kstest(draws, distribution.cdf).pvalue > UNLIKELY
    assert stats.pearsonr(draws[1:], draws[:-1]).pvalue > UNLIKELY


def assert_chances(draws, chances):
    counts = Counter(draws)
    assert counts.keys() == chances.keys()
    expected = [chance * len(draws) for chance in chances.values()]
    assert stats.chisquare([counts[outcome] for outcome in chances], expected).pvalue > UNLIKELY


def evenly(outcomes):
    outcomes = list(outcomes)
    return dict.fromkeys(outcomes, 1 / len(outcomes))


def test_integers_are_even_and_unbiased():
    rng = default_rng(2)
    assert_chances(rng.integers(-3, 3, MANY, "i1", endpoint=True).tolist(), evenly(range(-3, 4)))
    assert_chances(rng.integers(2, size=MANY, dtype=bool).tolist(), evenly([False, True]))
    # Without rejection, multiples of three would come twice as often.
    assert_chances((rng.integers(3 * 2**62, size=MANY, dtype="u8") % 3).tolist(), evenly(range(3)))


def test_orders_and_picks_have_their_chances():
    rng, p = default_rng(3), [0.6, 0, 0.3, 0.1]
    assert_chances([tuple(rng.permutation(3).tolist()) for _ in range(600)], evenly(itertools.permutations(range(3))))
    assert_chances(rng.choice(4, MANY, p=p).tolist(), {0: 0.6, 2: 0.3, 3: 0.1})
    pairs = {(a, b): p[a] * p[b] / (1 - p[a]) for a, b in itertools.permutations((0, 2, 3), 2)}
    assert_chances([tuple(rng.choice(4, 2, False, p).tolist()) for _ in range(600)], pairs)
    assert_chances([rng.choice(16, 2, False)[1] for _ in range(600)], evenly(range(16)))


@pytest.mark.parametrize(("length", "count"), [(10, 10), (8000, 1000), (10**15, 5)])
def test_picks_without_replacement_are_distinct(length, count):
    picks = default_rng(4).choice(length, count, replace=False).tolist()
    assert len(set(picks)) == count and all(0 <= pick < length for pick in picks)


def test_uniforms_use_every_bit():
    for dtype, bits in (("f4", 24), ("f8", 53)):
        whole = np.asarray(default_rng(5).random(1000, dtype)).astype(float) * 2**bits
        assert (whole == whole.round()).all() and np.bitwise_or.reduce(whole.astype(int)) == 2**bits - 1


@pytest.mark.parametrize("make", [list, np.array, ndops.array])
def test_shuffle_works_in_place(make):
    items = make(range(50))
    default_rng(6).shuffle(items)
    assert sorted(items) == list(range(50)) != list(items)


def test_shuffle_moves_whole_slices():
    grid = ndops.array(GRID)
    default_rng(7).shuffle(grid, axis=1)
    assert sorted(grid.T.tolist()) == GRID.T.tolist()


def test_out_is_filled_and_returned():
    out = np.zeros((3, 4), order="F")
    assert default_rng(8).standard_normal(out=out) is out
    assert out.tolist() == default_rng(8).standard_normal((3, 4)).tolist()


def test_draws_do_not_depend_on_threads():
    def draws(threads):
        ndops.set_num_threads(threads)
        rng = default_rng(9)
        return [each.tobytes() for each in (rng.random(MANY), rng.normal(size=MANY), rng.integers(7, size=MANY))]

    before = ndops.get_num_threads()
    try:
        assert draws(1) == draws(3)
    finally:
        ndops.set_num_threads(before)


def test_seeds_calls_and_children_differ():
    rng = default_rng(10)
    others = [
        rng,
        rng,
        default_rng(11),
        default_rng([10, 1]),
        default_rng(),
        default_rng(),
        *rng.spawn(2),
        *rng.spawn(1),
    ]
    assert len({each.random() for each in others}) == len(others)
    assert default_rng(rng) is rng
    assert default_rng(np.random.SeedSequence(10)).random() == default_rng(10).random()


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda rng: pickle.loads(pickle.dumps(rng))])
def test_a_copy_goes_on_alike(duplicate):
    rng = default_rng(12)
    rng.random(), rng.spawn(1)
    twin = duplicate(rng)
    assert (twin.random(), twin.spawn(1)[0].random()) == (rng.random(), rng.spawn(1)[0].random())


def test_threads_that_share_a_generator_share_out_its_draws():
    shared, alone = default_rng(13), default_rng(13)
    with ThreadPoolExecutor(4) as pool:
        assert sorted(pool.map(lambda _: shared.random(), range(500))) == sorted(alone.random() for _ in range(500))


def test_a_missing_method_is_named():
    with pytest.raises(AttributeError, match="lacks 'gamma'"):
        default_rng().gamma(2)
