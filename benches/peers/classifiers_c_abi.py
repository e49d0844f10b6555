"""The rows of classifiers and resizing as custom ops."""

import numpy as np

from benches.arrays import Array, aligned_empty
from benches.peers import Form, Forms
from benches.rows import Row
from driver import Arguments, Library, custom

ARGUMENTS = {
    "softmax_cross_entropy_loss": Arguments(t=[0], i=[0]),
    "softmax_cross_entropy_loss_grad": Arguments(t=[0], i=[1]),
    "resize_bilinear": Arguments(b=[False, True]),
    "resize": Arguments(i=[1]),
}


def classifier_forms(library: Library, row: Row, inputs: list[Array], output: Array) -> Forms:
    if row.op not in library.custom_ops:
        return {}
    if row.op.startswith("resize"):
        inputs = [*inputs, np.array(output.shape[1:3] if row.channels_last else output.shape, np.int32)]
    others = inputs[1:] if row.op == "softmax_cross_entropy_loss_grad" else []
    outputs = [output, *(aligned_empty(each.shape, "float32", "C") for each in others)]
    call = custom.prepare(library, row.op, inputs, outputs, ARGUMENTS.get(row.op, Arguments()))
    return {row.op: Form(call.unchecked, checked_call=call.run)}
