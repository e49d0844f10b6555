"""Convolutions."""

import math

import numpy as np

from .dtypes import BFLOAT16, FLOAT16, FLOAT32, FLOAT64, FLOATS, INT8, INT32, computed_in
from .expected import chain_ulps, within
from .model import BadCall, Case, Record, ones, op
from .values import draw, edge_rows
from .windows import CAUSAL, EXPLICIT, SAME, Window, image_shape, varied_images

MODES = (EXPLICIT, SAME, CAUSAL)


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


def convolution(name, window, x, weights, *, pointwise=None, bias=None, form=0, groups=1):
    """Weights are given as [out, in, kernel..]; for depthwise ones, out counts the outputs of one channel."""
    order = formats(x.ndim - 2)[form]

    def forward(x, weights, *others):
        x, weights = window.loaded(x), weights.transpose(np.argsort(order))
        if name.startswith("conv"):
            z = correlate(window, x, weights, groups)
        else:
            by_channel = weights.swapaxes(0, 1).reshape(len(weights) * x.shape[1], min(x.shape[1], 1), *window.sizes)
            z = correlate(window, x, by_channel, max(x.shape[1], 1))
        if pointwise is not None:
            z = correlate(Window.square(2, 1), z, others[0].transpose(np.argsort(order)), 1)
        return window.stored(z if bias is None else z + others[-1].reshape(-1, *(1,) * len(window.sizes)))

    def reference(*operands):
        wide = [operand.astype(FLOAT64) for operand in operands]
        ulps = sum(chain_ulps(math.prod(each.shape[1:])) for each in (weights, pointwise) if each is not None)
        return [within(forward(*wide), weights.dtype, ulps, computed_in(weights.dtype), forward(*map(abs, wide)))]

    stored = [each.transpose(order).copy() for each in (weights, pointwise) if each is not None]
    last = [groups] if name.startswith("conv") and (groups > 1 or window.pad_ends) else []
    arguments = [*window.arguments, int(window.channels_last), form, *last, *window.pad_ends]
    return Case(op(name, i=arguments), [window.stored(x), *stored, *([] if bias is None else [bias])], reference)


class Convolution(Record):
    dtypes = FLOATS

    def __init__(self, name, axes):
        self.name, self.custom, self.axes = name, (name,), axes

    def case(self, rng, window, x, outputs, *, groups=1, dtype=None, biased=True):
        dtype, channels = dtype or x.dtype, x.shape[1]
        weights = draw(rng, (outputs, channels // groups, *window.sizes), dtype)
        options = {"form": int(rng.integers(3)), "groups": groups}
        if not self.name.startswith("conv"):
            outputs *= channels
        if self.name == "sconv2d" and rng.random() < 0.7:
            options["pointwise"], outputs = draw(rng, (5, outputs, 1, 1), dtype), 5
        if biased:
            options["bias"] = draw(rng, (outputs,) if rng.random() < 0.5 else (1, outputs), dtype)
        return convolution(self.name, window, x, weights, **options)

    def cases(self, rng, dtype, shape):
        x = draw(rng, image_shape(shape, self.axes), dtype)
        for channels_last in (False, True):
            window = Window.square(self.axes, 2, mode=SAME, channels_last=channels_last)
            yield self.case(rng, window, x, min(x.shape[1], 3) if self.name.startswith("conv") else 1)

    def samples(self, rng, dtype):
        for shape, window in (
            *varied_images(rng, self.axes, 20, MODES),
            *varied_images(rng, self.axes, 4, MODES, True),
        ):
            outputs = int(rng.choice((1, 2, 3, 17)))
            yield self.case(rng, window, draw(rng, shape, dtype), outputs, biased=rng.random() < 0.5)
        if self.name.startswith("conv"):
            for groups, inputs, outputs in ((2, 3, 5), (3, 16, 17), (20, 1, 1), (20, 1, 3), (4, 1, 20)):
                x = draw(rng, (2, groups * inputs, *(5,) * self.axes), dtype)
                yield self.case(rng, Window.random(rng, x.shape[2:], MODES), x, groups * outputs, groups=groups)

    def edge_cases(self, rng, dtype):
        x = edge_rows(rng, dtype, extremes=False)
        yield self.case(
            rng, Window.square(self.axes, 2, mode=SAME), x.reshape(1, -1, *(1,) * (self.axes - 1), x.shape[-1]), 2
        )

    def mixed_cases(self, rng):
        for x_dtype, dtype in ((INT8, FLOAT32), (INT32, FLOAT64), (FLOAT16, FLOAT32), (FLOAT64, BFLOAT16)):
            for shape, window in varied_images(rng, self.axes, 3, MODES):
                yield self.case(rng, window, draw(rng, shape, x_dtype), 3, dtype=dtype)

    def hard_cases(self, rng):
        dense = self.name.startswith("conv")
        lengths = ((3001,), (61, 47), (9, 14, 19))[self.axes - 1]
        for channels_last in (False, True):

            def square(*geometry, channels_last=channels_last):
                return Window.square(self.axes, *geometry, channels_last=channels_last)

            # Several blocks; several parts of the depth; several parts of the width; a far greater window than image.
            for stride in (1, 2):
                yield self.case(rng, square(3, stride, 1), draw(rng, (3, 35, *lengths), FLOAT32), 19 if dense else 1)
            small = (3,) * self.axes
            yield self.case(rng, square(3, 1, 1), draw(rng, (2, 1100, *small), FLOAT32), 5 if dense else 2)
            yield self.case(rng, square(2, 1, 1), draw(rng, (2, 130, *small), FLOAT64), 531 if dense else 3)
            yield self.case(rng, square(3, 1, 10**6, 10**6), draw(rng, (2, 17, *small), FLOAT32), 3)
            yield self.case(rng, square(3), draw(rng, (301, 16, *small), FLOAT32), 2)

    def bad_calls(self):
        axes, good = self.axes, Window.square(self.axes, 2).arguments
        x, weights = ones(2, 3, *(5,) * axes), ones(*(2,) * axes, 3, 1)
        z = ones(2, 1 if self.name.startswith("conv") else 3, *(4,) * axes)

        def bad(why, offending, inputs=(x, weights), at=0, value=2):
            arguments = [*good, 0, 0, 1]
            arguments[at] = value
            return BadCall(why, op(self.name, i=arguments), inputs, [z], offending)

        yield bad("the kernel is not the weights'", [7], value=7)
        yield bad("a stride of 0", [0], at=axes, value=0)
        yield bad("negative padding", [-1], at=2 * axes, value=-1)
        yield bad("a window wider than the image", [10], at=3 * axes, value=9)
        yield bad("a huge dilation", [2**40], at=3 * axes, value=2**40)
        yield bad("no such mode", [7], at=4 * axes, value=7)
        yield bad("no such format", [7], at=4 * axes + 2, value=7)
        ends = [0, 0, *([1] if self.name.startswith("conv") else []), -7]
        yield BadCall("negative padding at the end", op(self.name, i=good + ends), (x, weights), [z], [-7])
        yield bad("wrong rank", ["[2, 3]"], (ones(2, 3), weights))
        yield bad("wrong channels", [7], (x, ones(*(2,) * axes, 7, 1)))
        yield bad("wrong bias", [7], (x, weights, ones(7)))
        yield bad("integer weights", ["int32"], (x, weights.astype(INT32)))
        if self.name.startswith("conv"):
            yield bad("groups that do not share the outputs", [3], (x, ones(*(2,) * axes, 1, 1)), 4 * axes + 3, 3)


RECORDS = [
    Convolution("conv1d", 1),
    Convolution("conv2d", 2),
    Convolution("conv3dnew", 3),
    Convolution("depthwise_conv2d", 2),
    Convolution("sconv2d", 2),
]
