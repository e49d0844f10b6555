"""The array functions that have an entry point each, against NumPy."""

import ctypes
import itertools
import mmap

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from driver import LibraryError, utilities
from driver.shape_info import element_strides
from layouts import LAYOUTS, blank, place
from records.dtypes import ALL, BOOL, FLOAT16, FLOAT32, FLOAT64, FLOATS, INT8, INT32, INT64

every_dtype = pytest.mark.parametrize("dtype", ALL, ids=str)
every_layout = pytest.mark.parametrize("layout", LAYOUTS)
# Every layout in one dtype, and every dtype in two layouts.
dtypes_and_layouts = pytest.mark.parametrize(
    ("dtype", "layout"), dict.fromkeys([*itertools.product([FLOAT32], LAYOUTS), *itertools.product(ALL, "cf")]), ids=str
)
# Shapes with the axes of their TADs, short and long.
TADS = (((7, 5), (1,)), ((7, 5), (0,)), ((6, 1), (1,)), ((3, 4, 5), (1,)), ((3, 4, 5), (0, 2)), ((5, 2500), (1,)))
UPDATES = (np.add, np.subtract, np.multiply, np.divide, lambda x, y: y - x, lambda x, y: y / x, lambda x, y: y)


def values(rng, shape, dtype):
    return rng.integers(0, 2 if dtype == BOOL else 100, shape).astype(dtype)


def tads_of(array, axes):
    """Views, in the order of their numbers."""
    moved = np.moveaxis(array, axes, range(-len(axes), 0))
    return [moved[index] for index in np.ndindex(moved.shape[: -len(axes)])]


def assert_holds(placed, wanted):
    assert_array_equal(placed.array, wanted, strict=True)
    assert placed.surroundings_untouched()


@pytest.fixture
def _four_threads(library):
    with library.threads(4):
        yield


pytestmark = pytest.mark.usefixtures("_four_threads")


@dtypes_and_layouts
def test_concat(library, rng, dtype, layout):
    for axis in (0, 1, 2, -1):
        shapes = [[length if other == axis % 3 else 3 for other in range(3)] for length in (2, 0, 1, 5)]
        parts = [values(rng, shape, dtype) for shape in shapes]
        wanted = np.concatenate(parts, axis)
        z = blank(wanted.shape, dtype, layout)
        utilities.concat(library, [place(*pair).array for pair in zip(parts, LAYOUTS, strict=False)], axis, z.array)
        assert_holds(z, wanted)


@dtypes_and_layouts
def test_pull_rows(library, rng, dtype, layout):
    for (shape, axes), z_layout in itertools.product(TADS, ("c", layout)):
        x, wanted = values(rng, shape, dtype), values(rng, shape, dtype)
        z, count = place(wanted, z_layout), len(tads_of(x, axes))
        indices = rng.integers(0, count, count - 1)
        utilities.pull_rows(library, place(x, layout).array, indices, axes, z.array)
        for index, tad in zip(indices, tads_of(wanted, axes), strict=False):
            tad[...] = tads_of(x, axes)[index]
        assert_holds(z, wanted)


def test_pull_rows_in_place_into_another_dtype_and_of_nothing(library, rng):
    x, indices = values(rng, (300, 70), FLOAT32), rng.integers(0, 300, 300)
    wanted, z = x[indices], np.zeros(x.shape, INT64)
    for target in (z, x):
        utilities.pull_rows(library, x, indices, [1], target)
        assert_array_equal(target, wanted)
    utilities.pull_rows(library, x, [], [1], z[:0])
    utilities.pull_rows(library, x[:, :0], [2, 1], [1], z[:2, :0])
    with pytest.raises(LibraryError, match="index 0 is out of range for the 0 TADs of x"):
        utilities.pull_rows(library, x[:0], [0], [1], z)


@dtypes_and_layouts
def test_tear(library, rng, dtype, layout):
    for shape, axes in (*TADS, ((4,), (0,)), ((300, 200), (0,))):
        x = values(rng, shape, dtype)
        targets = [blank(tad.shape, dtype, layout) for tad in tads_of(x, axes)]
        utilities.tear(library, place(x, layout).array, axes, [target.array for target in targets])
        for target, tad in zip(targets, tads_of(x, axes), strict=True):
            assert_holds(target, tad)


def test_tear_into_its_own_columns_transposes(library, rng):
    x = values(rng, (9, 9), INT32)
    wanted = x.T.copy()
    utilities.tear(library, x, [1], list(x.T))
    assert_array_equal(x, wanted)


def swapped(array, axes, partners):
    result = array.copy()
    tads = tads_of(result, axes) if array.ndim > 1 else list(result[:, None])
    for own, other in enumerate(partners):
        if other >= 0:
            tads[own][...], tads[other][...] = tads[other].copy(), tads[own].copy()
    return result


@dtypes_and_layouts
def test_shuffle_moves_arrays_of_different_dtypes_alike(library, rng, dtype, layout):
    for shape, axes in TADS:
        features = values(rng, shape, dtype)
        count = len(tads_of(features, axes))
        labels, partners = np.arange(count, dtype=INT8), rng.integers(-1, count, count)
        placed = place(features, layout), place(labels, layout)
        utilities.shuffle(library, [each.array for each in placed], [axes, [0]], partners)
        assert_holds(placed[0], swapped(features, axes, partners))
        assert_holds(placed[1], swapped(labels, [0], partners))


@pytest.mark.parametrize("op", range(len(UPDATES)))
@every_layout
def test_scatter_update_applies_repeated_indices_in_order(library, rng, op, layout):
    for shape, axes, index_dtype in (((6, 5), (1,), INT32), ((40, 3, 50), (1, 2), INT64), ((4, 5, 3), (1,), INT64)):
        wanted, y = rng.uniform(1, 2, shape), rng.uniform(1, 2, (4 * shape[0], *shape[1:]))
        x, tads = place(wanted, layout), tads_of(wanted, axes)
        indices = rng.integers(0, len(tads), 4 * len(tads)).astype(index_dtype)
        utilities.scatter_update(library, op, x.array, indices, y, axes)
        for index, update in zip(indices, tads_of(y, axes), strict=True):
            tads[index][...] = UPDATES[op](tads[index], update)
        assert_holds(x, wanted)


@every_dtype
def test_scatter_update_from_its_own_rows_reads_them_first(library, rng, dtype):
    x = values(rng, (5, 9), dtype)
    wanted = x[[4, 0, 1, 2, 3]]
    utilities.scatter_update(library, 6, x, np.array([1, 2, 3, 4, 0]), x, [1])
    assert_array_equal(x, wanted)


@every_dtype
@pytest.mark.parametrize("shape", [(0,), (1,), (5, 7), (70_001,)])
def test_average_reaches_z_and_every_array(library, rng, dtype, shape):
    for has_z in (True, False):
        arrays = [values(rng, shape, dtype) for _ in range(3)]
        wanted, placed = np.mean(arrays, axis=0, dtype=float).astype(dtype), [place(array) for array in arrays]
        z = blank(shape, dtype)
        utilities.average(library, [each.array for each in placed], z.array if has_z else None)
        for each in placed + [z] * has_z:
            assert_holds(each, wanted)


@dtypes_and_layouts
@pytest.mark.parametrize("x_layout", ["c", "f", "misaligned"])
def test_accumulate(library, rng, dtype, layout, x_layout):
    start, *arrays = (values(rng, (130, 77), dtype) for _ in range(5))
    z = place(start, layout)
    utilities.accumulate(library, [place(array, x_layout).array for array in arrays], z.array)
    assert_holds(z, np.sum([start, *arrays], axis=0, dtype=float).astype(INT64).astype(dtype))


def test_lists_may_repeat_an_array_or_hold_the_output(library, rng):
    storage, other = values(rng, 10_001, FLOAT32), values(rng, 10_000, FLOAT32)
    z, shifted = storage[1:], storage[:-1]
    wanted = 3 * z + other + shifted
    utilities.accumulate(library, [z, other, shifted, z], z)
    assert_array_equal(z, wanted)
    wanted = (2 * z + 2 * other) / 4
    utilities.average(library, [z, other, other, z], z)
    assert_array_equal([z, other], [wanted, wanted])


def test_long_lists_are_summed_in_a_wider_type(library):
    z = np.zeros(3, FLOAT16)
    utilities.accumulate(library, [np.ones(3, FLOAT16)] * 5000, z)
    assert_array_equal(z, 5000)


@pytest.mark.parametrize("source", utilities.TYPE_CODES, ids=str)
@pytest.mark.parametrize("target", utilities.TYPE_CODES, ids=str)
def test_convert(library, rng, source, target):
    x, z = rng.uniform(0, 127, 1001).astype(source), blank((1001,), target, "misaligned")
    utilities.convert(library, x, z.array)
    assert_holds(z, x.astype(target))


@pytest.mark.parametrize("dtype", [FLOAT16, FLOAT32, FLOAT64], ids=str)
@pytest.mark.parametrize(("length", "room"), [(0, 2), (50, 0), (50, 3), (50, 60), (600_000, 50_000), (600_000, 10**5)])
def test_threshold_form(library, rng, dtype, length, room):
    before, step = rng.normal(size=length).astype(dtype), dtype.type(np.float32(1.6))
    before[:3] = [step, np.nan, -step][:length]
    reaching = np.flatnonzero(abs(before) >= step)
    assert utilities.estimate_threshold(library, before, 1.6) == reaching.size

    x, taken, steps = place(before), reaching[:room], np.zeros(length, dtype)
    steps[taken] = np.sign(before[taken]) * step
    form = utilities.encode(library, x.array, 1.6, room)
    assert list(form[:2]) == [room, length]
    assert_array_equal(form[4:], np.pad((taken + 1) * np.sign(steps[taken]).astype(int), (0, room - taken.size)))
    assert_holds(x, before - steps)

    z = place(np.ones(length, dtype), "misaligned")
    utilities.decode(library, form, z.array)
    assert_holds(z, 1 + steps)


@every_layout
@pytest.mark.parametrize("shape", [(), (9,), (4, 1, 6), (3, 4, 5)])
def test_ravel_and_unravel(library, rng, layout, shape):
    array = blank(shape, FLOAT32, layout).array
    strides, wild = np.array(element_strides(array), INT64), rng.integers(-20, 20, (500, len(shape)))
    lengths = np.array(shape, INT64)
    inside = wild % lengths
    assert_array_equal(utilities.ravel(library, inside, array, 0), inside @ strides)
    assert_array_equal(utilities.ravel(library, wild, array, 1), inside @ strides)
    assert_array_equal(utilities.ravel(library, wild, array, 2), wild.clip(0, lengths - 1) @ strides)
    if (strides > 0).all():
        assert_array_equal(utilities.unravel(library, inside @ strides, array), inside)
    else:
        with pytest.raises(LibraryError, match="must be positive"):
            utilities.unravel(library, inside @ strides, array)


def statistics_of(x):
    x = x.astype(float)
    tests = {"zeros": abs(x) <= 1e-5, "positives": x > 0, "negatives": x < 0}
    counts = {name: test.sum() for name, test in (tests | {"infinities": np.isinf(x), "nans": np.isnan(x)}).items()}
    return {"min": x.min(), "max": x.max(), "mean": x.mean(), "std": x.std()} | counts


@dtypes_and_layouts
def test_inspect(library, rng, dtype, layout):
    samples = [rng.integers(-3, 9, shape).astype(dtype) for shape in ((), (40, 33))]
    if dtype in FLOATS:
        samples += [np.array([1e-6, -1e-6, 1e-4, 0]).astype(dtype), np.array([np.inf, -np.inf, np.nan]).astype(dtype)]
    for x in samples:
        found, wanted = utilities.inspect(library, place(x, layout).array), statistics_of(x)
        assert_allclose(list(found.values()), [wanted[name] for name in found], rtol=1e-12)


def test_try_pointer_reports_an_unreadable_page(library):
    with mmap.mmap(-1, 3 * mmap.PAGESIZE) as pages:
        start = np.frombuffer(pages, np.uint8).ctypes.data
        assert ctypes.CDLL(None).mprotect(ctypes.c_void_p(start + 2 * mmap.PAGESIZE), mmap.PAGESIZE, 0) == 0
        readable = 2 * mmap.PAGESIZE - 5
        library.c.tryPointer(None, start + 5, readable)
        library.check()
        for address, count, culprit in ((start + 5, readable + 1, readable), (None, 1, 0)):
            library.c.tryPointer(None, address, count)
            with pytest.raises(LibraryError, match=f"byte {culprit} of {count} at .* cannot be read"):
                library.check()
