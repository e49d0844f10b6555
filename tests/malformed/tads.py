"""The TAD arguments of pullRows, tear, shuffle and scatterUpdate."""

import itertools
import math

import numpy as np

from records.dtypes import INT32

from .arrays import array_like
from .draft import makes

_SCATTERED_TADS = 3


def _most_tads(array):
    """However its TADs are described."""
    return math.prod(length for length in array.dims if length > 0)


def _tad_shape(draft, role):
    array = draft.array(role)
    axes = [axis for axis in draft.axes if axis < len(array.dims)]
    tad = array_like(
        draft.dice, array.dtype, [array.dims[axis] for axis in axes], [array.strides[axis] for axis in axes]
    )
    return tad.shape_info(draft.dice, draft.memory)


def _tad_offsets(draft, role):
    array, offsets = draft.array(role), [0]
    if array.length and array.fits:
        others = [axis for axis, length in enumerate(array.dims) if axis not in draft.axes and length > 1]
        steps = [[index * array.strides[axis] for index in range(array.dims[axis])] for axis in others]
        offsets = [sum(each) for each in itertools.product(*steps)]
    return draft.memory.items(_most_tads(array), np.int64, draft.dice.integers(offsets))


@makes("pullRows.?_tad_shape tear.tad_shape")
def tad_shape(draft, name):
    return _tad_shape(draft, "z" if name.startswith("z") else "x")


@makes("pullRows.?_tad_offsets tear.tad_offsets")
def tad_offsets(draft, name):
    return _tad_offsets(draft, "z" if name.startswith("z") else "x")


@makes("shuffle.tad_shapes shuffle.tad_offsets")
def tad_tables(draft, name):
    make = _tad_shape if name == "tad_shapes" else _tad_offsets
    return draft.memory.pointers(draft["count"], lambda index: make(draft, f"x{index}"))


@makes("shuffle.map")
def shuffle_map(draft, _):
    last = math.prod(draft.other_dims) - 1
    return draft.memory.items(_most_tads(draft.array("x0")), np.int32, draft.dice.integers([last, -1, 0], 32))


@makes("tear.targets")
def targets(draft, _):
    z = draft.array("z")
    return draft.memory.pointers(_most_tads(draft.array("x")), lambda _: z.data(draft.memory, [0]))


# For scatterUpdate an operand describes one TAD, and its copies are the others.


@makes("scatterUpdate.x scatterUpdate.y")
def scattered_data(draft, name):
    array = draft.array(name)
    return array.data(draft.memory, array.values(draft.dice), _SCATTERED_TADS)


@makes("scatterUpdate.?_tad_shape")
def scattered_shape(draft, name):
    return draft.shape_info(name[0])


@makes("scatterUpdate.?_tad_offsets")
def scattered_offsets(draft, name):
    array = draft.array(name[0])
    offsets = [index * array.extent * array.fits for index in range(_SCATTERED_TADS)]
    return draft.memory.items(_SCATTERED_TADS if name[0] == "x" else draft["count"], np.int64, offsets)


@makes("scatterUpdate.indices")
def scattered_indices(draft, _):
    """An index past the last TAD cannot be detected, but a negative one can."""
    indices = draft.array("indices")
    values = [draft.dice.randrange(_SCATTERED_TADS) for _ in range(3)]
    if indices.dtype == INT32:
        values[0] = draft.dice.either(values[0], -1, -(2**31))
    return indices.data(draft.memory, values if indices.dtype.kind != "O" else [0])
