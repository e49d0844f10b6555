"""The stored format of `org.ndops`. `domain_version_1.onnx` must never change, and must always give these values."""

from pathlib import Path

import numpy as np
import onnx
import pytest

from driver import LibraryError
from driver.graph import Graph

from .models import DOMAIN, load, model, node

SAMPLE = Path(__file__).with_name("domain_version_1.onnx")
X = np.array([[1.0, 2, 6], [-3, 0, 3]])


def test_the_sample_gives_its_values(library):
    nodes = onnx.load(SAMPLE).graph.node
    assert {attribute.name for each in nodes for attribute in each.attribute} == {"ints", "bools", "dtypes", "floats"}
    variance, hot, values, positions = Graph(library, SAMPLE).compile().run([X])
    np.testing.assert_array_equal(variance, [[7.0], [9.0]], strict=True)
    np.testing.assert_array_equal(hot, [[-1e-300, 0.1, -1e-300], [0.1, -1e-300, -1e-300]], strict=True)
    np.testing.assert_array_equal(values, [1.0, 2, 6, -3, 0, 3], strict=True)
    np.testing.assert_array_equal(positions, np.arange(6), strict=True)


def test_the_sample_is_written_as_it_was_read(library, tmp_path):
    Graph(library, SAMPLE).save(tmp_path / "again.onnx", [X])
    old, new = (
        [(n.domain, n.op_type, n.attribute) for n in onnx.load(p).graph.node] for p in (SAMPLE, tmp_path / "again.onnx")
    )
    assert new == old


def test_a_newer_version_is_refused_before_its_ops(library, tmp_path):
    source = onnx.load(SAMPLE)
    source.opset_import[1].version, source.graph.node[0].op_type = 2, "yet_to_come"
    with pytest.raises(LibraryError, match=r"version 2 of org\.ndops; this library reads version 1"):
        load(library, source, tmp_path)
    del source.opset_import[1]
    with pytest.raises(LibraryError, match="states no version"):
        load(library, source, tmp_path)


@pytest.mark.parametrize(
    ("inputs", "attributes", "message"),
    [
        ("x", {"axis": 1}, 'attribute "axis"'),
        ("x", {"floats": [1.0]}, 'attribute "floats"'),
        ("x", {"dtypes": [999]}, "999"),
        ("x x x", {}, "3 inputs"),
        ("_ x", {}, "no name"),
    ],
)
def test_a_malformed_node_is_refused(library, tmp_path, inputs, attributes, message):
    with pytest.raises(LibraryError, match=message):
        load(library, model([node("reduce_sum", inputs, domain=DOMAIN, **attributes)], {"x": [2]}), tmp_path)
