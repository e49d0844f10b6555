"""The numbered random ops: libnd4j's stream in every layout, and the right distributions."""

import os
import re
import subprocess
import sys

import numpy as np
import pytest
from scipy import stats

import random_cases
from driver import LibraryError, random
from layouts import LAYOUTS
from random_cases import FORMS, SAMPLERS, assert_agree, digest, expected, run
from records.dtypes import FLOAT32, FLOAT64, FLOATS
from records.stream import NODE, ROOT, advanced, bits

every_form = pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
# The seeds are fixed, so a test that passes once always does.
SIGNIFICANCE = 1e-3


def draws(library, number, extra, inputs=0, count=100_000, dtype=FLOAT64, state=(ROOT, NODE)):
    z = np.empty(count, dtype)
    random.prepare(random.Generator(library, *state), number, z, [z] * inputs, extra).run()
    return z


def test_the_reference_gives_the_bits_of_javas_seed_12345():
    assert list(bits(range(3), 12345, 12345 ^ 0xFFFFFFFFDEADBEEF)) == [2917787643, 1525086886, 3619752723]


def test_every_listed_op_and_accepted_form_has_a_case(library):
    def accepted(number, inputs):
        try:
            draws(library, number, [1] * 4, inputs, count=1)
        except LibraryError:
            return False
        return True

    known = {(form.number, len(form.inputs)) for form in (FORMS | SAMPLERS).values()}
    assert {(number, inputs) for number in range(-2, 40) for inputs in range(3) if accepted(number, inputs)} == known
    group = re.search(r">>20 (.*?)>>", library.c.getAllOperations().decode())[1]
    assert {int(number) for number in re.findall(r"-1:(\d+):", group)} == {number for number, _ in known}


@every_form
@pytest.mark.parametrize("dtype", FLOATS, ids=str)
def test_values(library, form, dtype):
    for shape in ((), (1,), (2,), (31,), (64,), (1025,), (3, 1367)):
        z, state = run(library, form, shape, dtype)
        assert_agree(form, dtype, z.array, expected(form, shape, dtype))
        assert state == (ROOT, advanced(NODE, z.array.size))
        assert z.surroundings_untouched()


@every_form
@pytest.mark.parametrize("layout", LAYOUTS)
def test_draws_follow_memory_only_where_all_arrays_are_gapless_and_alike(library, form, layout):
    shape = (5, 7, 41)
    for input_layout in (layout, "c", "f"):
        alike = input_layout == layout or not set(form.inputs) & set("xy")
        z, _ = run(library, form, shape, FLOAT32, layout, input_layout)
        assert_agree(form, FLOAT32, z.array, expected(form, shape, FLOAT32, "F" if layout == "f" and alike else "C"))
        assert z.surroundings_untouched()


@every_form
def test_an_empty_output_only_advances_the_generator(library, form):
    z, state = run(library, form, (3, 0), FLOAT32)
    assert state == (ROOT, advanced(NODE, 0))
    assert z.surroundings_untouched()


@pytest.mark.parametrize("name", ["dropout", "merge", "normal with means", "binomial by element"])
@pytest.mark.parametrize("shift", [1, -1, 700])
def test_an_input_that_overlaps_the_output_is_read_first(library, name, shift):
    form, count = FORMS[name], 3001
    storage = np.zeros(3 * count, FLOAT32)
    z, inputs = storage[count : 2 * count], [storage[count + shift :][:count]]
    inputs[0][...] = random_cases.input_values(form.inputs[-1], count, FLOAT32)
    inputs[:0] = [random_cases.input_values(letter, count, FLOAT32) for letter in form.inputs[:-1]]
    random.prepare(random.Generator(library, ROOT, NODE), form.number, z, inputs, form.extra).run()
    assert_agree(form, FLOAT32, z, expected(form, (count,), FLOAT32))


def test_dropout_in_place_and_from_another_dtype(library):
    form, x = FORMS["inverted dropout"], random_cases.input_values("x", 3001, FLOAT32)
    for source, z in ((x.astype(FLOAT64), np.empty_like(x)), (x, x)):
        random.prepare(random.Generator(library, ROOT, NODE), form.number, z, [source], form.extra).run()
        assert_agree(form, FLOAT32, z, expected(form, x.shape, FLOAT32))


@pytest.mark.parametrize("name", ["uniform in a range", "dropout", "normal"])
@pytest.mark.parametrize("layout", ["c", "misaligned"])
def test_outputs_large_enough_to_bypass_the_cache(library, name, layout):
    form, shape = FORMS[name], (2**21 + 37,)
    z, _ = run(library, form, shape, FLOAT64, layout)
    assert_agree(form, FLOAT64, z.array, expected(form, shape, FLOAT64))
    assert z.surroundings_untouched()


def test_the_same_bits_on_any_number_of_threads(library):
    digests = set()
    for threads in (1, 2, 5):
        with library.threads(threads):
            digests.add(digest(library, (70_001,)))
    assert len(digests) == 1


def test_right_values_at_each_cpu_level_and_the_same_bits_on_avx2_and_avx512(library):
    command, digests = [sys.executable, random_cases.__file__, library.path], {}
    for cap in ("baseline", "avx2", "avx512"):
        level, digests[level] = subprocess.check_output(command, env={**os.environ, "NDOPS_CPU": cap}).split()
    assert len({digests[level] for level in digests if level.startswith(b"avx")}) <= 1


@pytest.mark.parametrize(
    ("number", "extra", "inputs", "distribution"),
    [
        (0, (-2, 3), 0, stats.uniform(-2, 5)),
        (6, (1, 2), 2, stats.norm(1, 2)),
        (10, (0, 0.5), 2, stats.lognorm(0.5)),
        (13, (4,), 0, stats.expon(scale=1 / 4)),
        (14, (4,), 0, stats.expon(scale=1 / 4)),
        *((16, (shape, 4), 0, stats.gamma(shape, scale=1 / 4)) for shape in (0.05, 0.9, 1, 7.5, 1e9)),
    ],
)
def test_continuous_distributions(library, number, extra, inputs, distribution):
    assert stats.kstest(draws(library, number, extra, inputs), distribution.cdf).pvalue > SIGNIFICANCE


@pytest.mark.parametrize(
    ("number", "extra", "inputs", "distribution"),
    [
        (7, (0.3,), 0, stats.bernoulli(0.3)),
        (8, (20, 0.3), 2, stats.binom(20, 0.3)),
        *((15, (mean,), 0, stats.poisson(mean)) for mean in (0.1, 3, 9.99, 10, 250, 1e9, 1e12)),
    ],
)
def test_discrete_distributions(library, number, extra, inputs, distribution):
    sample = draws(library, number, extra, inputs)
    edges = np.unique(np.round(distribution.mean() + distribution.std() * np.linspace(-3, 3, 25)))
    edges = edges[(distribution.cdf(edges) > 0) & (distribution.cdf(edges) < 1)]
    counts = np.bincount(np.searchsorted(edges, sample), minlength=edges.size + 1)
    chances = np.diff([0, *distribution.cdf(edges), 1])
    assert (sample == np.floor(sample)).all()
    assert stats.chisquare(counts, chances * sample.size).pvalue > SIGNIFICANCE


def test_truncated_normal_stays_within_two_deviations(library):
    sample = draws(library, 11, (5, -2), inputs=2)
    assert 1 <= sample.min() < 1.01
    assert 8.99 < sample.max() <= 9


@pytest.mark.parametrize("form", SAMPLERS.values(), ids=SAMPLERS)
def test_successive_calls_of_a_sampler_are_unrelated(library, form):
    first, second = (draws(library, form.number, form.extra, state=(ROOT, node)) for node in (NODE, advanced(NODE, 9)))
    assert stats.pearsonr(first, second).pvalue > SIGNIFICANCE
    assert stats.pearsonr(first[1:], first[:-1]).pvalue > SIGNIFICANCE


@pytest.mark.parametrize("number", [15, 16])
@pytest.mark.parametrize("value", [5e-324, 1e-300, 1e18, 1e300, np.finfo(float).max])
def test_samplers_finish_for_extreme_parameters(library, number, value):
    sample = draws(library, number, (value, 1), count=1000)
    np.testing.assert_allclose(sample, value, rtol=1e-7, atol=1e-200)


@pytest.mark.parametrize("dtype", FLOATS, ids=str)
def test_a_uniform_of_zero_gives_a_finite_exponential_draw(library, dtype):
    # The two mixed words are then equal at position 0.
    state = (-1, -1 ^ 2 * 723828)
    assert draws(library, 0, (0, 1), count=1, dtype=dtype, state=state) == 0
    assert 0 < draws(library, 13, (1,), count=1, dtype=dtype, state=state) < np.inf


def test_choice_with_negative_and_nan_chances_takes_the_first_sum_reached(library):
    z, values, chances = np.empty(1000), np.arange(5.0), np.array([0.5, -0.25, 0.5, np.nan, 0])
    random.prepare(random.Generator(library, ROOT, NODE), 5, z, [values, chances]).run()
    uniforms = draws(library, 0, (0, 1), count=1000)
    np.testing.assert_array_equal(z, np.select([uniforms <= 0.5, uniforms <= 0.75], [0, 2], 4))
