"""Ops that reverse, rotate or regroup elements."""

import itertools
import math
from dataclasses import dataclass

import numpy as np

from .dtypes import INT32
from .model import ones
from .moving import Moving, ints


class Reverse(Moving):
    name = "reverse"

    def calls(self, x, fresh):
        return [self._case(x, axes) for axes in ([-1] if x.ndim else [], range(x.ndim))]

    def forms(self, fresh):
        yield from (self._case(fresh(2, 3, 4), axes) for axes in ([], [0], [2, 1]))
        yield self.case(fresh(2, 3), lambda x: x[:, ::-1], ints([1], INT32))

    def large(self, fresh):
        for shape in ((70_001,), (301, 257), (20_001, 3), (30_001, 2)):
            yield from (self._case(fresh(*shape), [axis]) for axis in (0, -1))

    def bad_calls(self):
        yield self.bad("axis out of range", 7, ones(2, 3), i=[7])

    def _case(self, x, axes):
        return self.case(x, lambda x: np.flip(x, tuple(axes)), i=axes)


class ReverseGradient(Moving):
    name = "reverse_bp"

    def calls(self, x, fresh):
        yield self.case([fresh(*x.shape), x], lambda _, gradient: np.flip(gradient), i=range(x.ndim))

    def forms(self, fresh):
        gradient = fresh(2, 3)
        yield self.case(fresh(2, 3), lambda _: gradient[::-1], ints([0], INT32), gradient, inferred=False)

    def gradients(self, rng):
        yield self.gradient(rng, [(2, 3)], i=[1])

    def bad_calls(self):
        yield self.bad("wrong gradient", 7, ones(2, 3), ones(2, 7), i=[0])


class ReverseSequence(Moving):
    name = "reverse_sequence"

    def calls(self, x, fresh):
        x = np.atleast_2d(x)
        yield self._case(x, np.arange(len(x)) * 3 % (x.shape[-1] + 1), x.ndim - 1, 0)

    def forms(self, fresh):
        yield self._case(fresh(4, 2, 3), ints([4, 1, 3], INT32), 0, 2)

    def large(self, fresh):
        yield self._case(fresh(501, 70, 3), np.arange(501) % 71, 1, 0)

    def bad_calls(self):
        yield from (self.bad("length out of range", n, ones(2, 3), ints([1, n]), i=[1, 0]) for n in (4, -1))
        yield self.bad("too many lengths", 7, ones(2, 3), ints([1] * 7), i=[1, 0])
        yield self.bad("one axis for both", 0, ones(2, 3), ints([1, 1]), i=[0, 0])

    def _case(self, x, lengths, axis, batch):
        def reference(x):
            z = x.copy()
            for sequence, length in zip(np.moveaxis(z, (batch, axis), (0, 1)), lengths, strict=True):
                sequence[:length] = sequence[:length][::-1].copy()
            return z

        return self.case(x, reference, lengths, i=[axis, batch])


class Roll(Moving):
    name = "roll"

    def calls(self, x, fresh):
        yield self.case(x, lambda x: np.roll(x, 7), i=[7])
        yield self.case(x, lambda x: np.roll(x, 1, tuple(range(x.ndim))) if x.ndim else x, i=[1, *range(x.ndim)])

    def forms(self, fresh):
        x = fresh(3, 4, 5)
        yield self.case(x, lambda x: np.roll(x, -2, -1), i=[-2, -1])
        yield self.case(x, lambda x: np.roll(x, (1, 3), (0, 1)), ints([1, 3], INT32), ints([0, 1], INT32))
        yield self.case(x, lambda x: np.roll(x, (-9, 1, 2), (2, 0, 2)), ints([-9, 1, 2]), ints([2, 0, 2]))
        yield self.case(x, lambda x: np.roll(x, 61), ints(61))
        yield self.case(x, lambda x: np.roll(x, -(2**63) % 60), i=[-(2**63)])

    def bad_calls(self):
        yield self.bad("axis out of range", 7, ones(2, 3), i=[1, 7])
        yield self.bad("too many shifts", 7, ones(2, 3), ints([1, 1, 7]), ints([0, 1]))


def positions_in(block):
    return [tuple(map(slice, start, [None] * len(block), block)) for start in itertools.product(*map(range, block))]


def gathered(x, block, axis):
    """Joins the sub-grids of the axes that follow the first."""
    return np.concatenate([x[:, *position] for position in positions_in(block)], axis)


def spread(x, block, axis):
    parts = np.split(x, math.prod(block), axis)
    z = np.empty(np.multiply(parts[0].shape, [1, *block] + [1] * (x.ndim - 1 - len(block))), x.dtype)
    for position, part in zip(positions_in(block), parts, strict=True):
        z[:, *position] = part
    return z


def as_images(x):
    return x.reshape(math.prod(x.shape[:-2]), 1, *(1, 1, *x.shape)[-2:])


@dataclass(frozen=True)
class Depth(Moving):
    name: str

    def calls(self, x, fresh):
        factors = (1, 2, 2, 1) if self.name == "space_to_depth" else (1, 1, 1, 4)
        images = np.resize(x, np.multiply(as_images(x).shape, factors))
        return self._case(images, 2, 1), self._case(np.moveaxis(images, 3, 1), 2, 0)

    def forms(self, fresh):
        return (
            self._case(fresh(2, 9, 6, 18), 3, 0),
            self._case(fresh(2, 9, 6, 18), 3, 1),
            self._case(fresh(1, 2, 3, 4), 1, 1),
        )

    def bad_calls(self):
        yield from (self.bad("block does not fit", size, ones(1, 4, 4, 4), i=[size, 1]) for size in (3, 0, -2))
        yield self.bad("not images", "2, 3", ones(2, 3), i=[1, 1])

    def _case(self, x, size, channels_last):
        def reference(x):
            move, channels = gathered if self.name == "space_to_depth" else spread, 3 if channels_last else 1
            return np.moveaxis(move(np.moveaxis(x, channels, 3), (size, size), 3), 3, channels)

        return self.case(x, reference, i=[size, channels_last])


@dataclass(frozen=True)
class Batch(Moving):
    name: str

    def calls(self, x, fresh):
        images = as_images(x)
        if self.name.startswith("space"):
            yield self._case(images, (2, 2), [(1, 2), (0, images.shape[2] % 2)])
        else:
            yield self._case(np.resize(x, np.multiply(images.shape, (4, 1, 1, 1))), (2, 2), [(1, 0), (0, 0)])

    def forms(self, fresh):
        yield self._case(fresh(9, 6, 3, 2), (3, 3), [(0, 0), (0, 0)])
        yield self._case(fresh(8, 3, 4, 2), (2, 2), [(0, 1), (3, 1)])
        if self.name.endswith("nd"):
            yield self._case(fresh(6, 5, 2), (3,), [(2, 2)])
            yield self._case(fresh(6, 2, 3, 5), (2, 1, 3), [(0, 2), (1, 0), (1, 0)])

    def bad_calls(self):
        def bad(why, offending, size, margins):
            block = [ints([size, size])] if self.name.endswith("nd") else []
            return self.bad(why, offending, ones(4, 2, 2, 1), *block, ints(margins), i=[size])

        yield from (bad("block does not fit", size, size, [(0, 0), (0, 0)]) for size in (3, 0))
        yield bad("negative margin", -2, 2, [(0, 0), (0, -2)])
        yield bad("margins do not fit", 5 if self.name.startswith("batch") else 7, 2, [(0, 0), (0, 5)])
        yield bad("too few margins", "1, 2", 2, [(0, 0)])

    def _case(self, x, block, margins):
        def reference(x):
            if self.name.startswith("space"):
                return gathered(np.pad(x, [(0, 0), *margins] + [(0, 0)] * (x.ndim - 1 - len(block))), block, 0)
            return spread(x, block, 0)[:, *(slice(before, -after or None) for before, after in margins)]

        if self.name.endswith("nd"):
            return self.case(x, reference, ints(block, INT32), ints(margins, INT32))
        return self.case(x, reference, ints(margins), i=block[:1])


RECORDS = [Reverse(), ReverseGradient(), ReverseSequence(), Roll(), Depth("space_to_depth"), Depth("depth_to_space")]
RECORDS += map(Batch, ("space_to_batch", "batch_to_space", "space_to_batch_nd", "batch_to_space_nd"))
