"""Products other than matmul's, and the trace."""

import numpy as np

from .dtypes import FLOAT32, FLOAT64, FLOATS
from .family import GradientMember, Member, about, at_least, roomy
from .model import BadCall, Case, Gradient, ones, op
from .values import draw


def bilinear(function, x, y):
    """Terms may cancel, so the error is relative to their sizes."""
    x, y, dtype = roomy(x), roomy(y), x.dtype
    return about(function(x, y), dtype, 8, function(abs(x), abs(y)))


def pairings(rng, dtype, shape):
    """Operands, with the axes of each that are summed over."""
    x = draw(rng, shape, dtype)
    if shape:
        yield x, draw(rng, (2, shape[-1]), dtype), [-1], [1]
    if len(shape) > 1:
        yield x, draw(rng, (shape[0], 3, shape[-1]), dtype), [len(shape) - 1, 0], [2, 0]
    if not shape or 0 in shape:
        yield x, draw(rng, (2,), dtype), [], []


def spelled(name, x_axes, y_axes):
    return op(name, i=[len(x_axes), *x_axes, len(y_axes), *y_axes])


def contraction(name, rng, x, y, *axes):
    if name == "tensormmul":
        return Case(spelled(name, *axes), [x, y], lambda x, y: [bilinear(lambda *v: np.tensordot(*v, axes), x, y)])
    labels = [list(range(x.ndim)), list(range(x.ndim, x.ndim + y.ndim))]
    for x_axis, y_axis in zip(*axes, strict=True):
        labels[1][y_axis] = labels[0][x_axis]
    kept = sorted(set(labels[0]) ^ set(labels[1]))

    def reference(x, y, dz):
        return [
            bilinear(lambda dz, other, own=own: np.einsum(dz, kept, other, labels[1 - own], labels[own]), dz, other)
            for own, other in enumerate((y, x))
        ]

    return Case(spelled(name, *axes), [x, y, draw(rng, np.tensordot(x != 0, y != 0, axes).shape, x.dtype)], reference)


def contractions(name, rng, dtype, shape):
    return [contraction(name, rng, *pairing) for pairing in pairings(rng, dtype, shape)]


def bad_contractions(name):
    x = ones(3, 5)
    inputs, outputs = ([x, x, ones(3, 3)], [x, x * 2]) if name.endswith("_bp") else ([x, x], [ones(3, 3)])
    for why, integers, shown in (
        ("unequal lengths", [1, 0, 1, 1], 5),
        ("axis out of range", [1, 7, 1, 1], 7),
        ("a repeated axis", [2, 1, 1, 2, 1, 1], "repeated"),
        ("a short list", [9, 1], 9),
    ):
        yield BadCall(why, op(name, i=integers), inputs, outputs, [shown])


def contraction_slopes(name, rng):
    for x, y, *axes in pairings(rng, FLOAT64, (2, 3, 4)):
        yield Gradient(spelled("tensormmul", *axes), spelled(name, *axes), [x, y])


def gemms(name, rng, dtype, shape, flags=(0, 0), *, scaled=True):
    """Under CBLAS's code a matrix has its shape after transposition; under a flag of 1, before."""
    (m, k), n = at_least(2, shape)[-2:], 3
    shapes = [dims[::-1] if flag == 1 else dims for dims, flag in zip(((m, k), (k, n)), flags, strict=True)]
    matrices = [draw(rng, dims, dtype) for dims in shapes for _ in range(2)]

    def reference(*arrays):
        a, b = ([each.T if flags[side] == 1 else each for each in arrays[-4:][2 * side :][:2]] for side in (0, 1))
        alphas = roomy(arrays[0]) if scaled else (1, 1)
        return [
            bilinear(lambda x, y, alpha=alpha: alpha * x @ y, *pair) for alpha, *pair in zip(alphas, a, b, strict=True)
        ]

    factors = [np.array([1, 0.5], dtype), np.zeros(2, dtype)] if scaled else []
    yield Case(op(name, i=[*flags, m, n, k, k, n, m, 2]), [*factors, *matrices], reference)


def gemm_calls(name, rng, dtype, shape):
    return gemms(name, rng, dtype, shape, (112, 112))


def hard_gemms(name, rng):
    for flags in ((0, 0), (1, 0), (111, 1)):
        yield from gemms(name, rng, FLOAT32, (3, 3), flags)
        yield from gemms(name, rng, FLOAT32, (40, 30), flags, scaled=False)
    a, b, c = draw(rng, (3, 2, 2), FLOAT64)
    call, inputs = op(name, i=[0, 0, *[2] * 6, 1]), [np.array(2.0), np.array(3.0), a, b]
    yield Case(call, inputs, lambda *_: [about(2 * a @ b + 3 * c, FLOAT64, 8, 100)], initial=c)


def bad_gemms(name):
    one, x = ones(1), ones(2, 2)
    for why, integers, last, shown in (
        ("too few matrices", [0, 0, *[2] * 6, 7], x, 7),
        ("no such code", [7, 0, *[2] * 6, 1], x, 7),
        ("another shape", [0, 0, *[2] * 6, 1], ones(2, 7), 7),
        ("another dtype", [0, 0, *[2] * 6, 1], x.astype(FLOAT64), "float64"),
    ):
        yield BadCall(why, op(name, i=integers), [one, one, x, last], [x], [shown])


def traces(name, rng, dtype, shape):
    def reference(x):
        diagonals = np.diagonal(roomy(x), 0, -2, -1)
        return [about(diagonals.sum(-1, diagonals.dtype), x.dtype, 6, abs(diagonals).sum(-1))]

    yield Case(op(name), [draw(rng, at_least(2, shape), dtype)], reference)


def crosses(name, rng, dtype, shape):
    def reference(x, y):
        terms = [np.roll(roomy(x), -step, -1) * np.roll(roomy(y), step, -1) for step in (1, -1)]
        return [about(terms[0] - terms[1], x.dtype, 2, abs(terms[0]) + abs(terms[1]))]

    yield Case(op(name), list(draw(rng, (2, *shape[:-1], 3), dtype)), reference)


RECORDS = [
    Member("tensormmul", contractions, bad_contractions),
    GradientMember("tensormmul_bp", contractions, bad_contractions, FLOATS, slopes=contraction_slopes),
    Member("batched_gemm", gemm_calls, bad_gemms, FLOATS, hard=hard_gemms),
    Member("trace", traces, lambda name: [BadCall("a vector", op(name), [ones(7)], [ones()], [7])]),
    Member("cross", crosses, lambda name: [BadCall("not 3 long", op(name), [ones(7), ones(7)], [ones(7)], [7])]),
]
