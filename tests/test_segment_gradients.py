"""Central differences for the gradients that take ids between x and dz, and give them back."""

import numpy as np
import pytest

from driver import Arguments, custom
from records.segments import FORWARD

STEP = 1e-6
OPS_WITH_IDS = (*FORWARD, "dynamic_partition")


@pytest.mark.parametrize("name", OPS_WITH_IDS)
def test_finite_differences(library, name, rng):
    x, ids, arguments = rng.normal(size=(7, 3)), np.array([0, 0, 0, 2, 3, 3, 3]), Arguments(i=[4])
    x[1, 0] = x[4, 1] = 0
    x[5, 1] *= "prod" not in name
    ids = ids if name.startswith("segment") else rng.permutation(ids)
    weights = [
        rng.normal(size=each.shape) * (abs(each) < 1e300)
        for each in custom.evaluate(library, name, [x, ids], arguments)
    ]

    def loss(x):
        return sum(map(np.vdot, custom.evaluate(library, name, [x, ids], arguments), weights))

    steps = STEP * np.eye(x.size).reshape(-1, *x.shape)
    measured = [(loss(x + step) - loss(x - step)) / (2 * STEP) for step in steps]
    claimed, _ = custom.evaluate(library, f"{name}_bp", [x, ids, *weights], arguments)
    np.testing.assert_allclose(claimed.ravel(), measured, 1e-6, 1e-6)
