"""Optimiser steps."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy import sqrt

from .dtypes import FLOAT32, FLOAT64, INT32
from .model import BadCall, ones, op
from .real import Real, real
from .values import ANYWHERE, POSITIVE, Domain, draw, edges

# Usual settings, and then ones that have no rounding in any float type, so that nothing excuses an error.
RATE, BETA1, BETA2, EPSILON = (1e-3, 2**-6), (0.9, 0.75), (0.999, 0.875), (1e-8, 2**-10)


@dataclass(frozen=True)
class Updater(Real):
    """`step` takes the gradient, the states, the settings and, if it `counts`, the number of this step."""

    name: str
    step: Callable
    states: Sequence[Domain]
    settings: Sequence[tuple[float, float]]
    counts: bool = False

    def case(self, data, settings, iteration=None, *, as_inputs=False):
        steps = [(iteration or 0) + 1] * self.counts
        call = op(self.name, t=() if as_inputs else settings, i=[iteration] * (self.counts and iteration is not None))
        parameters = [np.array(value, data[0].dtype) for value in settings if as_inputs]
        return real(call, data, lambda *arrays: self.step(*arrays, *settings, *steps), 6, parameters)

    def data(self, rng, dtype, shape):
        return [draw(rng, shape, dtype, domain) for domain in (ANYWHERE, *self.states)]

    @property
    def dyadic(self):
        return [exact for _, exact in self.settings]

    def cases(self, rng, dtype, shape):
        yield self.case(self.data(rng, dtype, shape), self.dyadic, 2)

    def samples(self, rng, dtype):
        data, iterations = self.data(rng, dtype, (3, 4, 5)), (None, 1, 100_000) if self.counts else (None,)
        yield from (self.case(data, each, step) for each in zip(*self.settings, strict=True) for step in iterations)
        yield self.case(data, self.dyadic, 3, as_inputs=True)
        yield self.case(data, (0, *self.dyadic[1:]))

    def edge_cases(self, rng, dtype):
        values = edges(dtype, largest=1e4)
        states = [rng.choice(abs(values) if domain is POSITIVE else values, 2000) for domain in self.states]
        yield self.case([rng.choice(values, 2000), *states], self.dyadic)

    def bad_calls(self):
        count, call = 1 + len(self.states), op(self.name, t=self.dyadic)
        inputs, outputs = list(ones(count, 3, 5)), list(ones(count, 3, 5))
        if self.states:
            yield BadCall("a state's shape differs", call, [*inputs[:-1], ones(3, 7)], outputs, [7])
            yield BadCall("a state's dtype differs", call, [*inputs[1:], ones(3, 5, dtype=FLOAT64)], outputs, [FLOAT64])
        integers = list(ones(count, 3, 5, dtype=INT32))
        yield BadCall("integers", call, integers, integers, ["int32"])
        yield BadCall("a setting is missing", op(self.name, t=self.dyadic[:-1]), inputs, outputs, ["missing"])
        settings = [ones(7), *(np.array(value, FLOAT32) for value in self.dyadic[1:])]
        yield BadCall("a setting is no scalar", op(self.name), [*inputs, *settings], outputs, [7])


def blend(old, new, beta):
    """A moving mean, and the size of its terms."""
    return beta * old + (1 - beta) * new, abs(beta * old) + abs((1 - beta) * new)


def scaled(pair, gain):
    return pair[0] * gain, pair[1] * gain


def adam_step(rate, beta1, beta2, epsilon, steps):
    """libnd4j replaces a step size of 0 with epsilon."""
    return rate * math.sqrt(1 - beta2**steps) / (1 - beta1**steps) or epsilon


def adam(g, v, m, rate, beta1, beta2, epsilon, steps):
    m, (v, _) = blend(m, g, beta1), blend(v, g * g, beta2)
    return [scaled(m, adam_step(rate, beta1, beta2, epsilon, steps) / (sqrt(v) + epsilon)), v, m]


def ada_belief(g, v, m, rate, beta1, beta2, epsilon, steps):
    m = blend(m, g, beta1)
    v, v_terms = (blend(v, surprise**2, beta2)[0] + epsilon for surprise in (g - m[0], abs(g) + m[1]))
    update, terms = scaled(m, adam_step(rate, beta1, beta2, epsilon, steps) / (sqrt(v) + epsilon))
    return [(update, terms * sqrt(v_terms / v)), (v, v_terms), m]


def ams_grad(g, v, m, peak, rate, beta1, beta2, epsilon, steps):
    m, (v, _) = blend(m, g, beta1), blend(v, g * g, beta2)
    peak = np.maximum(peak, v)
    return [scaled(m, adam_step(rate, beta1, beta2, epsilon, steps) / (sqrt(peak) + epsilon)), v, m, peak]


def ada_max(g, peak, m, rate, beta1, beta2, epsilon, steps):
    m, peak = blend(m, g, beta1), np.maximum(beta2 * peak, abs(g)) + 1e-32
    return [scaled(m, (rate / (1 - beta1**steps) or epsilon) / peak), peak, m]


def nadam(g, v, m, rate, beta1, beta2, epsilon, steps):
    m, (v, _) = blend(m, g, beta1), blend(v, g * g, beta2)
    ahead = blend(m[0], g, beta1)[0], blend(m[1], g, beta1)[1]
    return [scaled(ahead, rate / (1 - beta1**steps) / (sqrt(v) + epsilon)), v, m]


def ada_grad(g, squares, rate, epsilon):
    total, terms = squares + g * g, abs(squares) + g * g
    update = rate * g / (sqrt(total) + epsilon)
    return [(update, update * terms / total), (total, terms)]


def rms_prop(g, v, rate, decay, epsilon):
    v, terms = blend(v, g * g, decay)
    update = rate * g / (sqrt(v) + epsilon)
    return [(update, update * terms / v), (v, terms)]


def ada_delta(g, v, of_updates, decay, epsilon):
    v, _ = blend(v, g * g, decay)
    update = g * (sqrt(of_updates + epsilon) / sqrt(v + epsilon))
    return [update, v, blend(of_updates, update**2, decay)[0]]


def nesterov(g, velocity, rate, momentum):
    new, terms = momentum * velocity - rate * g, abs(momentum * velocity) + abs(rate * g)
    return [(rate * g - momentum * new, terms), (new, terms)]


class ApplySgd(Real):
    name = "apply_sgd"

    def cases(self, rng, dtype, shape):
        def formula(parameters, gradient):
            return [(parameters - gradient / 4, abs(gradient))]

        data = [draw(rng, shape, dtype), draw(rng, shape, dtype)]
        yield real(op(self.name, t=[0.25]), data, formula, 1)
        yield real(op(self.name), data, formula, 1, [np.array(0.25, dtype)])

    def bad_calls(self):
        x = ones(3, 5)
        yield BadCall("shapes differ", op(self.name, t=[1]), [x, ones(3, 7)], [x], [7])
        yield BadCall("no rate", op(self.name), [x, x], [x], ["learning_rate"])


def variant(name, step, *more):
    return Updater(name, step, (POSITIVE, ANYWHERE, *more), (RATE, BETA1, BETA2, EPSILON), counts=True)


RECORDS = [
    variant("adam_updater", adam),
    variant("adabelief_updater", ada_belief),
    variant("ams_grad_updater", ams_grad, POSITIVE),
    variant("ada_max_updater", ada_max),
    variant("nadam_updater", nadam),
    Updater("ada_grad_updater", ada_grad, [POSITIVE], (RATE, EPSILON)),
    Updater("rms_prop_updater", rms_prop, [POSITIVE], (RATE, BETA1, EPSILON)),
    Updater("ada_delta_updater", ada_delta, [POSITIVE] * 2, (BETA1, EPSILON)),
    Updater("nesterovs_updater", nesterov, [ANYWHERE], (RATE, BETA1)),
    Updater("sgd_updater", lambda g, rate: [rate * g], [], [RATE]),
    ApplySgd(),
]
