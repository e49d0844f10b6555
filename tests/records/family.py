"""A record for ops that are alike enough to share one function for their calls."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from .dtypes import FLOAT64, FLOATS, NUMBERS, computed_in, widen
from .expected import exactly, within
from .model import Record


def nothing(*_):
    return ()


@dataclass(frozen=True)
class Member(Record):
    """Each function takes the op's name, and then what the method of `Record` that it stands for takes."""

    name: str
    calls: Callable
    refusals: Callable = nothing
    dtypes: Sequence[np.dtype] = NUMBERS
    more_samples: Callable = nothing
    edges: Callable | None = None
    hard: Callable = nothing

    @property
    def custom(self):
        return (self.name,)

    def cases(self, rng, dtype, shape):
        return self.calls(self.name, rng, dtype, shape)

    def samples(self, rng, dtype):
        return [*self.cases(rng, dtype, (3, 4, 5)), *self.more_samples(self.name, rng, dtype)]

    def edge_cases(self, rng, dtype):
        return self.edges(self.name, rng, dtype) if self.edges else self.cases(rng, dtype, (2, 2))

    def hard_cases(self, rng):
        return self.hard(self.name, rng)

    def bad_calls(self):
        return self.refusals(self.name)


@dataclass(frozen=True)
class GradientMember(Member):
    slopes: Callable = nothing

    def gradients(self, rng):
        return self.slopes(self.name, rng)


def at_size(calls, dtype, *shape):
    """Hard cases that are the ordinary ones, large enough for threads."""
    return lambda name, rng: calls(name, rng, dtype, shape)


def roomy(values):
    """Floats with spare digits; integers as they are, so that they wrap."""
    return widen(values, computed_in(values.dtype)) if values.dtype in FLOATS else values


def about(values, dtype, ulps=2, scale=0):
    """What arithmetic in `dtype` must give: exact for integers."""
    values = np.asarray(values)
    if dtype not in FLOATS and values.dtype.kind != "f":
        return exactly(values, dtype)
    return within(values, dtype, ulps, computed_in(dtype) if dtype in FLOATS else FLOAT64, scale)


def at_least(rank, shape):
    return (1,) * (rank - len(shape)) + tuple(shape)
