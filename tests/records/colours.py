"""Colour spaces, adjustments, and boxes drawn on images."""

import colorsys

import numpy as np

from .dtypes import FLOAT32, FLOATS, NUMBERS
from .expected import exactly
from .family import Member, at_least
from .model import BadCall, Case, ones, op
from .real import real
from .values import Domain, draw

INTENSITY = Domain(0, 1, integers=(0, 100))
LUMA = [0.299, 0.587, 0.114]
MATRICES = {
    "rgb_to_grs": [[0.2989, 0.587, 0.114]],
    "rgb_to_yiq": [LUMA, [0.59590059, -0.27455667, -0.32134392], [0.2115, -0.52273617, 0.31119955]],
    "yiq_to_rgb": [[1, 0.95598634, 0.6208248], [1, -0.27201283, -0.64720424], [1, -1.10674021, 1.70423049]],
    "rgb_to_yuv": [LUMA, [-0.14714119, -0.2888691, 0.43601035], [0.61497538, -0.51496512, -0.10001026]],
    "yuv_to_rgb": [[1, 0, 1.13988303], [1, -0.394642334, -0.58062185], [1, 2.03206185, 0]],
}


def turned(pixel, delta):
    hue, saturation, value = colorsys.rgb_to_hsv(*pixel)
    return colorsys.hsv_to_rgb((hue + delta) % 1, saturation, value)


def saturated(pixel, factor):
    hue, saturation, value = colorsys.rgb_to_hsv(*pixel)
    return colorsys.hsv_to_rgb(hue, min(max(saturation * factor, 0), 1), value)


OF_PIXEL = {
    **{name: np.array(matrix).dot for name, matrix in MATRICES.items()},
    "rgb_to_hsv": lambda pixel: colorsys.rgb_to_hsv(*pixel),
    "hsv_to_rgb": lambda pixel: colorsys.hsv_to_rgb(*pixel),
    "adjust_hue": turned,
    "adjust_saturation": saturated,
}
AMOUNTS = {"adjust_hue": ([0.25], [-0.75]), "adjust_saturation": ([0.5], [3])}


def pixels(name, rng, dtype, shape):
    def case(x, axis, amount):
        def formula(x):
            lines = np.moveaxis(x, axis, -1)
            results = [OF_PIXEL[name](pixel, *amount) for pixel in lines.reshape(-1, 3).astype(float)]
            z = np.reshape(results, (*lines.shape[:-1], 1 if name == "rgb_to_grs" else 3))
            return [(np.moveaxis(z, -1, axis), max(x.max(initial=0), 1))]

        if axis == -1:
            return real(op(name, t=amount), [x], formula, 16, dtypes=[dtype])
        return real(op(name, i=[axis]), [x], formula, 16, [np.array(each, dtype) for each in amount], [dtype])

    shape, (first, second) = at_least(2, shape), AMOUNTS.get(name, ([], []))
    yield case(draw(rng, (*shape, 3), dtype, INTENSITY), -1, first)
    yield case(draw(rng, (shape[0], 3, *shape[1:]), dtype, INTENSITY), 1, second)


def pixel_refusals(name):
    amount, x = AMOUNTS.get(name, [[]])[0], ones(2, 2, 7)
    yield BadCall("seven channels", op(name, t=amount), [x], [x], [7])
    yield BadCall("axis out of range", op(name, t=amount, i=[9]), [x], [x], [9])


def contrasts(name, rng, dtype, shape):
    def formula(x):
        axes = (-3, -2) if name.endswith("v2") else tuple(range(x.ndim - 1))
        mean = x.sum(axes, keepdims=True) / np.prod([x.shape[axis] for axis in axes])
        return [((x - mean) * 2.5 + mean, abs(x).max(initial=0))]

    yield real(op(name, t=[2.5]), [draw(rng, at_least(3, shape), dtype)], formula, 16)
    yield real(op(name), [draw(rng, (2, *at_least(3, shape)), dtype)], formula, 16, [np.array(2.5, dtype)])


def large_contrasts(name, rng):
    return contrasts(name, rng, FLOAT32, (150, 140, 3))


def contrast_refusals(name):
    yield BadCall("a matrix", op(name, t=[2]), [ones(7, 3)], [ones(7, 3)], [7])
    yield BadCall("no factor", op(name), [ones(2, 2, 3)], [ones(2, 2, 3)])


def outlines(name, rng, dtype, shape):
    def case(x, colours, used):
        def reference(x):
            z, (rows, cols) = x.copy(), np.indices(x.shape[1:3])
            for image, number in np.ndindex(boxes.shape[:2]):
                top, left, bottom, right = np.trunc(boxes[image, number] * (np.tile(x.shape[1:3], 2) - 1))
                inside = (top <= rows) & (rows <= bottom) & (left <= cols) & (cols <= right)
                on_edge = np.isin(rows, (top, bottom)) | np.isin(cols, (left, right))
                z[image][inside & on_edge] = used[number % len(used)][: x.shape[3]]
            return [exactly(z, dtype)]

        boxes = np.float32(rng.integers([-2, -2, 3, 3], [5, 5, 11, 11], (len(x), 3, 4)) / 8)
        return Case(op(name), [x], reference, [boxes, colours])

    shape, colours = at_least(2, shape[-2:]), np.float32([[10, 11, 12], [20, 21, 22]])
    yield case(draw(rng, (2, *shape, 2), dtype), colours, colours)
    yield case(draw(rng, (1, *shape, 3), dtype), ones(0, 3), [[1, 1, 0], [0, 0, 1], [1, 0, 0]])
    yield case(draw(rng, (1, *shape, 1), dtype), ones(0, 3), [[1]])


def outline_refusals(name):
    x = ones(1, 4, 4, 7)
    yield BadCall("boxes for other images", op(name), [x, ones(9, 1, 4), ones(1, 7)], [x], [9])
    yield BadCall("colours of too few channels", op(name), [x, ones(1, 1, 4), ones(1, 3)], [x], [7])
    yield BadCall("too many channels for the palette", op(name), [x, ones(1, 1, 4)], [x], [7])


RECORDS = [
    *(Member(name, pixels, pixel_refusals, NUMBERS if name == "rgb_to_grs" else FLOATS) for name in OF_PIXEL),
    *(
        Member(name, contrasts, contrast_refusals, FLOATS, hard=large_contrasts)
        for name in ("adjust_contrast", "adjust_contrast_v2")
    ),
    Member("draw_bounding_boxes", outlines, outline_refusals, FLOATS),
]
