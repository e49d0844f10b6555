"""The steps of t-SNE, and points against boxes."""

import math

import numpy as np

from .dtypes import BOOL, FLOAT32, FLOATS, INT32
from .expected import exactly
from .family import Member, about
from .model import BadCall, Case, ones, op
from .real import real
from .values import POSITIVE, draw


def pattern(rng, count):
    """The rows' starts, and the row and column of each entry."""
    rows, columns = np.nonzero(rng.random((count, count)) < 0.4)
    order = np.lexsort((rng.random(len(rows)), rows))
    return np.searchsorted(rows, np.arange(count + 1)).astype(INT32), rows, columns[order].astype(INT32)


def forces(name, rng, dtype, shape):
    count, width = (*shape, 3, 2)[:2]
    starts, rows, columns = pattern(rng, count)
    similarities, points = draw(rng, rows.shape, dtype, POSITIVE), draw(rng, (count, width), dtype)

    def reference():
        total = np.zeros(points.shape)
        for row, column, similarity in zip(rows, columns, similarities.astype(float), strict=True):
            gap = points[row].astype(float) - points[column].astype(float)
            total[row] += similarity * gap / (1 + gap @ gap)
        return [about(total, dtype, 8, 10)]

    yield Case(op(name, i=[count]), [], reference, [starts, columns, similarities, points])


def threaded_forces(name, rng):
    return forces(name, rng, FLOAT32, (200, 3))


def symmetrised(name, rng, dtype, shape):
    count = (*shape, 4)[0]
    starts, rows, columns = pattern(rng, count)
    similarities = draw(rng, rows.shape, dtype, POSITIVE)

    def reference():
        means = [{} for _ in range(count)]
        for row, column, similarity in zip(rows, columns, similarities.astype(float), strict=True):
            if row <= column or row not in columns[rows == column]:
                mirror = similarities[(rows == column) & (columns == row)].astype(float).sum()
                means[row][column] = means[column][row] = (similarity + mirror) / 2
        return [
            exactly([np.cumsum([0, *map(len, means)])], INT32),
            exactly([[column for row in means for column in row]], INT32),
            about([[mean for row in means for mean in row.values()]], dtype),
        ]

    yield Case(op(name, i=[count]), [], reference, [starts, columns, similarities])


def star(name, rng):
    """Every point names the first, which names them all. Searching its row for each would take quadratic time."""
    count = 200_000
    starts = np.array([0, *range(count, 2 * count + 1)], INT32)
    columns = np.concatenate([np.arange(1, count + 1), np.zeros(count)]).astype(INT32)
    there, back = rng.integers(1, 99, (2, count))

    def reference():
        return [exactly([starts], INT32), exactly([columns], INT32), exactly([np.tile(there + back, 2) / 2], FLOAT32)]

    yield Case(op(name), [], reference, [starts, columns, np.concatenate([there, back]).astype(FLOAT32)])


def pattern_refusals(name):
    def bad(why, count, starts, columns):
        inputs = [np.array(starts, INT32), np.array(columns, INT32), ones(2), ones(2, 2)]
        if name == "barnes_edge_forces":
            return BadCall(why, op(name, i=[count]), inputs, [ones(2, 2)], [7])
        return BadCall(
            why, op(name, i=[count]), inputs[:3], [ones(1, 3, dtype=INT32), ones(1, 2, dtype=INT32), ones(1, 2)], [7]
        )

    yield bad("too many rows", 7, [0, 1, 2], [1, 0])
    yield bad("a row beyond the entries", 2, [0, 1, 7], [1, 0])
    yield bad("no such column", 2, [0, 1, 2], [1, 7])


def symmetrising_refusals(name):
    yield from pattern_refusals(name)
    inputs = [np.array([0, *[77] * 78], np.int8), np.arange(1, 78), ones(77)]
    outputs = [ones(1, 79, dtype=np.int8), ones(1, 154, dtype=np.int8), ones(1, 154)]
    yield BadCall("more entries than the starts' dtype holds", op(name), inputs, outputs, [154])


def three(rng, dtype, shape):
    return [draw(rng, shape, dtype) for _ in range(3)]


def gains(name, rng, dtype, shape):
    def formula(gain, gradient, step):
        return [(np.maximum(np.where(np.sign(gradient) == np.sign(step), gain * 0.8, gain + 0.2), 0.01), 1)]

    yield real(op(name), three(rng, dtype, shape), formula)


def distances(name, rng, dtype, shape):
    def formula(point, lowest, highest):
        return [np.sqrt((np.maximum(np.maximum(lowest - point, point - highest), 0) ** 2).sum())]

    point, *corners = three(rng, dtype, shape)
    yield real(op(name), [point, np.asarray(np.minimum(*corners)), np.asarray(np.maximum(*corners))], formula, 8)


def containments(name, rng, dtype, shape):
    def case(count, width):
        def reference(*arrays):
            centre, width, point = (array.astype(float).ravel()[:count] for array in arrays)
            return [exactly((abs(point - centre) <= width).all(), BOOL)]

        centre, point = (draw(rng, shape, INT32).astype(FLOAT32).astype(dtype) for _ in range(2))
        return Case(op(name, i=[count]), [centre, np.full(shape, width, dtype), point], reference)

    return [case(count, width) for count in (math.prod(shape), min(math.prod(shape), 1)) for width in (15, 40)]


def unlike_lengths(name):
    z = {"barnes_gains": ones(9), "knn_mindistance": ones(), "cell_contains": ones(dtype=BOOL)}[name]
    yield BadCall("a short input", op(name, i=[9]), [ones(9), ones(7), ones(9)], [z], [7])


RECORDS = [
    Member("barnes_edge_forces", forces, pattern_refusals, FLOATS, hard=threaded_forces),
    Member("barnes_symmetrized", symmetrised, symmetrising_refusals, FLOATS, hard=star),
    Member("barnes_gains", gains, unlike_lengths, FLOATS),
    Member("knn_mindistance", distances, unlike_lengths, FLOATS),
    Member("cell_contains", containments, unlike_lengths, FLOATS),
]
