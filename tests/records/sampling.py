"""Random custom ops. The sweeps check the range of their values, and `test_random_ops` their streams and laws."""

from dataclasses import dataclass

import numpy as np

from .dtypes import FLOAT32, FLOAT64, FLOATS, INT8, INT32, INT64, NUMBERS, computed_in, convert, widen
from .expected import Expected, within
from .model import Case, Gradient, ones, op
from .moving import Moving, code, ints
from .stream import bits

DROPOUT_ROOT = 3019


def between(low, high, shape, dtype):
    return [Expected(*(np.broadcast_to(convert(bound, dtype), shape).copy() for bound in (low, high)))]


@dataclass(frozen=True)
class Simple(Moving):
    name: str
    floats: tuple[float, ...]
    support: tuple[float, float]
    refused: tuple[float, ...] = ()
    dtypes = FLOATS

    def calls(self, x, fresh):
        yield self._case(ints(x.shape), x.dtype, d=[x.dtype])

    def forms(self, fresh):
        yield self._case(ints([2, 3], INT32), FLOAT32)

    def bad_calls(self):
        yield self.bad("negative length", -7, ints([2, -7]), t=self.floats)
        yield from (self.bad("bad parameter", value, ints([2, 3]), t=[value]) for value in self.refused)

    def _case(self, shape, dtype, **arguments):
        return Case(
            op(self.name, t=self.floats, **arguments), [], lambda: between(*self.support, shape, dtype), [shape]
        )


class Uniform(Moving):
    name = "randomuniform"
    dtypes = NUMBERS

    def calls(self, x, fresh):
        yield self._case(x.shape, x.dtype, t=[3, 9], i=[code(x.dtype)])

    def forms(self, fresh):
        yield self._case((2, 3), FLOAT32, t=[3, 9])
        yield self._case((2, 3), INT32, ints(3, INT32), ints(9, INT32), i=[code(INT32), 12345])

    def bad_calls(self):
        for bounds, offending in (([7, 7], 7), ([0, 129], 129), ([-129, 0], -129)):
            yield self.bad("bad range", offending, ints([3]), outputs=[ones(3, dtype=INT8)], t=bounds, i=[code(INT8)])

    def _case(self, shape, dtype, *bounds, **arguments):
        high = 9 if dtype in FLOATS else 8
        return Case(op(self.name, **arguments), [], lambda: between(3, high, shape, dtype), [ints(shape), *bounds])


@dataclass(frozen=True)
class ByElement(Moving):
    name: str
    dtypes = FLOATS

    def calls(self, x, fresh):
        yield self._case((2,), np.asarray(np.resize([0.5, 3, 40], x.shape), x.dtype))

    def forms(self, fresh):
        yield from (self._case((2, 3), ones(), i=[12345]), self._case((2,), ones(3), d=[FLOAT64]))
        if self.name == "random_gamma":
            yield self._case((2,), ones(3, 1), ones(4))

    def bad_calls(self):
        return [
            self.bad("bad parameter", value, ints([2]), np.array([1, value, 1.0])) for value in (-7, np.nan, np.inf)
        ]

    def _case(self, shape, *parameters, **arguments):
        (dtype,) = arguments.get("d", [parameters[0].dtype])
        expected = between(0, 200, shape + np.broadcast_shapes(*(each.shape for each in parameters)), dtype)
        return Case(op(self.name, **arguments), [], lambda: expected, [ints(shape), *parameters])


class Multinomial(Moving):
    """One class has all the chance."""

    name = "random_multinomial"
    dtypes = FLOATS

    def calls(self, x, fresh):
        yield self._case(np.arange(x.size) % 5, x.dtype, 0, INT64, i=[0])

    def forms(self, fresh):
        yield self._case(ints([4, 0, 2]), FLOAT32, 1, INT64)
        yield self._case(ints([4, 0, 2]), FLOAT32, 0, INT32, i=[-2, code(INT32)])

    def bad_calls(self):
        def bad(why, offending, logits, samples=3):
            return self.bad(why, offending, logits, ints(samples), outputs=[ones(2, 3, dtype=INT64)], i=[0])

        yield from (bad("no chances", value, np.full((2, 4), value)) for value in (np.nan, np.inf, -np.inf))
        yield from (
            bad("not a matrix", 7, ones(7)),
            bad("no classes", 0, ones(2, 0)),
            bad("negative", -7, ones(2, 4), -7),
        )

    def _case(self, classes, dtype, batch, result, **arguments):
        logits = np.where(classes[:, None] == np.arange(5), 3, -np.inf).astype(dtype).swapaxes(0, batch)
        expected = np.repeat(classes[:, None], 3, 1).astype(result).swapaxes(0, batch)
        return self.case([], lambda: expected, logits, ints(3, INT32), **arguments)


def among(x, shape):
    values = x.astype(computed_in(x.dtype))
    low, high = (values.min(), values.max()) if x.size else (0, 0)
    return between(low, high, shape, x.dtype)


class Shuffle(Moving):
    name = "random_shuffle"

    def calls(self, x, fresh):
        yield Case(op(self.name), [x], lambda x: among(x, x.shape))

    def edge_cases(self, rng, dtype):
        return self.cases(rng, dtype, (1, 4))


class Crop(Shuffle):
    name = "random_crop"

    def calls(self, x, fresh):
        shape = [length - length // 2 for length in x.shape]
        yield Case(op(self.name, i=[7]), [x], lambda x: among(x, shape), [ints(shape)])

    def bad_calls(self):
        return [self.bad("does not fit", 7, ones(2, 3), ints(shape)) for shape in ([2, 7], [7], [2, -7])]


@dataclass(frozen=True)
class Dropout(Moving):
    name: str
    dtypes = FLOATS

    def calls(self, x, fresh):
        yield self._case(x, fresh, 0.75)

    def forms(self, fresh):
        yield self._case(fresh(3, 4), fresh, 1)
        yield from (self._case(fresh(3, 4, 5), fresh, 0.5, ints(shape, INT32)) for shape in ([3, 1, 5], [5]))

    def large(self, fresh):
        yield self._case(fresh(301, 257), fresh, 0.25)

    def bad_calls(self):
        data = [ones(2, 3)] * (1 + self.name.endswith("_bp"))
        yield from (self.bad("bad chance", keep, *data, **self._arguments(keep)) for keep in (0, 1.5))
        yield self.bad("bad mask", 7, *data, ints([7]), **self._arguments(1))

    def _arguments(self, keep):
        """With this scale, alpha dropout has the gradient of dropout."""
        return {"t": [keep, 1 / (keep or 1), 0.5, -2] if self.name.startswith("alpha") else [keep], "i": [119]}

    def _case(self, x, fresh, keep, *mask_shape):
        def reference(*data):
            shape, precision = mask_shape[0] if mask_shape else x.shape, computed_in(x.dtype)
            uniforms = (bits(np.arange(np.prod(shape)), DROPOUT_ROOT, 119) >> 9).reshape(shape) / 2**23
            return [within(np.where(uniforms < keep, widen(data[-1], precision) / keep, 0), x.dtype, 2, precision)]

        data = [fresh(*x.shape), x] if self.name.endswith("_bp") else [x]
        return Case(op(self.name, **self._arguments(keep)), data, reference, mask_shape)


class DropoutGradient(Dropout):
    def gradients(self, rng):
        forward, backward = op("dropout", t=[0.6], i=[119]), op(self.name, **self._arguments(0.6))
        return [Gradient(forward, backward, [np.arange(12.0).reshape(3, 4)], shape) for shape in ([], [ints([4])])]


class GetSeed(Moving):
    name = "get_seed"
    dtypes = (INT64,)

    def calls(self, x, fresh):
        yield Case(op(self.name), [], lambda: between(-(2**63), 2**63 - 1, (), INT64))


class SetSeed(GetSeed):
    name = "set_seed"

    def calls(self, x, fresh):
        return self.case([], lambda: np.float32(0), i=[7]), self.case([], lambda: np.float32(0), ints(7))

    def bad_calls(self):
        yield self.bad("no seed", "seed", outputs=[ones()])


RECORDS = [
    Simple("random_bernoulli", (0.25,), (0, 1), refused=(-0.5, 1.5)),
    Simple("random_exponential", (2,), (0, 45), refused=(0, -7)),
    Simple("random_normal", (100, 2), (90, 110)),
    *(Uniform(), ByElement("random_gamma"), ByElement("random_poisson"), Multinomial(), Shuffle(), Crop()),
    *(Dropout("dropout"), DropoutGradient("dropout_bp"), DropoutGradient("alpha_dropout_bp"), GetSeed(), SetSeed()),
]
