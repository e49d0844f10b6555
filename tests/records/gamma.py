"""The gamma function's kin."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import special

from .dtypes import FLOAT32, FLOAT64
from .model import BadCall, ones, op
from .real import Real, real
from .values import POSITIVE, Domain, draw, edges


@dataclass(frozen=True)
class Special(Real):
    """Each operand has a domain to draw from, values at its edges, and values to refuse."""

    name: str
    function: Callable
    domains: Sequence[Domain]
    extremes: Sequence[Sequence[float]] = ()
    refused: Sequence[Sequence[float]] = ()
    scale: float = 0

    def case(self, data):
        def formula(*arrays):
            return [(self.function(*(array.astype(FLOAT64) for array in arrays)), self.scale)]

        return real(op(self.name), data, formula, 256 if data[0].dtype == FLOAT64 else 1)

    def cases(self, rng, dtype, shape):
        yield self.case([draw(rng, shape, dtype, domain) for domain in self.domains])

    def edge_cases(self, rng, dtype):
        grids = np.meshgrid(*self.extremes) if self.extremes else [edges(dtype, 1e4)]
        yield self.case([grid.astype(dtype) for grid in grids])

    def bad_calls(self):
        for operand, values in enumerate(self.refused):
            for value in (*values, np.nan):
                inputs = list(ones(len(self.domains), 3))
                inputs[operand][2] = value
                yield BadCall("outside the domain", op(self.name), inputs, [ones(3)], [value])
        if self.refused:
            yield BadCall("shapes differ", op(self.name), [ones(7), *ones(len(self.domains) - 1, 3)], [ones(3)], [7])


def digamma(x):
    return np.where((x <= 0) & np.isfinite(x) & (x == np.floor(x)), np.inf, special.digamma(x))


def polygamma(n, x):
    return np.where(n == np.floor(n), special.polygamma(n.astype(int), x), np.nan)


class Polygamma(Special):
    def cases(self, rng, dtype, shape):
        yield self.case([np.array(rng.integers(1, 6, shape), dtype), draw(rng, shape, dtype, POSITIVE)])

    def hard_cases(self, rng):
        """The factorial overflows and the zeta function underflows, but their product does neither."""

        def by_terms(n, x):
            terms = (x[:, None] + np.arange(20_000)) ** -(n[:, None] + 1)
            factorials = np.array([np.prod(np.arange(1, each + 1, dtype=np.longdouble)) for each in n])
            return [(-1) ** (n + 1) * factorials * terms.sum(1)]

        yield real(op(self.name), [np.array([171.0, 200, 300, 150]), np.array([50.0, 100, 150, 900])], by_terms, 4096)
        yield self.case([np.array(2, FLOAT32), draw(rng, (3, 4), FLOAT32, POSITIVE)])


SHAPES = (0.01, 0.5, 1, 20)
RECORDS = [
    Special("lgamma", lambda x: np.where(np.isinf(x), np.inf, special.gammaln(x)), [Domain(-6, 9)], scale=1),
    Special("digamma", digamma, [Domain(-6, 9)], scale=1),
    Polygamma("polygamma", polygamma, [POSITIVE] * 2, [(0, 1, 2, 2.5, 9), (0.25, 1, 1e4, np.inf)], [(-7,), (0, -7)]),
    Special(
        "betainc",
        special.betainc,
        [POSITIVE, POSITIVE, Domain(0, 1)],
        [SHAPES, SHAPES, (0, 1e-4, 0.5, 0.99, 1)],
        [(0, np.inf), (-7,), (-7, 7)],
    ),
]
