"""How a row of the unary or binary table becomes calls and expected values."""

import math
from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass, field
from functools import partial

import numpy as np

from . import conditions
from .axes import axis_choices, reduced_shape, spanning_shape, tad_shape
from .dtypes import (
    ALL,
    BOOL,
    FLOAT32,
    FLOAT64,
    FLOATS,
    INT8,
    INT32,
    MIXED_PAIRS,
    computed_in,
    convert,
    promote,
    real_dtype,
    widen,
)
from .expected import exactly, within
from .model import BadCall, Case, Custom, Legacy, Record, ones
from .values import ANYWHERE, Domain, draw, edges


@dataclass(frozen=True)
class Elementwise(Record):
    """`formula` takes the operands and then the extraParams."""

    name: str
    legacy: Sequence[tuple[str, int]] = field()
    formula: Callable
    _: KW_ONLY
    custom: Sequence[str] = ()
    dtypes: Sequence[np.dtype] = ALL
    # With 0, the formula is evaluated in the compute type, and IEEE arithmetic fixes every bit of it.
    ulps: float = 0
    # The size of terms that cancel, or the result's size times its condition number.
    scale: Callable | None = None
    # The formula on integers, where it differs. `real` takes integers through float64 instead.
    on_integers: Callable | None = None
    real: bool = False
    domain: Domain = ANYWHERE
    extras: Sequence[Sequence[float] | None] = (None,)
    signed_zeros: bool = True
    # A bound on finite edge values, where the formula's own intermediate values overflow beyond it.
    largest: float = math.inf

    def evaluate(self, operands, extra, output):
        """`extra` is an array, since its dtype differs between families."""
        operands = np.broadcast_arrays(*operands)
        promoted = promote(operands[0].dtype, operands[-1].dtype)
        flat = [convert(operand.ravel(), computed_in(promoted)) for operand in operands]
        return self._evaluate_flat([*flat, *extra[:, None]], computed_in(promoted), output).reshape(operands[0].shape)

    def _evaluate_flat(self, arguments, compute, output):
        length = len(arguments[0])
        if compute not in FLOATS and not self.real:
            result = (self.on_integers or self.formula)(*(convert(argument, compute) for argument in arguments))
            return exactly(convert(np.broadcast_to(result, length), compute), output)
        precision = compute if compute in FLOATS else self._precision_for_integers(output)
        if not self.ulps:
            result = self.formula(*(convert(argument, precision) for argument in arguments))
            return exactly(np.broadcast_to(result, length), output, signed_zeros=self.signed_zeros)
        wide = [widen(convert(argument, precision), precision) for argument in arguments]
        return within(self.formula(*wide), output, self.ulps, precision, self.scale(*wide) if self.scale else 0)

    @staticmethod
    def _precision_for_integers(output):
        return computed_in(output) if output in FLOATS else FLOAT64

    def _bad_extras(self, call, inputs, output):
        if None not in self.extras:
            yield BadCall("null extraParams", call(None), inputs, [output], ["null", "extraParams"])
        if conditions.takes_mode(self.extras):
            for mode in conditions.BAD_MODES:
                yield BadCall("no such mode", call((*self.extras[0][:-1], mode)), inputs, [output], [mode])


def extra_array(extra, dtype):
    return np.array(extra or ()).astype(dtype)


@dataclass(frozen=True, kw_only=True)
class Unary(Elementwise):
    # The legacy family whose dtypes it has, whether or not it has a number there.
    family: str

    def cases(self, rng, dtype, shape):
        return self._calls(draw(rng, shape, dtype, self.domain), self.extras[:1])

    def samples(self, rng, dtype):
        return self._calls(draw(rng, (3, 7, 11), dtype, self.domain), self.extras)

    def edge_cases(self, rng, dtype):
        return self._calls(edges(dtype, self.largest), self.extras)

    def mixed_cases(self, rng):
        writable = {"transform_bool": (), "transform_float": FLOATS, "transform_strict": FLOATS}.get(self.family, ALL)
        for dtype, output in MIXED_PAIRS:
            if dtype in self.dtypes and output in writable:
                yield from self._calls(draw(rng, (5, 13), dtype, self.domain), self.extras[:1], output)

    def bad_calls(self):
        if not self.legacy:
            return
        family, number = self.legacy[0]
        call, x = partial(Legacy, family, number), ones(5)
        z = ones(5, dtype=self._output(family, FLOAT32))
        yield from self._bad_extras(call, [x], z)
        if family in ("transform_float", "transform_bool"):
            yield BadCall("integer output", call(self.extras[0]), [x], [ones(5, dtype=INT32)], ["int32"])
        if family == "transform_strict":
            integers = ones(5, dtype=INT32)
            yield BadCall("integer input", call(self.extras[0]), [integers], [integers], ["int32"])

    def _calls(self, x, extras, output=None):
        z = output or self._output(self.family, x.dtype)
        for family, number in self.legacy:
            for extra in extras:
                yield Case(Legacy(family, number, extra), [x], partial(self._reference, extra, z))
        for name in self.custom:
            inferred = z == self._output(self.family, x.dtype)
            yield Case(Custom(name), [x], partial(self._reference, None, z), inferred=inferred)

    def _reference(self, extra, output, x):
        return [self.evaluate([x], extra_array(extra, x.dtype), output)]

    @staticmethod
    def _output(family, dtype):
        return {"transform_bool": BOOL, "transform_float": real_dtype(dtype)}.get(family, dtype)


@dataclass(frozen=True)
class Binary(Elementwise):
    compares: bool = False

    def cases(self, rng, dtype, shape):
        return self._calls(rng, dtype, dtype, shape, self.extras[:1])

    def samples(self, rng, dtype):
        yield from self.cases(rng, dtype, (3, 4, 5))
        yield from self._calls(rng, dtype, dtype, (3, 7), self.extras[1:], custom=False)

    def edge_cases(self, rng, dtype):
        values = edges(dtype, self.largest)
        x, y = (grid.copy() for grid in np.meshgrid(values, values, indexing="ij"))
        for family, number in self.legacy:
            for extra in self.extras:
                call = partial(Legacy, family, number, extra)
                if family.startswith("pairwise"):
                    yield self._case(call(), x, y)
                elif family.startswith("broadcast"):
                    yield self._case(call((1,)), x, values)
                else:
                    yield self._case(call((0,)), x, values)
                    # A constant operand invites shortcuts, such as a square root for a power of 0.5.
                    if extra == self.extras[0]:
                        yield from (self._case(call(), values, np.array(scalar, dtype)) for scalar in values)
        for name in self.custom:
            yield self._case(Custom(name), values[:, None], values)

    def mixed_cases(self, rng):
        for first, second in MIXED_PAIRS:
            if first in self.dtypes and second in self.dtypes:
                for output in [BOOL] if self.compares else dict.fromkeys([first, promote(first, second)]):
                    cases = self._calls(rng, first, second, (5, 7), self.extras[:1], output)
                    for case in cases:
                        if not self._needs_one_dtype(case.call) and (
                            output in FLOATS or not self._writes_floats(case.call)
                        ):
                            yield case

    def hard_cases(self, rng):
        """Operands that pair up by length or position although their shapes differ."""
        x = draw(rng, (4, 6), FLOAT32, self.domain)
        for family, number in self.legacy:
            call = partial(Legacy, family, number, self.extras[0])
            if family.startswith("pairwise"):
                for shape in ((24,), (6, 4), (2, 3, 4)):
                    yield self._case(call(), x, draw(rng, shape, FLOAT32, self.domain), x.shape)
                yield self._case(call(), x, draw(rng, (), FLOAT32, self.domain))
            elif family.startswith("broadcast"):
                for shape in ((1, 6), (6, 1)):
                    yield self._case(call((1,)), x, draw(rng, shape, FLOAT32, self.domain), (1, 6))
                yield self._case(call((0, 1)), x, draw(rng, x.shape, FLOAT32, self.domain))

    def bad_calls(self):
        x, z = ones(3, 5), ones(3, 5, dtype=BOOL if self.compares else FLOAT32)
        for family, number in self.legacy:
            call = partial(Legacy, family, number, self.extras[0])
            if family.startswith("pairwise"):
                axes, y = None, x
                yield BadCall("lengths differ", call(), [x, ones(7)], [z], [7])
            elif family.startswith("broadcast"):
                axes, y = (1,), ones(5)
                yield BadCall("y is not a TAD's length", call(axes), [x, ones(7)], [z], [7])
            else:
                axes, y = None, ones()
                yield BadCall("not one scalar for each TAD", call((1,)), [x, ones(7)], [z], [7])
            yield from self._bad_extras(partial(Legacy, family, number, axes=axes), [x, y], z)
            if self._needs_one_dtype(call(axes)):
                yield BadCall("dtypes differ", call(axes), [x, y.astype(INT8)], [z], ["int8"])
            if self.compares:
                yield BadCall("output is not bool", call(axes), [x, y], [z.astype(INT8)], ["int8"])
        for name in self.custom:
            yield BadCall("shapes do not broadcast", Custom(name), [x, ones(7)], [z], [7])

    def _calls(self, rng, first, second, shape, extras, output=None, custom=True):
        x = draw(rng, shape, first, self.domain)
        other = partial(draw, rng, dtype=second, domain=self.domain)
        case = partial(self._case, output=output)
        for family, number in self.legacy:
            for extra in extras:
                call = partial(Legacy, family, number, extra)
                if not family.startswith("broadcast"):
                    yield case(call(), x, other(shape if family.startswith("pairwise") else ()))
                for axes in axis_choices(len(shape)):
                    if family.startswith("broadcast"):
                        yield case(call(axes), x, other(tad_shape(shape, axes)), spanning_shape(shape, axes))
                    elif family.startswith("scalar"):
                        per_tad = reduced_shape(shape, axes, keep_dims=True)
                        yield case(call(axes), x, other(per_tad).ravel(), per_tad)
        for name in self.custom if custom else ():
            for y_shape in dict.fromkeys([shape, shape[-1:], (*shape[:-1], 1), ()]):
                yield case(Custom(name), x, other(y_shape))
            yield case(Custom(name), draw(rng, (*shape[1:-1], 1), first, self.domain), other(shape))

    def _case(self, call, x, y, y_shape=None, output=None):
        """`y_shape` is the shape in which y broadcasts against x."""
        usual = BOOL if self.compares else real_dtype(x.dtype) if self._writes_floats(call) else x.dtype
        output = output or usual
        extra = extra_array(call.extra if isinstance(call, Legacy) else None, x.dtype if self.compares else output)

        def reference(x, y):
            return [self.evaluate([x, y.reshape(y_shape or y.shape)], extra, output)]

        return Case(call, [x, y], reference, inferred=output == usual)

    def _writes_floats(self, call):
        return self.real and isinstance(call, Custom)

    @staticmethod
    def _needs_one_dtype(call):
        return call.name.startswith(("execScalar", "execPairwiseTransformBool"))
