"""The array functions that have an entry point each. Each runs at once, on the arrays' own memory."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from . import shape_info
from .library import Call, Library
from .operand import Operand
from .shape_info import Array

THRESHOLD_CODE = 8
TYPE_CODES = {
    np.dtype(name): code
    for code, name in enumerate(("int8", "uint8", "float16", "int16", "uint16", "float32", "float64"), start=1)
}
_COUNTS = ("zeros", "positives", "negatives", "infinities", "nans")
_STATISTICS = np.dtype([(name, "f8") for name in ("min", "max", "mean", "std")] + [(name, "i8") for name in _COUNTS])


def _call(library: Library, function: str, *arguments: Any) -> int | None:
    result = Call(library, function, [None, *arguments]).unchecked()
    library.check()
    return result


def _pointers(arrays: Sequence[Array]) -> Array:
    return np.array([array.ctypes.data for array in arrays], np.uintp)


def _tads(library: Library, array: Array, axes: Sequence[int]) -> tuple[int, int]:
    """The TADs' shape info and offsets."""
    words, listed = shape_info.encode(array), np.array(axes, np.int32)
    pack = library.c.tadOnlyShapeInfo(words.ctypes.data, listed.ctypes.data, listed.size)
    library.check()
    tables = library.c.getPrimaryShapeInfo(pack), library.c.getPrimaryOffsets(pack)
    library.c.deleteTadPack(pack)
    return tables


def concat(library: Library, parts: Sequence[Array], axis: int, z: Array) -> None:
    shapes = [shape_info.encode(part) for part in parts]
    lists = _pointers(parts), _pointers(shapes)
    _call(library, "specialConcat", axis, len(parts), *lists, z, shape_info.encode(z), None, None)


def pull_rows(library: Library, x: Array, indices: Sequence[int], axes: Sequence[int], z: Array) -> None:
    source, target = Operand(library, x), Operand(library, z)
    tads = *_tads(library, x, axes), *_tads(library, z, axes)
    _call(library, "pullRows", *source.triple, *target.triple, len(indices), np.array(indices, np.int64), *tads)


def tear(library: Library, x: Array, axes: Sequence[int], targets: Sequence[Array]) -> None:
    source = Operand(library, x)
    _call(library, "tear", *source.triple, _pointers(targets), shape_info.encode(targets[0]), *_tads(library, x, axes))


def _list_and_output(arrays: Sequence[Array], z: Array | None) -> tuple[Any, ...]:
    x_arguments = _pointers(arrays), shape_info.encode(arrays[0]), None, None
    return *x_arguments, z, None if z is None else shape_info.encode(z), None, None, len(arrays), arrays[0].size


def average(library: Library, arrays: Sequence[Array], z: Array | None) -> None:
    _call(library, "average", *_list_and_output(arrays, z), True)


def accumulate(library: Library, arrays: Sequence[Array], z: Array) -> None:
    _call(library, "accumulate", *_list_and_output(arrays, z))


def shuffle(library: Library, arrays: Sequence[Array], axes: Sequence[Sequence[int]], partners: Sequence[int]) -> None:
    shapes = [shape_info.encode(array) for array in arrays]
    tads = np.array([_tads(library, *pair) for pair in zip(arrays, axes, strict=True)], np.uintp).T.copy()
    lists = _pointers(arrays), _pointers(shapes), None, None
    _call(library, "shuffle", *lists, *lists, len(arrays), np.array(partners, np.int32), *tads)


def scatter_update(library: Library, op: int, x: Array, indices: Array, y: Array, axes: Sequence[int]) -> None:
    x_arguments, y_arguments = ((array, *_tads(library, array, axes), None, None, None) for array in (x, y))
    index_arguments = indices, shape_info.encode(indices), None, None
    _call(library, "scatterUpdate", op, indices.size, *x_arguments, *y_arguments, *index_arguments)


def convert(library: Library, x: Array, z: Array) -> None:
    _call(library, "convertTypes", TYPE_CODES[x.dtype], x, x.size, TYPE_CODES[z.dtype], z)


def encode(library: Library, x: Array, step: float, entries: int) -> Array:
    """The threshold form, whose steps are taken from `x`."""
    form = np.zeros(4 + entries, np.int32)
    form[0], form[2] = entries, np.float32(step).view(np.int32)
    _call(library, "convertTypes", TYPE_CODES[x.dtype], x, x.size, THRESHOLD_CODE, form)
    return form


def decode(library: Library, form: Array, z: Array) -> None:
    _call(library, "convertTypes", THRESHOLD_CODE, form, z.size, TYPE_CODES[z.dtype], z)


def estimate_threshold(library: Library, x: Array, step: float) -> int | None:
    return _call(library, "estimateThreshold", x, shape_info.encode(x), x.size, step)


def ravel(library: Library, coordinates: Array, array: Array, mode: int) -> Array:
    offsets = np.full(len(coordinates), -1, np.int64)
    _call(library, "ravelMultiIndex", coordinates, offsets, offsets.size, shape_info.encode(array), mode)
    return offsets


def unravel(library: Library, offsets: Array, array: Array) -> Array:
    coordinates = np.full((offsets.size, array.ndim), -1, np.int64)
    _call(library, "unravelIndex", coordinates, offsets, offsets.size, shape_info.encode(array))
    return coordinates


def inspect(library: Library, x: Array) -> dict[str, float]:
    statistics = np.zeros(1, _STATISTICS)
    _call(library, "inspectArray", x, shape_info.encode(x), None, None, statistics)
    return dict(zip(_STATISTICS.names or (), statistics.item(), strict=True))
