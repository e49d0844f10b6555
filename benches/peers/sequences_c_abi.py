"""The rows of sequence models as custom ops."""

from benches.arrays import Array
from benches.peers import Form, Forms
from benches.rows import Row
from benches.sequences import BETA1, BETA2, EPSILON, RATE, from_the_start
from driver import Arguments, Library, custom

ARGUMENTS = {
    # Time first, forwards, the usual activations and a bias; the whole sequence is returned.
    "lstmLayer": Arguments(t=[0], i=[0, 0, 2, 0, 0], b=[True, False, False, False, False, True, False, False]),
    "multi_head_dot_product_attention": Arguments(i=[1, 0]),
    "adam_updater": Arguments(t=[RATE, BETA1, BETA2, EPSILON], i=[0]),
}


def forms(row: Row, library: Library, inputs: list[Array], output: Array) -> Forms:
    states = inputs[1:] if row.op == "adam_updater" else []
    call = custom.prepare(library, row.op, inputs, [output, *states], ARGUMENTS.get(row.op, Arguments()))
    return {"custom op": Form(call.unchecked, checked_call=from_the_start(states, call.run))}
