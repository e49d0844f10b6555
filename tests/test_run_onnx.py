"""The example that runs an ONNX model from a file. tests/java runs the first two on its Java twin."""

import numpy as np
import onnx
import pytest

from driver.run_onnx import c_command, run

MODEL = """
<ir_version: 8, opset_import: ["" : 17]>
classifier (float[batch, 2] x, float[3] bias) => (float[batch, 3] scores, int64[batch] best)
<float[2, 3] weights = {1, 0, -1, 0, 2, 1}> {
    product = MatMul(x, weights)
    scores = Add(product, bias)
    best = ArgMax<axis = 1, keepdims = 0>(scores)
}
"""


@pytest.fixture
def command(library):
    return c_command(library)


@pytest.fixture
def model(tmp_path):
    path = tmp_path / "a classifier.onnx"
    onnx.save(onnx.parser.parse_model(MODEL), path)
    return path


def test_writes_each_output(command, model, tmp_path):
    scores, best = run(command, model, [np.float32([[3, 1], [-4, 1]]), np.float32([0.5, 0, 0])], tmp_path)
    assert scores.tolist() == [[3.5, 2, -2], [-3.5, 2, 5]]
    assert best.tolist() == [0, 2]


def test_names_an_input_that_does_not_fit(command, model, tmp_path):
    with pytest.raises(RuntimeError, match=r'(?s)status 1: .*input "x" has dtype float64; it must be float32'):
        run(command, model, [np.zeros((1, 2)), np.float32([0, 0, 0])], tmp_path)


def test_names_a_model_that_is_missing(command, tmp_path):
    with pytest.raises(RuntimeError, match=r"(?s)status 1: .*missing\.onnx"):
        run(command, tmp_path / "missing.onnx", [], tmp_path)
