"""What the records of ops that only move or make elements share."""

from functools import partial

import numpy as np

from driver.shape_info import DTYPE_CODES

from .dtypes import FLOAT32, FLOAT64, INT64
from .expected import exactly
from .model import BadCall, Case, Gradient, Record, ones, op
from .values import draw, edges

C_ORDER, F_ORDER = map(ord, "cf")
VAST = 2**62


def ints(values, dtype=INT64):
    return np.array(values, dtype)


def code(dtype):
    return DTYPE_CODES[dtype]


def unchanged(*arrays):
    return [exactly(array, array.dtype) for array in map(np.asarray, arrays)]


def scattered(forward, x, gradient):
    """The gradient of an op that picks each element of x at most once."""
    result = np.zeros(x.size, gradient.dtype)
    result[np.ravel(forward(np.arange(x.size).reshape(x.shape)))] = gradient.ravel()
    return result.reshape(x.shape)


class Moving(Record):
    """An op whose results are exact. `fresh(*shape)` draws another array of the dtype in hand."""

    @property
    def custom(self):
        return (self.name,)

    def calls(self, x, fresh):
        """Calls on x, whatever its shape."""
        raise NotImplementedError

    def forms(self, fresh):
        """Calls that cover each argument and each way to pass it, which no dtype affects."""
        return ()

    def large(self, fresh):
        """Calls that are cut into tiles, and shared among threads."""
        return ()

    def cases(self, rng, dtype, shape):
        return self.calls(draw(rng, shape, dtype), partial(_fresh, rng, dtype))

    def samples(self, rng, dtype):
        yield from self.cases(rng, dtype, (3, 4, 5))
        if dtype == self.dtypes[0]:
            yield from self.forms(partial(_fresh, rng, dtype))

    def edge_cases(self, rng, dtype):
        return self.calls(np.stack([edges(dtype), edges(dtype)[::-1]]), partial(_fresh, rng, dtype))

    def hard_cases(self, rng):
        yield from self.large(partial(_fresh, rng, FLOAT32))
        yield next(iter(self.cases(rng, self.dtypes[0], (2, *[1] * 6, 3))))

    def case(self, data, reference, *parameters, inferred=True, **arguments):
        """The reference gives an array, or a list of them."""

        def expected(*data):
            result = reference(*data)
            return unchanged(*result) if isinstance(result, list | tuple) else unchanged(result)

        data = data if isinstance(data, list) else [data]
        return Case(op(self.name, **arguments), data, expected, parameters, inferred=inferred)

    def bad(self, why, offending, *inputs, outputs=None, **arguments):
        return BadCall(why, op(self.name, **arguments), inputs, outputs or [ones(2, 3)], [offending])

    def gradient(self, rng, shapes, *parameters, **arguments):
        data = [draw(rng, shape, FLOAT64) for shape in shapes]
        forward, backward = (op(name, **arguments) for name in (self.name.removesuffix("_bp"), self.name))
        return Gradient(forward, backward, data, parameters)


def _fresh(rng, dtype, *shape):
    return draw(rng, shape, dtype)
