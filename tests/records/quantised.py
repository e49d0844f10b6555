"""Quantisation, and the ops on codes that take no weights."""

import itertools
import math

import numpy as np

from .codes import BAD_SCALES, CODES, Affine, Quantised, any_codes, are_dyadic, half_away, rounded, unless
from .dtypes import BOOL, FLOAT16, FLOAT32, FLOAT64, FLOATS, INT8, INT16, INT32, UINT8, UINT16
from .expected import Expected, exactly, within
from .model import BadCall, Case, ones, op
from .pooling import adaptive_means, fold
from .values import draw, edges
from .windows import EXPLICIT, SAME, Window, image_shape, varied_images


def per_axis(rng, shape, dtype):
    """An axis, vectors of scales and offsets for it, and the same shaped to broadcast."""
    axis = int(rng.integers(len(shape)))
    each = [Affine.random(rng, dtype, 0.05) for _ in range(min(shape[axis], 50))]
    vectors = [
        np.resize(np.array([affine.scale for affine in each], FLOAT32), shape[axis]),
        np.resize(np.array([affine.offset for affine in each], INT32), shape[axis]),
    ]
    return axis, vectors, Affine(*(v.reshape(-1, *(1,) * (len(shape) - axis - 1)).astype(FLOAT64) for v in vectors))


class Quantize(Quantised):
    name, dtypes = "quantize", FLOATS

    def case(self, x, codes, affine):
        def reference(x):
            return [rounded(affine.place(x.astype(FLOAT64)), codes, np.rint, exact=are_dyadic(affine) and is_short(x))]

        def is_short(x):
            return np.array_equal(x.astype(FLOAT16), x, equal_nan=True) and not (abs(x[x != 0]) < 0.01).any()

        return Case(op(self.name, t=[*affine], d=[codes]), [x], reference)

    def cases(self, rng, dtype, shape):
        x = draw(rng, shape, dtype)
        yield self.case(x, INT8, Affine.random(rng, INT8, 0.04))
        if shape:
            axis, vectors, affine = per_axis(rng, shape, INT8)
            call = op(self.name, i=[axis])
            yield Case(call, [x], lambda x: [rounded(affine.place(x.astype(FLOAT64)), INT8, np.rint)], vectors)

    def samples(self, rng, dtype):
        yield from self.cases(rng, dtype, (3, 4, 5))
        for codes in CODES:
            yield self.case(draw(rng, (5, 37), dtype), codes, Affine.random(rng, codes, 0.02))
            yield self.case((np.arange(-300, 300) / 4).astype(dtype), codes, Affine(0.5, 3))

    def edge_cases(self, rng, dtype):
        return [self.case(np.tile(edges(dtype), 2), codes, Affine(0.75, 7)) for codes in CODES]

    def bad_calls(self):
        x, z = ones(3, 5), ones(3, 5, dtype=INT8)
        yield from self.bad_parameters([x], [z], 1)
        for scale in BAD_SCALES:
            yield BadCall("not a scale", op(self.name), [x, np.array([1, scale, 1], FLOAT32)], [z], [scale])
        yield BadCall("not a code", op(self.name), [x, ones(3), np.array([1, 2, 300])], [z], [300])
        yield BadCall("too many scales", op(self.name), [x, ones(7)], [z], [7])
        yield BadCall("not a dtype of codes", op(self.name, d=[FLOAT64]), [x], [z], ["float64"])


class Dequantize(Quantised):
    name = "dequantize"

    def case(self, call, x, affine, dtype=FLOAT32, vectors=()):
        return Case(call, [x], lambda x: [within(affine.real(x), dtype, 1, FLOAT32)], vectors)

    def cases(self, rng, dtype, shape):
        x = any_codes(rng, shape, self.codes(dtype))
        affine = Affine.random(rng, x.dtype, 0.01)
        yield self.case(op(self.name, t=[*affine]), x, affine)
        yield self.case(op(self.name, t=[*affine], d=[FLOAT16]), x, affine, FLOAT16)
        if shape:
            axis, vectors, affine = per_axis(rng, shape, x.dtype)
            yield self.case(op(self.name, i=[axis]), x, affine, vectors=vectors)

    def bad_calls(self):
        yield from self.bad_parameters([ones(3, dtype=INT8)], [ones(3)], 1)


class Choose(Quantised):
    name, dtypes = "choose_quantization", (FLOAT32, FLOAT64)

    def case(self, ends, schema, codes):
        def reference(first, second):
            low, high, limits = np.minimum(first, 0.0), np.maximum(second, 0.0), np.iinfo(codes)
            low, high = low.astype(FLOAT64), high.astype(FLOAT64)
            symmetric = np.full(low.shape, schema > 0) & ((schema != 2) | (low < 0))
            span = np.where(
                symmetric,
                np.maximum(low / limits.min, high / limits.max),
                (high - low) / np.ptp([float(limits.min), float(limits.max)]),
            )
            scales = np.where(span == 0, 0.1, span)
            centred = symmetric | (low == -high) & ((limits.min < 0) | (low == 0))
            offsets = np.where(centred, 0, half_away(limits.min - low / scales))
            scales = 2 ** np.ceil(np.log2(scales)) if schema == 3 else scales
            return [within(scales, FLOAT32, 1, FLOAT32), exactly(offsets, INT32)]

        return Case(op(self.name, i=[schema], d=unless(INT8, codes)), [], lambda: reference(*ends), ends)

    def cases(self, rng, dtype, shape):
        ends = np.sort(draw(rng, (2, *shape), dtype if dtype in self.dtypes else FLOAT32), 0)
        yield self.case([np.array(end) for end in ends], 0, INT8)

    def samples(self, rng, dtype):
        ends = list(np.sort(draw(rng, (2, 30), dtype), 0))
        yield from (self.case(ends, schema, codes) for schema in range(4) for codes in (INT8, INT16, INT32))
        yield from (self.case(ends, 0, codes) for codes in (UINT8, UINT16))

    def edge_cases(self, rng, dtype):
        ends = list(np.array([[0, -1, 0, -3, 2, 0], [0, 1, 5, 0, 2, 1e-8]], dtype))
        return [self.case(ends, schema, codes) for schema, codes in (*((n, INT8) for n in range(4)), (0, UINT8))]

    def bad_calls(self):
        outputs = [ones(1), ones(1, dtype=INT32)]
        yield BadCall("out of order", op(self.name), [7 * ones(1), ones(1)], outputs, [7])
        yield BadCall("not finite", op(self.name), [ones(1), np.inf * ones(1)], outputs, ["inf"])
        yield BadCall("no such schema", op(self.name, i=[7]), [ones(1), ones(1)], outputs, [7])
        yield BadCall("unsigned", op(self.name, i=[1], d=[UINT8]), [ones(1), ones(1)], outputs, ["uint8"])


class Elementwise(Quantised):
    """`formula` takes real numbers. Without a `rounding`, its result is a bool."""

    def __init__(self, name, formula, rounding=None, operands=2, extra=()):
        self.name, self.formula, self.rounding, self.operands, self.extra = name, formula, rounding, operands, extra

    def case(self, rng, data, result):
        conditions, codes = data[: -self.operands], data[-self.operands :]
        affines, to = [Affine.random(rng, x.dtype, 0.1) for x in codes], Affine.random(rng, result, 0.1)

        def reference(*arrays):
            reals = [affine.real(x) for affine, x in zip(affines, arrays[len(conditions) :], strict=True)]
            if self.rounding is None:
                slack = 0 if are_dyadic(*affines) else 2e-7 * abs(reals[0])
                outcomes = [self.formula(reals[0] + shift, reals[1]) for shift in (-slack, 0, slack)]
                return [Expected(np.asarray(np.all(outcomes, 0)), np.asarray(np.any(outcomes, 0)))]
            places = to.place(self.formula(*arrays[: len(conditions)], *reals, *self.extra))
            exact = are_dyadic(to, *affines) and "divide" not in self.name and max(x.itemsize for x in codes) == 1
            return [rounded(places, result, self.rounding, sum(map(abs, reals)) / to.scale, exact)]

        given = [*itertools.chain(*affines), *(to if self.rounding else ()), *self.extra]
        return Case(op(self.name, t=given, d=unless(codes[0].dtype, result)), data, reference)

    def operands_of(self, rng, shapes, dtypes):
        conditions = [draw(rng, shapes[0], BOOL)] if "select" in self.name else []
        return conditions + [any_codes(rng, *each) for each in zip(shapes[: self.operands], dtypes, strict=False)]

    def cases(self, rng, dtype, shape):
        dtype = self.codes(dtype)
        yield self.case(rng, self.operands_of(rng, [shape, shape], [dtype, dtype]), dtype)

    def samples(self, rng, dtype):
        for _ in range(8):
            yield self.case(rng, self.operands_of(rng, [(3, 1, 40), (4, 1)], [dtype, dtype]), dtype)

    def mixed_cases(self, rng):
        for *dtypes, result in ((INT8, INT32, INT8), (UINT8, INT8, INT16), (INT16, UINT8, INT32)):
            yield self.case(rng, self.operands_of(rng, [(5, 9), (9,)], dtypes), result)

    def bad_calls(self):
        x = ones(3, dtype=INT8)
        inputs = [ones(3, dtype=BOOL)] * ("select" in self.name) + [x] * self.operands
        outputs = [x.copy() if self.rounding else ones(3, dtype=BOOL)]
        yield from self.bad_parameters(inputs, outputs, self.operands + bool(self.rounding))
        if self.extra:
            yield BadCall("bounds out of order", op(self.name, t=[1, 0, 1, 0, 7, 2]), inputs, outputs, [7])


class Lookup(Quantised):
    name, dtypes = "quantized_lookup", CODES[:-1]

    def cases(self, rng, dtype, shape):
        x = any_codes(rng, shape, self.codes(dtype))
        for table in (any_codes(rng, 256**x.itemsize, INT8), draw(rng, (256**x.itemsize,), FLOAT32)):
            yield Case(
                op(self.name),
                [x, table],
                lambda x, table: [exactly(table[x.astype(int) - np.iinfo(x.dtype).min], table.dtype)],
            )

    def bad_calls(self):
        yield BadCall("a short table", op(self.name), [ones(3, dtype=INT8), ones(255)], [ones(3)], [255])


class Total(Quantised):
    def __init__(self, name):
        self.name = name

    def case(self, rng, x, axes, keep_dims=False):
        count = max(math.prod(x.shape[axis] for axis in axes or range(x.ndim)), 1)
        divisor = count if "mean" in self.name else 1
        source, to = Affine.random(rng, x.dtype), Affine.random(rng, x.dtype, 1 if divisor > 1 else count**0.5)

        def reference(x):
            places = to.place(source.real(x).sum(tuple(axes) or None, keepdims=keep_dims) / divisor)
            return [rounded(places, x.dtype, half_away, exact=are_dyadic(source, to))]

        return Case(op(self.name, t=[*source, *to], i=axes, b=[keep_dims]), [x], reference)

    def cases(self, rng, dtype, shape):
        x = any_codes(rng, shape, self.codes(dtype))
        yield self.case(rng, x, [])
        yield from (self.case(rng, x, [axis], keep_dims=axis == 1) for axis in range(min(x.ndim, 3)))

    def bad_calls(self):
        x, z = ones(3, dtype=INT8), ones(dtype=INT8)
        yield from self.bad_parameters([x], [z], 2)
        yield BadCall("no such axis", op(self.name, i=[7]), [x], [z], [7])


class MeanPool(Quantised):
    def __init__(self, name, axes):
        self.name, self.axes = name, axes

    def case(self, rng, window, x):
        source, to, counts_padding = Affine.random(rng, x.dtype), Affine.random(rng, x.dtype), rng.random() < 0.5

        def reference(x):
            reals = source.real(window.loaded(x))
            counts = math.prod(window.sizes) if counts_padding else fold(window, np.ones(reals.shape), np.add, 0)
            means, sizes = (window.stored(fold(window, each, np.add, 0) / counts) for each in (reals, abs(reals)))
            return [rounded(to.place(means), x.dtype, half_away, np.nan_to_num(sizes) / to.scale)]

        call = op(self.name, i=[*window.arguments, int(counts_padding), int(window.channels_last)], t=[*source, *to])
        return Case(call, [window.stored(x)], reference)

    def cases(self, rng, dtype, shape):
        x = any_codes(rng, image_shape(shape, self.axes), self.codes(dtype))
        return [self.case(rng, Window.square(self.axes, 2, mode=SAME, channels_last=last), x) for last in (False, True)]

    def samples(self, rng, dtype):
        for shape, window in varied_images(rng, self.axes, 4, (EXPLICIT, SAME)):
            yield self.case(rng, window, any_codes(rng, shape, dtype))

    def bad_calls(self):
        x = ones(*(1,) * (self.axes + 2), dtype=INT8)
        yield from self.bad_parameters([x], [x.copy()], 2, i=[*Window.square(self.axes, 1).arguments, 0])


class AdaptivePool(Quantised):
    name = "quantized_adaptive_avgpool2d"

    def cases(self, rng, dtype, shape):
        batch, channels, *lengths = image_shape(shape, 2)
        x = any_codes(rng, (batch, channels, *np.maximum(lengths, 1)), self.codes(dtype))
        source, to = Affine.random(rng, x.dtype), Affine.random(rng, x.dtype)

        def reference(x):
            means, sizes = (adaptive_means(each, (2, 3)) for each in (source.real(x), abs(source.real(x))))
            return [rounded(to.place(means), x.dtype, half_away, sizes / to.scale)]

        yield Case(op(self.name, i=[2, 3], t=[*source, *to]), [x], reference)

    def bad_calls(self):
        x = ones(1, 1, 1, 1, dtype=INT8)
        yield from self.bad_parameters([x], [x.copy()], 2, i=[1, 1])


RECORDS = [
    AdaptivePool(),
    Choose(),
    Quantize(),
    Dequantize(),
    Elementwise("requantize", lambda x: x, np.rint, 1),
    Elementwise("quantized_clip", np.clip, np.rint, 1, (-2.5, 6.0)),
    *(Elementwise(f"quantized_{f.__name__}", f, half_away) for f in (np.add, np.subtract, np.multiply, np.divide)),
    *(Elementwise(f"quantized_{f.__name__}", f, np.rint) for f in (np.maximum, np.minimum)),
    Elementwise("quantized_select", np.where, np.rint),
    Elementwise("quantized_equals", np.equal),
    Elementwise("quantized_not_equals", np.not_equal),
    *(Elementwise(f"quantized_{f.__name__}", f) for f in (np.less, np.less_equal, np.greater, np.greater_equal)),
    Lookup(),
    Total("quantized_reduce_sum"),
    Total("quantized_reduce_mean"),
    MeanPool("quantized_avgpool2d", 2),
    MeanPool("quantized_avgpool3dnew", 3),
]
