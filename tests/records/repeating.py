"""Ops that repeat an array, or its parts."""

import numpy as np

from .dtypes import FLOAT64, FLOATS, INT32, computed_in, widen
from .expected import within
from .model import Case, ones, op
from .moving import VAST, Moving, ints


def repeats_for(x):
    return [(2, 1, 3)[axis] if axis < 3 else 1 for axis in range(x.ndim)][::-1]


def tiled_shape(x, repeats):
    return np.tile(np.empty(x.shape, bool), repeats).shape


class Tile(Moving):
    name = "tile"

    def calls(self, x, fresh):
        yield self._case(x, repeats_for(x))

    def forms(self, fresh):
        yield self.case(fresh(2, 3), lambda x: np.tile(x, (3, 2)), ints([3, 2], INT32))
        yield from (self._case(fresh(2, 3), repeats) for repeats in ((1, 1), (0, 2)))

    def large(self, fresh):
        for shape, repeats in (((20_001, 3), (1, 4)), ((3,), (40_001,)), ((130, 131), (3, 2)), ((30_001, 1), (2, 2))):
            yield self._case(fresh(*shape), repeats)
        yield from (self._case(fresh(4, 4), (90, 70)), self._case(fresh(9, 11, 13), (2, 4, 5)))

    def bad_calls(self):
        yield self.bad("too few", 7, ones(2, 3), i=[7])
        yield self.bad("negative", -7, ones(2, 3), i=[1, -7])
        yield self.bad("enormous", VAST, ones(1, 3), i=[VAST, 1])

    def _case(self, x, repeats):
        return self.case(x, lambda x: np.tile(x, repeats), i=repeats)


class TileToShape(Moving):
    name = "tile_to_shape"

    def calls(self, x, fresh):
        yield self.case(x, lambda x: np.stack([x, x]), i=[2, *x.shape])

    def forms(self, fresh):
        return [self.case(fresh(2, 1), lambda x, n=n: np.tile(x, (n, 3)), i=[2 * n, 3]) for n in (1, 2)]

    def bad_calls(self):
        yield self.bad("not a multiple", 7, ones(2, 3), i=[2, 7])
        yield self.bad("lower rank", 9, ones(2, 3), i=[9])


def untiled(gradient, shape, whole):
    """The sum of the tiles."""
    if not gradient.size:
        return [within(np.zeros(shape), gradient.dtype, 0, FLOAT64)]
    own = (1,) * (len(whole) - len(shape)) + shape
    split = [length for tile, total in zip(own, whole, strict=True) for length in (total // tile, tile)]
    precision, repeats = computed_in(gradient.dtype), tuple(range(0, len(split), 2))
    terms = widen(gradient, precision).reshape(split)
    return [
        within(terms.sum(repeats).reshape(shape), gradient.dtype, 4, precision, abs(terms).sum(repeats).reshape(shape))
    ]


class TileGradient(Moving):
    name = "tile_bp"
    dtypes = FLOATS

    def calls(self, x, fresh):
        yield self._case(x, fresh(*tiled_shape(x, repeats_for(x))), repeats_for(x))

    def forms(self, fresh):
        yield self._case(fresh(2, 3), fresh(0, 3), [0, 1])
        gradient = fresh(4, 9)
        parameters = [ints([2, 3], INT32), gradient]
        yield Case(
            op(self.name), [fresh(2, 3)], lambda x: untiled(gradient, x.shape, (4, 9)), parameters, inferred=False
        )

    def gradients(self, rng):
        yield self.gradient(rng, [(2, 3)], i=[3, 2])

    def bad_calls(self):
        yield self.bad("wrong gradient", 7, ones(2, 3), ones(2, 7), i=[1, 2])

    def _case(self, x, gradient, integers):
        return Case(op(self.name, i=integers), [x, gradient], lambda x, g: untiled(g, x.shape, g.shape))


class TileToShapeGradient(TileGradient):
    name = "tile_to_shape_bp"

    def calls(self, x, fresh):
        yield self._case(x, fresh(3, *x.shape), [3, *x.shape])

    def forms(self, fresh):
        yield self._case(fresh(2, 1), fresh(2, 3), [2, 3])

    def gradients(self, rng):
        yield self.gradient(rng, [(2, 1)], i=[2, 4, 3])

    def bad_calls(self):
        yield self.bad("wrong gradient", 7, ones(2, 3), ones(2, 7), i=[2, 6])


class BroadcastTo(Moving):
    name = "broadcast_to"

    def calls(self, x, fresh):
        yield self._case(x[..., None], (2, *x.shape, 3))

    def forms(self, fresh):
        return self._case(fresh(), (2, 3)), self._case(fresh(1, 3), (0, 3))

    def bad_calls(self):
        return [self.bad("does not broadcast", shape[-1], ones(2, 3), ints(shape)) for shape in ([2, 7], [3], [2, -7])]

    def _case(self, x, shape):
        return self.case(x, lambda x: np.broadcast_to(x, shape), ints(shape))


class Meshgrid(Moving):
    name = "meshgrid"

    def calls(self, x, fresh):
        yield self.case([x, fresh(3)], np.meshgrid)

    def forms(self, fresh):
        data = [fresh(2), fresh(3), fresh(4)]
        yield self.case(data, lambda *data: np.meshgrid(*data, indexing="ij"), i=[0])
        yield from (self.case(data, np.meshgrid, i=[1]), self.case(data[:1], np.meshgrid))

    def bad_calls(self):
        yield self.bad("too many arrays", 33, *[ones(1)] * 33)


class Repeat(Moving):
    name = "repeat"

    def calls(self, x, fresh):
        x = np.atleast_1d(x)
        yield self._case(x, [2], 0)
        yield self._case(x, [position % 3 + 1 for position in range(x.shape[-1])], -1)

    def forms(self, fresh):
        yield from (self._case(fresh(2, 3), counts, 1) for counts in ([3], [2, 0, 1], [0]))
        yield self.case(fresh(2, 3), lambda x: np.repeat(x, [1, 3], 0), ints([1, 3]), i=[0])

    def bad_calls(self):
        yield self.bad("too many counts", 4, ones(2, 3), i=[1, 1, 1, 1, 0])
        yield self.bad("negative", -7, ones(2, 3), i=[-7, 0])
        yield self.bad("axis out of range", 7, ones(2, 3), i=[1, 7])
        yield self.bad("no axis", "axis", ones(2, 3))

    def _case(self, x, counts, axis):
        return self.case(x, lambda x: np.repeat(x, ints(counts), axis), i=[*counts, axis])


RECORDS = [Tile(), TileToShape(), TileGradient(), TileToShapeGradient(), BroadcastTo(), Meshgrid(), Repeat()]
