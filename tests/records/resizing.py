"""Resizing and cropping. The reference is a dense matrix of weights for each axis."""

import itertools
import math
from fractions import Fraction
from functools import partial

import numpy as np

from .dtypes import ALL, FLOAT32, FLOAT64, FLOATS, INT32, INT64, NUMBERS, UINT8, computed_in, convert, real_dtype, widen
from .expected import Expected, exactly, within
from .family import Member, at_least
from .model import BadCall, Case, ones, op
from .values import draw

LINEAR, NEAREST, CUBIC, AREA, GAUSSIAN, LANCZOS3, LANCZOS5, MITCHELL = range(8)
ROUNDINGS = (math.floor, lambda p: math.ceil(p - 0.5), lambda p: math.floor(p + 0.5), math.ceil)


def cubic(b, c):
    """Mitchell and Netravali's family. Keys's filters have b = 0."""
    near, far = (
        (12 - 9 * b - 6 * c, 12 * b + 6 * c - 18, 0, 6 - 2 * b),
        (-b - 6 * c, 6 * b + 30 * c, -12 * b - 48 * c, 8 * b + 24 * c),
    )
    return lambda d: np.where(d < 1, np.polyval(near, d), np.polyval(far, d) * (d < 2)) / 6


FILTERS = {
    LINEAR: lambda d: np.maximum(1 - d, 0),
    GAUSSIAN: lambda d: np.exp(-((d / 0.5) ** 2) / 2) * (d < 1.5),
    LANCZOS3: lambda d: np.sinc(d) * np.sinc(d / 3) * (d < 3),
    LANCZOS5: lambda d: np.sinc(d) * np.sinc(d / 5) * (d < 5),
    MITCHELL: cubic(1 / 3, 1 / 3),
}


def picked(length, positions, rounding):
    return np.array([min(max(ROUNDINGS[rounding](p), 0), length - 1) for p in positions], int)


def filtered(length, positions, weigh, stretch=1, excludes=False):
    matrix, reach = np.zeros((len(positions), length)), math.ceil(6 * stretch)
    places = np.arange(length) if excludes else np.arange(-reach, length + reach)
    for row, position in zip(matrix, positions, strict=True):
        weights = weigh(abs(places - float(position)) / stretch)
        np.add.at(row, places.clip(0, length - 1), weights / weights.sum())
    return matrix


def covered(length, count, scale):
    """The last source goes on for ever."""
    starts, cells = np.arange(count)[:, None] * scale, np.arange(length)
    ends = np.where(cells == length - 1, np.inf, cells + 1)
    return (
        (np.minimum(starts + scale, ends) - np.maximum(starts, cells)).clip(0) / scale if scale else np.ones((count, 1))
    )


def resampled(x, steps, dtype, outside=False, fill=0):
    """`steps` gives each axis its sources or its matrix."""
    if all(step.ndim == 1 for step in steps.values()):
        for axis, sources in steps.items():
            x = x.take(sources, axis)
        return exactly(np.where(outside, convert(fill, x.dtype), x), dtype)
    precision = computed_in(dtype) if dtype in FLOATS else FLOAT32
    z = widen(x, precision)
    size = abs(z).max(initial=0)
    for axis, matrix in steps.items():
        z = np.moveaxis(np.tensordot(matrix, z, (1, axis)), 0, axis)
    z = np.where(outside, fill, z)
    if dtype in FLOATS:
        return within(z, dtype, 32, precision, size)
    return Expected(*(convert(np.rint(z + slack), dtype) for slack in (-1e-3, 1e-3)))


def old_step(method, aligns, is_centred, length, count):
    ends = int(aligns and count > 1)
    if method == AREA:
        return covered(length, count, (length - ends) / (count - ends))
    scale, places = np.float32(length - ends) / np.float32(count - ends), np.arange(count, dtype=FLOAT32)
    positions = ((places + 0.5) * scale - 0.5 * (method != NEAREST) if is_centred else places * scale).astype(float)
    if method == NEAREST:
        return picked(length, positions, 2 * aligns)
    if method == CUBIC:
        return filtered(
            length, np.floor(positions * 1024 + 0.5) / 1024, cubic(0, 0.5 if is_centred else 0.75), 1, is_centred
        )
    return filtered(length, positions, FILTERS[LINEAR])


def new_step(method, antialias, length, count):
    if method in (NEAREST, AREA) or (method == CUBIC and not antialias):
        return old_step(method, False, True, length, count)
    positions = (np.arange(count, dtype=FLOAT32) + 0.5) * (np.float32(length) / np.float32(count)) - 0.5
    return filtered(length, positions, FILTERS.get(method, cubic(0, 0.5)), max(length / count * antialias, 1), True)


def images_case(call, x, size, step, dtype, parameters=()):
    def reference(x):
        if x.size == 0:
            return [exactly(np.zeros((*x.shape[:-3], *size, x.shape[-1])), dtype)]
        return [resampled(x, {axis: step(x.shape[axis], size[axis + 3]) for axis in (-3, -2)}, dtype)]

    return Case(call, [x], reference, [np.array(each, INT32) for each in parameters])


def draw_images(rng, shape, dtype):
    """Only the batch is ever empty."""
    shape = at_least(4, shape[-4:])
    return draw(rng, (shape[0] * (0 not in shape), *(max(length, 1) for length in shape[1:])), dtype)


METHODS = {"resize_bilinear": LINEAR, "resize_nearest_neighbor": NEAREST, "resize_bicubic": CUBIC, "resize_area": AREA}


def one_method(name, x, size, aligns=False, is_centred=False, as_input=True):
    method, as_input = METHODS[name], as_input or name == "resize_bicubic"
    dtype = {NEAREST: x.dtype, LINEAR: real_dtype(x.dtype)}.get(method, FLOAT32)
    call = op(name, i=[] if as_input else size, b=[aligns, is_centred][: 1 if method == AREA else 2])
    return images_case(call, x, size, partial(old_step, method, aligns, is_centred), dtype, [size] * as_input)


def one_method_calls(name, rng, dtype, shape):
    x = draw_images(rng, shape, dtype)
    yield one_method(name, x, (x.shape[1] + 4, max(x.shape[2] - 2, 4)))
    yield one_method(name, x, (4, x.shape[2] + 3), is_centred=True, as_input=False)


def one_method_samples(name, rng, dtype):
    yield one_method(name, draw(rng, (2, 7, 3, 1), dtype), (4, 8), aligns=True)
    yield one_method(name, draw(rng, (9, 11, 3), dtype), (4, 5))
    yield one_method(name, draw(rng, (4, 5, 2), dtype), (4, 5), is_centred=True)


def one_method_strains(name, rng):
    """Each kind of pixel, growing and shrinking, and enough for threads."""
    for channels, size in itertools.product((1, 2, 3, 5, 9, 17, 260), ((45, 70), (9, 13), (20, 50), (40, 30))):
        yield one_method(name, draw(rng, (2, 20, 30, channels), FLOAT32), size, is_centred=True)
    yield one_method(name, draw(rng, (3, 150, 140, 3), UINT8), (224, 224))


def images_refusals(name):
    x, z = ones(1, 5, 5, 2), [ones(1, 4, 4, 2)]
    yield BadCall("a negative size", op(name), [x, np.array([4, -7], INT32)], z, [-7])
    yield BadCall("three sizes", op(name), [x, np.array([4, 4, 7], INT32)], z, [7])
    yield BadCall("a matrix", op(name), [ones(7, 7), np.array([4, 4], INT32)], z, [7])
    yield BadCall("no pixels", op(name), [ones(1, 0, 7, 2), np.array([4, 4], INT32)], z, [7])
    if name not in METHODS:
        yield BadCall("no such method", op(name, i=[9]), [x, np.array([4, 4], INT32)], z, [9])
    elif METHODS[name] != AREA:
        yield BadCall("corners and centres", op(name, b=[True, True]), [x, np.array([4, 4], INT32)], z)


def resize_images(name, rng, dtype, shape):
    x = draw_images(rng, shape, dtype)
    for method, aligns in ((LINEAR, False), (NEAREST, True), (CUBIC, False), (AREA, True)):
        arguments, parameters = [([5, 4], []), ([5, 4, method], []), ([], [(5, 4), method]), ([method], [(5, 4)])][
            method
        ]
        call = op(name, i=arguments, b=[aligns])
        yield images_case(call, x, (5, 4), partial(old_step, method, aligns, False), FLOAT32, parameters)


def by_method(name, x, size, method, antialias):
    step, dtype = partial(new_step, method, antialias), x.dtype if method == NEAREST else FLOAT32
    return images_case(op(name, i=[method], b=[False, antialias]), x, size, step, dtype, [size])


def image_resize(name, rng, dtype, shape):
    x = draw_images(rng, shape, dtype)
    return [by_method(name, x, (5, 3), method, True) for method in (LINEAR, LANCZOS3)]


def image_resize_samples(name, rng, dtype):
    x = draw(rng, (2, 9, 4, 2), dtype)
    for method in range(8):
        yield by_method(name, x, (4, 7), method, bool(method % 2) ^ (dtype in FLOATS[::2]))
    yield images_case(op(name, b=[True]), x, (5, 3), partial(new_step, LINEAR, False), FLOAT32, [(5, 99)])


def crop(rng, x, method, size=(5, 3)):
    """The corners are in eighths and the steps in quarters, so that positions are exact."""

    def reference(x):
        crops = []
        for box, index in zip(boxes, indices, strict=True):
            steps, beyond = {}, []
            for axis, length in enumerate(x.shape[1:3]):
                ends = box[axis::2].astype(float) * (length - 1)
                positions = np.linspace(*ends, size[axis]) if size[axis] > 1 else ends.mean(keepdims=True)
                beyond.append((positions < 0) | (positions > length - 1))
                inside = positions.clip(0, length - 1)
                steps[axis] = picked(length, inside, 2) if method else filtered(length, inside, FILTERS[LINEAR])
            crops.append(resampled(x[index], steps, x.dtype, np.logical_or.outer(*beyond)[..., None], 7))
        shape = (len(boxes), *size, x.shape[3])
        return [
            Expected(
                *(np.array([getattr(each, end) for each in crops], x.dtype).reshape(shape) for end in ("low", "high"))
            )
        ]

    boxes = np.float32([[0, 0, 1, 1], [1, 0.75, 0.25, 0], *rng.integers(-2, 11, (2, 4)) / 8])[: 4 * bool(len(x))]
    indices = rng.integers(0, max(len(x), 1), len(boxes), INT32)
    return Case(op("crop_and_resize", t=[7], i=[method]), [x], reference, [boxes, indices, np.array(size, INT32)])


def crops(_, rng, dtype, shape):
    x = draw_images(rng, shape, dtype)
    return crop(rng, x, 0), crop(rng, x, 1), crop(rng, draw(rng, (2, 4, 5, 1), dtype), 0, (1, 2))


def crop_of_no_image(name, _, dtype):
    parameters = [ones(1, 4), np.array([1], INT32), np.array([2, 2], INT32)]
    yield Case(
        op(name, t=[7]),
        [ones(1, 3, 3, 1, dtype=dtype)],
        lambda _: [exactly(np.full((1, 2, 2, 1), 7), dtype)],
        parameters,
    )


def crop_refusals(name):
    x, size, z = ones(2, 5, 5, 1), np.array([3, 3]), [ones(1, 3, 3, 1)]
    yield BadCall("a negative index", op(name), [x, ones(1, 4), np.array([-7]), size], z, [-7])
    yield BadCall("boxes of 7 numbers", op(name), [x, ones(1, 7), np.array([0]), size], z, [7])


HALF = Fraction(1, 2)
# By coordinate mode: from the output's place, the scale, the old length and the new.
POSITIONS = (
    lambda i, scale, old, new: (i + HALF) / scale - HALF,
    lambda i, scale, old, new: i / scale,
    lambda i, scale, old, new: i * (old - 1) / Fraction(new - 1) if new > 1 else 0,
    lambda i, scale, old, new: (i + HALF) / scale - HALF if new > 1 else 0,
    lambda i, scale, old, new: old * HALF * (1 - new / (old * scale)) + (i + HALF) / scale - HALF,
    lambda i, scale, old, new: (i + HALF) / scale,
    # The region is from 1/4 to 5/4.
    lambda i, scale, old, new: (old - 1) * (HALF / 2 + (i / Fraction(new - 1) if new > 1 else HALF)),
)


def resize(x, target, mode, coordinates=0, rounding=1, axes=(), aspect=0, flags=(False, False)):
    listed, is_scales = axes or range(x.ndim), any(isinstance(entry, float) for entry in target)
    scales = [
        Fraction(entry) / (1 if is_scales else x.shape[axis] or 1) for axis, entry in zip(listed, target, strict=True)
    ]
    scales = [(min, max)[aspect - 1](scales)] * len(scales) if aspect else scales

    def reference(x):
        steps, outside = {}, False
        for axis, scale in zip(listed, scales, strict=True):
            old = x.shape[axis]
            new = math.floor(old * scale + HALF * bool(aspect))
            positions = [POSITIONS[coordinates](i, scale, old, new) for i in range(new)]
            if coordinates == 6:
                outside = outside | np.array([p > old - 1 for p in positions]).reshape(
                    -1, *[1] * (x.ndim - 1 - axis % x.ndim)
                )
            weigh, stretch = (None, FILTERS[LINEAR], cubic(0, 0.75))[mode], max(1 / float(scale or 1) * flags[0], 1)
            steps[axis] = (
                filtered(old, positions, weigh, stretch, flags[1]) if mode else picked(old, positions, rounding)
            )
        return [resampled(x, steps, x.dtype, outside, 7)]

    region = [np.repeat([0.25, 1.25], len(scales))] * (coordinates == 6)
    call = op("resize", t=[-0.75, 7], i=[mode, coordinates, rounding, aspect, *axes], b=flags)
    return Case(call, [x], reference, [np.array(target, FLOAT32 if is_scales else INT64), *region])


def resize_calls(_, rng, dtype, shape):
    x = draw(rng, shape or (1,), dtype)
    sizes = [length + (2, -1, 0)[axis % 3] * (length > 1) for axis, length in enumerate(x.shape)]
    yield resize(x, sizes, 0)
    yield resize(x, sizes, int(dtype in NUMBERS))
    yield resize(x, [1.5], int(dtype in NUMBERS), 1, axes=[-1])


def glow(dtype, mode, target, values):
    """Glow's ResizeNearest and ResizeBilinear are the asymmetric mode, rounding down."""

    def reference(_):
        return [about_glow(np.reshape(values, (1, len(values), -1, 1)))]

    def about_glow(z):
        return within(z, dtype, 4, computed_in(dtype)) if dtype in FLOATS else exactly(z, dtype)

    x = np.array([2, 4, 8, 16], dtype).reshape(1, 2, 2, 1)
    return Case(op("resize", i=[mode, 1, 0]), [x], reference, [target])


def resize_samples(_, rng, dtype):
    x = draw(rng, (2, 5, 9), dtype)
    for coordinates in range(len(POSITIONS)):
        yield resize(x, [9, 5], 0, coordinates, coordinates % 4, [1, 2])
        if dtype in FLOATS[:2]:
            yield resize(x, [0.625, 1.75], 1 + coordinates % 2, coordinates, axes=[2, 1])
    if dtype in (FLOAT32, FLOAT64):
        yield resize(x, [3, 3, 4], 1, flags=(True, False))
        yield resize(x, [3, 4], 2, axes=[0, 2], flags=(True, True))
        yield from (resize(x, [4, 4], 1, axes=[1, 2], aspect=aspect) for aspect in (1, 2))
    if dtype in NUMBERS:
        for up, down in (
            (np.float32([1, 2, 1.5, 1]), np.float32([1, 0.9, 0.6, 1])),
            (np.array([1, 4, 3, 1]), np.ones(4, int)),
        ):
            yield glow(dtype, 0, up, [[2, 2, 4]] * 2 + [[8, 8, 16]] * 2)
            yield glow(dtype, 1, up, [[2, 10 / 3, 4], [5, 25 / 3, 10]] + [[8, 40 / 3, 16]] * 2)
            yield from (glow(dtype, mode, down, [[2]]) for mode in (0, 1))


def resize_refusals(name):
    x = ones(3, 5)
    for scale in (-7, np.inf, np.nan):
        yield BadCall("a bad scale", op(name), [x, np.float32([1, scale])], [x], [scale])
    yield BadCall("a negative size", op(name), [x, np.array([3, -7])], [x], [-7])
    yield BadCall("too many scales", op(name), [x, ones(7)], [x], [7])
    yield BadCall("an axis twice", op(name, i=[0, 0, 0, 0, 1, -1]), [x, ones(2)], [x], [-1])
    yield BadCall("no region", op(name, i=[0, 6]), [x, ones(2)], [x], [4])
    yield from (BadCall("no such mode", op(name, i=[0] * place + [9]), [x, ones(2)], [x], [9]) for place in range(4))


RECORDS = [
    *(
        Member(name, one_method_calls, images_refusals, more_samples=one_method_samples, hard=one_method_strains)
        for name in METHODS
    ),
    Member("resize_images", resize_images, images_refusals),
    Member("image_resize", image_resize, images_refusals, more_samples=image_resize_samples),
    Member("crop_and_resize", crops, crop_refusals, more_samples=crop_of_no_image),
    Member("resize", resize_calls, resize_refusals, ALL, resize_samples),
]
