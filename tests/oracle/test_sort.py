"""The sorting functions on both libraries. libnd4j's order of ties and of NaN is arbitrary, so there are none."""

import itertools

import numpy as np
import pytest

import sort_calls
from isolation import Failure, each_isolated
from layouts import place
from records.dtypes import FLOAT32, FLOAT64, INT32, INT64, NUMBERS
from running import assert_none

SHAPE = (3, 4, 5)
AXES = (None, (0,), (1,), (2,), (0, 1), (1, 2), (0, 2))
LAYOUTS = ("c", "f", "every other", "padded rows")


def disagreements(library, libnd4j, run, calls):
    for call, theirs in zip(calls, each_isolated(lambda call: run(libnd4j, *call), calls), strict=True):
        ours = run(library, *call)
        agree = not isinstance(theirs, Failure) and all(map(np.array_equal, ours, theirs))
        yield [] if agree else [f"{call}: ndops gives {ours}, libnd4j {theirs}"]


def test_sort_and_sort_tad(library, libnd4j, rng):
    values = rng.permutation(60).reshape(SHAPE)

    def run(library, dtype, layout, axes, descending):
        x = place(values.astype(dtype), layout).array
        sort_calls.sort(library, x, axes, descending)
        return [x.astype(FLOAT64)]

    assert_none(disagreements(library, libnd4j, run, list(itertools.product(NUMBERS, LAYOUTS, AXES, (False, True)))))


@pytest.mark.parametrize("by", ["Key", "Value"])
def test_sorts_with_cargo(library, libnd4j, by, rng):
    values = [rng.permutation(60).reshape(SHAPE) for _ in range(2)]

    def run(library, dtypes, layout, axes, descending):
        keys, cargo = (place(each.astype(dtype), layout).array for each, dtype in zip(values, dtypes, strict=True))
        sort_calls.sort_by(library, by, keys, cargo, axes, descending)
        return keys.copy(), cargo.copy()

    pairs = ((FLOAT32, FLOAT32), (INT64, FLOAT64), (FLOAT64, INT32))
    assert_none(disagreements(library, libnd4j, run, list(itertools.product(pairs, LAYOUTS, AXES, (False, True)))))


def test_coordinates(library, libnd4j, rng):
    positions = rng.permutation(60)[:40]

    def run(library, dtype, shape):
        indices, values = np.stack(np.unravel_index(positions, shape), 1), np.arange(40).astype(dtype)
        sort_calls.sort_coordinates(library, indices, values)
        return indices, values

    calls = list(itertools.product((FLOAT32, FLOAT64, INT32), ((60,), (6, 10), SHAPE)))
    assert_none(disagreements(library, libnd4j, run, calls))
