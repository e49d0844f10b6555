"""Real models against ONNX Runtime. They need the benchmark's environment, so `make test-models` runs them."""

import numpy as np
import onnxruntime
import pytest
from benches.graphs.models import fetch, make_inputs

import ndops
from driver import run_onnx


def assert_matches(result, path, inputs):
    (expected,) = onnxruntime.InferenceSession(path, providers=["CPUExecutionProvider"]).run(None, inputs)
    np.testing.assert_allclose(np.asarray(result), expected, rtol=0, atol=1e-4, strict=True)


@pytest.mark.parametrize("model", ["MiniLM", "ResNet-18"])
def test_a_model_runs_on_changing_shapes_and_is_saved_whole(model, tmp_path):
    graph = ndops.Graph.load_onnx(path := fetch(model))
    compiled = graph.compile()
    for batch, tokens in ((8, 128), (1, 1), (1, 512), (3, 17)):
        inputs = make_inputs(model, batch, tokens)
        assert_matches(result := compiled(**inputs), path, inputs)

    graph.save_onnx(copy := tmp_path / "copy.onnx", *inputs.values())
    np.testing.assert_array_equal(ndops.Graph.load_onnx(copy).compile()(**inputs), result)
    assert_matches(result, copy, inputs)


@pytest.mark.parametrize("command", [run_onnx.c_command, run_onnx.java_command])
def test_minilm_runs_from_other_languages(library, command, tmp_path):
    path, inputs = fetch("MiniLM"), make_inputs("MiniLM", 2, 19)
    assert_matches(*run_onnx.run(command(library), path, list(inputs.values()), tmp_path), path, inputs)
