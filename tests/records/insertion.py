"""Channels interleaved, and parts written into an array."""

import numpy as np

from .dtypes import ALL, FLOAT32
from .expected import exactly
from .family import Member, at_least, at_size
from .model import BadCall, Case, ones, op
from .values import draw


def shuffles(name, rng, dtype, shape):
    for axis, groups in ((0, 3), (-1, 2)):
        lengths = list(at_least(1, shape))
        lengths[axis] *= groups
        order = np.arange(lengths[axis]).reshape(groups, lengths[axis] // groups).T.ravel()

        def reference(x, order=order, axis=axis):
            return [exactly(x.take(order, axis), x.dtype)]

        yield Case(op(name, i=[groups, axis]), [draw(rng, tuple(lengths), dtype)], reference)


def bad_shuffles(name):
    for arguments, offending in (([7], 7), ([0], 0), ([2, 7], 7)):
        yield BadCall("no such groups", op(name, i=arguments), [ones(2, 4)], [ones(2, 4)], [offending])


def insertions(name, rng, dtype, shape):
    shape = at_least(1, shape)
    for count, axis in ((1, 0), (2, len(shape) - 1), (0, 0)):
        repeats = [count if at == axis else 1 for at in range(len(shape))]
        sizes = [(length + 1) // 2 if times == 1 else length // 2 for length, times in zip(shape, repeats, strict=True)]
        spans = np.multiply(sizes, repeats)
        starts = rng.integers(shape - spans + 1)

        def reference(x, part, repeats=repeats, starts=starts, spans=spans):
            z = x.copy()
            z[tuple(map(slice, starts, starts + spans))] = np.tile(part, repeats)
            return [exactly(z, x.dtype)]

        data = [draw(rng, shape, dtype), draw(rng, tuple(sizes), dtype)]
        yield Case(op(name, i=[count, axis, *starts.tolist()]), data, reference)


def bad_insertions(name):
    for arguments, offending in (([7, 0, 0], 14), ([1, 0, 7], 7), ([1, 0, -7], -7), ([1, 7, 0], 7), ([1, 0, 0, 7], 7)):
        yield BadCall("no such place", op(name, i=arguments), [ones(8), ones(2)], [ones(8)], [offending])


RECORDS = [
    Member("channel_shuffle", shuffles, bad_shuffles, ALL, hard=at_size(shuffles, FLOAT32, 7, 33, 129)),
    Member("insert_tensor", insertions, bad_insertions, ALL),
]
