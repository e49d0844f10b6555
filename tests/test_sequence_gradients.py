"""Central differences for the gradients whose operands do not follow those of the op that they belong to."""

import numpy as np
import pytest

from driver import Arguments, custom
from records.dtypes import FLOAT64
from records.layer import Sizes
from records.lstm import layer_setups
from records.recurrent import sru_setups

STEP = 1e-6
OPS_GIVEN_THEIR_CELLS = ("sru", "sru_bi")


def assert_slopes(loss, array, claimed):
    def nudged(index, step):
        value = array[index]
        array[index] += step
        result, array[index] = loss(), value
        return result

    measured = [(nudged(index, STEP) - nudged(index, -STEP)) / (2 * STEP) for index in np.ndindex(array.shape)]
    np.testing.assert_allclose(claimed.ravel(), measured, 1e-6, 1e-6)


@pytest.mark.parametrize("name", OPS_GIVEN_THEIR_CELLS)
def test_sru(library, name, rng):
    setup = next(sru_setups(Sizes(rng, FLOAT64, 2, 3, 4, 4), name == "sru_bi"))
    dh, dlast = (rng.normal(size=setup.data[at].shape) for at in (0, 3))

    def run():
        return custom.evaluate(library, name, [*setup.data, *setup.parameters])

    def loss():
        h, c = run()
        last = c[:, :, -1] if name == "sru" else np.hstack([c[-1, :, :2], c[0, :, 2:]])
        return np.vdot(h, dh) + np.vdot(last, dlast)

    dx, dweights, *others = custom.evaluate(
        library, f"{name}_bp", [*setup.data, run()[1], dlast, dh, *setup.parameters]
    )
    for array, claimed in zip(setup.data, [dx, dweights.sum(0), *others], strict=True):
        assert_slopes(loss, array, claimed)


def test_lstm_with_lengths(library, rng):
    setup = next(layer_setups(Sizes(rng, FLOAT64, 3, 3, 2, 2)))
    arguments, weights = Arguments(**setup.arguments), [rng.normal(size=shape) for shape in setup.result_shapes]

    def loss():
        return sum(map(np.vdot, custom.evaluate(library, "lstmLayer", setup.data, arguments), weights))

    gradients = custom.evaluate(library, "lstmLayer_bp", [*setup.data, *weights], arguments)
    for array, claimed in zip(setup.data, gradients, strict=True):
        if array.dtype == FLOAT64:
            assert_slopes(loss, array, claimed)


def test_ctc(library, rng):
    logits, arguments = rng.normal(size=(2, 12, 4)), Arguments(i=[0])
    inputs = [np.array([[1, 1, 2, 3], [3, 2, 0, 0]]), logits, np.array([4, 2]), np.array([12, 9])]
    (claimed,) = custom.evaluate(library, "ctc_loss_grad", inputs, arguments)
    assert_slopes(lambda: custom.evaluate(library, "ctc_loss", inputs, arguments)[0].sum(), logits, claimed)
