"""Optimiser steps."""

import math

import numpy as np

from .dtypes import FLOAT32, FLOAT64, FLOATS, INT32, computed_in, widen
from .expected import within
from .model import BadCall, Case, Record, ones, op
from .values import POSITIVE, draw, edges

# Learning rate, beta 1, beta 2 and epsilon.
USUAL = (1e-3, 0.9, 0.999, 1e-8)
# These have no rounding in any float type, so nothing excuses an error.
DYADIC = (2**-6, 0.75, 0.875, 2**-10)


def adam(data, settings, iteration=None, *, as_inputs=False):
    def reference(gradient, squares, momentum):
        dtype, precision = gradient.dtype, computed_in(gradient.dtype)
        g, u, m = (widen(array, precision) for array in (gradient, squares, momentum))
        rate, beta1, beta2, epsilon = settings
        steps = (iteration or 0) + 1
        # libnd4j replaces a step size of 0 with epsilon.
        step_size = rate * math.sqrt(1 - beta2**steps) / (1 - beta1**steps) or epsilon
        new_u = beta2 * u + (1 - beta2) * g * g
        new_m, m_terms = beta1 * m + (1 - beta1) * g, abs(beta1 * m) + abs((1 - beta1) * g)
        gain = step_size / (np.sqrt(new_u) + epsilon)
        # 1 - beta magnifies the rounding of beta.
        ulps = 3 + sum(abs(float(precision.type(b)) - b) / (1 - b) for b in (beta1, beta2)) / np.finfo(precision).eps
        return [
            within(gain * new_m, dtype, 2 * ulps, precision, gain * m_terms),
            within(new_u, dtype, ulps, precision),
            within(new_m, dtype, ulps, precision, m_terms),
        ]

    call = op("adam_updater", t=() if as_inputs else settings, i=() if iteration is None else [iteration])
    return Case(call, data, reference, [np.array(value, data[0].dtype) for value in settings if as_inputs])


def state(rng, dtype, shape):
    return [draw(rng, shape, dtype), draw(rng, shape, dtype, POSITIVE), draw(rng, shape, dtype)]


class Adam(Record):
    name = "adam_updater"
    custom = ("adam_updater",)
    dtypes = FLOATS

    def cases(self, rng, dtype, shape):
        yield adam(state(rng, dtype, shape), DYADIC, 2)

    def samples(self, rng, dtype):
        data = state(rng, dtype, (3, 4, 5))
        yield from (adam(data, each, step) for each in (DYADIC, USUAL) for step in (None, 1, 100_000))
        yield adam(data, DYADIC, 3, as_inputs=True)
        yield adam(data, (0, *DYADIC[1:]))

    def edge_cases(self, rng, dtype):
        values = edges(dtype, largest=1e4)
        yield adam([grid.copy() for grid in np.meshgrid(values, abs(values), values)], DYADIC)

    def bad_calls(self):
        x, call = ones(3, 5), op("adam_updater", t=USUAL)
        outputs = list(ones(3, 3, 5))
        yield BadCall("a state's shape differs", call, [x, ones(3, 7), x], outputs, [7])
        yield BadCall("a state's dtype differs", call, [x, x, x.astype(FLOAT64)], outputs, ["float64", "double"])
        yield BadCall("integers", call, [x.astype(INT32)] * 3, list(ones(3, 3, 5, dtype=INT32)), ["int32"])
        yield BadCall("no epsilon", op("adam_updater", t=USUAL[:3]), [x, x, x], outputs, ["epsilon", 3])
        settings = [ones(7), *(np.array(value, FLOAT32) for value in USUAL[1:])]
        yield BadCall("the rate is no scalar", op("adam_updater"), [x, x, x, *settings], outputs, [7])


RECORDS = [Adam()]
