"""libnd4j's sorting functions, called on NumPy arrays. Each sorts its arguments in place."""

import numpy as np

from driver import Call, shape_info


def _raw(array):
    return array, shape_info.encode(array), None, None


def _counted(axes):
    return np.array(axes, np.int32), len(axes)


def sort(library, x, axes=None, descending=False):
    if axes is None:
        return Call(library, "sort", [None, *_raw(x), descending]).run()
    words, listed = shape_info.encode(x), np.array(axes, np.int32)
    pack = library.c.tadOnlyShapeInfo(words.ctypes.data, listed.ctypes.data, listed.size)
    tables = library.c.getPrimaryShapeInfo(pack), library.c.getPrimaryOffsets(pack)
    library.c.deleteTadPack(pack)
    return Call(library, "sortTad", [None, *_raw(x), *_counted(axes), *tables, descending]).run()


def sort_by(library, by, keys, cargo, axes=None, descending=False):
    """`by` is "Key" or "Value", which differ in the order of their arrays."""
    x, y = (keys, cargo) if by == "Key" else (cargo, keys)
    if axes is None:
        return Call(library, f"sortBy{by}", [None, *_raw(x), *_raw(y), descending]).run()
    return Call(library, f"sortTadBy{by}", [None, *_raw(x), *_raw(y), *_counted(axes), descending]).run()


def sort_coordinates(library, indices, values):
    dense = np.empty((1,) * indices.shape[1], values.dtype)
    Call(library, "sortCooIndices", [None, indices, values, len(values), shape_info.encode(dense)]).run()
