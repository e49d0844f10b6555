"""Pooling, and its gradients."""

import math
from dataclasses import replace

import numpy as np

from .dtypes import ALL, BOOL, FLOAT32, FLOAT64, FLOATS, INT8, INT32, INT64, computed_in
from .expected import exactly, summation_ulps, within
from .model import BadCall, Case, Gradient, Record, ones, op
from .values import draw, edge_rows
from .windows import EXPLICIT, SAME, Window, image_shape, varied_images


def fold(window, x, combine, start):
    z = np.full((*x.shape[:2], *window.counts(x.shape[2:])), start, x.dtype)
    for _, reached, under in window.taps(x.shape[2:]):
        z[reached] = combine(z[reached], x[under])
    return z


def maximum(window, x, _):
    if x.dtype in FLOATS:
        return exactly(window.stored(fold(window, x.astype(FLOAT64), np.maximum, -np.inf)), x.dtype, signed_zeros=False)
    return exactly(window.stored(fold(window, x, np.maximum, 0 if x.dtype == BOOL else np.iinfo(x.dtype).min)), x.dtype)


def approximately(window, x, values, scale=0):
    dtype, ulps = x.dtype if x.dtype in FLOATS else FLOAT32, summation_ulps(math.prod(window.sizes))
    return within(window.stored(values), dtype, ulps, computed_in(dtype), window.stored(scale + np.zeros(values.shape)))


def mean(window, x, counts_padding):
    wide = x.astype(FLOAT64)
    counts = math.prod(window.sizes) if counts_padding else fold(window, np.ones(x.shape), np.add, 0)
    return approximately(window, x, *(fold(window, terms, np.add, 0) / counts for terms in (wide, abs(wide))))


def norm(window, x, order):
    return approximately(window, x, fold(window, abs(x.astype(FLOAT64)) ** order, np.add, 0) ** (1 / order))


class Pooling(Record):
    def __init__(self, name, axes, reference, options=(0,), dtypes=(*FLOATS, INT8)):
        self.name, self.custom, self.axes = name, (name,), axes
        self.reference, self.options, self.dtypes = reference, options, dtypes

    def call(self, window, option):
        return op(self.name, i=[*window.arguments, option, int(window.channels_last), *window.pad_ends])

    def case(self, rng, window, x):
        option = int(rng.choice(self.options))
        return Case(
            self.call(window, option), [window.stored(x)], lambda x: [self.reference(window, window.loaded(x), option)]
        )

    def cases(self, rng, dtype, shape):
        x = draw(rng, image_shape(shape, self.axes), dtype)
        return [self.case(rng, Window.square(self.axes, 2, mode=SAME, channels_last=last), x) for last in (False, True)]

    def samples(self, rng, dtype):
        for shape, window in varied_images(rng, self.axes, 20, (EXPLICIT, SAME)):
            yield self.case(rng, window, draw(rng, shape, dtype))
        for shape, window in varied_images(rng, self.axes, 4, (EXPLICIT,), uneven=True):
            yield self.case(rng, window, draw(rng, shape, dtype))

    def edge_cases(self, rng, dtype):
        x = edge_rows(rng, dtype, extremes=self.reference is maximum)
        for images in (x[None, None], x[None, :, None], x.T.copy()[None, :, :, None]):
            yield self.case(
                rng,
                Window.square(self.axes, 2, mode=SAME),
                images.reshape(1, -1, *(1,) * (self.axes - 2), *images.shape[2:]),
            )

    def hard_cases(self, rng):
        lengths = ((131, 67), (11, 30, 41))[self.axes - 2]
        for last in (False, True):
            for channels, stride in ((35, 2), (32, 1), (3, 2), (3, 1), (7, 3)):
                window = Window.square(self.axes, 3, stride, 1, channels_last=last)
                yield self.case(rng, window, draw(rng, (2, channels, *lengths), FLOAT32))
            if self.reference is norm:
                yield type(self)(self.name, 2, norm, [20]).case(rng, Window.square(2, 2), ones(1, 1, 3, 3) * 100)
            whole = Window.square(self.axes, (31, 9)[self.axes - 2], channels_last=last)
            yield self.case(rng, whole, draw(rng, (9, 17, *whole.sizes), FLOAT32) + 100)
            wide = draw(rng, (2, 1100, *(3,) * self.axes), FLOAT64)
            yield self.case(rng, Window.square(self.axes, 2, channels_last=last), wide)

    def bad_inputs(self, x, z):
        return [x], [z]

    def bad_calls(self):
        x, z, option = ones(2, 3, *(5,) * self.axes), ones(2, 3, *(4,) * self.axes), self.options[0]
        for why, offending, geometry in (
            ("no kernel", 0, (0,)),
            ("a stride of 0", 0, (2, 0)),
            ("padding", -1, (2, 1, -1)),
        ):
            yield BadCall(
                why, self.call(Window.square(self.axes, *geometry), option), *self.bad_inputs(x, z), [offending]
            )
        good = Window.square(self.axes, 2)
        yield BadCall("wrong rank", self.call(good, option), *self.bad_inputs(ones(2, 7), z), [7])
        if self.reference in (mean, norm):
            yield BadCall("a bad option", self.call(good, -7), [x], [z], [-7])


class MaxGradient(Pooling):
    def __init__(self, name, axes, reference=maximum, options=(0,)):
        super().__init__(name, axes, reference, options, FLOATS)

    def case(self, rng, window, x):
        def routed(x, gradient):
            lengths = x.shape[2:]
            taps, result = list(window.taps(lengths)), np.zeros(x.shape)
            best, unclaimed = fold(window, x, np.maximum, -np.inf), np.ones(gradient.shape, bool)
            for _, reached, under in taps:
                wins = unclaimed[reached] & ((x[under] == best[reached]) | np.isnan(x[under]))
                result[under] += np.where(wins, gradient[reached], 0)
                unclaimed[reached] &= ~wins
            return result

        def reference(*operands):
            wide, gradient = (window.loaded(operand).astype(FLOAT64) for operand in operands)
            return [approximately(window, x, routed(wide, gradient), routed(wide, abs(gradient)))]

        gradient = draw(rng, (*x.shape[:2], *window.counts(x.shape[2:])), x.dtype)
        return Case(self.call(window, 0), [window.stored(x), window.stored(gradient)], reference)

    def samples(self, rng, dtype):
        yield from super().samples(rng, dtype)
        ties = rng.integers(0, 2, (2, 17, *(5,) * self.axes)).astype(dtype)
        yield self.case(rng, Window.square(self.axes, 3, 1, 1), ties)

    def edge_cases(self, rng, dtype):
        yield from super().edge_cases(rng, dtype)
        if type(self) is not MaxGradient:
            return
        # Rows long enough for vectors to go along them, with outputs around a multiple of every register's lanes.
        for size, stride, padding, length in (
            (2, 2, 0, 32),
            (3, 2, 1, 133),
            (3, 1, 1, 67),
            (2, 1, 0, 65),
            (4, 2, 4, 91),
        ):
            shape = (2, 3, *(4,) * (self.axes - 1), length)
            x = rng.choice([0.0, -0.0, 1, np.inf, -np.inf, np.nan], shape, p=[0.2, 0.2, 0.1, 0.05, 0.4, 0.05])
            yield self.case(rng, Window.square(self.axes, size, stride, padding), x.astype(dtype))

    def gradients(self, rng):
        for _ in range(6):
            shape = (2, 2, *(4,) * self.axes)
            window = replace(Window.random(rng, shape[2:], [SAME]), dilations=(1,) * self.axes)
            # Distinct values keep the maxima away from ties, where they have no derivative.
            x, backward = rng.permutation(math.prod(shape)).reshape(shape) / 64, self.call(window, 0)
            yield Gradient(replace(backward, name=self.name.removesuffix("_bp")), backward, [window.stored(x)])

    def bad_inputs(self, x, z):
        return [x, z], [x.copy()]

    def bad_calls(self):
        yield from super().bad_calls()
        x, call = ones(2, 3, *(5,) * self.axes), self.call(Window.square(self.axes, 2), 0)
        yield BadCall("other channels", call, [x, ones(2, 7, *(4,) * self.axes)], [x.copy()], [7])


class MeanGradient(MaxGradient):
    def case(self, rng, window, x):
        counts_padding = int(rng.integers(2))

        def spread(gradient):
            counts = math.prod(window.sizes) if counts_padding else fold(window, np.ones(x.shape), np.add, 0)
            shares, result = gradient / counts, np.zeros(x.shape)
            for _, reached, under in window.taps(x.shape[2:]):
                result[under] += shares[reached]
            return result

        def reference(_, gradient):
            wide = window.loaded(gradient).astype(FLOAT64)
            return [approximately(window, x, spread(wide), spread(abs(wide)))]

        gradient = draw(rng, (*x.shape[:2], *window.counts(x.shape[2:])), x.dtype)
        return Case(self.call(window, counts_padding), [window.stored(x), window.stored(gradient)], reference)


class NormGradient(MaxGradient):
    def call(self, window, option):
        return op(self.name, t=[1e-8], i=super().call(window, option or 2).arguments.i)

    def case(self, rng, window, x):
        order = int(rng.choice(self.options))

        def slopes(x, gradient):
            sums, shares = fold(window, abs(x) ** order, np.add, 0), np.zeros(x.shape)
            scaled = np.where(sums == 0, 0, gradient * sums ** (1 / order - 1))
            for _, reached, under in window.taps(x.shape[2:]):
                shares[under] += scaled[reached]
            return shares * np.sign(x) * abs(x) ** (order - 1)

        def reference(*operands):
            wide, gradient = (window.loaded(operand).astype(FLOAT64) for operand in operands)
            # The root's inexact exponent costs ulps in proportion to the logarithm of the sum.
            return [approximately(window, x, slopes(wide, gradient), 4 * slopes(abs(wide), abs(gradient)))]

        gradient = draw(rng, (*x.shape[:2], *window.counts(x.shape[2:])), x.dtype)
        return Case(self.call(window, order), [window.stored(x), window.stored(gradient)], reference)

    def gradients(self, rng):
        for order in self.options:
            x = rng.normal(size=(2, 2, 4, 4))
            window = Window.random(rng, x.shape[2:], [EXPLICIT, SAME])
            backward = self.call(window, order)
            yield Gradient(op("pnormpool2d", i=backward.arguments.i), backward, [window.stored(x)])

    def bad_calls(self):
        x, window = ones(2, 3, 5, 5), Window.square(2, 2)
        yield BadCall("a bad order", self.call(window, -7), [x, ones(2, 3, 4, 4)], [x.copy()], [-7])
        yield BadCall("other channels", self.call(window, 2), [x, ones(2, 7, 4, 4)], [x.copy()], [7])


class MaxWithPositions(Pooling):
    def __init__(self):
        super().__init__("max_pool_with_argmax", 2, maximum, dtypes=(*FLOATS, INT8, INT32))

    def case(self, rng, window, x):
        counts_batch, takes_last = (rng.random(2) < 0.3).tolist()
        dtype = INT32 if rng.random() < 0.3 else INT64

        def reference(stored):
            places = np.arange(stored.size).reshape(stored.shape)
            places = window.loaded(places if counts_batch else places % max(math.prod(stored.shape[1:]), 1))
            wide = window.loaded(stored).astype(FLOAT64)
            best = fold(window, wide, np.maximum, -np.inf)
            found, taps = np.full(best.shape, -1), list(window.taps(wide.shape[2:]))
            for _, reached, under in taps if takes_last else reversed(taps):
                wins = (wide[under] == best[reached]) | np.isnan(wide[under])
                found[reached] = np.where(wins, places[under], found[reached])
            return [maximum(window, window.loaded(stored), 0), exactly(window.stored(found), dtype)]

        flags = [counts_batch, takes_last] if counts_batch or takes_last else []
        call = op(self.name, i=self.call(window, 0).arguments.i, b=flags, d=[dtype] if dtype != INT64 else [])
        return Case(call, [window.stored(x)], reference)

    def samples(self, rng, dtype):
        yield from super().samples(rng, dtype)
        yield from (self.case(rng, Window.square(2, 1), draw(rng, (2, 3, 4, 5), dtype)) for _ in range(4))

    def bad_inputs(self, x, z):
        return [x], [z, z.astype(INT64)]

    def bad_calls(self):
        yield from super().bad_calls()
        call, z = self.call(Window.square(2, 2), 0), ones(1, 1, 19, 19)
        yield BadCall("positions that do not fit", call, [ones(1, 1, 20, 20)], [z, z.astype(INT8)], [399])


def adaptive_means(images, sizes):
    result = np.zeros((*images.shape[:2], *sizes))
    for place in np.ndindex(*sizes):
        axes = zip(place, images.shape[2:], sizes, strict=True)
        part = (slice(at * length // size, -(-(at + 1) * length // size)) for at, length, size in axes)
        result[(..., *place)] = images[(..., *part)].mean((2, 3))
    return result


class AdaptiveMean(Record):
    name = "adaptive_avgpool2d"
    custom, dtypes = (name,), (*FLOATS, INT8)

    def case(self, x, sizes, channels_last):
        whole = Window(x.shape[2:], (1, 1), (0, 0), (1, 1), channels_last=channels_last)

        def reference(stored):
            wide = whole.loaded(stored).astype(FLOAT64)
            return [approximately(whole, x, adaptive_means(wide, sizes), adaptive_means(abs(wide), sizes))]

        return Case(op(self.name, i=[*sizes, int(channels_last)]), [whole.stored(x)], reference)

    def cases(self, rng, dtype, shape):
        batch, channels, *lengths = image_shape(shape, 2)
        x = draw(rng, (batch, channels, *np.maximum(lengths, 1)), dtype)
        return [self.case(x, (2, 3), last) for last in (False, True)]

    def samples(self, rng, dtype):
        for shape, window in varied_images(rng, 2, 10, (SAME,)):
            yield self.case(draw(rng, shape, dtype), rng.integers(1, 9, 2).tolist(), window.channels_last)

    def edge_cases(self, rng, dtype):
        yield self.case(edge_rows(rng, dtype, extremes=False)[None, :, None], (1, 7), False)

    def hard_cases(self, rng):
        """Windows that never repeat, and sizes at which the wrong axis first would need a square of scratch."""
        yield self.case(draw(rng, (1, 2, 41, 38), FLOAT32), (40, 39), True)
        yield self.case(draw(rng, (1, 1, 1, 3000), FLOAT32), (3000, 1), False)

    def bad_calls(self):
        z = ones(2, 3, 2, 2)
        yield BadCall("a negative size", op(self.name, i=[2, -7]), [ones(2, 3, 5, 5)], [z], [-7])
        yield BadCall("empty images", op(self.name, i=[2, 2]), [ones(2, 3, 0, 5)], [z], ["[2, 3, 0, 5]"])
        yield BadCall("wrong rank", op(self.name, i=[2, 2]), [ones(2, 7)], [z], [7])


RECORDS = [
    NormGradient("pnormpool2d_bp", 2, norm, (1, 2, 3, 5)),
    MaxWithPositions(),
    AdaptiveMean(),
    Pooling("maxpool2d", 2, maximum, dtypes=ALL),
    Pooling("maxpool3dnew", 3, maximum, dtypes=ALL),
    Pooling("avgpool2d", 2, mean, (0, 1)),
    Pooling("avgpool3dnew", 3, mean, (0, 1)),
    Pooling("pnormpool2d", 2, norm, (1, 2, 3, 5)),
    MaxGradient("maxpool2d_bp", 2),
    MaxGradient("maxpool3dnew_bp", 3),
    MeanGradient("avgpool2d_bp", 2),
    MeanGradient("avgpool3dnew_bp", 3),
]
