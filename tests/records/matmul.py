"""The matrix product and its gradient."""

import itertools

import numpy as np

from .dtypes import (
    BFLOAT16,
    BOOL,
    FLOAT32,
    FLOAT64,
    FLOATS,
    INT8,
    INT32,
    MIXED_PAIRS,
    NUMBERS,
    UINT64,
    computed_in,
    promote,
)
from .expected import exactly, summation_ulps, within
from .model import BadCall, Case, Gradient, Record, ones, op
from .values import draw, edge_rows, edges

# Either side of the register tiles of each CPU level.
TILE_EDGES = (1, 2, 3, 5, 6, 7, 8, 9, 11, 12, 13, 14, 15, 16, 17, 23, 25, 31, 32, 33, 47, 48, 49, 63, 64, 65)
# (m, k, n): across cache blocks in each direction, deep, skinny, outer and matrix-vector products.
LARGE = (
    (257, 513, 131),
    (1031, 67, 97),
    (19, 70, 4201),
    (4201, 33, 19),
    (37, 3001, 43),
    (1, 4099, 1),
    (1, 1025, 517),
    (517, 1025, 1),
    (2, 777, 1003),
    (1003, 777, 3),
    (5000, 3, 3),
    (3, 5000, 3),
    (301, 1, 303),
)
SHAPES = (
    ((5,), (5,)),
    ((5,), (5, 3)),
    ((4, 5), (5,)),
    ((3, 4, 5), (3, 5, 2)),
    ((2, 3, 4, 5), (2, 3, 5, 6)),
    ((3, 4, 5), (5, 2)),
    ((4, 5), (3, 5, 2)),
    ((2, 1, 4, 5), (3, 5, 2)),
    ((3, 4, 5), (5,)),
)


def transposed(matrix, flag):
    return np.swapaxes(matrix, -1, -2) if flag and matrix.ndim > 1 else matrix


def product(x, y, flags=(), alpha=1, beta=0, initial=None):
    """`x`, `y` and `initial` are given as multiplied; those that `flags` name are stored transposed."""
    flip_x, flip_y, flip_z = (*flags, 0, 0, 0)[:3]
    dtype = promote(x.dtype, y.dtype)

    def reference(x, y):
        wide = FLOAT64 if dtype in FLOATS else UINT64
        a, b = transposed(x, flip_x).astype(wide), transposed(y, flip_y).astype(wide)
        scaled = np.array(alpha).astype(wide) * transposed(a @ b, flip_z)
        added = np.array(beta).astype(wide) * transposed(initial, flip_z).astype(wide) if beta else wide.type(0)
        if dtype not in FLOATS:
            return [exactly(scaled + added, dtype)]
        terms = abs(alpha) * transposed(abs(a) @ abs(b), flip_z) + abs(added)
        return [within(scaled + added, dtype, summation_ulps(a.shape[-1]), computed_in(dtype), terms)]

    call = op("matmul", i=flags, t=() if (alpha, beta) == (1, 0) else (alpha, beta))
    stored = [transposed(x, flip_x).copy(), transposed(y, flip_y).copy()]
    return Case(call, stored, reference, initial=None if initial is None else transposed(initial, flip_z))


def operands(rng, dtype, m, k, n):
    return draw(rng, (m, k), dtype), draw(rng, (k, n), dtype)


class Matmul(Record):
    name = "matmul"
    custom = ("matmul",)
    dtypes = NUMBERS

    def cases(self, rng, dtype, shape):
        shape = shape or (1,)
        batch, k = shape[:-2], shape[-1]
        x = draw(rng, shape, dtype)
        # A square second operand gives the output the first one's shape, so that the two can alias.
        for y_shape in ((*batch, k, k if k < 100 else 19), (k,)):
            yield product(x, draw(rng, y_shape, dtype))
        yield product(x, draw(rng, (*batch, k, 3), dtype), (1, 1) if len(shape) > 1 else (0, 1))

    def samples(self, rng, dtype):
        for x_shape, y_shape in SHAPES:
            yield product(draw(rng, x_shape, dtype), draw(rng, y_shape, dtype))
        yield product(draw(rng, (3, 4, 5), dtype), draw(rng, (3, 5, 2), dtype), (1, 1, 1))
        alpha, beta = (-0.75, 1.5) if dtype in FLOATS else (3, 2)
        for flags in itertools.product((0, 1), repeat=3):
            x, y = operands(rng, dtype, 7, 9, 19)
            yield product(x, y, flags)
            yield product(x, y, flags, alpha)
            yield product(x, y, flags, alpha, beta, draw(rng, (7, 19), dtype))
        yield product(*operands(rng, dtype, 3, 0, 4), (), 1, beta, draw(rng, (3, 4), dtype))

    def edge_cases(self, rng, dtype):
        rows = edge_rows(rng, dtype, extremes=False)
        yield product(rows, draw(rng, (rows.shape[1], 5), dtype))
        yield product(draw(rng, (5, rows.shape[1]), dtype), rows.T)
        # With a beta of 0 the output is not read, whatever it holds.
        yield product(*operands(rng, dtype, 7, 9, 19), (), 2, 0, np.full((7, 19), edges(dtype)[0]))

    def mixed_cases(self, rng):
        for first, second in MIXED_PAIRS:
            if BOOL not in (first, second):
                yield product(draw(rng, (7, 9), first), draw(rng, (9, 19), second))

    def hard_cases(self, rng):
        for dtype in (FLOAT32, FLOAT64):
            for m, k, n in [*rng.choice(TILE_EDGES, (150, 3)), *LARGE]:
                flags = tuple(rng.integers(0, 2, 2).tolist())
                x, y = operands(rng, dtype, m, k, n)
                yield product(x, y, flags)
                yield product(x, y, flags[::-1], 0.5, -2, draw(rng, (m, n), dtype))
            for m, k, n in ((2, 4096, 64), (16, 9001, 17)):
                yield product(*operands(rng, dtype, m, k, n), (1, 0), 0.5)
            yield product(draw(rng, (301, 9, 7), dtype), draw(rng, (301, 7, 11), dtype))
            yield product(draw(rng, (3, 1, 3, 3), dtype), draw(rng, (1, 1031, 3, 2), dtype))
            x, y = operands(rng, dtype, 5003, 3, 3)
            yield product(x, y, (1, 0), 0.5, -2, draw(rng, (5003, 3), dtype))
        for dtype in (BFLOAT16, INT32, INT8):
            yield product(*operands(rng, dtype, 37, 1201, 43))

    def bad_calls(self):
        yield BadCall("inner lengths differ", op("matmul"), [ones(3, 5), ones(7, 2)], [ones(3, 2)], [7])
        yield BadCall("they differ once transposed", op("matmul", i=[1]), [ones(7, 5), ones(5, 2)], [ones(5, 2)], [7])
        yield BadCall("vector lengths differ", op("matmul"), [ones(5), ones(7)], [ones()], [7])
        yield BadCall("batches differ", op("matmul"), [ones(2, 3, 5), ones(7, 5, 2)], [ones(2, 3, 2)], [7])
        yield BadCall("a scalar", op("matmul"), [ones(), ones(5)], [ones(5)], ["[]", "rank 0", "scalar"])
        truths = ones(2, 2, dtype=BOOL)
        yield BadCall("bool", op("matmul"), [truths, truths], [truths], ["bool"])


def product_gradient(x, y, dz, flags=(), alpha=1):
    """The arrays are given as multiplied; those that `flags` name are stored transposed."""
    flips = (*flags, 0, 0, 0)[:3]

    def slopes(x, y, dz):
        """Each is a sum of products, over the letters that it lacks. `...` is the batch."""
        a, b = np.atleast_2d(x), y[:, None] if y.ndim == 1 else y
        shape = (a @ b).shape
        dc = np.broadcast_to(dz, shape) if dz.ndim == 0 else dz.reshape(shape)
        for like, full in ((x, np.einsum("...mn,...kn->...mk", dc, b)), (y, np.einsum("...mk,...mn->...kn", a, dc))):
            own = (1,) * full.ndim + like.shape[:-2]
            batch = tuple(axis for axis in range(full.ndim - 2) if own[axis - full.ndim + 2] == 1)
            yield full.sum(batch).reshape(like.shape)

    def reference(*stored):
        wide = [transposed(array, flip).astype(np.longdouble) for array, flip in zip(stored, flips, strict=True)]
        ulps = summation_ulps(max(array.size for array in stored))
        return [
            within(
                transposed(alpha * slope, flip),
                like.dtype,
                ulps,
                computed_in(like.dtype),
                transposed(alpha * size, flip),
            )
            for like, flip, slope, size in zip(stored, flips, slopes(*wide), slopes(*map(np.abs, wide)), strict=False)
        ]

    stored = [transposed(array, flip).copy() for array, flip in zip((x, y, dz), flips, strict=True)]
    return Case(op("matmul_bp", i=flags, t=() if alpha == 1 else [alpha]), stored, reference)


def gradient_operands(rng, dtype, x_shape, y_shape):
    z_shape = (np.zeros(x_shape) @ np.zeros(y_shape)).shape
    return [draw(rng, shape, dtype) for shape in (x_shape, y_shape, z_shape)]


class MatmulGradient(Record):
    name = "matmul_bp"
    custom = ("matmul_bp",)
    dtypes = FLOATS

    def cases(self, rng, dtype, shape):
        shape = shape or (1,)
        for y_shape in ((*shape[:-2], shape[-1], 3), (shape[-1], 5)):
            yield product_gradient(*gradient_operands(rng, dtype, shape, y_shape))

    def samples(self, rng, dtype):
        yield from (product_gradient(*gradient_operands(rng, dtype, *shapes)) for shapes in SHAPES)
        x, y, dz = gradient_operands(rng, dtype, (7, 9), (9, 19))
        yield from (product_gradient(x, y, dz, flags, -0.75) for flags in itertools.product((0, 1), repeat=3))
        # SameDiff passes a scalar when the product is itself the loss.
        yield product_gradient(x, y, draw(rng, (), dtype))

    def edge_cases(self, rng, dtype):
        rows = edge_rows(rng, dtype, extremes=False)
        yield product_gradient(rows, *gradient_operands(rng, dtype, rows.shape, (rows.shape[1], 5))[1:])

    def mixed_cases(self, rng):
        x, y, dz = gradient_operands(rng, FLOAT32, (2, 7, 9), (9, 19))
        yield product_gradient(x, y.astype(FLOAT64), dz.astype(BFLOAT16))

    def gradients(self, rng):
        for shapes, flags in itertools.product(SHAPES, ((0, 0, 0), (1, 0, 1), (0, 1, 1), (1, 1, 0))):
            data = [transposed(rng.normal(size=shape), flip) for shape, flip in zip(shapes, flags, strict=False)]
            yield Gradient(op("matmul", i=flags, t=[1.5]), op("matmul_bp", i=flags, t=[1.5]), data)

    def bad_calls(self):
        x, y = ones(3, 5), ones(5, 2)
        yield BadCall("inner lengths differ", op("matmul_bp"), [x, ones(7, 2), ones(3, 2)], [x, ones(7, 2)], [7])
        yield BadCall("dz has another shape", op("matmul_bp"), [x, y, ones(3, 7)], [x, y], [7])
        yield BadCall("integers", op("matmul_bp"), [x.astype(INT32), y, ones(3, 2)], [x, y], ["int32"])


RECORDS = [Matmul(), MatmulGradient()]
