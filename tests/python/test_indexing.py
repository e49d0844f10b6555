import operator

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as npst

import ndops

from .comparing import SOME_DTYPES, agree, sample

SHAPES = npst.array_shapes(min_dims=0, max_dims=4, min_side=0, max_side=4)
INDEX_SHAPES = st.sampled_from([(), (2,), (2,), (3, 1), (1, 2), (0,)])


@st.composite
def arrays_and_keys(draw):
    """Mostly keys that fit the array, and some that do not."""
    shape = draw(SHAPES)
    array = sample(draw(st.sampled_from(SOME_DTYPES)), *shape).copy(draw(st.sampled_from("CF")))
    key, axis = [], 0
    for _ in range(draw(st.integers(0, len(shape) + 1))):
        length = shape[axis] if axis < len(shape) else 1
        positions = st.integers(-length, max(length - 1, 0))
        entry = draw(
            positions
            | st.slices(length)
            | st.sampled_from([None, ..., True, False, length])
            | npst.arrays(st.sampled_from(["i8", "i1"]), INDEX_SHAPES, elements=positions)
            | st.lists(positions, min_size=2, max_size=2)
            | npst.arrays(bool, shape[axis : axis + draw(st.integers(1, 2))])
        )
        key.append(entry)
        is_mask = isinstance(entry, np.ndarray | bool) and np.asarray(entry).dtype == bool
        axis += np.ndim(entry) if is_mask else entry is not None and entry is not ...
    return array, tuple(key)


@given(arrays_and_keys())
def test_reading(array_and_key):
    agree(operator.getitem, *array_and_key)


@given(arrays_and_keys(), st.sampled_from(["scalar", "whole", "last axis", "wrong"]))
def test_writing(array_and_key, form):
    array, key = array_and_key
    try:
        shape = array[key].shape
    except IndexError:
        shape = ()
    shapes = {"whole": shape, "last axis": shape[-1:], "wrong": (7,)}
    agree(operator.setitem, array, key, 1 if form == "scalar" else abs(sample("i4", *shapes[form], seed=1)))


@given(arrays_and_keys())
def test_every_repeat_counts_in_at(array_and_key):
    array, key = array_and_key
    if key and not any(isinstance(entry, bool) or getattr(entry, "dtype", None) == np.bool for entry in key):
        agree(np.add.at, array.astype(float), key, 1.5)


@pytest.mark.parametrize("ufunc", [np.add, np.subtract, np.multiply, np.maximum, np.minimum])
def test_at(ufunc):
    agree(ufunc.at, sample("f8", 4, 3), np.array([0, 2, 0, -1]), sample("f8", 4, 1))


def test_basic_indices_give_views():
    x = ndops.zeros((4, 5))
    x[1:, ::-2][..., None, 0][1] = 7
    for row in x[:1]:
        row += 1
    assert x.tolist() == [[1] * 5, [0] * 5, [0, 0, 0, 0, 7], [0] * 5]


def test_a_mask_that_picks_nothing():
    agree(lambda x: operator.setitem(x, x == 0, x[x == 0] + 1), np.ones((2, 3)).T)


def test_an_overlapping_value_is_read_first():
    agree(lambda x: operator.setitem(x, slice(1, None), x[:-1]), np.arange(100.0))
    agree(lambda x: operator.setitem(x, np.arange(100)[::-1], x), np.arange(100.0))


@pytest.mark.parametrize("key", [1.5, "a", np.array([0.0]), [[0], [1, 2]], (0, 0, 0), np.array([9]), ([0], [9])])
def test_a_bad_index_is_refused_and_changes_nothing(key):
    agree(operator.getitem, np.ones((2, 2)), key)
    x = ndops.ones((2, 2))
    with pytest.raises((IndexError, ValueError)):
        x[key] = 5
    assert x.sum() == 4


@pytest.mark.parametrize("value", [300, 2.9, [1, 2], "x", None, np.array([300, -1])])
def test_values_convert_as_in_numpy(value):
    agree(operator.setitem, np.zeros(2, "i1"), slice(None), value)
