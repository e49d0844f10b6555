"""Convolutions."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from .dtypes import BFLOAT16, FLOAT16, FLOAT32, FLOAT64, FLOATS, INT8, INT32, computed_in
from .expected import chain_ulps, within
from .model import BadCall, Case, Record, ones, op
from .values import draw, edge_rows
from .windows import CAUSAL, EXPLICIT, SAME, Window, image_shape, varied_images

MODES = (EXPLICIT, SAME, CAUSAL)
DENSE, DEPTHWISE, TRANSPOSED = "dense", "depthwise", "transposed"


def formats(axes):
    """For each weights format, the order in which it stores the axes of [out, in, kernel..]."""
    kernel = range(2, axes + 2)
    return (*kernel, 1, 0), (0, 1, *kernel), (0, *kernel, 1)


def correlate(window, x, weights, groups):
    (batch, _, *lengths), (outputs, inputs) = x.shape, weights.shape[:2]
    x = x.reshape(batch, groups, inputs, *lengths)
    weights = weights.reshape(groups, outputs // groups, *weights.shape[1:])
    z = np.zeros((batch, groups, outputs // groups, *window.counts(lengths)))
    for tap, reached, under in window.taps(lengths):
        z[reached] += np.einsum("ngi...,goi->ngo...", x[under], weights[(..., *tap)])
    return z.reshape(batch, outputs, *z.shape[3:])


def scatter(window, z, weights, groups, lengths):
    """The transpose of `correlate`, onto images of these lengths."""
    batch, (outputs, inputs) = len(z), weights.shape[:2]
    z = z.reshape(batch, groups, outputs // groups, *z.shape[2:])
    weights = weights.reshape(groups, outputs // groups, *weights.shape[1:])
    x = np.zeros((batch, groups, inputs, *lengths))
    for tap, reached, under in window.taps(lengths):
        x[under] += np.einsum("ngo...,goi->ngi...", z[reached], weights[(..., *tap)])
    return x.reshape(batch, groups * inputs, *lengths)


def pair_sums(window, x, z, groups):
    """For each weight of `correlate`, the sum of the products of the inputs and outputs that it joins."""
    x, z = (each.reshape(len(each), groups, each.shape[1] // groups, *each.shape[2:]) for each in (x, z))
    sums, points = np.zeros((groups, z.shape[2], x.shape[2], *window.sizes)), "dhw"[: len(window.sizes)]
    for tap, reached, under in window.taps(x.shape[3:]):
        sums[(..., *tap)] = np.einsum(f"ngi{points},ngo{points}->goi", x[under], z[reached])
    return sums.reshape(groups * z.shape[2], *sums.shape[2:])


@dataclass(frozen=True)
class Layer:
    """One set of weights, [out, in, kernel..]. For depthwise ones, out counts the outputs of one channel."""

    kind: str
    window: Window
    groups: int = 1

    def as_dense(self, weights):
        if self.kind != DEPTHWISE:
            return weights, self.groups
        multiplier, channels = weights.shape[:2]
        by_channel = weights.swapaxes(0, 1).reshape(multiplier * channels, min(channels, 1), *self.window.sizes)
        return by_channel, max(channels, 1)

    def forward(self, x, weights):
        if self.kind == TRANSPOSED:
            return scatter(self.window, x, weights, self.groups, self.window.reaches(x.shape[2:]))
        return correlate(self.window, x, *self.as_dense(weights))

    def backward(self, x, weights, dz):
        window, (dense, groups) = self.window, self.as_dense(weights)
        if self.kind == TRANSPOSED:
            return correlate(window, dz, dense, groups), pair_sums(window, dz, x, groups)
        sums = pair_sums(window, x, dz, groups)
        if self.kind == DEPTHWISE:
            sums = sums.reshape(weights.swapaxes(0, 1).shape).swapaxes(0, 1)
        return scatter(window, dz, dense, groups, x.shape[2:]), sums


@dataclass(frozen=True)
class Stack:
    """A call's layers. Its operands are x, the weights of each layer, and perhaps a bias, all as they are stored."""

    layers: Sequence[Layer]
    form: int
    arguments: Sequence[int]

    @property
    def window(self):
        return self.layers[0].window

    @property
    def order(self):
        return formats(len(self.window.sizes))[self.form]

    def loaded(self, parameters):
        return [weights.transpose(np.argsort(self.order)) for weights in parameters[: len(self.layers)]]

    def stages(self, x, parameters):
        """The input of each layer, and the last one's result."""
        stages = [self.window.loaded(x)]
        for layer, weights in zip(self.layers, self.loaded(parameters), strict=True):
            stages.append(layer.forward(stages[-1], weights))
        return stages

    def forward(self, x, *parameters):
        z = self.stages(x, parameters)[-1]
        for bias in parameters[len(self.layers) :]:
            z = z + bias.reshape(-1, *(1,) * (z.ndim - 2))
        return [self.window.stored(z)]

    def backward(self, dz, x, *parameters):
        dz = self.window.loaded(dz)
        slopes = [dz.sum((0, *range(2, dz.ndim))).reshape(bias.shape) for bias in parameters[len(self.layers) :]]
        steps = zip(self.layers, self.stages(x, parameters), self.loaded(parameters), strict=False)
        for layer, images, weights in reversed(list(steps)):
            dz, slope = layer.backward(images, weights, dz)
            slopes.insert(0, slope.transpose(self.order))
        return [self.window.stored(dz), *slopes]


def chained(function, operands, dtype, ulps):
    """The results of a function that is a sum of products, within `ulps` of the sum of their sizes."""
    wide = [operand.astype(FLOAT64) for operand in operands]
    pairs = zip(function(*wide), function(*map(abs, wide)), strict=True)
    return [within(values, dtype, ulps, computed_in(dtype), scale) for values, scale in pairs]


class Convolution(Record):
    dtypes = FLOATS
    sample_count = 20

    def __init__(self, name, axes, kind=DENSE):
        self.name, self.custom, self.axes, self.kind = name, (name,), axes, kind
        self.has_groups = kind != DEPTHWISE

    def arguments(self, window, form, groups):
        last = [groups] if self.has_groups and (groups > 1 or window.pad_ends) else []
        return [*window.arguments, int(window.channels_last), form, *last, *window.pad_ends]

    def stack(self, rng, window, x, outputs, *, groups=1, dtype=None, biased=True):
        """A stack for images `x`, and its operands."""
        dtype, channels, form = dtype or x.dtype, x.shape[1], int(rng.integers(3))
        layers, shapes = [Layer(self.kind, window, groups)], [(outputs, channels // groups, *window.sizes)]
        if self.kind == TRANSPOSED:
            shapes = [(channels, outputs // groups, *window.sizes)]
        if self.kind == DEPTHWISE:
            outputs *= channels
        if self.name.startswith("sconv2d") and rng.random() < 0.7:
            layers, shapes, outputs = [*layers, Layer(DENSE, Window.square(2, 1))], [*shapes, (5, outputs, 1, 1)], 5
        stack = Stack(layers, form, self.arguments(window, form, groups))
        parameters = [draw(rng, shape, dtype).transpose(stack.order).copy() for shape in shapes]
        if biased:
            parameters.append(draw(rng, (outputs,) if rng.random() < 0.5 else (1, outputs), dtype))
        return stack, [window.stored(x), *parameters]

    def case(self, rng, window, x, outputs, **options):
        stack, operands = self.stack(rng, window, x, outputs, **options)
        depths = (each.size // max(each.shape[self.kind == TRANSPOSED], 1) for each in stack.loaded(operands[1:]))
        ulps, dtype = sum(map(chain_ulps, depths)), operands[1].dtype
        return Case(op(self.name, i=stack.arguments), operands, lambda *data: chained(stack.forward, data, dtype, ulps))

    def varied(self, rng, count, uneven=False):
        """Shapes of x, each with a window that suits it."""
        if self.kind != TRANSPOSED:
            return list(varied_images(rng, self.axes, count, MODES, uneven))
        varied = varied_images(rng, self.axes, count, (EXPLICIT, SAME), uneven)
        windows = (((*shape[:2], *window.counts(shape[2:])), window) for shape, window in varied)
        return [(shape, window) for shape, window in windows if min(window.reaches(shape[2:])) > 0]

    def window_for(self, rng, lengths):
        while True:
            window = Window.random(rng, lengths, MODES[: 2 if self.kind == TRANSPOSED else 3], rng.random() < 0.3)
            if self.kind != TRANSPOSED or min(window.reaches(lengths)) > 0:
                return window

    def cases(self, rng, dtype, shape):
        x = draw(rng, image_shape(shape, self.axes), dtype)
        for channels_last in (False, True):
            window = Window.square(self.axes, 2, mode=SAME, channels_last=channels_last)
            yield self.case(rng, window, x, min(x.shape[1], 3) if self.has_groups else 1)

    def samples(self, rng, dtype):
        for shape, window in self.varied(rng, self.sample_count) + self.varied(rng, 4, uneven=True):
            outputs = int(rng.choice((1, 2, 3, 17)))
            yield self.case(rng, window, draw(rng, shape, dtype), outputs, biased=rng.random() < 0.5)
        if self.has_groups:
            for groups, inputs, outputs in ((2, 3, 5), (3, 16, 17), (20, 1, 1), (20, 1, 3), (20, 3, 1), (4, 1, 20)):
                x = draw(rng, (2, groups * inputs, *(7 - self.axes,) * self.axes), dtype)
                yield self.case(rng, self.window_for(rng, x.shape[2:]), x, groups * outputs, groups=groups)

    def edge_cases(self, rng, dtype):
        x = edge_rows(rng, dtype, extremes=False)
        yield self.case(
            rng, Window.square(self.axes, 2, mode=SAME), x.reshape(1, -1, *(1,) * (self.axes - 1), x.shape[-1]), 2
        )

    def mixed_cases(self, rng):
        for x_dtype, dtype in ((INT8, FLOAT32), (INT32, FLOAT64), (FLOAT16, FLOAT32), (FLOAT64, BFLOAT16)):
            for shape, window in self.varied(rng, 3):
                yield self.case(rng, window, draw(rng, shape, x_dtype), 3, dtype=dtype)

    def hard_cases(self, rng):
        dense = self.has_groups
        lengths = ((3001,), (61, 47), (5, 7, 9) if self.kind == TRANSPOSED else (9, 14, 19))[self.axes - 1]
        for channels_last in (False, True):

            def square(*geometry, channels_last=channels_last):
                return Window.square(self.axes, *geometry, channels_last=channels_last)

            # Several blocks; several parts of the depth; several parts of the width; a far greater window than image.
            for stride in (1, 2):
                yield self.case(rng, square(3, stride, 1), draw(rng, (3, 35, *lengths), FLOAT32), 19 if dense else 1)
            small = (3,) * self.axes
            yield self.case(rng, square(3, 1, 1), draw(rng, (2, 1100, *small), FLOAT32), 5 if dense else 2)
            yield self.case(rng, square(2, 1, 1), draw(rng, (2, 130, *small), FLOAT64), 531 if dense else 3)
            if self.kind != TRANSPOSED:
                yield self.case(rng, square(3, 1, 10**6, 10**6), draw(rng, (2, 17, *small), FLOAT32), 3)
            yield self.case(rng, square(3), draw(rng, (301, 16, *small), FLOAT32), 2)

    def bad_operands(self, inputs, z):
        return inputs, [z]

    def bad_calls(self):
        axes, good = self.axes, Window.square(self.axes, 2).arguments
        x, weights = ones(2, 3, *(5,) * axes), ones(*(2,) * axes, 3, 1)
        z = ones(2, 1 if self.has_groups else 3, *(4,) * axes)
        if self.kind == TRANSPOSED:
            weights, z = weights.swapaxes(-1, -2).copy(), ones(2, 1, *(6,) * axes)

        def bad(why, offending, inputs=(x, weights), at=0, value=2):
            arguments = [*good, 0, 0, 1]
            arguments[at] = value
            return BadCall(why, op(self.name, i=arguments), *self.bad_operands(inputs, z), offending)

        yield bad("the kernel is not the weights'", [7], value=7)
        yield bad("a stride of 0", [0], at=axes, value=0)
        yield bad("negative padding", [-1], at=2 * axes, value=-1)
        if self.kind == TRANSPOSED:
            yield bad("pads that leave nothing", [18], at=2 * axes, value=9)
        else:
            yield bad("a window wider than the image", [10], at=3 * axes, value=9)
        yield bad("a huge dilation", [2**40], at=3 * axes, value=2**40)
        yield bad("no such mode", [7], at=4 * axes, value=7)
        yield bad("no such format", [7], at=4 * axes + 2, value=7)
        ends = [0, 0, *([1] if self.has_groups else []), -7]
        yield BadCall(
            "negative padding at the end", op(self.name, i=good + ends), *self.bad_operands((x, weights), z), [-7]
        )
        yield bad("wrong rank", ["[2, 3]"], (ones(2, 3), weights))
        yield bad("wrong channels", [7], (x, ones(*(2,) * axes, 7, 7)))
        yield bad("wrong bias", [7], (x, weights, ones(7)))
        yield bad("integer weights", ["int32"], (x, weights.astype(INT32)))
        if self.has_groups:
            unshared = ones(*(2,) * axes, 1, 1) if self.kind == DENSE else weights
            yield bad(
                "groups that do not share the channels", [3], (x, unshared), 4 * axes + 3, 2 + (self.kind == DENSE)
            )


class Pointwise(Convolution):
    def __init__(self):
        super().__init__("pointwise_conv2d", 2)

    def arguments(self, window, form, groups):
        return [int(window.channels_last), form]

    def case(self, rng, window, x, outputs, *, groups=1, **options):
        return super().case(rng, Window.square(2, 1, channels_last=window.channels_last), x, outputs, **options)

    def hard_cases(self, rng):
        return ()

    def bad_calls(self):
        x, z = ones(2, 3, 5, 5), ones(2, 1, 5, 5)
        yield BadCall("a wider kernel", op(self.name), [x, ones(7, 1, 3, 1)], [z], [7])
        yield BadCall("wrong channels", op(self.name), [x, ones(1, 1, 7, 1)], [z], [7])


RECORDS = [
    Convolution("conv1d", 1),
    Convolution("conv2d", 2),
    Convolution("conv3dnew", 3),
    Convolution("deconv2d", 2, TRANSPOSED),
    Convolution("deconv3d", 3, TRANSPOSED),
    Convolution("depthwise_conv2d", 2, DEPTHWISE),
    Convolution("sconv2d", 2, DEPTHWISE),
    Pointwise(),
]
