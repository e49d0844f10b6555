"""Shape infos, TAD tables and the list of custom ops on both libraries."""

import ctypes
import itertools

import numpy as np

from driver import shape_info
from isolation import each_isolated
from layouts import blank
from records.axes import WHOLE_ARRAY
from records.dtypes import ALL, FLOAT32
from running import assert_none

from .differences import EXTRA_OPS

SHAPES = ((), (1,), (5,), (2, 3), (1, 4), (4, 1), (2, 3, 4), (2, 1, 4), (2, 3, 4, 5))
LAYOUTS = ("c", "f", "every other", "padded rows", "permuted")


def compare(library, libnd4j, function, items):
    outcomes = zip(items, each_isolated(lambda item: function(libnd4j, *item), items), strict=True)
    assert_none(
        [] if (ours := function(library, *item)) == theirs else [f"{item}: ndops {ours}, libnd4j {theirs}"]
        for item, theirs in outcomes
    )


def shape_buffer(library, shape, dtype, layout):
    words = shape_info.encode(blank(shape, dtype, layout).array)
    rank, code = len(shape), shape_info.DTYPE_CODES[dtype]
    lengths, strides, order = words[1:].ctypes.data, words[1 + rank :].ctypes.data, int(words[-1])
    handle = library.c.shapeBuffer(rank, lengths, strides, code, order, int(words[-2]), 0 in shape)
    library.check()
    result = shape_info.read(library.c.getConstantShapeBufferPrimary(handle))
    library.c.deleteConstantShapeBuffer(handle)
    return result


def tads(library, shape, layout, axes):
    words, listed = shape_info.encode(blank(shape, FLOAT32, layout).array), np.array(axes, np.int32)
    pack = library.c.tadOnlyShapeInfo(words.ctypes.data, listed.ctypes.data, listed.size)
    library.check()
    offsets = (ctypes.c_int64 * library.c.getNumberOfTads(pack)).from_address(library.c.getPrimaryOffsets(pack))
    result = shape_info.read(library.c.getPrimaryShapeInfo(pack)), list(offsets)
    library.c.deleteTadPack(pack)
    return result


def test_shape_buffers(library, libnd4j):
    items = [((2, 3), dtype, "c") for dtype in ALL]
    items += itertools.product((*SHAPES, (0,), (2, 0, 3)), [FLOAT32], LAYOUTS)
    compare(library, libnd4j, shape_buffer, items)


def test_tads(library, libnd4j):
    items = []
    for shape, layout in itertools.product(SHAPES[1:], LAYOUTS):
        rank = len(shape)
        subsets = [axes for count in range(rank + 1) for axes in itertools.combinations(range(rank), count)]
        items += [(shape, layout, axes) for axes in (*subsets, (-1,), (WHOLE_ARRAY,))]
    compare(library, libnd4j, tads, items)


def test_custom_op_entries(library, libnd4j):
    theirs = libnd4j.custom_ops
    assert library.custom_ops.keys() - theirs.keys() == EXTRA_OPS
    ours = {name: listed for name, listed in library.custom_ops.items() if name not in EXTRA_OPS}
    assert ours == {name: theirs[name] for name in ours}
    hashes = {listed[0] for listed in ours.values()}
    assert {name for name, listed in theirs.items() if listed[0] in hashes} == set(ours)
