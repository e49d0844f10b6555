"""An output that shares memory with an input gives what copying the input first would give."""

import numpy as np

from driver import LibraryError
from driver.shape_info import STRING
from records import RECORDS
from records.dtypes import FLOAT32
from running import arrays_of, assert_none, execute, lay_out, wrong_values

# How an output lies in the storage of an input that starts at byte 64.
OVERLAPS = {
    "same start": lambda storage, like: np.ndarray(like.shape, like.dtype, storage, 64),
    "ahead": lambda storage, like: np.ndarray(like.shape, like.dtype, storage, 72),
    "behind": lambda storage, like: np.ndarray(like.shape, like.dtype, storage, 56),
    "transposed": lambda storage, like: np.ndarray(like.shape, like.dtype, storage, 64, order="F"),
    "reversed": lambda storage, like: np.ndarray(like.size, like.dtype, storage, 64)[::-1].reshape(like.shape),
}


def outcome(library, case, inputs, outputs, how):
    try:
        execute(library, case.call.prepare, inputs, outputs)
    except LibraryError as error:
        return [f"{case} {how}: refused: {error}"]
    return [f"{case} {how}: {fault}" for fault in wrong_values(case, outputs)]


def overlapping(library, case, position, overlap):
    inputs, outputs = map(arrays_of, lay_out(case))
    source = inputs[position]
    storage = np.zeros(max(source.nbytes, outputs[0].nbytes) + 128, np.uint8)
    inputs[position] = np.ndarray(source.shape, source.dtype, storage, 64)
    inputs[position][...] = source
    outputs[0] = OVERLAPS[overlap](storage, outputs[0])
    return outcome(library, case, inputs, outputs, f"with the output on input {position}, {overlap}")


def in_place(library, case, layout):
    """Each output that is like its input becomes that input; then so does every input that is like the first."""

    def alike(first, second):
        return (first.shape, first.dtype) == (second.shape, second.dtype)

    inputs, outputs = map(arrays_of, lay_out(case, (layout,)))
    outputs = [x if alike(x, z) else z for x, z in zip(inputs, outputs, strict=False)] + outputs[len(inputs) :]
    yield outcome(library, case, inputs, outputs, f"in place, {layout}")

    if len(case.data) == 2 and alike(*case.data):
        case = case.with_data([case.data[0]] * 2)
        (x, _, *parameters), (z, *others) = map(arrays_of, lay_out(case, (layout,)))
        outputs = [x if alike(x, z) else z, *others]
        yield outcome(library, case, [x, x, *parameters], outputs, f"with one array throughout, {layout}")


def test_in_place(library, record, rng):
    assert_none(
        found
        for layout in ("c", "f", "padded rows", "misaligned")
        for case in record.cases(rng, rng.choice(record.dtypes), (9, 21))
        for found in in_place(library, case, layout)
    )


def test_output_on_each_input(library, rng):
    assert_none(
        overlapping(library, case, position, overlap)
        for record in RECORDS.values()
        if STRING not in record.dtypes
        for case in record.cases(rng, FLOAT32, (9, 9))
        for position in range(len(case.data))
        for overlap in ("same start", str(rng.choice(list(OVERLAPS)[1:])))
    )


def test_overlap_across_blocks_and_threads(library, representative, rng):
    assert_none(
        overlapping(library, case, position, overlap)
        for shape in ((67, 67), (401, 401))
        for case in representative.cases(rng, FLOAT32, shape)
        for position in range(min(len(case.data), 2))
        for overlap in OVERLAPS
    )
