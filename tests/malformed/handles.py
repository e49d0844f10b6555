"""Handles: new for each call, and live or null."""

import struct

import numpy as np

from driver.shape_info import DTYPE_CODES, STRING
from records.dtypes import BFLOAT16

from .draft import makes

_DLPACK_CODES = {"i": 0, "u": 1, "f": 2, "b": 6}


def makes_handle(patterns):
    """As `makes`, for a `maker(draft)` whose handle is sometimes swapped for null."""

    def register(maker):
        makes(patterns)(lambda draft, _: 0 if draft.dice.faulty(2) else maker(draft))
        return maker

    return register


def buffer_of(draft, role):
    """It may be null, short, closed, without memory, or a view that starts late. The library can check all that."""
    c, dice, array = draft.c, draft.dice, draft.array(role)
    size, first = array.dtype.itemsize, draft.data(role)
    if not (first and array.fits):
        return c.allocateDataBuffer(dice.choice((0, 8)), DTYPE_CODES[array.dtype], False)
    count, start = array.extent * size, first - array.origin * size
    if array.dtype == STRING:
        start = draft.memory.items(array.extent, np.int64, dice.integers([0, 0, 0]))
    whole = c.dbCreateExternalDataBuffer(dice.either(count, 0, count // 2), DTYPE_CODES[np.dtype("u1")], start, None)
    buffer = c.dbCreateView(whole, count, array.origin * size + dice.either(0, 0, 1, size))
    if dice.faulty(0.3):
        c.dbClose(whole)
    return 0 if dice.faulty(0.3) else buffer


def array_of(draft, role):
    c, array = draft.c, draft.array(role)
    if draft.dice.random() < 0.5:
        return c.ndops_array_from_buffer(buffer_of(draft, role), draft.shape_info(role))
    dims, strides = (draft.memory.items(len(each), np.int64, each) for each in (array.dims, array.strides))
    code, read_only = DTYPE_CODES[array.dtype], draft.dice.faulty()
    return c.ndops_array_wrap(draft.data(role), code, array.rank, dims, strides, read_only, None, None)


@makes("*.OpaqueDataBuffer")
def buffer(draft, name):
    return buffer_of(draft, "x" if name == "buffer" else name)


@makes_handle("*.NdopsArray")
def array(draft):
    return array_of(draft, "source" if "dims" in draft.parameters else "x")


@makes_handle("*.OpaqueConstantShapeBuffer")
def shape_buffer(draft):
    return draft.c.shapeBuffer(0, None, None, draft.array("x").dtype_code(draft.dice), ord("c"), 1, draft.dice.faulty())


@makes_handle("*.OpaqueTadPack")
def tad_pack(draft):
    axes = draft.memory.items(len(draft.axes), np.int32, draft.dice.integers(draft.axes, 32))
    return draft.c.tadOnlyShapeInfo(draft.shape_info("x"), axes, len(draft.axes))


@makes_handle("*.generator")
def generator(draft):
    return draft.c.createRandomGenerator(draft.dice.integer(5) or 1, draft.dice.integer(7))


@makes_handle("*.OpaqueConstantDataBuffer")
def constant_buffer(draft):
    count = draft.dice.randrange(3)
    return draft.c.constantBufferLong(DTYPE_CODES[draft.dtype], draft.memory.items(count, np.int64), count)


@makes_handle("*Utf8String*.string")
def string(draft):
    return draft.c.createUtf8String(None, b"text", draft.dice.randrange(5))


@makes_handle("freeHost.memory")
def host_memory(draft):
    return draft.c.mallocHost(8, 0)


@makes_handle("deleteCharArray.array deleteIntArray.array deleteLongArray.array deletePointerArray.array")
def library_memory(draft):
    return draft.c.numpyFromNd4j(draft.data("x"), draft.shape_info("x"), draft.dtype.itemsize)


@makes_handle("deleteVariablesSet.set deleteGraphState.state deleteResultWrapper.result")
def unsupported_handle(draft):
    return draft.memory.sound(b"")


def _dlpack_tensor(draft):
    dice, x = draft.dice, draft.array("x")
    code = 4 if x.dtype == BFLOAT16 else _DLPACK_CODES.get(x.dtype.kind, 3)
    dtype = dice.either((code, 8 * x.dtype.itemsize, 1), (9, 32, 1), (2, 7, 1), (2, 32, 4), (0, 0, 0))
    dims, strides = (draft.memory.items(len(each), np.int64, each) for each in (x.dims, x.strides))
    offset = 8 if draft.data("x") and dice.faulty() else 0
    device = dice.either(1, 0, 2, -1)
    return struct.pack("PiiiBBHPPQ", draft.data("x") - offset, device, 0, x.rank, *dtype, dims, strides, offset)


@makes("*.DLManagedTensor")
def unversioned_tensor(draft, _):
    return draft.memory.holding(_dlpack_tensor(draft) + struct.pack("PP", 0, 0))


@makes("*.DLManagedTensorVersioned")
def versioned_tensor(draft, _):
    head = struct.pack("IIPPq", draft.dice.either(1, 0, 2), 0, 0, 0, draft.dice.integer(0))
    return draft.memory.holding(head + _dlpack_tensor(draft))


@makes("ndops_array_wrap.release ndops_array_wrap.owner ndops_register_op.state")
def nothing(*_):
    return 0
