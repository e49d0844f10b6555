"""Patches, grey-scale dilation and upsampling."""

from dataclasses import replace

import numpy as np

from .dtypes import ALL, FLOAT64, FLOATS, INT32, computed_in
from .expected import exactly, summation_ulps, within
from .model import BadCall, Case, Gradient, Record, ones, op
from .values import draw, edge_rows
from .windows import EXPLICIT, SAME, Window, image_shape, varied_images


class TensorFlowWindow(Window):
    """Its padding in the same mode is never negative."""

    def placings(self, lengths):
        return ((count, max(before, 0)) for count, before in super().placings(lengths))


class Neighbourhood(Record):
    def cases(self, rng, dtype, shape):
        window = TensorFlowWindow.square(2, 2, mode=SAME, channels_last=True)
        yield self.case(rng, window, draw(rng, image_shape(shape, 2), dtype))

    def samples(self, rng, dtype):
        for shape, window in varied_images(rng, 2, 12, (EXPLICIT, SAME)):
            window = TensorFlowWindow(**vars(replace(window, pads=(0, 0), channels_last=True)))
            if min(window.counts(shape[2:])) > 0:
                yield self.case(rng, window, draw(rng, shape, dtype))

    def edge_cases(self, rng, dtype):
        window = TensorFlowWindow.square(2, 2, mode=SAME, channels_last=True)
        yield self.case(rng, window, edge_rows(rng, dtype)[None, :, None])


class Patches(Neighbourhood):
    name = "extract_image_patches"
    custom = (name,)

    def case(self, rng, window, x):
        def reference(stored):
            x, patches = window.loaded(stored), []
            for _, reached, under in window.taps(x.shape[2:]):
                patches.append(np.zeros((*x.shape[:2], *window.counts(x.shape[2:])), x.dtype))
                patches[-1][reached] = x[under]
            return [exactly(window.stored(np.concatenate(patches, 1)), x.dtype)]

        arguments = [*window.sizes, *window.strides, *window.dilations, window.mode]
        return Case(op(self.name, i=arguments), [window.stored(x)], reference)

    def bad_calls(self):
        x, z = ones(2, 5, 5, 3), ones(2, 4, 4, 12)
        yield BadCall("a negative stride", op(self.name, i=[2, 2, 1, -7, 1, 1, 0]), [x], [z], [-7])
        yield BadCall("a window wider than the image", op(self.name, i=[2, 7, 1, 1, 1, 1, 0]), [x], [z], [7])
        yield BadCall("wrong rank", op(self.name, i=[2, 2, 1, 1, 1, 1, 0]), [ones(2, 7)], [z], [7])


class Dilation(Neighbourhood):
    name = "dilation2d"
    custom, dtypes = (name,), FLOATS

    def case(self, rng, window, x):
        def reference(stored, weights):
            wide = window.loaded(stored).astype(computed_in(x.dtype))
            best = np.full((*wide.shape[:2], *window.counts(wide.shape[2:])), -np.inf, wide.dtype)
            for tap, reached, under in window.taps(wide.shape[2:]):
                best[reached] = np.maximum(best[reached], wide[under] + weights[tap].astype(wide.dtype)[:, None, None])
            return [exactly(window.stored(best), x.dtype, signed_zeros=False)]

        data = [window.stored(x), draw(rng, (*window.sizes, x.shape[1]), x.dtype)]
        steps = [[1, *window.dilations, 1], [1, *window.strides, 1]]
        if rng.random() < 0.5:
            return Case(op(self.name, i=[window.mode]), data, reference, [np.array(each, INT32) for each in steps])
        return Case(op(self.name, i=[window.mode, *steps[0], *steps[1]]), data, reference)

    def bad_calls(self):
        x, weights, z, call = ones(2, 5, 5, 3), ones(2, 2, 3), ones(2, 4, 4, 3), op(self.name, i=[0])
        yield BadCall("other channels", call, [x, ones(2, 2, 7)], [z], [7])
        yield BadCall("a window wider than the image", call, [x, ones(2, 7, 3)], [z], [7])
        yield BadCall("a negative step", call, [x, weights, np.array([1, -7, 1, 1]), np.ones(4, INT32)], [z], [-7])


class Upsampling(Record):
    def __init__(self, name, axes, dtypes=ALL):
        self.name, self.custom, self.axes, self.dtypes = name, (name,), axes, dtypes

    def case(self, rng, x):
        factors, channels_first = rng.integers(1, 4, self.axes).tolist(), int(rng.integers(2))
        blocks = (1, 1, *factors) if channels_first else (1, *factors, 1)
        return self.case_with(rng, x, blocks, [*factors, channels_first])

    def case_with(self, rng, x, blocks, arguments):
        def reference(x):
            for axis, count in enumerate(blocks):
                x = x.repeat(count, axis)
            return [exactly(x, x.dtype)]

        return Case(op(self.name, i=arguments), [x], reference)

    def cases(self, rng, dtype, shape):
        return [self.case(rng, draw(rng, image_shape(shape, self.axes), dtype)) for _ in range(2)]

    def samples(self, rng, dtype):
        return [self.case(rng, draw(rng, rng.integers(1, 5, self.axes + 2), dtype)) for _ in range(4)]

    def edge_cases(self, rng, dtype):
        x = edge_rows(rng, dtype, length=41)
        yield self.case(rng, x.reshape(*(1,) * self.axes, *x.shape))

    def bad_calls(self):
        x = ones(*(2,) * (self.axes + 2))
        yield BadCall("a negative factor", op(self.name, i=[-7] * self.axes), [x], [x.copy()], [-7])
        yield BadCall("wrong rank", op(self.name, i=[1] * self.axes), [ones(2, 7)], [ones(2, 7)], [7])


class UpsamplingGradient(Upsampling):
    def case_with(self, rng, x, blocks, arguments):
        def reference(x, dz):
            split = dz.astype(FLOAT64).reshape(np.stack([x.shape, blocks], 1).ravel())
            total, size = (each.sum(tuple(range(1, split.ndim, 2))) for each in (split, abs(split)))
            return [within(total, x.dtype, summation_ulps(np.prod(blocks)), computed_in(x.dtype), size)]

        return Case(op(self.name, i=arguments[-1:]), [x, draw(rng, np.multiply(x.shape, blocks), x.dtype)], reference)

    def gradients(self, rng):
        for channels_first in (0, 1):
            forward = op(self.name.removesuffix("_bp"), i=[*(2, 3, 1)[: self.axes], channels_first])
            yield Gradient(forward, op(self.name, i=[channels_first]), [rng.normal(size=(2,) * (self.axes + 2))])

    def bad_calls(self):
        x = ones(*(2,) * (self.axes + 2))
        yield BadCall("no whole factor", op(self.name), [x, ones(2, 7, *(2,) * self.axes)], [x.copy()], [7])


RECORDS = [
    Patches(),
    Dilation(),
    Upsampling("upsampling2d", 2),
    Upsampling("upsampling3d", 3),
    UpsamplingGradient("upsampling2d_bp", 2, FLOATS),
    UpsamplingGradient("upsampling3d_bp", 3, FLOATS),
]
