"""The LSTMs, as loops over time."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from numpy import where

from .dtypes import computed_in
from .expected import within
from .layer import ULPS, CheckedGradient, Layer, Setup, scaled
from .model import Case, op
from .recurrent import LARGE, follow, logistic, taken, tanh, wrong_lengths
from .tape import concatenate, evaluate, stack

FORWARD, BACKWARD, SUMMED, JOINED, STACKED = range(5)
# By number: a function, its derivative, and the constants to try it with.
ACTIVATIONS = [
    (np.tanh, lambda x: np.cosh(x) ** -2, ()),
    (lambda x: np.maximum(x, 0), lambda x: x > 0, ()),
    (logistic, lambda x: logistic(x) * logistic(-x), ()),
    (lambda x: 0.5 * x + 0.25, lambda x: 0.5, (0.5, 0.25)),
    (lambda x: where(x < 0, x / 8, x), lambda x: where(x < 0, 1 / 8, 1), (1 / 8,)),
    (lambda x: where(x <= 0.125, 0, x), lambda x: x > 0.125, (0.125,)),
    (lambda x: 0.75 * np.tanh(1.5 * x), lambda x: 0.75 * 1.5 * np.cosh(1.5 * x) ** -2, (0.75, 1.5)),
    (lambda x: np.clip(x / 5 + 0.5, 0, 1), lambda x: (abs(x) <= 2.5) / x.dtype.type(5), ()),
    (lambda x: where(x < 0, 0.5 * np.expm1(x), x), lambda x: where(x < 0, 0.5 * np.exp(x), 1), (0.5,)),
    (lambda x: x / (1 + abs(x)), lambda x: (1 + abs(x)) ** -2, ()),
    (lambda x: np.logaddexp(x, 0), logistic, ()),
]
USUAL = (2, 0, 0)
OTHER_ACTIVATIONS = ((7, 3, 4), (9, 5, 6), (6, 8, 10), (2, 1, 9))


def clipped(x, bound):
    return x.map(lambda x: np.clip(x, -bound, bound), lambda x: abs(x) < bound) if bound else x


def advance(sums, c, peepholes, clip, functions=USUAL):
    """From the sums of the input gate, forget gate, candidate and output gate, gives h, c, and then those four."""
    gate, squash, emit = (lambda x, number=number: x.map(*ACTIVATIONS[number][:2]) for number in functions)
    i, f, g = gate(sums[0] + c * peepholes[0]), gate(sums[1] + c * peepholes[1]), squash(sums[2])
    c = clipped(f * c + i * g, clip)
    o = gate(sums[3] + c * peepholes[2])
    return [o * emit(c), c, i, f, g, o]


def layer_step(weights, clip, functions, x, h, c):
    sums = x @ weights["wx"] + h @ weights["wr"] + weights.get("bias", 0)
    peepholes = weights["peepholes"].split(3) if "peepholes" in weights else [0] * 3
    return advance(sums.split(4), c, peepholes, clip, functions)[:2]


def operands(s, names, ways=(), batch=None):
    """The weights and those of the optional operands that are named, in the order that the ops take them."""
    state = (*ways, *((s.batch,) if batch is None else batch), s.units)
    optional = {
        "bias": s.values(*ways, 4 * s.units),
        "lengths": s.lengths(),
        "h0": s.values(*state),
        "c0": s.values(*state),
        "peepholes": s.values(*ways, 3 * s.units),
    }
    weights = {"wx": s.weights(*ways, s.features, 4 * s.units), "wr": s.weights(*ways, s.units, 4 * s.units)}
    return weights | {name: array for name, array in optional.items() if name in names}, [n in names for n in optional]


def floats(clip, functions):
    return [clip, *(constant for number in functions for constant in ACTIVATIONS[number][2])]


def layer_setup(s, data_format, direction, names, returns, clip=0, functions=USUAL):
    axes = ((0, 1, 2), (1, 0, 2), (1, 2, 0), (0, 1, 2))[data_format]
    arrays, flags = operands(s, names.split(), (2,) * (direction > BACKWARD))

    def formula(x, *others):
        given, x = dict(zip(arrays, others, strict=True)), x.transpose(*np.argsort(axes))
        lengths = given.pop("lengths").value if "lengths" in given else None
        active = taken(lengths, s.steps)
        if direction == BACKWARD and lengths is not None:
            active = active[::-1]

        def one_way(own, backwards):
            states = [own.get(name, x.zeros(s.batch, s.units)) for name in ("h0", "c0")]
            (h, _), lasts = follow(partial(layer_step, own, clip, functions), x, states, active, backwards=backwards)
            return [h, *(each if lengths is None else each.where(lengths[:, None] > 0, 0) for each in lasts)]

        if direction <= BACKWARD:
            h, *lasts = one_way(given, direction == BACKWARD)
        else:
            ways = [one_way({name: each[way] for name, each in given.items()}, way) for way in (0, 1)]
            h, *lasts = (stack(pair, pair[0]) for pair in zip(*ways, strict=True))
            h = {SUMMED: h[0] + h[1], JOINED: concatenate([h[0], h[1]], 2), STACKED: h}[direction]
        h = h.transpose(1, 0, 2, 3) if direction == STACKED else h.transpose(*axes)
        return [each for each, wanted in zip([h, *lasts], returns, strict=True) if wanted]

    x = np.ascontiguousarray(s.values(s.steps, s.batch, s.features).transpose(axes))
    arguments = {"i": [data_format, direction, *functions], "t": floats(clip, functions), "b": [*flags, *returns]}
    return Setup([x, *arrays.values()], formula, arguments)


def layer_setups(s):
    every, results = "bias h0 c0 peepholes", (True, True, True)
    yield layer_setup(s, 0, JOINED, f"{every} lengths", results)
    yield layer_setup(s, 0, FORWARD, "", (True, False, False))
    yield layer_setup(s, 1, BACKWARD, f"{every} lengths", results, clip=0.5)
    yield layer_setup(s, 2, FORWARD, "bias lengths", (False, True, False))
    yield layer_setup(s, 2, SUMMED, "bias c0", (True, False, True))
    yield layer_setup(s, 1, SUMMED, "h0 lengths", (True, True, False))
    yield layer_setup(s, 3, STACKED, every, results, clip=0.5)
    for number, functions in enumerate(OTHER_ACTIVATIONS):
        yield layer_setup(s, number % 3, number, every, results, 2 * (number % 2), functions)


def layer_refusals(spoiled):
    yield from wrong_lengths(4)(spoiled)
    for place, what in enumerate(("format", "direction", "gate", "candidate", "output")):
        yield spoiled(f"no such {what}", [71], i=[71 if at == place else i for at, i in enumerate((0, 3, *USUAL))])
    yield spoiled("an activation lacks its constants", [3], i=[0, 3, 3, 0, 0])
    yield spoiled("a negative clip", [-7], t=[-7])
    yield spoiled("no results", [], b=[True] * 5 + [False] * 3)


def layer_cell_setups(s):
    def setup(names, batch, clip=0, functions=USUAL):
        arrays, flags = operands(s, ["h0", "c0", *names.split()], batch=batch)

        def formula(x, *others):
            given = dict(zip(arrays, others, strict=True))
            rows = (each if batch else each[None] for each in (x, given["h0"], given["c0"]))
            return [each if batch else each[0] for each in layer_step(given, clip, functions, *rows)]

        arguments = {"i": functions, "t": floats(clip, functions), "b": [flags[0], flags[4]]}
        return Setup([s.values(*batch, s.features), *arrays.values()], formula, arguments)

    yield setup("bias peepholes", (s.batch,), clip=0.5)
    yield setup("bias", ())
    yield setup("peepholes", (s.batch,), functions=OTHER_ACTIVATIONS[0])


def layer_cell_gradient_setups(s):
    """The gradient of c may be left out."""
    for setup in layer_cell_setups(s):
        yield setup
        yield replace(setup, formula=lambda *arrays, both=setup.formula: both(*arrays)[:1])


def projected_setups(s, is_cell):
    def setup(peeps, projects, clip, projection_clip, forget_bias):
        def formula(x, h0, c0, wx, wh, peepholes, projection, bias):
            def cell(x, h, c):
                i, f, g, o = (x @ wx + h @ wh + bias).split(4)
                h, c, *_ = advance([i, f + forget_bias, g, o], c, peepholes.split(3) if peeps else [0] * 3, clip)
                return [clipped(h @ projection, projection_clip) if projects else h, c]

            return cell(x, h0, c0) if is_cell else follow(cell, x, [h0, c0])[0]

        units, width = s.units, max(s.units - 2 * projects, 1)
        data = [s.values(*(s.steps, s.batch, s.features)[is_cell:]), s.values(s.batch, width), s.values(s.batch, units)]
        data += [s.weights(s.features, 4 * units), s.weights(width, 4 * units), s.values(3 * units)]
        data += [s.weights(units, width), s.values(4 * units)]
        return Setup(data, formula, {"i": [peeps, projects], "t": [clip, projection_clip, forget_bias]})

    yield setup(1, 1, 0.5, 0.125, 1)
    yield setup(0, 0, 0, 0, 0)
    yield setup(0, 1, 0, 0, -0.5)


def block_setup(s, data_format, peeps, forget_bias, clip):
    """A cell has no format."""
    axes = data_format is not None and ((0, 1, 2), (1, 2, 0), (1, 0, 2))[data_format]

    def formula(x, c0, h0, weights, *vectors):
        def cell(x, h, c):
            i, g, f, o = (concatenate([x, h], 1) @ weights + vectors[3]).split(4)
            return advance([i, f + forget_bias, g, o], c, vectors[:3] if peeps else [0] * 3, clip)

        if axes:
            results = (each.transpose(*axes) for each in follow(cell, x.transpose(*np.argsort(axes)), [h0, c0])[0])
        h, c, i, f, g, o = results if axes else cell(x, h0, c0)
        return [i, c, f, o, g, tanh(c), h]

    x = s.values(s.steps, s.batch, s.features).transpose(axes).copy() if axes else s.values(s.batch, s.features)
    data = [x, s.values(s.batch, s.units), s.values(s.batch, s.units), s.weights(s.features + s.units, 4 * s.units)]
    data += [s.values(count * s.units) for count in (1, 1, 1, 4)]
    return Setup(data, formula, {"i": [peeps, data_format][: 1 + bool(axes)], "t": [forget_bias, clip]})


def block_cell_setups(s):
    yield block_setup(s, None, 1, 1, 0.5)
    yield block_setup(s, None, 0, 0, 0)


def block_setups(s):
    yield block_setup(s, 0, 1, 1, 0.5)
    yield block_setup(s, 1, 0, 0, 0)
    yield block_setup(s, 2, 1, -0.5, 0)


@dataclass(frozen=True)
class Block(Layer):
    """Its first input is a length, which it does not read."""

    def case(self, sizes, setup):
        def reference(_, *arrays):
            results = scaled(evaluate(setup.formula, [each.astype(np.longdouble) for each in arrays]))
            return [within(values, sizes.dtype, ULPS, computed_in(sizes.dtype), scale) for values, scale in results]

        return Case(op(self.name, **setup.arguments), [np.array(sizes.steps, sizes.dtype), *setup.data], reference)


RECORDS = [
    Layer("lstmLayer", layer_setups, layer_refusals, LARGE),
    CheckedGradient("lstmLayer_bp", layer_setups, layer_refusals, LARGE),
    Layer("lstmLayerCell", layer_cell_setups),
    CheckedGradient("lstmLayerCellBp", layer_cell_gradient_setups),
    Layer("lstm", partial(projected_setups, is_cell=False), large=LARGE[1:2]),
    Layer("lstmCell", partial(projected_setups, is_cell=True)),
    Block("lstmBlock", block_setups, lambda spoiled: [spoiled("no such format", [7], i=[1, 7])]),
    Layer("lstmBlockCell", block_cell_setups),
]
