"""Each gradient op against central differences of the op that it belongs to, in float64."""

import numpy as np
import pytest

from driver import custom
from records import RECORDS
from records.model import Record, describe
from running import assert_none
from test_segment_gradients import OPS_WITH_IDS
from test_sequence_gradients import OPS_GIVEN_THEIR_CELLS

STEP = 1e-6
TOLERANCE = 1e-6
CHECKED = [name for name, record in RECORDS.items() if type(record).gradients is not Record.gradients]
# These read something from the shape of dz, or are not libnd4j's.
NEED_A_WHOLE_GRADIENT = ("pooling.", "columns.", "by_mode.", "neighbourhoods.")


def evaluate(library, call, inputs):
    return custom.evaluate(library, call.name, inputs, call.arguments)


def wrong_slopes(library, rng, gradient):
    """The loss is the sum of the outputs' elements, under random weights."""
    data = [np.array(array, np.float64) for array in gradient.data]
    outputs = evaluate(library, gradient.forward, [*data, *gradient.parameters])
    weights = [np.asarray(rng.normal(size=output.shape)) for output in outputs]
    forward = gradient.forward.prepare(library, [*data, *gradient.parameters], outputs)

    def loss_with(array, index, value):
        array[index] = value
        forward.run()
        return sum((output * weight).sum() for output, weight in zip(outputs, weights, strict=True))

    def slope(array, index):
        value = array[index]
        rise = loss_with(array, index, value + STEP) - loss_with(array, index, value - STEP)
        array[index] = value
        return rise / (2 * STEP)

    found = []
    claimed = evaluate(library, gradient.backward, [*gradient.arrange(data, weights), *gradient.parameters])
    for number, (array, actual) in enumerate(zip(data, gradient.pick(claimed), strict=True)):
        measured = np.reshape([slope(array, index) for index in np.ndindex(array.shape)], array.shape)
        if actual.shape != array.shape or not np.allclose(actual, measured, TOLERANCE, TOLERANCE):
            found.append(f"{gradient.backward} ({describe(data)}): input {number} has {actual}, not {measured}")
    return found


@pytest.mark.parametrize("name", CHECKED)
def test_finite_differences(library, name, rng):
    assert_none(wrong_slopes(library, rng, gradient) for gradient in RECORDS[name].gradients(rng))


def test_every_gradient_op_is_checked():
    gradient_records = [record for record in RECORDS.values() if any(name.endswith("_bp") for name in record.custom)]
    assert gradient_records
    unchecked = {record.name for record in gradient_records if type(record).gradients is Record.gradients}
    assert unchecked == {f"{name}_bp" for name in (*OPS_WITH_IDS, *OPS_GIVEN_THEIR_CELLS)}


@pytest.mark.parametrize("name", [name for name in CHECKED if not name.startswith(NEED_A_WHOLE_GRADIENT)])
def test_one_element_stands_for_a_whole_gradient(library, name, rng):
    """SameDiff passes a scalar as the gradient of a loss."""
    for gradient in RECORDS[name].gradients(rng):
        data = [np.array(array, np.float64) for array in gradient.data]
        outputs = evaluate(library, gradient.forward, [*data, *gradient.parameters])
        whole, single = (
            evaluate(library, gradient.backward, [*gradient.arrange(data, dz), *gradient.parameters])
            for dz in ([np.full(output.shape, 0.5) for output in outputs], [np.array(0.5)] * len(outputs))
        )
        for actual, expected in zip(single, whole, strict=True):
            np.testing.assert_allclose(actual, expected, 1e-12, 1e-12)
