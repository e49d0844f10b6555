"""Ops on the diagonals of matrices."""

import math

import numpy as np

from .dtypes import FLOAT64, FLOATS, INT32
from .model import Case, ones, op
from .moving import Moving, ints
from .repeating import untiled


def banded(x, lowest, highest):
    rows, columns = np.indices(x.shape[-2:])
    return np.where((lowest <= columns - rows) & (columns - rows <= highest), x, x.dtype.type(0))


def with_diagonals(x, diagonals):
    z, positions = x.copy(), np.arange(diagonals.shape[-1])
    z[..., positions, positions] = diagonals
    return z


class Diag(Moving):
    name = "diag"

    def calls(self, x, fresh):
        yield self._case(x if x.size <= 60 else x.ravel()[:60])

    def forms(self, fresh):
        return [self._case(fresh(*shape)) for shape in ((), (3,), (1, 3), (3, 1), (2, 3))]

    def bad_calls(self):
        yield self.bad("rank too high", 34, ones(*[1] * 17))

    def _case(self, x):
        is_vector = x.ndim == 0 or (x.ndim == 2 and 1 in x.shape)
        return self.case(x, lambda x: np.diagflat(x).reshape((x.size,) * 2 if is_vector else x.shape * 2))


class DiagPart(Moving):
    name = "diag_part"

    def calls(self, x, fresh):
        yield self._case(np.resize(x, np.atleast_1d(x).shape[-1:] * 2))

    def forms(self, fresh):
        return [self._case(fresh(*shape * 2)) for shape in ((2, 2), (2, 3), (2, 2, 2))]

    def bad_calls(self):
        return [self.bad("halves differ", 7, ones(*shape)) for shape in ((2, 7), (7,))]

    def _case(self, x):
        half = x.shape[: x.ndim // 2]
        return self.case(x, lambda x: x.reshape([math.prod(half)] * 2).diagonal().reshape(half))


class MatrixDiag(Moving):
    name = "matrix_diag"

    def calls(self, x, fresh):
        yield self.case(
            np.atleast_1d(x)[..., :20], lambda x: with_diagonals(np.zeros(x.shape + x.shape[-1:], x.dtype), x)
        )

    def bad_calls(self):
        yield self.bad("a scalar", 0, ones())


class MatrixDiagPart(Moving):
    name = "matrix_diag_part"

    def calls(self, x, fresh):
        yield self.case(np.atleast_2d(x), lambda x: x.diagonal(0, -2, -1))

    def bad_calls(self):
        yield self.bad("a vector", 7, ones(7))


class MatrixSetDiag(Moving):
    name = "matrix_set_diag"

    def calls(self, x, fresh):
        x = np.atleast_2d(x)
        yield self.case([x, fresh(*x.shape[:-2], min(x.shape[-2:]))], with_diagonals)

    def bad_calls(self):
        yield self.bad("wrong diagonals", 7, ones(2, 3), ones(7))


def as_matrices(x):
    return np.broadcast_to(x, x.shape * 2) if x.ndim == 1 else x


class Triu(Moving):
    name = "triu"

    def calls(self, x, fresh):
        return [self._case(np.atleast_1d(x), diagonal) for diagonal in (1, -2)]

    def forms(self, fresh):
        yield self.case(fresh(4, 3), np.triu)
        yield from (self._case(fresh(4), 1), self._case(fresh(3, 4), 20), self._case(fresh(3, 4), -20))

    def large(self, fresh):
        yield self._case(fresh(301, 257), 9)
        yield from (self._case(fresh(3, 4), diagonal) for diagonal in (2**63 - 1, -(2**63)))

    def bad_calls(self):
        yield self.bad("a scalar", 0, ones())

    def _case(self, x, diagonal):
        return self.case(x, lambda x: banded(as_matrices(x), diagonal, math.inf), i=[diagonal])


class TriuGradient(Moving):
    name = "triu_bp"
    dtypes = FLOATS

    def calls(self, x, fresh):
        x = np.atleast_2d(x)
        yield self.case([fresh(*x.shape), x], lambda _, gradient: banded(gradient, 1, math.inf), i=[1])

    def forms(self, fresh):
        yield Case(op(self.name), [fresh(3), fresh(3, 3)], lambda x, g: untiled(np.triu(g), x.shape, g.shape))

    def mixed_cases(self, rng):
        yield self.case([ones(2, 3, dtype=FLOAT64), ones(2, 3)], lambda x, _: np.triu(x))

    def gradients(self, rng):
        return self.gradient(rng, [(2, 3, 4)], i=[-1]), self.gradient(rng, [(4,)], i=[1])

    def bad_calls(self):
        yield self.bad("wrong gradient", 7, ones(2, 3), ones(2, 7))


class BandPart(Moving):
    name = "matrix_band_part"

    def calls(self, x, fresh):
        yield self.case(np.atleast_2d(x), lambda x: banded(x, -1, 1), i=[1, 1])

    def forms(self, fresh):
        x = fresh(2, 4, 5)
        yield from (self.case(x, np.triu, i=[0, -1]), self.case(x, np.tril, i=[-1, 0]))
        yield self.case(x, lambda x: banded(x, -2, 0), ints(2, INT32), ints(0, INT32))
        yield self.case(x, np.copy, i=[9, 2**63 - 1])

    def bad_calls(self):
        yield self.bad("a vector", 7, ones(7), i=[0, 0])
        yield self.bad("half a band", "above", ones(2, 3), i=[0])


RECORDS = [Diag(), DiagPart(), MatrixDiag(), MatrixDiagPart(), MatrixSetDiag(), Triu(), TriuGradient(), BandPart()]
