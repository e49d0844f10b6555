"""A loss's gradient op takes no gradient of the result, so it has a sweep of finite differences to itself."""

import numpy as np
import pytest

from driver import Arguments, custom
from records.losses import REDUCTIONS

STEP = 1e-6


@pytest.mark.parametrize("reduction", REDUCTIONS)
@pytest.mark.parametrize("weights_shape", [(), (2, 1), (2, 3)], ids=str)
def test_softmax_cross_entropy(library, rng, reduction, weights_shape):
    name, arguments = "softmax_cross_entropy_loss", Arguments(t=[0.2], i=[reduction])
    data = [rng.normal(size=(2, 3, 4)), np.array(rng.uniform(1, 2, weights_shape)), rng.random((2, 3, 4))]

    def slope(array, index):
        value, losses = array[index], []
        for step in (STEP, -STEP):
            array[index] = value + step
            losses.append(custom.evaluate(library, name, data, arguments)[0].sum())
        array[index] = value
        return (losses[0] - losses[1]) / (2 * STEP)

    for array, claimed in zip(data, custom.evaluate(library, f"{name}_grad", data, arguments), strict=True):
        measured = np.reshape([slope(array, index) for index in np.ndindex(array.shape)], array.shape)
        np.testing.assert_allclose(claimed, measured, 1e-6, 1e-6)
