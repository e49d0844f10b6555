"""Running sums and products."""

import itertools
import math

import numpy as np

from .axes import spanned
from .dtypes import FLOAT16, FLOAT32, FLOAT64, FLOATS, INT8, INT32, INT64
from .expected import exactly
from .family import GradientMember, Member, about, roomy
from .model import BadCall, Case, Gradient, ones, op
from .values import ANYWHERE, NON_FINITE, Domain, draw

MODES = tuple(itertools.product((0, 1), repeat=2))


def along(function, arrays, axes, reverse):
    """Applies a function of matrices, whose rows run the scan's way."""
    inner = spanned(arrays[0].ndim, axes)
    last = range(-len(inner), 0)
    moved = [np.moveaxis(array, inner, last) for array in arrays]
    if not arrays[0].size:
        return arrays[0]
    step = -1 if reverse else 1
    rows = [array.reshape(-1, math.prod(arrays[0].shape[axis] for axis in inner))[:, ::step] for array in moved]
    return np.moveaxis(function(*rows)[:, ::step].reshape(moved[0].shape), last, inner)


def running(name, rows, exclusive):
    ufunc = np.add if name.startswith("cumsum") else np.multiply
    if exclusive:
        rows = np.column_stack([np.full(len(rows), ufunc.identity, rows.dtype), rows[:, :-1]])
    return ufunc.accumulate(rows, 1, rows.dtype)


def scan(name, x, mode=(0, 0), axes=(), *, axes_dtype=None, dtype=None):
    def reference(x):
        wide = roomy(x.astype(dtype or x.dtype))
        totals, sizes = (along(lambda r: running(name, r, mode[0]), [v], axes, mode[1]) for v in (wide, abs(wide)))
        ulps = 2 + math.sqrt(x.size) * (x.dtype == FLOAT64)
        return [about(totals, dtype or x.dtype, ulps, sizes if x.dtype == FLOAT64 else sizes * 1e-7)]

    if axes_dtype:
        return Case(op(name, i=mode), [x], reference, [np.array(axes, axes_dtype)])
    return Case(op(name, i=[*mode, *axes]), [x], reference, inferred=dtype is None)


def operand(name, rng, shape, dtype):
    return draw(rng, shape, dtype, ANYWHERE if name.startswith("cumsum") else Domain(0.8, 1.25, (-2, 3)))


def courses(rng, shape):
    for axes in dict.fromkeys(((), *([(0,), (-1,)] if shape else []))):
        yield MODES[rng.integers(4)], axes


def scans(name, rng, dtype, shape):
    x = operand(name, rng, shape, dtype)
    return [scan(name, x, mode, axes) for mode, axes in courses(rng, shape)]


def scan_samples(name, rng, dtype):
    x = operand(name, rng, (3, 4, 5), dtype)
    return [*(scan(name, x, mode, (1,)) for mode in MODES), scan(name, x, (0, 1), (0, 2), axes_dtype=INT32)]


def scan_edges(name, rng, dtype):
    x = operand(name, rng, (3, 19), dtype)
    x[:, 9] = NON_FINITE if dtype in FLOATS else np.iinfo(dtype).max
    yield scan(name, x, axes=(1,))


def hard_scans(name, rng):
    """Lines and strips longer than a tile, and outputs that are wider than their inputs."""
    if name == "cumsum":
        yield scan(name, np.full(300_007, 0.1, FLOAT32))
        for shape, dtype in itertools.product(((5, 9001), (300, 601)), (FLOAT32, FLOAT16, INT64)):
            yield from (scan(name, draw(rng, shape, dtype), mode, axes) for mode, axes in courses(rng, shape))
    yield scan(name, operand(name, rng, (9,), INT8) * 6, dtype=INT64)


def bad_scans(name):
    x = ones(3, 5)
    inputs = [x, x] if name.endswith("_bp") else [x]
    yield from (BadCall("axis out of range", op(name, i=[0, 0, axis]), inputs, [x], [axis]) for axis in (7, -7))
    if name.endswith("_bp"):
        yield BadCall("dz of another shape", op(name, i=[0, 0]), [x, ones(3, 7)], [x], [7])


def gradient(name, x, dz, mode, axes, *, axes_dtype=None):
    def slopes(x, dz):
        """An element's slope is that of each total that holds it, with the element itself left out."""
        result = np.empty_like(dz)
        for place in range(x.shape[1]):
            others = 1.0
            if name == "cumprod_bp":
                others = running(name, np.where(np.arange(x.shape[1]) == place, 1, x), mode[0])
            result[:, place] = (dz * others)[:, place + mode[0] :].sum(1)
        return result

    def reference(x, *rest):
        arrays = [roomy(x), roomy(rest[-1] if rest else dz)]
        values, sizes = (along(slopes, each, axes, mode[1]) for each in (arrays, list(map(abs, arrays))))
        return [about(values, x.dtype, 20, sizes), *([exactly([1] * len(axes), axes_dtype)] if axes_dtype else [])]

    if axes_dtype:
        return Case(op(name, i=mode), [x], reference, [np.array(axes, axes_dtype), dz])
    return Case(op(name, i=[*mode, *axes]), [x, dz], reference)


def gradients(name, rng, dtype, shape):
    x, dz = operand(name, rng, shape, dtype), draw(rng, shape, dtype)
    return [gradient(name, x, dz, mode, axes) for mode, axes in courses(rng, shape)]


def gradient_samples(name, rng, dtype):
    x, dz = draw(rng, (2, 3, 4), dtype, Domain(-1, 1)), draw(rng, (2, 3, 4), dtype)
    yield from (gradient(name, x, dz, mode, (2,)) for mode in MODES)
    yield gradient(name, x, dz, (0, 1), (1,), axes_dtype=INT32)


def slopes(name, rng):
    x = rng.normal(size=(3, 4))
    x[0, 1] = x[0, 3] = x[1, 2] = 0
    for mode, axes in itertools.product(MODES, ((), (1,))):
        yield Gradient(op(name.removesuffix("_bp"), i=[*mode, *axes]), op(name, i=[*mode, *axes]), [x])


RECORDS = [
    *(
        Member(name, scans, bad_scans, more_samples=scan_samples, edges=scan_edges, hard=hard_scans)
        for name in ("cumsum", "cumprod")
    ),
    *(
        GradientMember(name, gradients, bad_scans, FLOATS, gradient_samples, slopes=slopes)
        for name in ("cumsum_bp", "cumprod_bp")
    ),
]
