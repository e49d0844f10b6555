"""Every node test of `onnx.backend.test` either passes or is refused."""

import warnings

import numpy as np
import onnx
import pytest
from onnx.backend.test.case.node import collect_testcases
from onnx.backend.test.runner import Runner

from driver import LibraryError
from records.dtypes import ALL
from running import assert_none

from .models import load

LEAST_PASSED = 1649
# Of each operator.
SPOILT = 20


def as_arrays(values):
    return [onnx.numpy_helper.to_array(x) if isinstance(x, onnx.TensorProto) else np.asarray(x) for x in values]


@pytest.fixture(scope="module")
def cases():
    with warnings.catch_warnings(action="ignore"):
        return collect_testcases()


def test_each_case_passes_or_is_refused(library, cases, tmp_path):
    passed = set()

    def faults(case):
        try:
            compiled = load(library, case.model, tmp_path).compile()
            for inputs, expected in case.data_sets:
                Runner.assert_similar_outputs(
                    as_arrays(expected), compiled.run(as_arrays(inputs)), case.rtol, case.atol
                )
        except LibraryError as error:
            return [f"{case.name}: {error}"] * ("internal error" in str(error))
        except AssertionError as error:
            return [f"{case.name}: {error}"]
        passed.add(case.name)
        return []

    assert_none(map(faults, cases))
    assert len(passed) >= LEAST_PASSED
    exercised = {node.op_type for case in cases if case.name in passed for node in case.model.graph.node}
    assert exercised == set(library.c.ndops_onnx_operators().decode().split())


ODD_INTEGERS = (-(2**63), -(2**31), -5, -2, -1, 0, 1, 2, 3, 7, 2**29, 2**63 - 1)


def spoil(case, rng):
    """The case's one node with its inputs as constants, but for the first, and with one or two things wrong."""
    source = onnx.ModelProto()
    source.CopyFrom(case.model)
    node, arrays = source.graph.node[0], as_arrays(case.data_sets[0][0])
    for fault in rng.integers(6, size=rng.integers(1, 3)):
        at, odd = rng.integers(len(arrays)), int(rng.choice(ODD_INTEGERS))
        if fault == 0 and node.attribute:
            attribute = node.attribute[rng.integers(len(node.attribute))]
            attribute.i, attribute.ints[rng.integers(len(attribute.ints) + 1) :] = odd, [odd] * rng.integers(2)
        elif fault == 1 and arrays[at].size:
            arrays[at] = arrays[at].copy()
            arrays[at].flat[rng.integers(arrays[at].size)] = np.array(odd).astype(arrays[at].dtype)
        elif fault == 2:
            arrays[at] = np.ones(rng.integers(4, size=rng.integers(6)), arrays[at].dtype)
        elif fault == 3:
            arrays[at] = arrays[at].astype(rng.choice(["?", "u1", "i8", "f2", "f8"]))
        elif fault == 4:
            node.input[rng.integers(len(node.input))] = rng.choice(["", *node.input])
        elif arrays[at].ndim:
            arrays[at] = arrays[at].take([0] * min(arrays[at].size, rng.integers(2)), rng.integers(arrays[at].ndim))
    first, *rest = (each.name for each in source.graph.input)
    source.graph.initializer.extend(map(onnx.numpy_helper.from_array, arrays[1:], rest))
    del source.graph.input[:]
    element_type = onnx.helper.np_dtype_to_tensor_dtype(arrays[0].dtype)
    source.graph.input.append(onnx.helper.make_tensor_value_info(first, element_type, arrays[0].shape))
    return source


def test_a_spoilt_case_is_planned_or_refused(library, cases, tmp_path, rng):
    operators, by_operator = library.c.ndops_onnx_operators().decode().split(), {}
    for case in cases:
        inputs, (node, *others) = case.data_sets[0][0], case.model.graph.node
        if not others and inputs and all(isinstance(x, np.ndarray | np.generic) and x.dtype in ALL for x in inputs):
            by_operator.setdefault(node.op_type, []).append(case)

    def faults(source):
        try:
            load(library, source, tmp_path).compile()
        except LibraryError as error:
            return [str(error)] * ("internal error" in str(error))
        return []

    chosen = [
        own[k] for name in operators if (own := by_operator.get(name)) for k in rng.integers(len(own), size=SPOILT)
    ]
    assert_none(faults(spoil(case, rng)) for case in chosen)
