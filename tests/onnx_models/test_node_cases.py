"""Every node test of `onnx.backend.test` either passes or is refused."""

import warnings

import numpy as np
import onnx
from onnx.backend.test.case.node import collect_testcases
from onnx.backend.test.runner import Runner

from driver import LibraryError
from running import assert_none

from .models import load

LEAST_PASSED = 1648

# Its stored result rounds to float16 at each step within Softmax, where ndops rounds once, and its tolerance is one
# ULP. It does not count as passed, and is held to the two ULPs that ONNX's runner allows bfloat16.
ROUNDED_OTHERWISE = {"test_attention_4d_causal_fp16_expanded": 2**-9}


def as_arrays(values):
    return [onnx.numpy_helper.to_array(x) if isinstance(x, onnx.TensorProto) else np.asarray(x) for x in values]


def test_each_case_passes_or_is_refused(library, tmp_path):
    with warnings.catch_warnings(action="ignore"):
        cases = collect_testcases()
    passed = set()

    def faults(case):
        try:
            compiled = load(library, case.model, tmp_path).compile()
            for inputs, expected in case.data_sets:
                rtol = ROUNDED_OTHERWISE.get(case.name, case.rtol)
                Runner.assert_similar_outputs(as_arrays(expected), compiled.run(as_arrays(inputs)), rtol, case.atol)
        except LibraryError as error:
            return [f"{case.name}: {error}"] * ("internal error" in str(error))
        except AssertionError as error:
            return [f"{case.name}: {error}"]
        passed.add(case.name)
        return []

    assert_none(map(faults, cases))
    assert len(passed - ROUNDED_OTHERWISE.keys()) >= LEAST_PASSED
    exercised = {node.op_type for case in cases if case.name in passed for node in case.model.graph.node}
    assert exercised == set(library.c.ndops_onnx_operators().decode().split())
