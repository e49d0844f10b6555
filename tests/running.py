"""Runs a case and says what is wrong with the outcome. Sweeps gather these faults, to report them all at once."""

import hashlib
import itertools

import numpy as np

from driver import LibraryError, Operand
from layouts import blank, place
from records.dtypes import FLOATS

_SHOWN_FAULTS = 40


def execute(library, prepare, inputs, outputs):
    """Runs `prepare(library, inputs, outputs)`, and leaves the results in `outputs`."""
    operands = [Operand(library, array) for array in outputs]
    prepare(library, inputs, operands).run()
    for operand in operands:
        operand.read_back()


def lay_out(case, layouts=("c",)):
    """The case's inputs and outputs, which take the layouts in turn."""
    layout = itertools.cycle(layouts)
    inputs = [place(array, next(layout)) for array in case.inputs]
    outputs = [blank(each.low.shape, each.low.dtype, next(layout)) for each in case.expected]
    if case.initial is not None:
        outputs[0].array[...] = case.initial
    return inputs, outputs


def arrays_of(placed):
    return [each.array for each in placed]


def results(library, case, layouts=("c",)):
    inputs, outputs = map(arrays_of, lay_out(case, layouts))
    execute(library, case.call.prepare, inputs, outputs)
    return outputs


def faults(library, case, layouts=("c",), prepare=None):
    """Checks the values, and that nothing but the outputs' elements was written."""
    label = str(case) if layouts == ("c",) else f"{case} laid out as {list(layouts)}"
    inputs, outputs = lay_out(case, layouts)
    before = [each.storage.copy() for each in inputs]
    try:
        execute(library, prepare or case.call.prepare, arrays_of(inputs), arrays_of(outputs))
    except LibraryError as error:
        return [f"{label}: refused: {error}"]
    found = wrong_values(case, arrays_of(outputs))
    if not all(each.surroundings_untouched() for each in outputs):
        found.append("wrote outside an output's elements")
    if not all(np.array_equal(each.storage, original) for each, original in zip(inputs, before, strict=True)):
        found.append("wrote to an input")
    return [f"{label}: {fault}" for fault in found]


def wrong_values(case, outputs):
    found = []
    for number, (actual, expected) in enumerate(zip(outputs, case.expected, strict=True)):
        wrong = expected.mismatches(actual)
        if wrong.any():
            examples = [_example(case, actual, expected, tuple(index)) for index in np.argwhere(wrong)[:3].tolist()]
            found.append(f"output {number} has {wrong.sum()} of {wrong.size} wrong: {'; '.join(examples)}")
    return found


def _example(case, actual, expected, index):
    low, high = expected.low[index], expected.high[index]
    text = f"{list(index)} is {actual[index]!s}, not {low!s}" + (f" to {high!s}" if low < high else "")
    try:
        return f"{text}, from {', '.join(str(np.broadcast_to(array, actual.shape)[index]) for array in case.data)}"
    except ValueError:  # The op is not elementwise.
        return text


def digest(outputs):
    """Tells outputs apart by their bits, except that IEEE 754 leaves a NaN's sign and payload open."""
    state = hashlib.sha1()
    for array in outputs:
        if array.dtype in FLOATS:
            array = np.where(array != array, array.dtype.type(np.nan), array)
        state.update(repr(array.tolist()).encode() if array.dtype == object else array.tobytes())
    return state.hexdigest()


def assert_none(faults_by_call):
    """Takes a list of faults for each call made. Making no call is a fault of the test."""
    calls = list(faults_by_call)
    assert calls, "the sweep made no call"
    found = [fault for listed in calls for fault in listed]
    assert not found, "\n".join([f"{len(found)} faults in {len(calls)} calls:", *found[:_SHOWN_FAULTS]])
