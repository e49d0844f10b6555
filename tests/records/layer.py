"""Records for layers over sequences. One traced formula is the reference for a layer and for its gradient."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from . import tape
from .dtypes import FLOAT32, FLOAT64
from .family import nothing
from .model import BadCall, Gradient, op
from .real import Real, real

# Of an output's largest element. Errors pass through several products and steps, so they are not relative to each.
ULPS = 32


@dataclass(frozen=True)
class Sizes:
    """Draws a layer's operands."""

    rng: np.random.Generator
    dtype: np.dtype
    batch: int
    steps: int
    features: int
    units: int

    @classmethod
    def about(cls, rng, dtype, shape):
        batch, steps, features = shape[-3:] if len(shape) > 2 else ((2, 2, *shape)[-2], 3, (2, *shape)[-1])
        return cls(rng, dtype, batch, steps, features, features % 37 + 1)

    def values(self, *shape):
        return self.rng.uniform(-1, 1, shape).astype(self.dtype)

    def weights(self, *shape, depth=-2):
        """Small enough that the sums do not saturate an activation."""
        return (self.rng.uniform(-1, 1, shape) * 1.5 / math.sqrt(shape[depth] + 1)).astype(self.dtype)

    def lengths(self):
        """Among them all the steps, and none."""
        return np.resize([self.steps // 2, self.steps, 0, min(self.steps, 1)], self.batch).astype(np.int32)


@dataclass(frozen=True)
class Setup:
    """One way to call a layer. `formula` maps the traced data to a list of results."""

    data: Sequence[np.ndarray]
    formula: Callable
    arguments: dict = field(default_factory=dict)
    parameters: Sequence[np.ndarray] = ()

    @property
    def result_shapes(self):
        return [each.shape for each in tape.evaluate(self.formula, [each.astype(float) for each in self.data])]

    @property
    def is_smooth(self):
        """Whether every input may be nudged."""
        return all(each.dtype.kind != "i" for each in self.data)


def scaled(results):
    return [(each, np.nanmax(abs(each), initial=1)) for each in results]


@dataclass(frozen=True)
class Layer(Real):
    """`setups` lists calls for some `Sizes`, with the fullest first. `large` are sizes that use threads and blocks."""

    name: str
    setups: Callable
    refusals: Callable = nothing
    large: Sequence[tuple[int, int, int, int]] = ()

    def case(self, sizes, setup):
        def formula(*arrays):
            return scaled(tape.evaluate(setup.formula, arrays))

        return real(op(self.name, **setup.arguments), setup.data, formula, ULPS, setup.parameters)

    def calls(self, sizes):
        return [self.case(sizes, setup) for setup in self.setups(sizes)]

    def cases(self, rng, dtype, shape):
        sizes = Sizes.about(rng, dtype, shape)
        first, *others = self.setups(sizes)
        return [self.case(sizes, setup) for setup in (first, *(others[i] for i in rng.permutation(len(others))[:1]))]

    def samples(self, rng, dtype):
        sizes = Sizes(rng, dtype, 4, 3, 6, 5)
        return self.calls(sizes) if dtype in (FLOAT32, FLOAT64) else [self.case(sizes, next(self.setups(sizes)))]

    def edge_cases(self, rng, dtype):
        """A NaN stays within its own example."""
        sizes = Sizes(rng, dtype, 4, 3, 2, 3)
        case = self.case(sizes, next(self.setups(sizes)))
        case.data[0].flat[0] = np.nan
        yield case

    def mixed_cases(self, rng):
        sizes = Sizes(rng, FLOAT32, 2, 3, 4, 3)
        case = self.case(sizes, next(self.setups(sizes)))
        wide = 3 if len(case.data) > 3 else 1  # Not an input whose dtype the results take.
        yield case.with_data([each.astype(FLOAT64) if at == wide else each for at, each in enumerate(case.data)])

    def hard_cases(self, rng):
        for sizes in (Sizes(rng, FLOAT32, *each) for each in self.large):
            yield self.case(sizes, next(self.setups(sizes)))

    def bad_calls(self):
        """Each input in turn has too many axes, and then each after x is too long."""
        sizes = Sizes(np.random.default_rng(0), FLOAT32, 4, 3, 6, 5)
        case = self.case(sizes, next(self.setups(sizes)))
        outputs = [each.low for each in case.expected]

        def spoiled(why, offending, inputs=None, **arguments):
            call = replace(case.call, arguments=replace(case.call.arguments, **arguments))
            changed = [(inputs or {}).get(place, each) for place, each in enumerate(case.inputs)]
            return BadCall(why, call, changed, outputs, offending)

        for place, each in enumerate(case.inputs):
            if each.ndim:
                yield spoiled(f"input {place} has rank 5", [71], {place: np.ones((1, 1, 2, 2, 71), each.dtype)})
        yield from self.refusals(spoiled)


@dataclass(frozen=True)
class LayerGradient(Layer):
    """Takes the data, a gradient for each result, and the parameters. Gives a gradient for each array of the data."""

    def case(self, sizes, setup):
        count = len(setup.data)

        def formula(*arrays):
            return scaled(tape.differentiate(setup.formula, arrays[:count], arrays[count:]))

        data = [*setup.data, *(sizes.values(*shape) for shape in setup.result_shapes)]
        dtypes = [FLOAT32 if each.dtype.kind == "i" else each.dtype for each in setup.data]
        return real(op(self.name, **setup.arguments), data, formula, ULPS, setup.parameters, dtypes)

    def edge_cases(self, rng, dtype):
        return self.cases(rng, dtype, (1, 1, 1))

    def mixed_cases(self, rng):
        return ()


@dataclass(frozen=True)
class CheckedGradient(LayerGradient):
    """One whose operands are as `test_gradients` expects."""

    def gradients(self, rng):
        forward = self.name.removesuffix("_bp").removesuffix("Bp")
        for setup in self.setups(Sizes(rng, FLOAT64, 2, 3, 3, 2)):
            if setup.is_smooth:
                calls = (op(name, **setup.arguments) for name in (forward, self.name))
                yield Gradient(*calls, setup.data, setup.parameters)
