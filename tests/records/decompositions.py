"""Decompositions and solvers, on matrices whose answers are well determined.

The matrices go in as parameters, since rearranging one would spoil it. Where a vector's sign is open, the bounds take
in both signs; test_decompositions.py checks that the factors multiply back.
"""

import math
from dataclasses import replace

import numpy as np

from .dtypes import FLOAT32, FLOAT64, FLOATS, INT32, INT64, convert
from .expected import exactly, within
from .family import Member, at_least
from .model import BadCall, Case, ones, op

LONGEST_SAMPLE = 9
SINGULAR = np.arange(1.0, 10).reshape(3, 3)


def near(values, dtype, *, either_sign=False):
    """All compute in float64, and round once."""
    bounds = within(abs(values) if either_sign else values, dtype, 1e5, FLOAT64, np.abs(values).max(initial=1))
    return replace(bounds, low=-bounds.high) if either_sign else bounds


def transposed(a):
    return a.swapaxes(-1, -2)


def with_spectrum(rng, shape, *, symmetric=False):
    """Singular values, or eigenvalues, spread from 1 to 3."""
    *batch, rows, cols = shape
    steps = min(rows, cols)
    u, v = (np.linalg.qr(rng.normal(size=(*batch, length, steps)))[0] for length in (rows, cols))
    a = u * np.linspace(1, 3, steps) @ transposed(u if symmetric else v)
    return (a + transposed(a)) / 2 if symmetric else a


def plain_lu(a):
    a, order = a.copy(), np.arange(len(a))
    for step in range(min(a.shape)):
        swap = [step, step + np.argmax(abs(a[step:, step]))]
        a[swap], order[swap] = a[swap[::-1]], order[swap[::-1]]
        a[step + 1 :, step] /= a[step, step]
        a[step + 1 :, step + 1 :] -= np.outer(a[step + 1 :, step], a[step, step + 1 :])
    return a, order


def lu(a, dtype, index_dtype=INT32):
    pairs = [plain_lu(each) for each in a.reshape(math.prod(a.shape[:-2]), *a.shape[-2:])]
    factors, orders = (np.array([pair[side] for pair in pairs]) for side in (0, 1))
    return [near(factors.reshape(a.shape), dtype), exactly(orders.reshape(a.shape[:-1]), index_dtype)]


def loose_beyond(steps, vectors, dtype):
    """The vectors that only complete a basis can be any."""
    return near(np.where(np.arange(vectors.shape[-1]) < steps, vectors, 1), dtype, either_sign=True)


def qr(a, dtype, full):
    q, r = np.linalg.qr(a, "complete" if full else "reduced")
    return [loose_beyond(min(a.shape[-2:]), q, dtype), near(r, dtype, either_sign=True)]


def svd(a, dtype, full, vectors):
    u, s, vh = np.linalg.svd(a, full)
    return [near(s, dtype), *(loose_beyond(s.shape[-1], each, dtype) for each in (u, transposed(vh)) if vectors)]


def eig(a, dtype):
    """The order of the eigenvalues is open too, so these are only bounds on sizes."""
    radius = abs(np.linalg.eigvals(a)).max(initial=0)
    return [
        near(np.full((*each, 2), size), dtype, either_sign=True)
        for each, size in ((a.shape[:-1], radius), (a.shape, 1.0))
    ]


def eigh(a, dtype, lower):
    values, vectors = np.linalg.eigh(a, "L" if lower else "U")
    return [near(values, dtype), near(vectors, dtype, either_sign=True)]


def sqrtm(a):
    values, vectors = np.linalg.eig(a)
    return (vectors * np.sqrt(values + 0j)[..., None, :] @ np.linalg.inv(vectors)).real


def least_squares(a, b, damping):
    if not damping:
        return np.linalg.pinv(a) @ b
    return np.linalg.solve(transposed(a) @ a + damping * np.eye(a.shape[-1]), transposed(a) @ b)


def triangle(a, lower, adjoint):
    a = np.tril(a) if lower else np.triu(a)
    return transposed(a) if adjoint else a


def variants(name, rng, shape):
    """Each way to call the op: arguments, operands, and a function of those and the dtype."""
    square = (*shape[:-1], shape[-2])
    any_shape, general, definite = (
        with_spectrum(rng, shape),
        with_spectrum(rng, square),
        with_spectrum(rng, square, symmetric=True),
    )
    dominant, b = general / 4 + 2 * np.eye(shape[-2]), rng.normal(size=(*shape[:-1], 2))

    def one(function, /, *operands, **arguments):
        return arguments, operands, lambda *arrays: [near(function(*arrays[:-1]), arrays[-1])]

    match name:
        case "lu":
            yield {}, [general], lu
            yield {"i": [10]}, [any_shape], lambda *each: lu(*each, INT64)
        case "matrix_determinant":
            yield one(np.linalg.det, general)
        case "log_matrix_determinant" | "logdet":
            yield one(lambda a: np.linalg.slogdet(a)[1], definite if name == "logdet" else general)
        case "slogdet":
            yield {}, [general], lambda a, dtype: [near(each, dtype) for each in np.linalg.slogdet(a)]
        case "matrix_inverse":
            yield one(np.linalg.inv, general)
        case "cholesky":
            yield one(np.linalg.cholesky, definite)
        case "sqrtm":
            yield from (one(sqrtm, a) for a in (dominant, definite))
        case "solve":
            yield one(np.linalg.solve, general, b)
            yield one(lambda a, b: np.linalg.solve(transposed(a), b), general, b, b=[True])
        case "triangular_solve":
            for flags in ((True, False), (True, True), (False, False), (False, True)):
                yield one(lambda a, b, flags=flags: np.linalg.solve(triangle(a, *flags), b), dominant, b, b=flags)
        case "lstsq" | "solve_ls":
            for damping, fast in ((0, True), (0.5, True), (0.5, False)):
                yield one(lambda a, b, d=damping * fast: least_squares(a, b, d), any_shape, b, t=[damping], b=[fast])
        case "qr":
            yield from (
                ({"b": [full]}, [any_shape], lambda *each, full=full: qr(*each, full)) for full in (False, True)
            )
        case "svd":
            for flags in ((0, 0), (0, 1), (1, 1)):
                yield {"i": [*flags, 16]}, [any_shape], lambda *each, flags=flags: svd(*each, *flags)
        case "eig":
            yield {}, [general], eig
        case "eigh":
            for lower in (True, False):
                yield {"b": [lower]}, [triangle(definite, lower, False)], lambda *each, lower=lower: eigh(*each, lower)


def sized_calls(name, rng, dtype, shape):
    for arguments, operands, function in variants(name, rng, shape):
        inputs = [convert(each, dtype) for each in operands]
        yield Case(
            op(name, **arguments), [], lambda f=function, i=inputs: f(*(x.astype(FLOAT64) for x in i), dtype), inputs
        )


def calls(name, rng, dtype, shape):
    *batch, rows, cols = at_least(2, shape)
    return sized_calls(name, rng, dtype, (*batch, min(rows, LONGEST_SAMPLE), min(cols, LONGEST_SAMPLE)))


def tall_calls(name, rng, dtype):
    return sized_calls(name, rng, dtype, (5, 3))


def hard_calls(name, rng):
    """Either side of the size where blocking starts, and a batch of several groups."""
    for dtype, shape in ((FLOAT64, (70, 67)), (FLOAT64, (17, 33)), (FLOAT32, (300, 4, 4))):
        yield from sized_calls(name, rng, dtype, shape)


def bad_calls(name):
    call = op(name, i=[0, 0, 16] if name == "svd" else [])
    sides = [ones(3, 2)] if name in ("solve", "triangular_solve", "lstsq", "solve_ls") else []
    outputs = [ones() if name == "logdet" else ones(3, 2 if sides else 3)]
    yield BadCall("a vector", call, [ones(7), *sides], outputs, [7])
    if sides:
        yield BadCall("sides of another height", call, [ones(3, 3), ones(7, 2)], outputs, [7])
    if name not in ("lu", "qr", "svd", "lstsq", "solve_ls"):
        yield BadCall("not square", call, [ones(3, 7), *sides], outputs, [7])
    if name in ("solve", "matrix_inverse", "triangular_solve"):
        yield BadCall("a zero pivot", call, [np.diag([1.0, 0, 1]), *sides], outputs, ["singular"])
    if name in ("solve", "matrix_inverse"):
        yield BadCall("a pivot of rounding error", call, [SINGULAR, *sides], outputs, ["singular"])
    if name in ("cholesky", "logdet"):
        yield from (
            BadCall("indefinite", call, [np.diag([1, x, 1])], outputs, ["definite"]) for x in (-1.0, 0.0, np.nan)
        )
    if name == "sqrtm":
        yield from (BadCall("no root", call, [a], outputs, ["root"]) for a in (-np.eye(3), np.eye(3, k=1), SINGULAR))
    if name == "lstsq":
        yield BadCall("a negative regularizer", op(name, t=[-7]), [ones(3, 3), *sides], outputs, [-7])
    if name == "lu":
        yield BadCall("a permutation of floats", op(name, i=[5]), [ones(3, 3)], outputs, ["float32"])


NAMES = """lu matrix_determinant log_matrix_determinant logdet matrix_inverse cholesky sqrtm solve triangular_solve
    lstsq solve_ls qr svd eig eigh slogdet"""

RECORDS = [Member(name, calls, bad_calls, FLOATS, tall_calls, hard=hard_calls) for name in NAMES.split()]
