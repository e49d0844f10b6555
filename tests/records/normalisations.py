"""Layer, batch and local response normalisation."""

from functools import partial

import numpy as np
from numpy import sqrt, where

from .axes import axis_choices
from .dtypes import FLOAT32, FLOAT64
from .model import BadCall, Gradient, ones, op
from .moments import mean, total
from .real import Real, real, smooth, summed_to
from .values import POSITIVE, draw
from .windows import image_shape

ULPS = 8


def scores(x, axes, epsilon):
    """The standard scores, the size of their terms, and the scale from x to them."""
    centred = x - mean(x, axes)
    variance = mean(centred**2, axes) + epsilon
    scale = where(variance <= 1e-28, 0, 1 / sqrt(variance))
    return centred * scale, (abs(x) + mean(abs(x), axes)) * scale, scale


def along(axes, shape):
    """The shape of a parameter that lies along these axes."""
    return tuple(length if axis in np.mod(axes, len(shape)) else 1 for axis, length in enumerate(shape))


class LayerNorm(Real):
    name = "layer_norm"

    def formula(self, axes, epsilon, spread, x, gain, bias=None):
        (z, size, _), gain = scores(x, axes, epsilon), gain.reshape(spread)
        bias = 0 if bias is None else bias.reshape(spread)
        return [(z * gain + bias, size * abs(gain) + abs(bias))]

    def operands(self, rng, x, parameters):
        return [x, *parameters]

    def case(self, rng, x, axes, kind, epsilon=None):
        """The gain is a vector for the "first" or the "last" channels, or else has the shape `kind`."""
        spread = along([1 if kind == "first" else -1], x.shape) if isinstance(kind, str) else kind
        shape = (np.prod(spread, dtype=int),) if isinstance(kind, str) else kind
        parameters = [draw(rng, shape, x.dtype) for _ in range(rng.integers(1, 3))]
        flags = [False] if kind == "last" else [True] * rng.integers(2)
        call = op(self.name, i=axes, b=flags, t=[] if epsilon is None else [epsilon])
        return real(call, self.operands(rng, x, parameters), partial(self.formula, axes, epsilon or 0, spread), ULPS)

    def cases(self, rng, dtype, shape):
        x = draw(rng, (1,) * (2 - len(shape)) + shape, dtype)
        yield self.case(rng, x, [-1], "last", 0.25)
        yield self.case(rng, x, list(range(1, x.ndim)), "first")

    def samples(self, rng, dtype):
        x = draw(rng, (3, 4, 5), dtype)
        for axes in filter(None, axis_choices(3)):
            yield self.case(rng, x, axes, str(rng.choice(["first", "last"])))
        for length in (16, 17, 31, 40, 67):
            yield self.case(rng, draw(rng, (11, length), dtype), [1], "first")
        yield self.case(rng, x, [1, 2], (4, 5), 1e-5)
        yield self.case(rng, x, [0, 2], (3, 1, 5), 0.5)
        yield self.case(rng, draw(rng, (2, 3, 19), dtype), [2], (3, 1))

    def hard_cases(self, rng):
        for shape in ((301, 768), (3, 5001), (1, 2**18 + 1)):
            yield self.case(rng, draw(rng, shape, FLOAT32), [1], "last", 1e-5)
        # Squares beyond float32; far from zero; a start that is unlike the rest.
        x = draw(rng, (9, 700), FLOAT32)
        for strained in (x * 1e30, x + 1e4, x + np.float32(1e3) * (np.arange(700) < 16)):
            yield self.case(rng, strained, [1], "last")
        for dtype in (FLOAT32, FLOAT64):
            yield self.case(rng, np.full((3, 70), 0.1, dtype), [1], "last")

    def bad_operands(self, *inputs):
        return inputs, [ones(2, 3)]

    def bad_calls(self):
        x, call = ones(2, 3), op(self.name, i=[1])
        yield BadCall("axis out of range", op(self.name, i=[7]), *self.bad_operands(x, ones(3)), [7])
        yield BadCall("a negative epsilon", op(self.name, i=[1], t=[-7]), *self.bad_operands(x, ones(3)), [-7])
        yield BadCall("a gain of another length", call, *self.bad_operands(x, ones(7)), [7])
        yield BadCall("a gain that does not broadcast", call, *self.bad_operands(x, ones(7, 3)), [7])
        yield BadCall("a bias unlike the gain", call, *self.bad_operands(x, ones(3), ones(7)), [7])


class LayerNormGradient(LayerNorm):
    name = "layer_norm_bp"

    def formula(self, axes, epsilon, spread, x, gain, *others):
        (z, size, scale), dz = scores(x, axes, epsilon), others[-1]
        dy = dz * gain.reshape(spread)
        terms = abs(dy) + mean(abs(dy), axes) + size * mean(abs(dy) * size, axes)
        sums = [summed_to(spread, dz * z, abs(dz) * size), summed_to(spread, dz)][: len(others)]
        dx = (dy - mean(dy, axes) - z * mean(dy * z, axes)) * scale
        return [(dx, terms * scale), *(tuple(each.reshape(gain.shape) for each in pair) for pair in sums)]

    def operands(self, rng, x, parameters):
        return [x, *parameters, draw(rng, x.shape, x.dtype)]

    def gradients(self, rng):
        for shapes, arguments in (
            ([(2, 17), (17,), (17,)], {"i": [1]}),
            ([(2, 3, 4), (3,)], {"i": [2], "t": [0.5]}),
            ([(2, 3, 6), (3,), (3,)], {"i": [1, 2]}),
            ([(2, 3, 6), (3, 6), (3, 6)], {"i": [1, 2], "t": [0.1]}),
        ):
            data = [smooth(rng, *shape) for shape in shapes]
            yield Gradient(op("layer_norm", **arguments), op(self.name, **arguments), data)

    def bad_operands(self, *inputs):
        return [*inputs, ones(2, 3)], [each.copy() for each in inputs]

    def bad_calls(self):
        yield from super().bad_calls()
        yield BadCall("wrong dz", op(self.name, i=[1]), [ones(2, 3), ones(3), ones(2, 7)], [ones(2, 3), ones(3)], [7])


def normalised(x, centre, variance, epsilon, gain, bias):
    scale = gain / sqrt(variance + epsilon)
    return (x - centre) * scale + bias, (abs(x) + abs(centre)) * abs(scale) + abs(bias)


class BatchNorm(Real):
    name = "batchnorm"

    def formula(self, flags, x, centre, variance, gain, bias):
        return [normalised(x, centre, variance, 0.125, gain, bias)]

    def operands(self, rng, x, parameters):
        return [x, *parameters]

    def case(self, rng, x, axes):
        flags, spread = rng.integers(2, size=2).tolist(), along(axes or [-1], x.shape)
        shape = spread if len(axes) > 1 else (x.shape[(axes or [-1])[0]],)
        parameters = [draw(rng, shape, x.dtype), draw(rng, shape, x.dtype, POSITIVE)]
        parameters += [draw(rng, shape, x.dtype) for _ in range(sum(flags))]

        def formula(x, *others):
            given = iter(each.reshape(spread) for each in others[: len(parameters)])
            filled = [
                next(given) if has else neutral for has, neutral in zip([1, 1, *flags], [0, 1, 1, 0], strict=True)
            ]
            first, *sums = self.formula(flags, x, *filled, *others[len(parameters) :])
            return [first, *(tuple(each.reshape(shape) for each in pair) for pair in sums)]

        return real(op(self.name, t=[0.125], i=[*flags, *axes]), self.operands(rng, x, parameters), formula, ULPS)

    def cases(self, rng, dtype, shape):
        x = draw(rng, (1,) * (2 - len(shape)) + shape, dtype)
        return [self.case(rng, x, axes) for axes in ([], [1], [0])]

    def samples(self, rng, dtype):
        x = draw(rng, (3, 4, 5, 2), dtype)
        return [self.case(rng, x, axes) for axes in ([], [0], [1], [2], [3], [1, 3], [0, 1, 2]) for _ in range(2)]

    def hard_cases(self, rng):
        for shape, axis in (((8, 35, 31, 33), 1), ((8, 31, 33, 35), 3), ((40_001, 3), 1)):
            yield self.case(rng, draw(rng, shape, FLOAT32), [axis])

    def bad_operands(self, *inputs):
        return inputs, [ones(2, 3)]

    def bad_calls(self):
        x, good = ones(2, 3), ones(3)
        for why, epsilon, integers, inputs, offending in (
            ("a negative epsilon", -7, [0, 0], [x, good, good], -7),
            ("axis out of range", 1, [0, 0, 7], [x, good, good], 7),
            ("a variance of another length", 1, [0, 0], [x, good, ones(7)], 7),
            ("no gain", 1, [1, 0], [x, good, good], 3 + self.name.endswith("_bp")),
        ):
            yield BadCall(why, op(self.name, t=[epsilon], i=integers), *self.bad_operands(*inputs), [offending])


class BatchNormGradient(BatchNorm):
    name = "batchnorm_bp"

    def formula(self, flags, x, centre, variance, gain, bias, dz):
        """The chain rule, as in Ioffe and Szegedy's paper."""
        count, inverse = x.size / max(centre.size, 1), 1 / sqrt(variance + 0.125)

        def chain(sign, deviations, dy):
            dvariance = summed_to(centre.shape, sign * dy * deviations * inverse**3 / 2)[0]
            dmean = summed_to(centre.shape, sign * (dy * inverse + dvariance * 2 * deviations / count))[0]
            return dy * inverse + (dvariance * 2 * deviations + dmean) / count

        dx = chain(-1, x - centre, dz * gain), chain(1, abs(x - centre), abs(dz * gain))
        sums = summed_to(centre.shape, dz * (x - centre) * inverse), summed_to(centre.shape, dz)
        zeros = (np.zeros(centre.shape),) * 2
        return [dx, zeros, zeros, *(pair for pair, has in zip(sums, flags, strict=True) if has)]

    def operands(self, rng, x, parameters):
        return [x, *parameters, draw(rng, x.shape, x.dtype)]

    def gradients(self, rng):
        """With the batch's own statistics, batchnorm is layer_norm along the other axes."""

        def arrange(data, dz):
            return [data[0], data[0].mean((0, 2)), data[0].var((0, 2)), *data[1:], *dz]

        data = [smooth(rng, 2, 3, 4), smooth(rng, 3), smooth(rng, 3)]
        forward, backward = op("layer_norm", t=[0.5], i=[0, 2]), op(self.name, t=[0.5], i=[1, 1, 1])
        yield Gradient(forward, backward, data, arrange=arrange, pick=lambda results: [results[0], *results[3:]])

    def bad_operands(self, *inputs):
        return [*inputs, ones(2, 3)], [each.copy() for each in inputs]


class FusedBatchNorm(Real):
    name = "fused_batch_norm"

    @staticmethod
    def formula(axis, epsilon, x, *parameters):
        gain, bias, *given = (each.reshape(along([axis], x.shape)) for each in parameters)
        if given or not x.size:
            z = normalised(x, *(given or (0, 1)), epsilon, gain, bias)
            return [z, np.zeros(gain.size), np.zeros(gain.size)]
        batch = [other for other in range(4) if other != axis]
        centre, size = mean(x, batch), mean(abs(x), batch)
        squares, count = total((x - centre) ** 2, batch), x.size / gain.size
        z, terms = normalised(x, centre, squares / count, epsilon, gain, bias)
        terms += size * abs(gain) / sqrt(squares / count + epsilon)
        return [(z, terms), (centre.ravel(), size.ravel()), squares.ravel() / max(count - 1, 1)]

    def case(self, rng, x, channels_first, is_training, epsilons=()):
        axis = 1 if channels_first else 3
        data = [x, *(draw(rng, x.shape[axis], x.dtype) for _ in range(2 if is_training else 3))]
        data += [] if is_training else [draw(rng, x.shape[axis], x.dtype, POSITIVE)]
        formula = partial(self.formula, axis, max(*epsilons, 1.001e-5) if epsilons else 1e-3)
        return real(op(self.name, t=epsilons, i=[channels_first, is_training]), data, formula, ULPS)

    def cases(self, rng, dtype, shape):
        x = draw(rng, image_shape(shape, 2), dtype)
        return [self.case(rng, x, first, is_training) for first in (0, 1) for is_training in (0, 1)]

    def samples(self, rng, dtype):
        yield from super().samples(rng, dtype)
        for epsilon in (0, 0.5):
            yield self.case(rng, draw(rng, (2, 3, 4, 5), dtype) / 64, 0, 1, [epsilon])

    def hard_cases(self, rng):
        return [self.case(rng, draw(rng, (8, 35, 31, 33), FLOAT32) + 1000, first, 1) for first in (0, 1)]

    def bad_calls(self):
        x, good = ones(2, 2, 2, 3), ones(3)
        for why, is_training, inputs, offending in (
            ("wrong rank", 1, [ones(7, 3), good, good], 7),
            ("a bias of another length", 1, [x, good, ones(7)], 7),
            ("no statistics", 0, [x, good, good], 5),
        ):
            yield BadCall(why, op(self.name, i=[0, is_training]), inputs, [x.copy(), ones(3), ones(3)], [offending])


def near(radius, terms):
    """The sums of the terms within the radius along the last axis."""
    sums = np.zeros_like(terms)
    for channel in range(terms.shape[-1]):
        sums[..., channel] = terms[..., max(channel - radius, 0) : channel + radius + 1].sum(-1)
    return sums


class LocalResponse(Real):
    name, inputs = "lrn", 1

    @staticmethod
    def formula(radius, bias, alpha, beta, x):
        return [x / (bias + alpha * near(radius, x**2)) ** beta]

    def case(self, rng, dtype, shape, radius, constants=(2, 0.125, 0.75)):
        data = [draw(rng, shape, dtype) for _ in range(self.inputs)]
        return real(op(self.name, t=constants, i=[radius]), data, partial(self.formula, radius, *constants), ULPS)

    def cases(self, rng, dtype, shape):
        yield self.case(rng, dtype, (1,) * (4 - len(shape)) + shape, 2)

    def samples(self, rng, dtype):
        for channels, radius in ((1, 1), (5, 0), (5, 2), (5, 9), (40, 2), (70, 40)):
            yield self.case(rng, dtype, (2, 3, 3, channels), radius)
        yield self.case(rng, dtype, (2, 1, 2, 7), 1, (1, 2, 0.5))

    def hard_cases(self, rng):
        return [self.case(rng, FLOAT32, shape, 2) for shape in ((2, 19, 21, 96), (1, 1, 3, 9001), (9, 31, 33, 3))]

    def bad_calls(self):
        inputs = [ones(1, 1, 2, 3)] * self.inputs
        yield BadCall("a negative radius", op(self.name, t=[1, 1, 1], i=[-7]), inputs, [ones(1, 1, 2, 3)], [-7])


class LocalResponseGradient(LocalResponse):
    name, inputs = "lrn_bp", 2

    @staticmethod
    def formula(radius, bias, alpha, beta, x, dz):
        base = bias + alpha * near(radius, x**2)
        own, passed = dz / base**beta, 2 * alpha * beta * dz * x / base ** (beta + 1)
        return [(own - x * near(radius, passed), abs(own) + abs(x) * near(radius, abs(passed)))]

    def gradients(self, rng):
        for radius in (0, 1, 7):
            arguments = {"t": [2, 0.5, 0.75], "i": [radius]}
            yield Gradient(op("lrn", **arguments), op(self.name, **arguments), [smooth(rng, 1, 2, 2, 5)])


RECORDS = [
    LayerNorm(),
    LayerNormGradient(),
    BatchNorm(),
    BatchNormGradient(),
    FusedBatchNorm(),
    LocalResponse(),
    LocalResponseGradient(),
]
