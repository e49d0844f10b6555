"""Models that are unsupported, corrupt or oversized are refused with a message, and soon."""

import numpy as np
import onnx
import pytest
from onnx import TensorProto

from driver import LibraryError
from driver.graph import Graph
from isolation import each_isolated

from .models import DOMAIN, load, model, node
from .test_domain import SAMPLE
from .test_operators import CALLS

WEIGHTS = np.arange(6, dtype="f4")


def field(tag, contents):
    """A Protocol Buffers field with a length."""
    length, header = len(contents), [tag << 3 | 2]
    while length > 127:
        header.append(length & 127 | 128)
        length >>= 7
    return bytes([*header, length]) + contents


def test_one_error_names_all_that_is_unsupported(library, tmp_path):
    nodes = [
        node("Loop", "x", "a"),
        node("Relu", "a", "b"),
        node("Relu", "b", "c", slope=1.0),
        node("FastGelu", "c", "d", domain="com.microsoft"),
        node("no_such_op", "d", "e", domain=DOMAIN),
        node("Loop", "e"),
    ]
    with pytest.raises(LibraryError) as refusal:
        load(library, model(nodes, {"x": [2]}), tmp_path)
    assert str(refusal.value).endswith(": Loop, Relu with slope, com.microsoft.FastGelu, org.ndops.no_such_op")


def with_tensor(*tensors):
    source = model([node("Sum", " ".join(f"w{k}" for k in range(len(tensors))))])
    source.graph.initializer.extend(TensorProto(name=f"w{k}", **{"data_type": 1} | t) for k, t in enumerate(tensors))
    return source


def external(location, dims=(6,), **entries):
    listed = [{"key": key, "value": str(value)} for key, value in ({"location": location} | entries).items()]
    return {"dims": dims, "data_location": TensorProto.EXTERNAL, "external_data": listed}


@pytest.fixture
def folder(tmp_path):
    """A model's folder, with the same weights within it and beside it."""
    folder = tmp_path / "model"
    (folder / "inner").mkdir(parents=True)
    for path in (tmp_path / "outside", folder / "inner" / "weights"):
        path.write_bytes(WEIGHTS.tobytes())
    for name, target in (("link_in", "inner/weights"), ("link_out", "../outside"), ("way_out", ".."), ("loop", "loop")):
        (folder / name).symlink_to(target)
    return folder


@pytest.mark.parametrize(
    ("tensors", "expected"),
    [
        ([external("inner/weights")], WEIGHTS),
        ([external("./link_in", [2], offset=8, length=8)], WEIGHTS[2:4]),
        ([external("inner/weights")] * 2, 2 * WEIGHTS),
    ],
)
def test_external_data_is_read(library, folder, tensors, expected):
    (result,) = load(library, with_tensor(*tensors), folder).compile().run([])
    np.testing.assert_array_equal(result, expected, strict=True)


def test_external_data_as_onnx_writes_it(library, tmp_path):
    source = model([node("Add", "a b")], constants={"a": WEIGHTS, "b": WEIGHTS[::-1]})
    onnx.save(source, tmp_path / "model.onnx", save_as_external_data=True, location="data", size_threshold=0)
    assert (tmp_path / "data").exists()
    np.testing.assert_array_equal(Graph(library, tmp_path / "model.onnx").compile().run([])[0], [5] * 6)


@pytest.mark.parametrize(
    "location", ["../outside", "inner/../../outside", "{}/../outside", "link_out", "way_out/outside"]
)
def test_external_data_may_not_leave_the_folder(library, folder, location):
    with pytest.raises(LibraryError, match="must be within the model's folder"):
        load(library, with_tensor(external(location.format(folder))), folder)


def test_external_data_may_not_have_an_absolute_path(library, folder):
    with pytest.raises(LibraryError, match="must be within the model's folder"):
        load(library, with_tensor(external(folder.parent / "outside")), folder)


@pytest.mark.parametrize(
    ("tensors", "message"),
    [
        ([external("missing")], "missing"),
        ([external("loop")], "loop"),
        ([external("inner")], "a folder"),
        ([external("inner/weights", [5])], "takes 20 bytes, but has 24"),
        ([external("inner/weights", length=20)], "takes 24 bytes, but has 20"),
        ([external("inner/weights", offset=4, length=24)], "from offset 4"),
        ([external("inner/weights", offset=2**64 - 1, length=24)], "holds 24"),
        ([external("inner/weights", offset=-1)], 'offset is "-1"'),
        ([external("inner/weights", [2**40], length=2**42)], "holds 24"),
        ([external("inner/weights"), external("link_in")] * 3, "limit is 4 times its 24"),
        ([{"dims": [2**40], "raw_data": b"1234"}], "has 4 bytes"),
        ([{"dims": [2**40], "float_data": [1]}], "has 1 elements"),
        ([{"dims": [2**62, 4]}], str(2**62)),
        ([{"dims": [-1]}], "negative"),
        ([{"dims": [1] * 33, "float_data": [1]}], "33"),
        ([{"data_type": TensorProto.STRING}], "element type 8"),
    ],
)
def test_a_wrong_tensor_is_refused(library, folder, tensors, message):
    with pytest.raises(LibraryError, match=message):
        load(library, with_tensor(*tensors), folder)


def filled(shape, *nodes, **constants):
    """`big` has this shape, though the model is tiny."""
    return model([node("ConstantOfShape", "shape", "big"), *nodes], constants={"shape": shape, **constants})


def nested_graphs(depth):
    graph = b""
    for _ in range(depth):
        graph = field(1, field(4, b"If") + field(5, field(1, b"then_branch") + field(6, graph)))
    return field(7, graph)


def many_layers(count):
    nodes = [node("LSTM", "x w w", f"y{k}") for k in range(count)]
    total = node("Sum", " ".join(f"y{k}" for k in range(count)))
    return model([*nodes, total], {"x": [2**14, 1, 1]}, {"w": np.ones((1, 4, 1), "f4")})


REFUSED = {
    "nothing": (b"", "no graph"),
    "text": (b"not a model", "not an ONNX model"),
    "a cycle": (model([node("Add", "x y", "a"), node("Relu", "a")], {"x": [2]}), "without cycles"),
    "its own input": (model([node("Relu", "y")]), "without cycles"),
    "a name twice": (model([node("Relu", "x"), node("Abs", "x")], {"x": [2]}), "defined twice"),
    "no such output": (model([], {"x": [2]}), '"y"'),
    "an old opset": (model([node("Relu", "x")], {"x": [2]}, opset=6), "opset is 6"),
    "a new opset": (model([node("Relu", "x")], {"x": [2]}, opset=99), "opset is 99"),
    "nested groups": (b"\x7b" * 100_000, "recursion limit"),
    "nested graphs": (nested_graphs(5000), "not supported: If"),
    "empty nodes": (field(7, b"\x0a\x00" * (2**22 + 1)), "limit of 4194304 messages"),
    "too many values": (
        field(7, field(1, b"\x12\x00" * 2**20 + field(2, b"y") + field(4, b"Split"))) + field(8, b"\x10\x15"),
        "limit of 1048576",
    ),
    "a high rank": (model([node("Relu", "x")], {"x": [1] * 33}), "rank 33"),
    "a huge input": (model([node("Relu", "x")], {"x": [2**40, 2**40]}), str(2**40)),
    "a huge constant": (filled([2**20, 2**20], node("Exp", "big")), "limit is 4294967296"),
    "a huge sum": (filled([2**50], node("ReduceSum", "big")), "limit is 4294967296"),
    "a huge search": (filled([2**50], node("NonZero", "big")), "limit is 4294967296"),
    "a huge range": (model([node("Range", "one far one")], constants={"one": 1, "far": 2**40}), "limit is 4294967296"),
    "a huge list": (filled([2**30], node("Reshape", "shape big")), "limit is 64"),
    "a long attribute": (model([node("Transpose", "x", perm=[0] * 65)], {"x": [2]}), "limit is 64"),
    "huge pads": (filled([2], node("Pad", "big pads", mode="reflect"), pads=[2**40, 0]), "limit is 4294967296"),
    "a long sequence": (model([node("RNN", "x w w")], {"x": [2**30, 1, 1], "w": [1, 1, 1]}), "to 16384"),
    "many long sequences": (many_layers(100), "calls of ops"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_a_bad_model_is_refused(library, tmp_path, name):
    source, message = REFUSED[name]
    with pytest.raises(LibraryError, match=message):
        load(library, source, tmp_path).compile()


def test_a_huge_file_is_refused_unread(library, tmp_path):
    with (tmp_path / "sparse.onnx").open("wb") as file:
        file.truncate(2**31)
    with pytest.raises(LibraryError, match="limit is 2147483647"):
        Graph(library, tmp_path / "sparse.onnx")


COSTLY = {
    "exp": filled([2**31], node("Exp", "big")),
    "matmul": filled([2**13, 2**13], node("MatMul", "big big")),
    "matrix_determinant": filled([2**13, 2**13], node("Det", "big")),
    "maxpool2d": filled([1, 1, 2048, 2048], node("MaxPool", "big", kernel_shape=[1024, 1024])),
    # Packing these weights would take 256 GiB.
    "xw_plus_b": model(
        [node("ConstantOfShape", "shape", "w"), node("xw_plus_b", "x w b", domain=DOMAIN)],
        {"x": [2, 2**18], "b": [2**18]},
        {"shape": [2**18, 2**18]},
    ),
    "relu_layer": model(
        [node("ConstantOfShape", "shape", "w"), node("relu_layer", "x w b", domain=DOMAIN)],
        {"x": [2, 2**18], "b": [2**18]},
        {"shape": [2**18, 2**18]},
    ),
    # One bag names one long row many times.
    "embedding_bag": filled(
        [1, 2**16], node("embedding_bag", "big rows start", domain=DOMAIN), rows=np.zeros(2**16, "i4"), start=[0]
    ),
}


@pytest.mark.parametrize("op", COSTLY)
def test_costly_work_on_constants_is_left_to_the_run(library, tmp_path, op):
    assert load(library, COSTLY[op], tmp_path).compile().describe()["plan"]["steps"] == [[op]]


def test_cheap_work_on_constants_is_done_ahead(library, tmp_path):
    source = filled([2**20], node("Sqrt", "big", "roots"), node("ReduceSum", "roots"))
    assert load(library, source, tmp_path).compile().describe()["plan"]["steps"] == [["cast"]]


def test_a_costly_shape_is_left_to_the_run(library, tmp_path):
    compiled = load(library, filled([2**32], node("NonZero", "big")), tmp_path).compile()
    assert compiled.describe()["plan"]["steps"] == []


def test_many_values_may_be_needed_at_once(library, tmp_path):
    names = [f"v{k}" for k in range(3000)]
    nodes = [node("Neg", *pair) for pair in zip(["x", *names], names, strict=False)]
    source = model([*nodes, node("Concat", " ".join(names), axis=0)], {"x": [1]})
    (result,) = load(library, source, tmp_path).compile().run([np.float32([2])])
    np.testing.assert_array_equal(result, [-2, 2] * 1500)


def test_corrupt_files_are_loaded_or_refused(library, tmp_path, rng):
    """A child's alarm ends any that hangs."""
    originals = [SAMPLE.read_bytes(), *(call.values[0].SerializeToString() for call in CALLS)]

    def corrupted(original):
        for _ in range(8):
            yield original[: rng.integers(len(original))]
        for _ in range(120):
            flipped = np.frombuffer(original, "u1").copy()
            # The nodes come first, and the inputs last; the weights between matter little.
            places = rng.integers(-60, 140, rng.integers(1, 3)) % len(flipped)
            flipped[places] ^= 1 << rng.integers(8, size=len(places), dtype="u1")
            yield flipped.tobytes()

    def outcome(contents):
        try:
            load(library, contents, tmp_path).compile()
        except LibraryError as error:
            return str(error) if "internal error" in str(error) else "refused"
        return "loaded"

    files = [contents for original in originals for contents in corrupted(original)]
    assert set(each_isolated(outcome, files)) == {"loaded", "refused"}
