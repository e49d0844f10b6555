"""The random custom ops: the generator that they use, their streams and their distributions."""

import itertools
import threading
from collections import Counter

import numpy as np
import pytest
from scipy import special, stats

from driver import Arguments, LibraryError, arrays, custom, random
from records.dtypes import FLOAT32, FLOAT64, FLOATS, INT8, INT64, UINT64
from records.moving import code, ints
from records.stream import NODE, ROOT, advanced

# The seeds are fixed, so a test that passes once always does.
SIGNIFICANCE = 1e-3
COUNT = 40_000
SHAPE = ints([COUNT])
CALLS = {
    "random_bernoulli": ([SHAPE], Arguments(t=[0.3])),
    "random_exponential": ([SHAPE], Arguments(t=[2])),
    "random_normal": ([SHAPE], Arguments(t=[1, 2])),
    "randomuniform": ([SHAPE], Arguments(t=[-5, 2**40], i=[code(INT64)])),
    "random_gamma": ([SHAPE, np.array([0.3, 7])], Arguments()),
    "random_poisson": ([SHAPE, np.array([0.3, 70])], Arguments()),
    "random_multinomial": ([np.arange(6.0).reshape(3, 2), ints(COUNT)], Arguments()),
    "random_shuffle": ([np.arange(COUNT)], Arguments()),
    "random_crop": ([np.arange(COUNT), ints([9])], Arguments()),
}


def drawn(library, name, *inputs, **arguments):
    return custom.evaluate(library, name, inputs, Arguments(**arguments))[0]


class Runner:
    """Runs an op again and again on one context."""

    def __init__(self, library, name, inputs, arguments=custom.NO_ARGUMENTS):
        self.library, self.hash = library, library.op_hash(name)
        self.z = custom.infer(library, name, inputs, arguments)[0].allocate()
        self.context = custom.Context(library, inputs, [self.z], arguments)

    def __call__(self):
        self.library.check(self.library.c.execCustomOp2(None, self.hash, self.context.handle))
        return self.z.copy()

    @property
    def state(self):
        c, generator = self.library.c, self.context.generator
        return c.getRandomGeneratorRootState(generator), c.getRandomGeneratorNodeState(generator)


def assert_frequencies(values, chances):
    assert (
        stats.chisquare(np.bincount(values, minlength=len(chances)), np.multiply(chances, len(values))).pvalue
        > SIGNIFICANCE
    )


@pytest.mark.parametrize("name", CALLS)
def test_each_run_advances_the_contexts_generator(library, name):
    run = Runner(library, name, *CALLS[name])
    first = run()
    assert run.state == (ROOT, advanced(NODE, first.size))
    assert not np.array_equal(first, run())


def test_a_refused_call_leaves_the_generator_alone(library):
    run = Runner(library, "random_poisson", [ints([3]), np.array(-1.0)])
    with pytest.raises(LibraryError):
        run()
    assert run.state == (ROOT, NODE)


@pytest.mark.parametrize("name", ["randomuniform", "random_gamma", "random_poisson", "random_crop"])
def test_a_seed_fixes_the_draws(library, name):
    inputs, arguments = CALLS[name]
    run, other = (Runner(library, name, inputs, Arguments(arguments.t, [*arguments.i, seed])) for seed in (5, 6))
    assert np.array_equal(run(), run())
    assert not np.array_equal(run(), other())
    assert run.state == (ROOT, NODE)


@pytest.mark.parametrize("name", [*CALLS, "dropout"])
def test_the_same_bits_on_any_thread_count(library, name):
    call = CALLS.get(name, ([np.ones(10 * COUNT)], Arguments([0.5], [1])))
    results = set()
    for threads in (1, 2, 8):
        with library.threads(threads):
            results.add(custom.evaluate(library, name, *call)[0].tobytes())
    assert len(results) == 1


def test_set_seed_seeds_the_context_as_nd4j_would(library):
    run = Runner(library, "set_seed", [], Arguments(i=[12345]))
    run()
    assert run.state == (12345, 12345 ^ -0x21524111)
    assert drawn(library, "get_seed") == ROOT


def test_calls_without_a_context_use_the_threads_generator(library):
    def by_name():
        return arrays.run(library, "random_normal", [ints([9])], {})[0]

    def raw():
        z = np.empty(9, FLOAT32)
        custom.prepare_raw(library, "random_normal", [ints([9])], [z]).run()
        return z

    def after_seeding(draw):
        arrays.run(library, "set_seed", [], {"seed": 7})
        return draw().tobytes(), draw().tobytes()

    seeded, elsewhere = after_seeding(by_name), []
    assert seeded == after_seeding(raw)
    assert arrays.run(library, "get_seed", [], {})[0] == 7
    for _ in range(2):
        thread = threading.Thread(target=lambda: elsewhere.append(by_name().tobytes()))
        thread.start()
        thread.join()
    assert len({*seeded, *elsewhere}) == 4


@pytest.mark.parametrize("dtype", FLOATS, ids=str)
@pytest.mark.parametrize(
    ("name", "number", "floats"),
    [
        ("randomuniform", 0, [-0.3, 1.9]),
        ("random_normal", 6, [0.1, 2]),
        ("random_bernoulli", 7, [0.3]),
        ("random_exponential", 13, [0.7]),
    ],
)
def test_draws_are_those_of_the_numbered_op(library, name, number, floats, dtype):
    z = np.empty((7, 9), dtype)
    random.prepare(random.Generator(library, ROOT, NODE), number, z, [z, z] if number == 6 else [], floats).run()
    assert drawn(library, name, ints(z.shape), t=floats, d=[dtype]).tobytes() == z.tobytes()


@pytest.mark.parametrize(
    ("dtype", "low", "high"), [(INT8, -128, 128), (INT64, -8, 8), (INT64, -(2**62), 2**62), (UINT64, 0, 2**64)]
)
def test_uniform_integers(library, dtype, low, high):
    offsets = [value - low for value in drawn(library, "randomuniform", SHAPE, t=[low, high], i=[code(dtype)]).tolist()]
    assert_frequencies([16 * offset // (high - low) for offset in offsets], [1 / 16] * 16)
    assert_frequencies([offset % 16 for offset in offsets], [1 / 16] * 16)


def test_gamma(library):
    alphas, rates = np.array([[0.2], [1], [30]]), np.array([0.5, 4])
    z = drawn(library, "random_gamma", SHAPE, alphas, rates)
    for row, column in np.ndindex(3, 2):
        law = stats.gamma(alphas[row, 0], scale=1 / rates[column])
        assert stats.kstest(z[:, row, column], law.cdf).pvalue > SIGNIFICANCE


def test_poisson(library):
    means = np.array([0.5, 9, 11, 3000, 2e10])
    z = drawn(library, "random_poisson", SHAPE, means)
    for counts, law in zip(z.T, map(stats.poisson, means), strict=True):
        limits = np.unique(law.ppf([0.1, 0.3, 0.5, 0.7, 0.9]))
        assert_frequencies(np.searchsorted(limits, counts), np.diff([0, *law.cdf(limits), 1]))
    assert abs(np.corrcoef(z.T) - np.eye(len(means))).max() < 0.02


def test_multinomial(library):
    logits = np.array([[0, 1, 2], [-900, -901, -900.5]])
    z = drawn(library, "random_multinomial", logits, ints(COUNT), i=[0])
    for classes, chances in zip(z, special.softmax(logits, 1), strict=True):
        assert_frequencies(classes, chances)


def test_every_order_is_as_likely(library):
    x = np.arange(8).reshape(4, 2)
    run = Runner(library, "random_shuffle", [x])
    counts = Counter(run().tobytes() for _ in range(2400))
    assert counts.keys() == {np.array(rows).tobytes() for rows in itertools.permutations(x)}
    assert stats.chisquare(list(counts.values())).pvalue > SIGNIFICANCE


def test_every_crop_is_as_likely(library):
    x = np.arange(20, dtype=FLOAT64).reshape(4, 5)
    run = Runner(library, "random_crop", [x, ints([2, 3])])
    counts = Counter(run().tobytes() for _ in range(900))
    assert counts.keys() == {x[row:, column:][:2, :3].tobytes() for row, column in np.ndindex(3, 3)}
    assert stats.chisquare(list(counts.values())).pvalue > SIGNIFICANCE


def test_dropout_keeps_its_share(library):
    assert_frequencies(drawn(library, "dropout", np.ones(COUNT), t=[0.8], i=[3]) > 0, [0.2, 0.8])
