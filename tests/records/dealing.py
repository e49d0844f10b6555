"""Rows dealt out and brought together, permutations, sparse arrays and set differences."""

import math

import numpy as np

from driver.shape_info import STRING

from .dtypes import FLOAT32, INT32, INT64, NUMBERS
from .expected import exactly
from .family import Member, at_least
from .model import BadCall, Case, ones, op
from .unique import keys_of
from .values import draw, edges

PARTS = 3


def partitions(name, rng, dtype, shape):
    x = draw(rng, at_least(1, shape), dtype)
    for depth in sorted({1, x.ndim}):
        ids = np.resize(rng.permutation(PARTS).astype(INT32), x.shape[:depth])
        parts = [x[ids == part] for part in range(PARTS)]
        if name == "dynamic_partition":
            yield Case(
                op(name, i=[PARTS]), [x], lambda x, i=ids: [exactly(x[i == p], dtype) for p in range(PARTS)], [ids]
            )
        else:
            yield Case(op(name, i=[PARTS]), [x], lambda _, i=ids: [exactly(x, dtype), exactly(i, INT32)], [ids, *parts])


def bad_partitions(name):
    def bad(why, ids, shown, count=1, part=2):
        inputs = [ones(2), np.array(ids), *([ones(part)] if name.endswith("_bp") else [])]
        return BadCall(why, op(name, i=[count]), inputs, [ones(2), np.array([5, 5])], [shown])

    yield from (bad("no such partition", [0, wrong], wrong) for wrong in (7, -1))
    yield bad("too many ids", [0] * 7, 7)
    yield bad("no partitions", [0, 0], -7, -7)
    if name.endswith("_bp"):
        yield bad("a gradient of another shape", [0, 0], 7, part=7)


def stitched(indices, parts):
    def reference():
        row = parts[0].shape[indices[0].ndim :]
        result = np.zeros((max(each.max(initial=-1) for each in indices) + 1, *row), parts[0].dtype)
        for own, part in zip(indices, parts, strict=True):
            for place in np.ndindex(own.shape):
                result[own[place]] = part[place]
        return [exactly(result, result.dtype)]

    return Case(op("dynamic_stitch"), [], reference, [*indices, *parts])


def stitches(_, rng, dtype, shape):
    length, *row = at_least(1, shape)
    order = rng.permutation(length + 2).astype(INT32)
    indices = [order[:length], order[length:].reshape(2, 1)]
    yield stitched(indices, [draw(rng, (*each.shape, *row), dtype) for each in indices])


def gaps_and_repeats(_, rng):
    yield stitched([np.array([4, 0, 4]), np.array(0)], [draw(rng, shape, FLOAT32) for shape in ((3, 2), (2,))])


def bad_stitches(name):
    ids, z = np.array([0, 1]), ones(2)
    yield BadCall("an odd number of inputs", op(name), [ids, z, z], [z], [3])
    yield BadCall("a negative index", op(name), [np.array([-7, 1]), z], [z], [-7])
    yield BadCall("too many rows", op(name), [ids, ones(7)], [z], [7])
    yield BadCall("rows of two shapes", op(name), [ids, ids, z, ones(2, 7)], [z], [7])


def inversions(name, rng, dtype, shape):
    x = rng.permutation(min(math.prod(shape), 100))
    yield Case(op(name), [], lambda: [exactly(np.argsort(x), dtype)], [x.astype(dtype)])


def bad_inversions(name):
    for x, shown in (([0, 7, 1], 7), ([0, -1, 1], -1), ([0, 2, 2], "lacks 1"), ([0, 1.5, 2], 1.5)):
        yield BadCall("no permutation", op(name), [np.array(x)], [ones(3)], [shown])


def densified(rng, shape, values, default):
    places = rng.permutation(math.prod(shape))[: len(values)]
    coordinates = np.array(np.unravel_index(places, shape), INT64).T.ravel()

    def reference():
        result = np.full(shape, ("" if values.dtype == STRING else 0) if default is None else default, values.dtype)
        result.flat[places] = values
        return [exactly(result, values.dtype)]

    inputs = [coordinates, np.array(shape, INT64), values, *([] if default is None else [default])]
    return Case(op("compat_sparse_to_dense"), [], reference, inputs)


def densifications(_, rng, dtype, shape):
    shape = at_least(1, shape)
    yield densified(rng, shape, draw(rng, (math.prod(shape) // 2,), dtype), draw(rng, (), dtype))


def other_densifications(_, rng):
    yield densified(rng, (3, 2), draw(rng, (2,), FLOAT32), None)
    for default in (None, np.array("none", STRING)):
        yield densified(rng, (3, 2), np.array(["one", "", "three"], STRING), default)


def bad_densifications(name):
    for why, indices, shown in (("out of range", [0, 7], 7), ("too many coordinates", [0] * 7, 7)):
        yield BadCall(why, op(name), [np.array(indices), np.array([2, 2]), ones(1), ones()], [ones(2, 2) * 3], [shown])


def difference(x, y):
    def reference(x, y):
        known = set(keys_of(y))
        positions = [position for position, key in enumerate(keys_of(x)) if key not in known]
        return [exactly(x[positions], x.dtype), exactly(positions, INT64)]

    return Case(op("listdiff"), [x, y], reference)


def differences(_, rng, dtype, shape):
    yield difference(draw(rng, (math.prod(shape),), dtype), draw(rng, (9,), dtype))


def difference_edges(_, rng, dtype):
    yield difference(edges(dtype), edges(dtype)[::3].copy())


def bad_differences(name):
    yield BadCall("two dtypes", op(name), [ones(2), np.zeros(2)], [ones(2), ones(2, dtype=INT64)], ["float64"])


RECORDS = [
    *(Member(name, partitions, bad_partitions) for name in ("dynamic_partition", "dynamic_partition_bp")),
    Member("dynamic_stitch", stitches, bad_stitches, hard=gaps_and_repeats),
    Member("invert_permutation", inversions, bad_inversions),
    Member("compat_sparse_to_dense", densifications, bad_densifications, NUMBERS, hard=other_densifications),
    Member("listdiff", differences, bad_differences, edges=difference_edges),
]
