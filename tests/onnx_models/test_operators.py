"""Meanings that ONNX's node tests leave out, those of the older opsets above all. ONNX Runtime is the reference."""

import numpy as np
import pytest

from driver import LibraryError
from records.values import seeded

from .models import load, model, node, run_elsewhere

RNG = seeded("operators")


def floats(*shape):
    return RNG.uniform(-1, 1, shape).astype("f4")


def ints(*values, dtype="i8"):
    return np.array(values, dtype)


def codes(*shape):
    return RNG.integers(0, 256, shape, "u1")


def call(operator, opset, *arrays, results=1, **attributes):
    """The first array is an input and the others constants. None leaves one out."""
    names, outputs = [f"x{k}" for k in range(len(arrays))], " ".join(f"y{k}" for k in range(results))
    listed = " ".join("_" if array is None else name for name, array in zip(names, arrays, strict=True))
    constants = {name: array for name, array in zip(names[1:], arrays[1:], strict=True) if array is not None}
    source = model([node(operator, listed, outputs, **attributes)], {"x0": arrays[0]}, constants, outputs, opset)
    return pytest.param(source, arrays[0], id=f"{operator}-{opset}")


def recurrent(operator, gates, states, *more, **attributes):
    """Both ways, over sequences of different lengths."""
    weights = floats(2, 3 * gates, 4), floats(2, 3 * gates, 3), floats(2, 6 * gates)
    rest = ints(5, 2, dtype="i4"), *(floats(2, 2, 3) for _ in range(states)), *more
    attributes |= {"hidden_size": 3, "direction": "bidirectional"}
    return call(operator, 14, floats(5, 2, 4), *weights, *rest, results=1 + states, **attributes)


X, IMAGES, NOTHING = floats(2, 3, 4), floats(2, 4, 5, 6), floats(0)
FILTERS = floats(4, 3, 3, 2), floats(3)

CALLS = [
    *(call(name, opset, X) for name in ("Softmax", "LogSoftmax", "Hardmax") for opset in (11, 13)),
    *(call("Softmax", 11, X, axis=axis) for axis in (0, -1)),
    call("Squeeze", 11, floats(1, 3, 1), axes=[-1]),
    call("Unsqueeze", 11, X, axes=[-1, 1]),
    call("Split", 11, X, axis=-1, split=[1, 3], results=2),
    call("Split", 13, X, axis=-1, results=2),
    call("ReduceSum", 11, X, axes=[0, -1], keepdims=0),
    *(call(f"Reduce{name}", 13, X, axes=[1]) for name in "L1 L2 LogSumExp Max Mean Min Prod SumSquare".split()),
    call("ReduceMean", 13, ints(2**40 + 1, 2**40 + 3)),
    call("Dropout", 10, X, ratio=0.3),
    call("Clip", 11, X, None, np.float32(0.2)),
    call("Pad", 11, X, ints(0, 1, -1, 0, 2, 1), np.float32(7)),
    *(call("Pad", 19, X, ints(0, 2, 1, 0, 1, 3), mode=mode) for mode in ("reflect", "edge", "wrap")),
    call("Slice", 11, X, ints(-100, -1), ints(-200, -(2**63)), ints(1, 2), ints(-1, -2)),
    call("Resize", 11, IMAGES, NOTHING, ints(1, 1, 2, 1.5, dtype="f4"), mode="linear"),
    call("Resize", 11, IMAGES, NOTHING, NOTHING, ints(2, 4, 3, 9), coordinate_transformation_mode="asymmetric"),
    call("GroupNormalization", 18, IMAGES, floats(2), floats(2), num_groups=2),
    call("GroupNormalization", 21, IMAGES, floats(4), floats(4), num_groups=2),
    call("BatchNormalization", 11, IMAGES, floats(4), floats(4), floats(4), floats(4) + 1),
    call("Gemm", 11, floats(3, 2), floats(4, 3), floats(1, 4), transA=1, transB=1, alpha=0.5, beta=2.0),
    call("Range", 11, np.array(2**60 + 1), np.array(2**60 + 8), np.array(3)),
    call("NonZero", 13, np.zeros((2, 3), "f4")),
    call("ThresholdedRelu", 11, ints(np.nan, 0.5, 2, dtype="f4")),
    call("Conv", 11, floats(2, 4, 9), floats(6, 2, 3), floats(6), group=2, strides=[2], auto_pad="SAME_LOWER"),
    call("ConvTranspose", 11, IMAGES, *FILTERS, strides=[2, 2], pads=[1, 0, 1, 0], output_padding=[1, 1]),
    call("ConvTranspose", 11, IMAGES, *FILTERS, strides=[2, 2], output_shape=[10, 11]),
    *(call("ConvTranspose", 11, IMAGES, *FILTERS, strides=[2, 2], auto_pad=f"SAME_{s}") for s in ("UPPER", "LOWER")),
    call("ConvTranspose", 11, floats(2, 4, 5), floats(4, 3, 3), floats(6), group=2, strides=[2]),
    call(
        "AveragePool", 11, IMAGES, kernel_shape=[3, 3], strides=[2, 2], pads=[1] * 4, ceil_mode=1, count_include_pad=1
    ),
    call("MaxPool", 11, floats(2, 3, 8), kernel_shape=[3], strides=[2], ceil_mode=1, results=2),
    call("DynamicQuantizeLinear", 11, X, results=3),
    call("MatMulInteger", 11, codes(2, 3, 40), codes(40, 5), np.uint8(9), codes(5)),
    call("ConvInteger", 11, codes(1, 4, 5, 5), codes(3, 4, 3, 3), np.uint8(9), np.uint8(130), pads=[1] * 4),
    call("Einsum", 12, floats(2, 5, 3, 4), floats(2, 6, 3, 4), equation="bqhd, bkhd -> bhqk"),
    call("Einsum", 12, X, floats(4, 5), floats(5, 3), equation="abc,cd,db->da"),
    call("Einsum", 12, floats(2, 1, 3, 4), floats(1, 5, 4, 6), equation="...ij,...jk"),
    recurrent("RNN", 1, 1, activations=["Relu", "Tanh"]),
    *(recurrent("GRU", 3, 1, linear_before_reset=flag) for flag in (0, 1)),
    recurrent("LSTM", 4, 2, floats(2, 9)),
]


@pytest.mark.parametrize(("source", "x"), CALLS)
def test_an_operator_means_what_it_does_elsewhere(library, tmp_path, source, x):
    graph = load(library, source, tmp_path)
    results = graph.compile().run([x])
    for result, expected in zip(results, run_elsewhere(source, [x]), strict=True):
        if result.dtype.kind == "f":
            np.testing.assert_allclose(result, expected, 1e-5, 1e-6, strict=True)
        else:
            np.testing.assert_array_equal(result, expected, strict=True)

    graph.save(tmp_path / "again.onnx", [x])
    again = load(library, (tmp_path / "again.onnx").read_bytes(), tmp_path).compile().run([x])
    assert [each.tobytes() for each in again] == [each.tobytes() for each in results]


@pytest.mark.parametrize(
    ("source", "x"),
    [
        call("Clip", 10, X, min=0.0),
        call("Pad", 10, X, pads=[0] * 6),
        call("Slice", 9, X, starts=[0], ends=[1]),
        call("TopK", 9, X, k=1, results=2),
        call("Resize", 10, IMAGES, ints(1, 1, 2, 2, dtype="f4")),
        call("BatchNormalization", 11, IMAGES, *[floats(4)] * 4, results=5),
    ],
)
def test_an_older_meaning_is_refused(library, tmp_path, source, x):
    with pytest.raises(LibraryError, match=source.graph.node[0].op_type):
        load(library, source, tmp_path).compile().run([x])


def test_symbolic_lengths_take_any_value(library, tmp_path):
    nodes = [
        node("Shape", "x", "shape"),
        node("Gather", "shape zero", "batch"),
        node("Unsqueeze", "batch", "rows", axes=[0]),
        node("Concat", "rows rest", "target", axis=0),
        node("Reshape", "x target"),
    ]
    source = model(nodes, {"x": ["batch", -1, None, 2]}, {"zero": 0, "rest": [-1]}, opset=11)
    compiled = load(library, source, tmp_path).compile()
    assert compiled.describe()["inputs"][0]["shape"] == [None, None, None, 2]
    for x in (floats(1, 2, 3, 2), floats(5, 1, 4, 2)):
        np.testing.assert_array_equal(compiled.run([x])[0], x.reshape(len(x), -1), strict=True)
    with pytest.raises(LibraryError, match=r"must be \[any, any, any, 2\]"):
        compiled.run([floats(1, 2, 3, 4)])
