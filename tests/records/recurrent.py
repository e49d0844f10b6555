"""Plain recurrent layers, GRUs and SRUs, as loops over time."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from . import tape
from .dtypes import computed_in
from .expected import within
from .layer import ULPS, CheckedGradient, Layer, LayerGradient, Setup, scaled
from .model import Case, op
from .tape import concatenate, stack

# One sequence, threads that take sequences of their own, and threads that share each step.
LARGE = ((1, 5, 70, 150), (19, 12, 34, 66), (7, 2, 40, 400))


def logistic(x):
    return 1 / (1 + np.exp(-x))


def sigmoid(x):
    return x.map(logistic, lambda x: logistic(x) * logistic(-x))


def tanh(x):
    return x.map(np.tanh, lambda x: np.cosh(x) ** -2)


def follow(cell, x, states, active=None, *, backwards=False):
    """`cell` maps a step of x and the states to the next states, and perhaps more. Gives each of those at every
    step, and the last states. Where `active[time, example]` is false, the states are kept and the results are 0."""
    active = np.ones(x.shape[:2], bool) if active is None else active
    steps, models = {}, cell(x.zeros(*x.shape[1:]), *states)
    for time in range(len(active))[:: -1 if backwards else 1]:
        going = active[time, :, None]
        results = cell(x[time].where(going, 0), *states)
        steps[time] = [each.where(going, 0) for each in results]
        states = [new.where(going, old) for new, old in zip(results, states, strict=False)]
    return [stack([steps[time][at] for time in sorted(steps)], like) for at, like in enumerate(models)], states


def taken(lengths, steps):
    return None if lengths is None else np.arange(steps)[:, None] < lengths


def elman_setups(s, ways, is_static):
    def setup(has_h0, lengths, time_major):
        axes = (0, 1, 2) if time_major else (1, 0, 2)

        def one_way(x, wx, wh, bias, h0, backwards):
            def cell(x, h):
                return [tanh(x @ wx + h @ wh + sum(bias.split(2)))]

            h0 = x.zeros(s.batch, wh.shape[0]) if h0 is None else h0
            (h,), (last,) = follow(cell, x.transpose(*axes), [h0], taken(lengths, s.steps), backwards=backwards)
            return h.transpose(*axes), last

        def formula(x, *others):
            initial = others[3 * ways :] or [None] * ways
            h, lasts = zip(*(one_way(x, *others[3 * i : 3 * i + 3], initial[i], i) for i in range(ways)), strict=True)
            return [*([concatenate(h, 2)] if is_static else h), *lasts]

        widths = [s.units + way for way in range(ways)]
        data = [np.ascontiguousarray(s.values(s.steps, s.batch, s.features).transpose(axes))]
        for units in widths:
            data += [s.weights(s.features, units), s.weights(units, units), s.values(2 * units)]
        data += [s.values(s.batch, units) for units in widths if has_h0]
        return Setup(data, formula, {"i": [1] * (time_major and not is_static)}, [] if lengths is None else [lengths])

    yield setup(True, s.lengths(), is_static)
    yield setup(False, None, True)
    yield setup(True, None, is_static)
    yield setup(False, s.lengths(), True)


def wrong_lengths(place):
    def refusals(spoiled):
        for length in (7, -7):
            yield spoiled("a length is out of range", [length], {place: np.full(4, length, np.int32)})

    return refusals


def gru_setups(s):
    def formula(x, h0, wx, wh, bias):
        def cell(x, h):
            (xr, xu, xc), (hr, hu, hc) = (x @ wx + bias).split(3), (h @ wh).split(3)
            update = sigmoid(xu + hu)
            return [update * h + (1 - update) * tanh(xc + sigmoid(xr + hr) * hc)]

        return follow(cell, x, [h0])[0]

    weights = [s.weights(s.features, 3 * s.units), s.weights(s.units, 3 * s.units), s.values(3 * s.units)]
    yield Setup([s.values(s.steps, s.batch, s.features), s.values(s.batch, s.units), *weights], formula)


def gru_cell_setups(s):
    def formula(x, h, gate_weights, weights, gate_bias, bias):
        reset, update = sigmoid(concatenate([x, h], 1) @ gate_weights + gate_bias).split(2)
        candidate = tanh(concatenate([x, reset * h], 1) @ weights + bias)
        return [reset, update, candidate, update * h + (1 - update) * candidate]

    weights = [s.weights(s.features + s.units, count * s.units) for count in (2, 1)]
    biases = [s.values(count * s.units) for count in (2, 1)]
    yield Setup([s.values(s.batch, s.features), s.values(s.batch, s.units), *weights, *biases], formula)


def sru_step(x, sums, bias, c, mask=1):
    (candidate, forget, reset), (forget_bias, reset_bias) = sums, bias.split(2)
    forget, reset = sigmoid(forget + forget_bias), sigmoid(reset + reset_bias)
    c = forget * c + (1 - forget) * candidate
    return [reset * tanh(c) * mask + (1 - reset) * x, c]


def sru_cell_setups(s):
    def formula(x, c, weights, bias):
        return sru_step(x, (x @ weights).split(3), bias, c)

    x, c = (s.values(s.batch, s.features) for _ in range(2))
    yield Setup([x, c, s.weights(s.features, 3 * s.features), s.values(2 * s.features)], formula)


def sru(mask, x, weights, bias, c):
    """Gives h, c and the last c. The weights may be given for each example."""
    x = (x * mask[:, :, None]).transpose(0, 2, 1)
    sums, results = (x @ weights.flipped).split(3), []
    for time in range(x.shape[1]):
        h, c = sru_step(x[:, time], [each[:, time] for each in sums], bias, c)
        results.append((h, c))
    return [*(stack([each[at] for each in results], c).transpose(1, 2, 0) for at in (0, 1)), c]


def sru_bi(mask, x, weights, bias, c0):
    """The weights may be given for each step."""
    x, (steps, _, features), ways = x * mask, x.shape, []
    sums = x @ weights
    for order, own in ((1, slice(features // 2)), (-1, slice(features // 2, None))):
        c, results, biases = c0[:, own], [], concatenate([each[own] for each in bias.split(2)], 0)
        for time in range(steps)[::order]:
            h, c = sru_step(x[time, :, own], [sums[time, :, at::3][:, own] for at in range(3)], biases, c, mask[:, own])
            results.append((h, c))
        ways.append([*(stack([each[at] for each in results[::order]], c) for at in (0, 1)), c])
    return [concatenate(pair, -1) for pair in zip(*ways, strict=True)]


def sru_setups(s, both_ways, results=2):
    features = s.features + s.features % 2 * both_ways
    x = s.values(s.steps, s.batch, features) if both_ways else s.values(s.batch, features, s.steps)
    weights = s.weights(features, 3 * features) if both_ways else s.weights(3 * features, features, depth=1)
    data, layer = [x, weights, s.values(2 * features), s.values(s.batch, features)], sru_bi if both_ways else sru
    mask = (s.rng.integers(0, 3, data[3].shape) / 2).astype(s.dtype)
    yield Setup(data, lambda *arrays: layer(mask.astype(float), *arrays)[:results], {}, [mask])
    yield Setup(data, lambda *arrays: layer(np.ones(mask.shape), *arrays)[:results])


@dataclass(frozen=True)
class SruGradient(LayerGradient):
    """It also takes the cells that the layer found, which must agree with the rest. So sweeps may alter nothing."""

    def case(self, sizes, setup):
        x, weights, bias, c0 = wide = [each.astype(np.longdouble) for each in setup.data]
        c = tape.evaluate(setup.formula, wide)[1].astype(computed_in(sizes.dtype))
        dlast, dh = sizes.values(*c0.shape), sizes.values(*x.shape)

        def reference():
            arrays, dzs = [x, np.repeat(weights[None], len(x), 0), bias, c0], [dh.astype(float), 0, dlast.astype(float)]
            dx, dweights, dbias, dc0 = tape.differentiate(setup.formula, arrays, dzs)
            results = scaled([dx, dweights, dbias if self.name == "sru_bi_bp" else dbias[None], dc0])
            return [within(values, sizes.dtype, ULPS, c.dtype, scale) for values, scale in results]

        inputs = [*setup.data, c, dlast, dh, *setup.parameters]
        if self.name == "sru_bp":
            inputs[2] = inputs[2][None]  # The only shape of bias that libnd4j takes here.
        return Case(op(self.name), [], reference, inputs)


RECORDS = [
    Layer("static_rnn", partial(elman_setups, ways=1, is_static=True), wrong_lengths(5), LARGE),
    Layer("dynamic_rnn", partial(elman_setups, ways=1, is_static=False), wrong_lengths(5)),
    Layer("static_bidirectional_rnn", partial(elman_setups, ways=2, is_static=True), wrong_lengths(9)),
    Layer("dynamic_bidirectional_rnn", partial(elman_setups, ways=2, is_static=False), wrong_lengths(9)),
    Layer("gru", gru_setups, large=LARGE),
    CheckedGradient("gru_bp", gru_setups, large=LARGE),
    Layer("gruCell", gru_cell_setups),
    CheckedGradient("gruCell_bp", gru_cell_setups),
    Layer("sruCell", sru_cell_setups),
    Layer("sru", partial(sru_setups, both_ways=False), large=LARGE[:2]),
    Layer("sru_bi", partial(sru_setups, both_ways=True)),
    SruGradient("sru_bp", partial(sru_setups, both_ways=False, results=3)),
    SruGradient("sru_bi_bp", partial(sru_setups, both_ways=True, results=3)),
]
