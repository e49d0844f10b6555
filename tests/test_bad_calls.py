"""A bad call is refused with a message that names the op, the value and the rule, and does no harm."""

import re
from dataclasses import replace

import numpy as np
import pytest

from driver import LibraryError, Operand, custom, shape_info
from driver.shape_info import STRING
from layouts import blank
from records import RECORDS
from records.model import BadCall, Custom, Legacy, ones
from running import arrays_of, assert_none, faults, lay_out


def refusal_faults(library, record, bad):
    label = f"{bad.call} ({bad.why})"
    arrays = [output.array if isinstance(output, Operand) else output for output in bad.outputs]
    before = [array.tobytes() for array in arrays]
    try:
        bad.call.prepare(library, bad.inputs, bad.outputs).run()
    except LibraryError as error:
        message, status = str(error), error.status
    else:
        return [f"{label}: accepted"]
    checks = {
        "returned status 0": status != 0,
        "does not name the op": any(name.lower() in message.lower() for name in (bad.call.name, record.name)),
        f"shows none of {list(bad.offending)}": not bad.offending or any(shows(message, v) for v in bad.offending),
        "states no rule": len(re.findall(r"[A-Za-z]{2,}", message)) >= 4,
        "changed an output": before == [array.tobytes() for array in arrays],
    }
    return [f"{label}: {fault}: {message}" for fault, passed in checks.items() if not passed]


def shows(message, value):
    return re.search(rf"(?<!\d){re.escape(str(value))}(?!\d)", message, re.IGNORECASE)


def altered(library, array, **fields):
    operand = Operand(library, array)
    vars(operand).update(fields)
    return operand


def shared_bad_calls(library, record, case):
    """Ways to spoil any good call."""
    inputs, outputs = map(arrays_of, lay_out(case))
    x, z = next(iter(inputs), None), outputs[0]

    def spoiled(why, offending=(), *, x=x, z=z, call=case.call):
        return BadCall(why, call, [x, *inputs[1:]] if inputs else [], [z, *outputs[1:]], offending)

    def lying(array, word, value):
        words = shape_info.encode(array)
        words[word] = value
        return altered(library, array, shape_info=words)

    def one_short(array):
        return altered(library, array.ravel()[:-1], shape_info=shape_info.encode(array))

    if inputs and x.dtype != STRING:
        yield spoiled("short input buffer", [x.size - 1, x.nbytes - x.itemsize], x=one_short(x))
        if not record.takes_strings:
            yield spoiled("string input", ["utf8", "string"], x=np.full(x.shape, "text", STRING))
    if z.size > 2:
        yield spoiled("short output buffer", [z.size - 1, z.nbytes - z.itemsize], z=one_short(z))
        yield spoiled("output overlaps itself", z=np.ndarray(z.shape, z.dtype, z.copy(), strides=[0] * z.ndim))
        yield spoiled("output too long", [z.size + 1], z=blank((z.size + 1,), z.dtype).array)
    if isinstance(case.call, Legacy):
        yield spoiled("null input", ["null"], x=altered(library, x, buffer=None))
        yield spoiled("null output", ["null"], z=altered(library, z, buffer=None))
        yield spoiled("null shape info", ["null"], x=altered(library, x, shape_info=None))
        yield spoiled("rank too high", [33], x=lying(x, 0, 33))
        yield spoiled("negative length", [-7], x=lying(x, 1, -7))
        yield spoiled("size overflows", x=lying(x, 1, 2**62))
        yield spoiled("no dtype", x=lying(x, -3, 0))
        yield from (spoiled("no such op", [number], call=replace(case.call, number=number)) for number in (-1, 999))
        for axis in (7, -7) if case.call.axes and z.size > 1 else ():
            yield spoiled("axis out of range", [axis], call=replace(case.call, axes=[axis]))
    else:
        if inputs:
            yield BadCall("no inputs", case.call, [], outputs)
        yield BadCall("no outputs", case.call, inputs, [])
        if len(outputs) > 1 and z.dtype == outputs[1].dtype:
            yield BadCall("outputs overlap", case.call, inputs, [z, z, *outputs[2:]])


def test_bad_calls(library, record, rng):
    # One good call for each entry point and name.
    good = {case.call.name: case for case in reversed(list(record.cases(rng, record.dtypes[0], (3, 4, 5))))}

    def refused_then_working(bad, case):
        return refusal_faults(library, record, bad) + faults(library, case)

    own = [(bad, next(iter(good.values()))) for bad in record.bad_calls()]
    shared = [(bad, case) for case in good.values() for bad in shared_bad_calls(library, record, case)]
    assert_none(refused_then_working(bad, case) for bad, case in own + shared)


def test_an_output_shape_may_differ_only_by_axes_of_length_one(library):
    x, padded = ones(3, 5), ones(1, 3, 1, 5)
    custom.prepare(library, "add", [x, x], [padded]).run()
    assert (padded == 2).all()
    bad = BadCall("transposed output", Custom("add"), [x, x], [ones(5, 3)], ["5, 3"])
    assert not refusal_faults(library, RECORDS["binary.Add"], bad)


@pytest.mark.parametrize("prepare", [custom.prepare, custom.prepare_raw])
def test_unknown_hash(library, prepare):
    output = ones(3)
    with pytest.raises(LibraryError, match="123456789") as refusal:
        prepare(library, 123456789, [ones(3)], [output]).run()
    assert refusal.value.status != 0
    assert (output == 1).all()


def test_shape_inference_refuses_too(library):
    with pytest.raises(LibraryError, match="123456789"):
        custom.infer(library, 123456789, [ones(3)])
    with pytest.raises(LibraryError, match=r"matmul.*7"):
        custom.infer(library, "matmul", [ones(3, 5), ones(7, 2)])
