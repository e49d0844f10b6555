"""The rows on codes and on embedding tables, as custom ops."""

from benches.arrays import Array
from benches.peers import Form, Forms
from benches.quantised import OFFSET, WEIGHTS_SCALE, X_SCALE, Z_SCALE, bag_starts, table_bits
from benches.rows import WINDOW_PADDING, WINDOW_SIZE, Row
from driver import Arguments, Library, custom

PARAMETERS = [X_SCALE, OFFSET, WEIGHTS_SCALE, 0, Z_SCALE, OFFSET]


def forms(row: Row, library: Library, inputs: list[Array], output: Array) -> Forms:
    match row.op:
        case "embedding_bag":
            bits, inputs = table_bits(row), [*inputs, bag_starts()]
            name, arguments = ("fused_embedding_bag", Arguments(i=[bits])) if bits else (row.op, Arguments())
        case "matmul":
            name, arguments = "quantized_matmul", Arguments(t=PARAMETERS)
        case "conv":
            geometry = [each for each in (WINDOW_SIZE, row.stride, WINDOW_PADDING, 1) for _ in range(2)]
            name, arguments = "quantized_conv2d", Arguments(i=[*geometry, 0, 1], t=PARAMETERS)
        case _:
            name, arguments = row.op, Arguments(t=[X_SCALE, OFFSET], d=[output.dtype])
    return {"custom op": Form.of(custom.prepare(library, name, inputs, [output], arguments))}
