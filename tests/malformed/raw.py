"""Shape infos, and raw memory whose size follows from other arguments."""

import struct

import numpy as np

from driver.shape_info import DTYPE_CODES

from .draft import makes

_CONVERTED_DTYPES = dict(enumerate(("i1", "u1", "f2", "i2", "u2", "f4", "f8"), start=1))
_THRESHOLD_FORM = 8


@makes("*.x_shape *.y_shape *.z_shape *.scalar_shape *.scalars_shape *.axes_shape *.indices_shape")
def operand_shape(draft, name):
    return draft.shape_info(name.removesuffix("_shape"))


@makes("*.shape *.shape_info")
def only_shape(draft, _):
    return draft.shape_info("x")


@makes("*.x *.y *.z")
def operand_data(draft, name):
    return draft.data(name)


@makes("setGraphContext*Array.data numpyFromNd4j.data ndops_array_wrap.data")
def only_data(draft, _):
    return draft.data("x")


@makes("*.dims *.strides shapeBuffer*.shape")
def dims_or_strides(draft, name):
    values = draft.array("x").strides if name == "strides" else draft.array("x").dims
    return draft.memory.items(len(values), np.int64, values)


@makes("*.axes")
def axes(draft, _):
    return draft.memory.items(draft["axis_count"], np.int32, draft.dice.integers(draft.axes, 32))


@makes("*.extra_params")
def extra_params(draft, _):
    return draft.memory.items(64 // draft.dtype.itemsize, draft.dtype, [draft.dice.real() for _ in range(4)])


@makes("*.t_args *.i_args *.b_args *.d_args setGraphContext?Arguments.arguments constantBuffer*.values")
def counted_values(draft, name):
    dice, count = draft.dice, draft[name.replace("args", "count") if name.endswith("_args") else "count"]
    match draft.parameters[name].type.base:
        case "double":
            return draft.memory.items(count, np.float64, [dice.real(), dice.real()])
        case "bool":
            return draft.memory.items(count, np.uint8, [dice.either(0, 1, 2, 255)])
        case "int":
            return draft.memory.items(count, np.int32, dice.integers([DTYPE_CODES[draft.dtype]], 32))
    return draft.memory.items(count, np.int64, dice.integers([0, 1]))


@makes("average.x accumulate.x")
def arrays_like_x(draft, _):
    x = draft.array("x")
    return draft.memory.pointers(draft["count"], lambda _: x.data(draft.memory, x.values(draft.dice)))


@makes("specialConcat.data shuffle.x")
def counted_data(draft, _):
    return draft.memory.pointers(draft["count"], lambda index: draft.data(f"x{index}"))


@makes("specialConcat.shapes shuffle.x_shapes")
def counted_shapes(draft, _):
    return draft.memory.pointers(draft["count"], lambda index: draft.shape_info(f"x{index}"))


@makes("*.coordinates sortCooIndices.indices")
def coordinates(draft, _):
    count = draft["count" if "count" in draft.parameters else "length"]
    return draft.memory.items(count * len(draft.array("x").dims), np.int64, draft.dice.integers([0, 0, 0]))


@makes("ravelMultiIndex.offsets unravelIndex.offsets pullRows.indices")
def positions(draft, _):
    return draft.memory.items(draft["count"], np.int64, draft.dice.integers([0, 0]))


@makes("sortCooIndices.x")
def sparse_values(draft, _):
    return draft.memory.items(draft["length"], draft.array("x").stored_dtype)


@makes("convertTypes.x convertTypes.z")
def converted(draft, name):
    dice, code = draft.dice, draft[f"{name}_type"]
    if code != _THRESHOLD_FORM:
        return draft.memory.items(draft["length"], _CONVERTED_DTYPES.get(code, "f8"), [dice.real(), 3])
    entries, (step,) = dice.integer(2, 32), struct.unpack("i", struct.pack("f", dice.real()))
    words = [entries, dice.integer(draft["length"] % 2**31, 32), step, 0, *dice.integers([1, -1], 32)]
    return draft.memory.items(4 + max(entries, 0), np.int32, words)


@makes("mem*.to mem*.from tryPointer.start")
def bytes_of_memory(draft, name):
    if name == "from" and draft.dice.faulty():
        return draft["to"]
    return draft.memory.items(draft["bytes"], np.uint8)


@makes("dbCreateExternalDataBuffer.data dbSetPrimaryBuffer.data")
def elements(draft, _):
    return draft.memory.items(draft["elements"], np.int64)


@makes("createUtf8String.text")
def counted_text(draft, _):
    return draft.memory.items(draft["length"], np.uint8, [97, 0, 255])


@makes("*.statistics")
def statistics(draft, _):
    return draft.memory.items(9, np.int64)


@makes("*.header_size")
def header_size(draft, _):
    return draft.memory.items(1, np.int64)
