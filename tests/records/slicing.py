"""Slices and their gradients, against NumPy's indexing."""

import itertools
from operator import itemgetter

import numpy as np

from .dtypes import FLOAT64, INT32
from .model import ones
from .moving import Moving, ints, scattered


def middle(x):
    return [length // 3 for length in x.shape], [length - length // 2 for length in x.shape]


def window(starts, sizes):
    return itemgetter(tuple(slice(at, None if size < 0 else at + size) for at, size in zip(starts, sizes, strict=True)))


class Slice(Moving):
    name = "slice"

    def calls(self, x, fresh):
        starts, sizes = middle(x)
        yield self.case(x, window(starts, sizes), i=starts + sizes)

    def forms(self, fresh):
        yield self.case(fresh(3, 4), window([1, 2], [-1, 1]), ints([1, 2], INT32), ints([-1, 1], INT32))
        yield self.case(fresh(3, 4), window([3, 0], [0, -1]), i=[3, 0, 0, -1])

    def bad_calls(self):
        for start, size, offending in ((-1, 1, -1), (7, 0, 7), (2, 5, 5), (0, -2, -2), (1, 2**63 - 1, 2**63 - 1)):
            yield self.bad("outside the axis", offending, ones(2, 6), i=[0, start, 2, size])
        yield self.bad("too few arguments", 3, ones(2, 3), i=[0, 0, 2])
        yield self.bad("too few starts", 7, ones(2, 3), ints([7]), ints([2, 3]))


class SliceGradient(Moving):
    name = "slice_bp"

    def calls(self, x, fresh):
        starts, sizes = middle(x)
        yield self.case([x, fresh(*sizes)], lambda *data: scattered(window(starts, sizes), *data), i=starts + sizes)

    def forms(self, fresh):
        bounds, gradient = (ints([1, 2]), ints([-1, 1])), fresh(2, 1)
        yield self.case(
            fresh(3, 4), lambda x: scattered(window(*bounds), x, gradient), *bounds, gradient, inferred=False
        )

    def gradients(self, rng):
        yield self.gradient(rng, [(3, 4)], i=[1, 1, 2, -1])

    def bad_calls(self):
        yield self.bad("wrong gradient", 7, ones(2, 3), ones(7), i=[0, 0, 1, 3])


def encoded(index):
    """The five masks, and the begins, ends and steps."""

    def mask(test):
        return sum(1 << bit for bit, entry in enumerate(index) if test(entry))

    def bounds(entry):
        if isinstance(entry, slice):
            return entry.start or 0, entry.stop or 0, entry.step or 1
        return (entry, entry + 1, 1) if isinstance(entry, int) else (0, 0, 1)

    tests = (
        lambda entry: isinstance(entry, slice) and entry.start is None,
        lambda entry: entry is Ellipsis,
        lambda entry: isinstance(entry, slice) and entry.stop is None,
        lambda entry: entry is None,
        lambda entry: isinstance(entry, int),
    )
    return list(map(mask, tests)), list(zip(*map(bounds, index), strict=True))


def listed(index):
    masks, bounds = encoded(index)
    return [*masks, *itertools.chain(*bounds)]


def indices_for(x):
    return np.s_[..., None] if x.ndim == 0 else np.s_[..., 1::2], np.s_[::-1,] * x.ndim + (None,)


INDICES = (
    np.s_[1:3, :4:3],
    np.s_[1, ..., -2],
    np.s_[None, :, None, 2:],
    np.s_[..., None, 1:-1],
    np.s_[-2:, 3:0:-2, -99:99],
    np.s_[2:1,],
)


class StridedSlice(Moving):
    name = "strided_slice"

    def calls(self, x, fresh):
        return [self._case(x, index) for index in indices_for(x)]

    def forms(self, fresh):
        x, (masks, bounds) = fresh(3, 4, 5), encoded(np.s_[1:, 0:3])
        yield from (self._case(x, index) for index in INDICES)
        yield from (self.case(x, lambda x: x[1:, :3], *ints(bounds[:count], INT32), i=masks) for count in (2, 3))
        yield self.case(x, lambda x: x[1:, :3].astype(FLOAT64), i=listed(np.s_[1:, :3]), d=[FLOAT64])

    def large(self, fresh):
        for step in (2, 3, 4, 5, -1, -2):
            yield self._case(fresh(151, 1201), np.s_[::2, ::step])
        yield self._case(fresh(40_001, 5), np.s_[::2, 1:4])
        x, ends = fresh(4), (None, -(2**63), -5, -4, -1, 0, 2, 4, 2**63 - 1)
        yield from (self._case(x, (slice(*bounds),)) for bounds in itertools.product(ends, ends, (1, 3, -2, -(2**63))))

    def bad_calls(self):
        yield self.bad("no step", 0, ones(2, 3), i=[0] * 5 + [0, 2, 0])
        yield self.bad("index out of range", 7, ones(2, 3), i=listed((7,)))
        yield self.bad("too many indices", 2, ones(2, 3), i=listed(np.s_[:, :, :]))
        yield self.bad("two ellipses", 2, ones(2, 3), i=listed((..., ...)))
        yield self.bad("ragged arguments", 4, ones(2, 3), i=[0] * 9)
        yield self.bad("ragged inputs", 7, ones(2, 3), ints([0, 7]), ints([1]), i=[0] * 5)

    def _case(self, x, index):
        return self.case(x, itemgetter(index), i=listed(index))


class StridedSliceGradient(Moving):
    name = "strided_slice_bp"

    def calls(self, x, fresh):
        return [self._case(x, fresh, index) for index in indices_for(x)]

    def forms(self, fresh):
        x, (masks, bounds) = fresh(3, 4, 5), encoded(INDICES[0])
        yield from (self._case(x, fresh, index) for index in INDICES)
        yield self.case(
            [x, fresh(2, 2, 5)], lambda *data: scattered(itemgetter(INDICES[0]), *data), *ints(bounds), i=masks
        )

    def gradients(self, rng):
        return [self.gradient(rng, [(3, 4, 3)], i=listed(index)) for index in INDICES[:5]]

    def bad_calls(self):
        yield self.bad("wrong gradient", 7, ones(2, 3), ones(7), i=listed((0,)))

    def _case(self, x, fresh, index):
        return self.case(
            [x, fresh(*x[index].shape)], lambda *data: scattered(itemgetter(index), *data), i=listed(index)
        )


WHOLE_AXIS, NEW_AXIS = ints([2, 0, 1, 1]), ints([3, 1, 1, 0, 1])


def point(index):
    return ints([0, 1, 1, index, 1])


def interval(start, end, step=1, inclusive=0):
    return ints([1, 2, 1, start, end, step, inclusive])


class CreateView(Moving):
    name = "create_view"

    def calls(self, x, fresh):
        x = np.atleast_1d(x)
        yield self.case(x, lambda x: x[None, ::2], NEW_AXIS, interval(0, len(x), 2))

    def forms(self, fresh):
        yield self.case(fresh(3, 4, 5), lambda x: x[1, :, 1:4], point(1), WHOLE_AXIS, interval(1, 3, inclusive=1))
        yield self.case(fresh(3, 4), lambda x: x[2, -1], point(2), point(-1))
        yield self.case(fresh(3, 4), np.copy, WHOLE_AXIS)

    def bad_calls(self):
        for index in (point(7), interval(0, 7), interval(-7, 1), interval(0, 1, -7), ints([7]), ints([0, 7])):
            yield self.bad("bad index", 7, ones(2, 3), index)
        yield self.bad("too many indices", 2, ones(2, 3), *[WHOLE_AXIS] * 3)


RECORDS = [Slice(), SliceGradient(), StridedSlice(), StridedSliceGradient(), CreateView()]
