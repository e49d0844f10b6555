"""The array functions that have an entry point each, and the answers of a CPU build, on both libraries."""

import ctypes
import itertools

import numpy as np
import pytest

from driver import utilities
from isolation import on_both
from layouts import place
from records.dtypes import FLOAT16, FLOAT32, FLOAT64, INT8, INT32, INT64, UINT8

DTYPES = (FLOAT32, FLOAT64, FLOAT16, INT32, UINT8)
LAYOUTS = ("c", "f", "padded rows")
TADS = (((7, 5), (1,)), ((7, 5), (0,)), ((3, 4, 5), (1,)), ((3, 4, 5), (0, 2)))


def values(shape, dtype, layout="c", seed=0):
    return place(np.random.default_rng(seed).integers(1, 11, shape).astype(dtype), layout).array


def tad_count(shape, axes):
    return int(np.prod(np.delete(shape, axes)))


def concat(library, dtype, layout, axis):
    z = values((6, 3) if axis == 0 else (3, 6), dtype, layout)
    utilities.concat(library, [values((3, 3), dtype, layout, 1), values((3, 3), dtype, "c", 2)], axis, z)
    return [z]


def pull_rows(library, dtype, layout, tads):
    (shape, axes), z = tads, values(tads[0], dtype, layout, 1)
    utilities.pull_rows(library, values(shape, dtype, layout), [2, 0, 2, 3], axes, z)
    return [z]


def tear(library, dtype, layout, tads):
    shape, axes = tads
    targets = [values(np.take(shape, axes), dtype) for _ in range(tad_count(shape, axes))]
    utilities.tear(library, values(shape, dtype, layout, 1), axes, targets)
    return targets


def shuffle(library, dtype, layout, tads):
    (shape, axes), count = tads, tad_count(*tads)
    arrays = [values(shape, dtype, layout), values((count,), dtype, seed=1)]
    utilities.shuffle(library, arrays, [axes, [0]], np.random.default_rng(2).integers(-1, count, count))
    return arrays


def scatter_update(library, op, dtype, layout, index_dtype):
    x = values((6, 5), dtype, layout)
    utilities.scatter_update(library, op, x, np.array([4, 1, 4], index_dtype), values((3, 5), dtype, seed=1), [1])
    return [x]


def average(library, dtype, layout, has_z):
    # Dividing by four is exact, so the order of the steps does not show.
    z, *arrays = (values((9, 7), dtype, layout, seed) for seed in range(5))
    utilities.average(library, arrays, z if has_z else None)
    return [z, *arrays]


def accumulate(library, dtype, layout):
    z, *arrays = (values((9, 7), dtype, layout, seed) for seed in range(4))
    utilities.accumulate(library, arrays, z)
    return [z, *arrays]


def convert(library, source, target):
    z = np.zeros(50, target)
    utilities.convert(library, np.linspace(0, 98, 50).astype(source), z)
    return [z]


def threshold(library, dtype):
    x, z = np.random.default_rng(0).normal(size=200).astype(dtype), np.ones(200, dtype)
    count = utilities.estimate_threshold(library, x, 0.7)
    form = utilities.encode(library, x, 0.7, count)
    utilities.decode(library, form, z)
    return [form[:4], np.sort(form[4:]), x, z]


def ravel(library, layout, mode):
    array, rows = values((3, 4, 5), FLOAT32, layout), np.random.default_rng(0).integers(0, 9 if mode else 3, (40, 3))
    offsets = utilities.ravel(library, rows, array, mode)
    return [offsets, utilities.unravel(library, offsets, array)]


def inspect(library, dtype, layout):
    return [np.array(list(utilities.inspect(library, values((9, 7), dtype, layout) - dtype.type(4)).values()), FLOAT32)]


# libnd4j has no uint16 here, and skips some conversions of a type to itself.
CONVERTED = [dtype for dtype in utilities.TYPE_CODES if dtype != np.uint16]
CASES = {
    concat: itertools.product(DTYPES, LAYOUTS, (0, 1)),
    pull_rows: itertools.product(DTYPES, LAYOUTS, TADS),
    tear: itertools.product(DTYPES, LAYOUTS, TADS),
    shuffle: itertools.product(DTYPES, LAYOUTS, TADS),
    scatter_update: itertools.product(range(7), (FLOAT32, FLOAT64), LAYOUTS, (INT32, INT64)),
    average: itertools.product(DTYPES[:3], "cf", (True, False)),
    accumulate: itertools.product(DTYPES, "cf"),
    convert: itertools.permutations(CONVERTED, 2),
    threshold: itertools.product(DTYPES[:3]),
    ravel: itertools.product(LAYOUTS, range(3)),
    inspect: itertools.product((*DTYPES, INT8), LAYOUTS),
}


@pytest.mark.parametrize("function", CASES, ids=lambda function: function.__name__)
def test_arrays(library, libnd4j, function):
    for item, ours, theirs in on_both(library, libnd4j, function, list(CASES[function])):
        for our_array, their_array in zip(ours, theirs, strict=True):
            np.testing.assert_array_equal(our_array, their_array, err_msg=str(item))


CPU_ANSWERS = """createContext createStream createEvent registerEvent destroyEvent setDevice getDevice streamSynchronize
    eventSynchronize getDeviceFreeMemory getDeviceFreeMemoryDefault getDeviceTotalMemory getDeviceMajor getDeviceMinor
    getDeviceName getConstantSpace getAvailableDevices isP2PAvailable lcScalarPointer lcReductionPointer
    lcAllocationPointer lcExecutionStream lcCopyStream lcBlasHandle lcSolverHandle mallocDevice freeDevice freeHost
    memcpySync memcpyAsync memsetSync memsetAsync memcpyConstantAsync pointerForAddress"""


def test_answers_of_a_cpu_build(library, libnd4j):
    def answer(library, name):
        function = getattr(library.c, name)
        result = function(*(c_type() for c_type in function.argtypes))
        library.check()
        return result

    for item, ours, theirs in on_both(library, libnd4j, answer, [(name,) for name in CPU_ANSWERS.split()]):
        assert ours == theirs, item


def test_strings(library, libnd4j):
    def round_trip(library, text):
        c = library.c
        string = c.createUtf8String(None, text, len(text))
        copy = ctypes.string_at(c.getUtf8StringBuffer(None, string), c.getUtf8StringLength(None, string))
        c.deleteUtf8String(None, string)
        return copy

    for (text,), ours, theirs in on_both(library, libnd4j, round_trip, [(b"alpha",), ("größe".encode(),)]):
        assert ours == theirs == text
