"""The catalogue's rows as custom ops."""

import numpy as np

from benches.arrays import Array, aligned_empty
from benches.catalogue import BINS, CLASSES, MARGIN, REPEATS, TOP
from benches.peers import Form, Forms
from benches.rows import Row
from driver import Arguments, Library, custom

ARGUMENTS = {
    "stack": Arguments(i=[0]),
    "tile": Arguments(i=[REPEATS, REPEATS]),
    "pad": Arguments(i=[0]),
    # Five masks, and then the starts, ends and steps.
    "strided_slice": Arguments(i=[0] * 5 + [0, 1, 2048, 2048, 2, 2]),
    "reverse": Arguments(i=[1]),
    "gather": Arguments(i=[0]),
    "onehot": Arguments(t=[1, 0], i=[-1, CLASSES]),
    "top_k": Arguments(i=[TOP], b=[True]),
    "histogram_fixed_width": Arguments(i=[BINS]),
    "svd": Arguments(i=[0, 1, 16]),
}
EXTRA_INPUTS: dict[str, list[Array]] = {
    "pad": [np.full((2, 2), MARGIN, np.int32)],
    "histogram_fixed_width": [np.array([0, 1], np.float32)],
}


def forms(row: Row, library: Library, inputs: list[Array], output: Array) -> Forms:
    axes = [*(row.axes or ())]
    arguments = ARGUMENTS.get(row.op, Arguments(i=[0, 0, *axes] if row.op == "cumsum" else axes))
    inputs = [*inputs, *EXTRA_INPUTS.get(row.op, [])]
    results = custom.infer(library, row.op, inputs, arguments)
    outputs = [aligned_empty(each.shape, np.dtype(each.dtype).name, "C") for each in results]
    outputs[1 if row.op == "qr" else 0] = output
    return {"custom op": Form.of(custom.prepare(library, row.op, inputs, outputs, arguments, inplace=row.in_place))}
