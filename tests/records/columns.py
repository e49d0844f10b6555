"""Unfolding images into windows, and summing those back."""

import math

import numpy as np

from .dtypes import FLOAT64, FLOATS, NUMBERS, UINT64, computed_in
from .expected import exactly, summation_ulps, within
from .model import BadCall, Case, Gradient, Record, ones, op
from .values import draw, edge_rows
from .windows import EXPLICIT, SAME, Window, image_shape, varied_images


def col2im(window, columns, lengths):
    """The window's padding is explicit, and need not agree with the number of columns."""

    def summed(columns):
        images = np.zeros((*columns.shape[:2], *lengths), columns.dtype)
        for tap in np.ndindex(columns.shape[2:4]):
            for point in np.ndindex(columns.shape[4:]):
                at = np.multiply(point, window.strides) - window.pads + np.multiply(tap, window.dilations)
                if (at >= 0).all() and (at < lengths).all():
                    images[(..., *at)] += columns[(..., *tap, *point)]
        return images

    def reference(columns):
        if columns.dtype not in FLOATS:
            return [exactly(summed(columns.astype(UINT64)), columns.dtype)]
        wide, ulps = columns.astype(FLOAT64), summation_ulps(math.prod(columns.shape[2:4]))
        return [within(summed(wide), columns.dtype, ulps, computed_in(columns.dtype), summed(abs(wide)))]

    return Case(op("col2im", i=[*window.strides, *window.pads, *lengths, *window.dilations, 0]), [columns], reference)


class ColumnsToImage(Record):
    name = "col2im"
    custom = ("col2im",)
    dtypes = NUMBERS

    def cases(self, rng, dtype, shape):
        batch, channels, rows, cols = image_shape(shape, 2)
        yield col2im(Window.square(2, 2), draw(rng, (batch, channels, 2, 2, rows, cols), dtype), (rows + 1, cols + 1))

    def samples(self, rng, dtype):
        for (batch, channels, *lengths), window in varied_images(rng, 2, 10, [EXPLICIT]):
            counts = np.add(window.counts(lengths), rng.integers(-1, 2, 2))
            yield col2im(window, draw(rng, (batch, channels, *window.sizes, *counts), dtype), lengths)

    def edge_cases(self, rng, dtype):
        rows = edge_rows(rng, dtype, extremes=False)
        yield col2im(Window.square(2, 1), rows[None, None, None, :, None], (1, sum(rows.shape)))

    def bad_calls(self):
        z = ones(1, 1, 3, 3)
        yield BadCall("wrong rank", op("col2im", i=[1, 1, 0, 0, 3, 3, 1, 1, 0]), [ones(2, 7)], [z], [7])
        yield BadCall("a stride of 0", op("col2im", i=[1, 0, 0, 0, 3, 3, 1, 1, 0]), [ones(1, 1, 2, 2, 2, 2)], [z], [0])


class Unfolding(Window):
    """The mode decides only the number of windows."""

    def placings(self, lengths):
        return [(count, pad) for (count, _), pad in zip(super().placings(lengths), self.pads, strict=True)]


class ImageToColumns(Record):
    name = "im2col"
    custom = ("im2col",)

    def case(self, rng, window, x, padding=None):
        window = Unfolding(**vars(window))

        def reference(x):
            columns = np.full((*x.shape[:2], *window.sizes, *window.counts(x.shape[2:])), padding or 0, x.dtype)
            for tap, reached, under in window.taps(x.shape[2:]):
                columns[(slice(None), slice(None), *tap)][reached] = x[under]
            return [exactly(columns, x.dtype)]

        return Case(op(self.name, i=window.arguments, t=[] if padding is None else [padding]), [x], reference)

    def cases(self, rng, dtype, shape):
        yield self.case(rng, Window.square(2, 2, mode=SAME), draw(rng, image_shape(shape, 2), dtype))

    def samples(self, rng, dtype):
        for shape, window in varied_images(rng, 2, 10, (EXPLICIT, SAME)):
            yield self.case(rng, window, draw(rng, shape, dtype), rng.choice([None, 1]))

    def edge_cases(self, rng, dtype):
        yield self.case(rng, Window.square(2, 1), edge_rows(rng, dtype, extremes=False)[None, None])

    def bad_calls(self):
        z = ones(1, 1, 2, 2, 2, 2)
        yield BadCall("wrong rank", op("im2col", i=Window.square(2, 2).arguments), [ones(2, 7)], [z], [7])
        yield BadCall("a wide window", op("im2col", i=Window.square(2, 9).arguments), [ones(1, 1, 3, 3)], [z], [9])


class UnfoldingGradient(ImageToColumns):
    name = "im2col_bp"
    custom = ("im2col_bp",)
    dtypes = FLOATS

    def case(self, rng, window, x, padding=None):
        lengths = x.shape[2:]
        summed = col2im(window, draw(rng, (*x.shape[:2], *window.sizes, *window.counts(lengths)), x.dtype), lengths)
        return Case(op(self.name, i=window.arguments), [x, *summed.data], lambda _, columns: summed.reference(columns))

    def gradients(self, rng):
        for _ in range(4):
            arguments = Window.random(rng, (3, 4), (EXPLICIT, SAME)).arguments
            yield Gradient(op("im2col", i=arguments), op(self.name, i=arguments), [rng.normal(size=(1, 2, 3, 4))])

    def bad_calls(self):
        x, call = ones(1, 1, 3, 3), op(self.name, i=Window.square(2, 2).arguments)
        yield BadCall("another shape", call, [x, ones(1, 1, 2, 2, 2, 7)], [x.copy()], [7])


RECORDS = [ColumnsToImage(), ImageToColumns(), UnfoldingGradient()]
