"""libnd4j's sorting functions, and what the records cannot say about the sort op."""

import itertools

import numpy as np
import pytest

import sort_calls
from driver import Arguments, LibraryError, custom
from layouts import LAYOUTS, place
from records.axes import WHOLE_ARRAY, as_rows
from records.dtypes import ALL, FLOAT32, FLOATS, INT16, INT64, computed_in
from records.ordering import in_order, stable_order
from records.values import draw, edges

AXES = (None, (0,), (-1,), (1,), (0, 2), (WHOLE_ARRAY,))


def bits(array):
    return np.ascontiguousarray(array).view(f"u{array.itemsize}")


def values_of(rng, shape, dtype):
    return np.where(rng.random(shape) < 0.2, rng.choice(edges(dtype), shape), draw(rng, shape, dtype))


@pytest.mark.parametrize("descending", [False, True])
@pytest.mark.parametrize("dtype", ALL, ids=str)
def test_every_bit_pattern_survives(library, dtype, descending, rng):
    x = rng.integers(0, 256, 70_000 * dtype.itemsize, np.uint8).view(dtype)
    (z,) = custom.evaluate(library, "sort", [x], Arguments(b=[descending]))
    assert np.array_equal(np.sort(bits(z)), np.sort(bits(x)))
    actual, expected = (array.astype(computed_in(dtype)) for array in (z, in_order(x, 0, descending)))
    assert np.array_equal(actual, expected, equal_nan=dtype in FLOATS)


@pytest.mark.parametrize("dtype", ALL, ids=str)
def test_sort_and_sort_tad(library, dtype, rng):
    layouts = [layout for layout in LAYOUTS if layout not in ("f", "padded columns", "permuted")]
    for layout, axes in itertools.product(layouts, AXES):
        x, descending = values_of(rng, (4, 5, 19), dtype), bool(rng.integers(2))
        placed = place(x, layout)
        sort_calls.sort(library, placed.array, axes, descending)
        assert np.array_equal(bits(as_rows(placed.array, axes)), bits(in_order(as_rows(x, axes), 1, descending)))
        assert placed.surroundings_untouched()


def test_evenly_spaced_columns_sort_in_memory_order(library, rng):
    x = np.asfortranarray(rng.permutation(24).reshape(2, 3, 4))
    sort_calls.sort(library, x)
    assert x.ravel("F").tolist() == list(range(24))
    x[...] = x[::-1, ::-1]
    sort_calls.sort(library, x, (0, 1))
    assert x.ravel("F").tolist() == list(range(24))


@pytest.mark.parametrize("by", ["Key", "Value"])
@pytest.mark.parametrize("dtype", ALL, ids=str)
def test_cargo_follows_its_keys_stably(library, dtype, by, rng):
    for axes, descending in itertools.product(AXES, (False, True)):
        arrays = values_of(rng, (4, 5, 19), dtype), values_of(rng, (4, 5, 19), rng.choice(ALL))
        placed = [place(array, str(rng.choice(LAYOUTS))) for array in arrays]
        sort_calls.sort_by(library, by, placed[0].array, placed[1].array, axes, descending)
        order = stable_order(as_rows(arrays[0], axes), 1, descending)
        for before, after in zip(arrays, placed, strict=True):
            assert np.array_equal(
                bits(as_rows(after.array, axes)), np.take_along_axis(bits(as_rows(before, axes)), order, 1)
            )
            assert after.surroundings_untouched()


@pytest.mark.parametrize("shape", [(0, 2), (1, 3), (50, 0), (50, 1), (500, 3), (50_000, 2)], ids=str)
def test_coordinates(library, shape, rng):
    indices, values = rng.integers(-2, 7, shape) << 40, draw(rng, shape[:1], INT16)
    order = sorted(range(len(values)), key=indices.tolist().__getitem__)
    expected = indices[order], values[order]
    sort_calls.sort_coordinates(library, indices, values)
    assert np.array_equal(indices, expected[0])
    assert np.array_equal(values, expected[1])


@pytest.mark.parametrize("shape", [(), (0,), (3, 0)], ids=str)
def test_nothing_to_sort(library, shape):
    keys, cargo = np.full(shape, 7, FLOAT32), np.full(shape, 9, INT64)
    for axes in (None, (0,), (-1,)):
        sort_calls.sort(library, keys, axes)
        sort_calls.sort_by(library, "Key", keys, cargo, axes)
    assert (keys == 7).all()
    assert (cargo == 9).all()


@pytest.mark.parametrize(
    ("cargo", "axes", "message"),
    [
        (lambda keys: np.zeros(7), None, r"sortByKey: .*12.* 7"),
        (lambda keys: np.zeros((4, 3)), (1,), r"sortTadByKey: .*3 TADs of 4.* 4 of 3"),
        (lambda keys: np.zeros((3, 4)), (7,), r"sortTadByKey: axis 7"),
        (lambda keys: keys[::-1], None, r"sortByKey: .*overlap"),
        (lambda keys: np.broadcast_to(0.0, (3, 4)), None, r"sortByKey: y: .*overlap itself"),
    ],
)
def test_refusals_leave_the_keys_alone(library, cargo, axes, message):
    keys = -np.arange(12.0).reshape(3, 4)
    with pytest.raises(LibraryError, match=message):
        sort_calls.sort_by(library, "Key", keys, cargo(keys), axes)
    assert np.array_equal(keys.ravel(), -np.arange(12))
