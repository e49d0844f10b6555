"""A loss's gradient op takes no gradient of the result, so it has a sweep of finite differences to itself."""

import itertools

import numpy as np
import pytest

from driver import Arguments, custom
from records.dtypes import FLOAT64
from records.weighted_losses import LOSSES, REDUCTIONS, by_example, by_loss, one

STEP = 1e-6


def assert_slopes(library, name, data, arguments, fixed=()):
    def slope(array, index):
        value, losses = array[index], []
        for step in (STEP, -STEP):
            array[index] = value + step
            losses.append(custom.evaluate(library, name, [*fixed, *data], arguments)[0].sum())
        array[index] = value
        return (losses[0] - losses[1]) / (2 * STEP)

    for array, claimed in zip(data, custom.evaluate(library, f"{name}_grad", [*fixed, *data], arguments), strict=True):
        measured = np.reshape([slope(array, index) for index in np.ndindex(array.shape)], array.shape)
        np.testing.assert_allclose(claimed, measured, 1e-6, 1e-6)


@pytest.mark.parametrize("loss", LOSSES, ids=lambda loss: loss.name)
def test_weighted_losses(library, rng, loss):
    for reduction, spread in itertools.product(REDUCTIONS, (one, by_example, by_loss)):
        # The nudge takes the values off the grid, where the corners are.
        data = loss.data(rng, FLOAT64, (2, 3, 2), loss.settings[-1], spread)
        data = [np.asarray(array + rng.uniform(0.01, 0.02, array.shape)) for array in data]
        assert_slopes(library, loss.name, data, loss.call(reduction, loss.settings[-1]).arguments)


def test_unweighted_cross_entropies(library, rng):
    name, logits = "softmax_cross_entropy_loss_with_logits", rng.normal(size=(3, 4))
    assert_slopes(library, name, [logits, rng.random((3, 4))], Arguments(i=[0]))
    assert_slopes(library, f"sparse_{name}", [logits], Arguments(), [np.array([3, 0, 1])])
