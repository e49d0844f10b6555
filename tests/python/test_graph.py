import copy
import gc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import ndops

from .comparing import assert_same, sample

X, WEIGHTS, BIAS = sample("f4", 5, 3), sample("f4", 4, 3), sample("f4", 4)
EXPECTED = np.maximum(X @ WEIGHTS.T + BIAS, 0)


def dense_layer(rows=None):
    graph = ndops.Graph()
    x, bias = graph.input("x", "f4", (rows, 3)), graph.input("bias", np.float32, (4,))
    product = graph.node("matmul", x, graph.constant(WEIGHTS), transpose_y=True)
    graph.output("y", graph.node("relu", graph.node("add", product, bias)))
    return graph


def test_inputs_go_by_position_or_by_name():
    run = dense_layer().compile()
    gc.collect()
    for result in (run(X, BIAS), run(ndops.asarray(X), bias=BIAS), run(bias=BIAS, x=np.asfortranarray(X))):
        assert_same(result, EXPECTED)
    assert_same(run(X[::-2], BIAS), EXPECTED[::-2])


def test_several_results_and_each_type_of_argument():
    graph = ndops.Graph()
    x = graph.input("x", "f4")
    values, positions = graph.node("top_k", x, k=2, results=2)
    graph.output("sums", graph.node("reduce_sum", values, axes=1, keep_dims=True))
    graph.output("positions", graph.node("cast", positions, dtype="u1"))
    graph.output("leaky", graph.node("lrelu", graph.node("multiply", x, np.float32(2)), slope=0.25))
    order = np.argsort(-X, stable=True)[:, :2]
    sums = np.take_along_axis(X, order, 1).sum(1, keepdims=True)
    assert_same(graph.compile()(X), (sums, order.astype("u1"), np.where(X > 0, 2 * X, X / 2)))


def test_running_into_given_arrays():
    run, out = dense_layer().compile(), np.zeros((4, 5), "f4").T
    run.run_into(out, X, bias=BIAS)
    assert_same(ndops.asarray(out), EXPECTED)
    with pytest.raises(ndops.NdopsError, match=r'output "y" is float64'):
        run.run_into([ndops.zeros((5, 4))], X, BIAS)
    out.flags.writeable = False
    with pytest.raises(ValueError, match="read-only"):
        run.run_into(out, X, BIAS)


def test_names_and_types():
    run = dense_layer().compile()
    assert run.inputs == (("x", "f4", (None, 3)), ("bias", "f4", (4,)))
    assert (run.outputs, run.plan) == ((("y", None, None),), None)
    run = dense_layer(5).compile()
    assert run.outputs == (("y", "f4", (5, 4)),)
    assert "matmul" in run.plan[0]


def test_shapes_and_constants_are_known_without_a_run():
    graph = ndops.Graph()
    x = graph.input("x", "f8", (2, 6))
    shape = graph.node("reverse", graph.node("shape_of", x), axes=0)
    graph.output("y", y := graph.node("reshape", x, shape))
    run = graph.compile()
    assert (run.dtype_of(y), run.shape_of(y)) == ("f8", (6, 2))
    assert run.constant_value(shape).tolist() == [6, 2]
    with pytest.raises(ndops.NdopsError, match="not constant"):
        run.constant_value(y)


def test_onnx_gives_the_graph_back(tmp_path):
    dense_layer().save_onnx(tmp_path / "layer.onnx", X, BIAS)
    run = ndops.Graph.load_onnx(tmp_path / "layer.onnx").compile()
    assert [each.name for each in run.inputs + run.outputs] == ["x", "bias", "y"]
    assert_same(run(x=X, bias=BIAS), EXPECTED)


def test_threads_share_a_graph():
    graph = ndops.Graph()
    x = graph.input("x", "i8")
    with ThreadPoolExecutor(4) as pool:
        graph.output("y", graph.node("mergeadd", *pool.map(lambda term: graph.node("add", x, term), range(100))))
        results = pool.map(graph.compile(), map(np.arange, range(1, 40)))
    for length, result in enumerate(results, 1):
        assert_same(result, 100 * np.arange(length) + 4950)


@pytest.mark.parametrize(
    ("call", "kind", "message"),
    [
        (lambda graph: graph.node("no_such_op"), ndops.NdopsError, "no_such_op"),
        (lambda graph: graph.node("relu", 1.0, pitch=2), ndops.NdopsError, "pitch"),
        (lambda graph: graph.node("relu", 1.0, results=2**32 + 1), ValueError, "results is 4294967297"),
        (lambda graph: graph.node("relu", ndops.Graph().constant(1.0)), ValueError, "another graph"),
        (lambda graph: graph.input("z", "f4", (-1,)), ValueError, "length is -1"),
        (lambda graph: graph.input("z\0", "f4"), ValueError, "null character"),
        (lambda graph: graph.input("z", complex), TypeError, "complex128"),
        (lambda graph: graph.output("z", 0), TypeError, "GraphValue"),
        (lambda graph: graph.compile()(X), ndops.NdopsError, "1 inputs were given"),
        (lambda graph: graph.compile()(X, x=X), TypeError, r"must be \['bias'\]"),
        (lambda graph: graph.compile()(X.T, BIAS), ndops.NdopsError, r'"x" has shape \[3, 5\]'),
        (lambda graph: graph.compile()(X, [0.0] * 4), ndops.NdopsError, '"bias" has dtype float64'),
        (lambda graph: copy.copy(graph.compile()), TypeError, "cannot be copied"),
        (lambda _: ndops.Graph().compile(), ndops.NdopsError, "no outputs"),
        (lambda _: ndops.Graph.load_onnx("missing.onnx"), ndops.NdopsError, "missing.onnx"),
    ],
)
def test_bad_calls(call, kind, message):
    with pytest.raises(kind, match=message):
        call(dense_layer())
