"""Products and convolutions of codes."""

import math

import numpy as np

from .codes import BAD_SCALES, CODES, Affine, Quantised, any_codes, half_away, rounded, unless
from .convolution import MODES, correlate, formats
from .dtypes import FLOAT32, FLOAT64, INT8, INT16, INT32, UINT8
from .expected import exactly, within
from .model import BadCall, Case, ones, op
from .windows import SAME, Window, image_shape, varied_images


class Layer(Quantised):
    dtypes = CODES[:-1]

    def layer(self, rng, data, depth, outputs, sums, *, result=None, trailing=0, **arguments):
        """`sums` takes x and the weights without their offsets, given those of the weights for each output.

        `trailing` axes follow that of the outputs.
        """
        (x, weights), given = data, int(rng.integers(4))
        result = np.dtype(result or x.dtype)
        source, own = Affine.random(rng, x.dtype), Affine.random(rng, weights.dtype)
        spread = 256**weights.itemsize * max(depth, 1) ** 0.5 / 2
        to = Affine.random(rng, result, spread) if result.itemsize < 4 else Affine.random(rng, INT32)
        vectors = [
            any_codes(rng, outputs, INT16).astype(rng.choice((INT32, FLOAT32))),
            rng.uniform(0.5, 2, outputs).astype(FLOAT32),
            rng.integers(0, 100, outputs) * rng.integers(2),
        ][:given]
        bias, scales, offsets = vectors + [np.full(outputs, each) for each in (0, *own)][given:]
        if given > 1 and rng.random() < 0.3:
            vectors[0], bias = bias[:0], np.zeros(outputs)

        def reference(x, weights):
            unit = source.scale * scales.astype(FLOAT64)
            units = half_away(bias / unit) if bias.dtype == FLOAT32 else bias
            unit, units = (each.reshape(-1, *(1,) * trailing) for each in (unit, units))
            places = to.place(
                (sums(x.astype(FLOAT64) - source.offset, weights.astype(FLOAT64), offsets) + units) * unit
            )
            size = abs(units * unit / to.scale) + abs(to.offset)
            return [
                within(places, result, 1, FLOAT32, size)
                if result == FLOAT32
                else rounded(places, result, half_away, size)
            ]

        return Case(
            op(self.name, t=[*source, *own, *to], d=unless(x.dtype, result), **arguments), data, reference, vectors
        )

    def bad_vectors(self, inputs, z, **arguments):
        """For a call with two output channels."""

        def bad(why, offending, *vectors):
            return BadCall(why, op(self.name, **arguments), [*inputs, *vectors], [z], [offending])

        yield from self.bad_parameters(inputs, [z], 3, **arguments)
        yield bad("a long bias", 7, ones(7))
        yield bad("an infinite bias", "inf", np.inf * ones(2))
        yield bad("too many scales", 7, ones(2), ones(7))
        yield from (bad("not a scale", scale, ones(2), np.array([1, scale], FLOAT32)) for scale in BAD_SCALES)
        yield bad("not a code", 300, ones(2), ones(2), np.array([0, 300]))


class Matmul(Layer):
    name = "quantized_matmul"

    def case(self, rng, shape, cols, dtypes=(INT8, INT8), batch=(), result=None):
        flipped, depth = bool(rng.integers(2)), shape[-1]
        weights = any_codes(rng, (*batch, cols, depth) if flipped else (*batch, depth, cols), dtypes[1])

        def sums(x, weights, offsets):
            return x @ ((weights.swapaxes(-1, -2) if flipped else weights) - offsets)

        data = [any_codes(rng, shape, dtypes[0]), weights]
        return self.layer(rng, data, depth, cols, sums, result=result, b=[flipped])

    def cases(self, rng, dtype, shape):
        shape = (1,) * (2 - len(shape)) + tuple(shape)
        yield self.case(rng, shape, min(shape[-2], 70) if shape[-1] < 2000 else 2, [self.codes(dtype)] * 2)

    def samples(self, rng, dtype):
        for rows, depth, cols in ((1, 1, 1), (2, 5, 15), (7, 64, 49), (4, 30, 64), (11, 67, 83), (3, 0, 2)):
            for result in (dtype, INT32, FLOAT32):
                yield self.case(rng, (rows, depth), cols, (dtype, dtype), result=result)
        yield self.case(rng, (2, 1, 3, 5), 4, (dtype, dtype), (3,))

    def mixed_cases(self, rng):
        for *dtypes, result in ((UINT8, INT8, UINT8), (INT8, UINT8, INT16), (INT16, INT8, INT8), (UINT8, INT8, INT8)):
            yield from (self.case(rng, (9, depth), 70, dtypes, result=result) for depth in (64, 131))

    def hard_cases(self, rng):
        for rows, depth, cols in ((301, 200, 130), (1, 1500, 700), (2100, 4, 17)):
            yield from (self.case(rng, (rows, depth), cols, (dtype, INT8)) for dtype in (INT8, UINT8))
        # The greatest products, which saturate AVX2's own instruction for bytes, and the longest sums of them.
        for depth in (4, 2**15, 2**15 + 1):
            for x, x_offset in ((np.full((2, depth), 255, UINT8), 0), (np.full((2, depth), -128, INT8), 127)):
                for weight, offset in ((-128, 127), (127, -128), (-128, 0)):
                    z = exactly(np.full((2, 3), (int(x[0, 0]) - x_offset) * (weight - offset) * depth), INT32)
                    call = op(self.name, t=[1, x_offset, 1, offset], d=[INT32])
                    yield Case(call, [x, np.full((depth, 3), weight, INT8)], lambda *_, z=z: [z])
        halves = np.arange(-127, 128, dtype=INT8)[:, None]
        call = op(self.name, t=[1, 0, 1, 0, 2, 0])
        yield Case(call, [halves, ones(1, 1, dtype=INT8)], lambda x, _: [exactly(half_away(x / 2), INT8)])

    def bad_calls(self):
        x, weights, z = (ones(*shape, dtype=INT8) for shape in ((3, 5), (5, 2), (3, 2)))
        yield from self.bad_vectors([x, weights], z)
        yield BadCall("depths differ", op(self.name), [x, ones(7, 2, dtype=INT8)], [z], [7])
        yield BadCall("a vector", op(self.name), [ones(5, dtype=INT8), weights], [z], ["[5]"])


class Convolution(Layer):
    def __init__(self, name, axes):
        self.name, self.axes = name, axes

    def case(self, rng, window, shape, outputs, dtype=INT8, groups=1, result=None):
        form = int(rng.integers(3))
        order, inputs = formats(self.axes)[form], shape[1] // groups
        weights = any_codes(rng, (outputs, inputs, *window.sizes), dtype).transpose(order).copy()

        def sums(x, weights, offsets):
            centred = weights.transpose(np.argsort(order)) - offsets.reshape(-1, *(1,) * (self.axes + 1))
            return window.stored(correlate(window, window.loaded(x), centred, groups))

        data, depth = [window.stored(any_codes(rng, shape, dtype)), weights], inputs * math.prod(window.sizes)
        options = {"i": [*window.arguments, int(window.channels_last), form, groups], "result": result}
        return self.layer(rng, data, depth, outputs, sums, trailing=0 if window.channels_last else self.axes, **options)

    def cases(self, rng, dtype, shape):
        shape = image_shape(shape, self.axes)
        for last in (False, True):
            window = Window.square(self.axes, 2, mode=SAME, channels_last=last)
            yield self.case(rng, window, shape, min(shape[1], 3), self.codes(dtype))

    def samples(self, rng, dtype):
        for shape, window in varied_images(rng, self.axes, 12 // dtype.itemsize**2, MODES):
            result = rng.choice((dtype, dtype, INT32, FLOAT32))
            yield self.case(rng, window, shape, int(rng.choice((1, 3, 17, 65))), dtype, result=result)
        for groups, inputs, outputs in ((2, 3, 5), (3, 16, 50), (20, 1, 1), (4, 1, 3)):
            shape = (2, groups * inputs, *(4,) * self.axes)
            yield self.case(rng, Window.random(rng, shape[2:], MODES), shape, groups * outputs, dtype, groups)

    def hard_cases(self, rng):
        lengths = ((3001,), (61, 47), (9, 14, 19))[self.axes - 1]
        for last, dtype in ((False, INT8), (True, UINT8)):
            for geometry in ((3, 1, 1), (3, 2, 1), (1, 1, 0), (3, 1, 10**6, 10**6)):
                yield self.case(
                    rng, Window.square(self.axes, *geometry, channels_last=last), (2, 12, *lengths), 19, dtype
                )
            window = Window.square(self.axes, 3, 1, 1, channels_last=last)
            yield self.case(rng, window, (1, 256, *(2,) * self.axes), 400, dtype, 2)

    def bad_calls(self):
        unit, good = (1,) * self.axes, [*Window.square(self.axes, 1).arguments, 0, 0]
        x, weights, z = (ones(*shape, dtype=INT8) for shape in ((1, 3, *unit), (*unit, 3, 2), (1, 2, *unit)))
        yield from self.bad_vectors([x, weights], z, i=good)
        yield BadCall("wrong channels", op(self.name, i=good), [x, ones(*unit, 7, 2, dtype=INT8)], [z], [7])


RECORDS = [
    Matmul(),
    Convolution("quantized_conv1d", 1),
    Convolution("quantized_conv2d", 2),
    Convolution("quantized_conv3dnew", 3),
]
