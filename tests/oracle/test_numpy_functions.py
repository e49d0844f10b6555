"""The two npy functions that libnd4j exports, on images that NumPy wrote."""

import numpy as np
import pytest

from driver import shape_info
from isolation import each_isolated
from numpy_files import DTYPES, image_of

SHAPES = [(), (1,), (7,), (2, 3), (1, 5), (5, 1), (2, 3, 4), (3, 0), (2, 0, 4)]


def readings(library, arrays):
    def read(array):
        image = image_of(array)
        return library.c.dataTypeFromNpyHeader(image), shape_info.read(library.c.shapeBufferForNumpy(image))

    return each_isolated(read, arrays)


@pytest.mark.parametrize("dtype", DTYPES, ids=str)
def test_dtypes_and_shape_infos_agree(library, libnd4j, dtype):
    arrays = [np.zeros(shape, dtype) for shape in SHAPES]
    assert readings(library, arrays) == readings(libnd4j, arrays)


@pytest.mark.parametrize(
    ("array", "ours", "theirs"),
    [
        (np.zeros((2, 3), order="F"), ((2, 3), "f"), ((2, 3), "c")),
        (np.zeros(0), ((0,), "c"), ((), "c")),
    ],
    ids=["fortran order is ignored", "an empty vector is a scalar"],
)
def test_libnd4js_defects_are_not_reproduced(library, libnd4j, array, ours, theirs):
    for reader, expected in [(library, ours), (libnd4j, theirs)]:
        ((_, words),) = readings(reader, [array])
        described = shape_info.decode(words)
        assert (described.shape, described.order) == expected
