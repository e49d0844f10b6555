"""What the records of real-valued custom ops share."""

import numpy as np

from .dtypes import FLOATS, computed_in, real_dtype, widen
from .expected import within
from .model import Case, Record


def real(call, data, formula, ulps=4, parameters=(), dtypes=None):
    """`formula` takes the data with spare digits, and lists for each output its values, or those and a scale.

    The outputs have `dtypes`, or else that of the first input.
    """

    def reference(*arrays):
        first = real_dtype(arrays[0].dtype)
        results = formula(*(widen(array, computed_in(first)) for array in arrays))
        pairs = [result if isinstance(result, tuple) else (result, 0) for result in results]
        return [
            within(np.asarray(values), dtype, ulps, computed_in(first), scale)
            for (values, scale), dtype in zip(pairs, dtypes or [first] * len(pairs), strict=True)
        ]

    return Case(call, data, reference, parameters)


def summed_to(shape, terms, scale=None):
    """The terms, summed over the axes along which `shape` broadcasts to them, and the scale of that sum."""
    padded = (1,) * (terms.ndim - len(shape)) + tuple(shape)
    axes = tuple(axis for axis, length in enumerate(padded) if length == 1)
    return tuple(each.sum(axes).reshape(shape) for each in (terms, abs(terms) if scale is None else scale))


def smooth(rng, *shape):
    """Values for finite differences, which are almost surely distinct and away from any corner."""
    return np.asarray(rng.normal(0, 2, shape))


class Real(Record):
    """A record for the one custom op that it is named after."""

    dtypes = FLOATS

    @property
    def custom(self):
        return (self.name,)

    def edge_cases(self, rng, dtype):
        """Whole numbers, so that there are zeros and ties; and then a NaN."""
        for case in self.cases(rng, dtype, (4, 6)):
            first, *others = case.data
            whole = np.array(np.trunc(first.astype(float) / 3) + 0.0, first.dtype)
            yield case.with_data([whole, *others])
            if first.dtype in FLOATS:
                spoilt = first.copy()
                spoilt.flat[spoilt.size // 2] = np.nan
                yield case.with_data([spoilt, *others])
