"""Layout never changes the answer, and nothing is written between or around an output's elements."""

import itertools

import numpy as np

from layouts import LAYOUTS
from records.dtypes import BFLOAT16, FLOAT16, FLOAT32, FLOAT64, INT8, INT64
from running import assert_none, faults

DEGENERATE_SHAPES = ((), (1,), (1, 1), (0,), (0, 3), (3, 0), (2, 0, 3), (1, 9), (9, 1))
SMALL_SHAPES = ((37,), (17, 35), (33, 3), (3, 4, 5), (2, 3, 1, 2, 3, 2, 2))
AROUND_VECTOR_WIDTHS = (2, 3, 7, 8, 9, 15, 16, 17, 31, 32, 33, 63, 64, 65, 127, 129, 257)
AROUND_BLOCKS = ((1023,), (1025,), (4097,), (65, 63), (3, 2049), (16, 32), (5, 18, 67))
TILED_AND_THREADED = ((200_003,), (389, 517), (70_001, 3), (100_003, 2), (2, 100_003), (37, 61, 83))


def accepted(record, *dtypes):
    return [dtype for dtype in dtypes if dtype in record.dtypes] or record.dtypes[:1]


def in_some_layouts(library, rng, cases, mixes):
    """All operands alike reach the fast paths; operands that differ reach the staging ones."""
    alike = itertools.cycle(rng.permutation(LAYOUTS).tolist())
    for case in cases:
        yield faults(library, case, (next(alike),))
        for _ in range(mixes):
            yield faults(library, case, tuple(rng.choice(LAYOUTS, len(case.inputs) + len(case.expected)).tolist()))


def test_empty_and_degenerate_shapes(library, record, rng):
    dtypes = accepted(record, FLOAT32, INT8)
    cases = (case for dtype in dtypes for shape in DEGENERATE_SHAPES for case in record.cases(rng, dtype, shape))
    assert_none(faults(library, case) for case in cases)


def test_strided_operands(library, record, rng):
    cases = (case for shape in SMALL_SHAPES for case in record.cases(rng, rng.choice(record.dtypes), shape))
    assert_none(in_some_layouts(library, rng, cases, mixes=2))


def test_zero_strides(library, record, rng):
    def repeated(array):
        first = tuple(slice(1) if rng.random() < 0.6 else slice(None) for _ in array.shape)
        return np.broadcast_to(array[first], array.shape)

    def with_zero_strides(case):
        case = case.with_data([repeated(array) for array in case.data])
        return faults(library, case, ("as given",) * len(case.inputs) + ("c",) * len(case.expected))

    dtype, shapes = record.dtypes[0], ((37,), (17, 35), (3, 4, 5))
    assert_none(with_zero_strides(case) for shape in shapes for case in record.cases(rng, dtype, shape))


def test_lengths_around_vector_widths(library, representative, rng):
    assert_none(
        faults(library, case)
        for dtype in accepted(representative, FLOAT32, FLOAT64, FLOAT16, BFLOAT16, INT8, INT64)
        for length in AROUND_VECTOR_WIDTHS
        for shape in ((length,), (5, length))
        for case in representative.cases(rng, dtype, shape)
    )


def test_every_layout_around_block_sizes(library, representative, rng):
    assert_none(
        faults(library, case, layouts)
        for dtype, shape in zip(itertools.cycle(accepted(representative, FLOAT32, FLOAT16, FLOAT64)), AROUND_BLOCKS)
        for case in representative.cases(rng, dtype, shape)
        for layout in LAYOUTS
        for layouts in ((layout,), (layout, "c", "c"), ("c", layout, layout))
    )


def test_sizes_that_are_tiled_and_threaded(library, representative, rng):
    cases = [case for shape in TILED_AND_THREADED for case in representative.cases(rng, FLOAT32, shape)]
    plain = (faults(library, case, layouts) for case in cases for layouts in (("c",), ("f", "c", "c")))
    assert_none(itertools.chain(plain, in_some_layouts(library, rng, cases, mixes=1)))
