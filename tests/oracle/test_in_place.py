"""The ops that libnd4j runs only in place."""

import numpy as np
import pytest

from driver import custom
from isolation import on_both
from records import RECORDS
from records.dtypes import FLOAT32, FLOAT64


def updated(library, case):
    inputs = [array.copy() for array in case.inputs]
    others = [np.zeros_like(each.low) for each in case.expected[1:]]
    outputs = inputs if len(inputs) > 2 else [inputs[0], *others]
    custom.prepare(library, case.call.name, inputs, outputs, case.call.arguments, inplace=True).run()
    return outputs


@pytest.mark.parametrize("name", [name for name in RECORDS if name.startswith(("compression.", "word2vec."))])
def test_in_place(library, libnd4j, name, rng):
    cases = [(case,) for dtype in (FLOAT32, FLOAT64) for case in RECORDS[name].samples(rng, dtype)]
    for (case,), ours, theirs in on_both(library, libnd4j, updated, cases):
        for own, other in zip(ours, theirs, strict=True):
            np.testing.assert_allclose(own, other, 1e-5 * (own.dtype.kind == "f"), 1e-5, err_msg=str(case))
