"""How a row of the reduction tables becomes calls and expected values."""

from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass, field
from functools import partial

import numpy as np

from . import conditions
from .axes import WHOLE_ARRAY, as_rows, axis_choices, reduced_shape, tad_shape
from .dtypes import (
    ALL,
    BOOL,
    FLOAT16,
    FLOAT32,
    FLOAT64,
    FLOATS,
    INT8,
    INT32,
    INT64,
    UINT8,
    UINT64,
    computed_in,
    convert,
    promote,
    real_dtype,
    widen,
)
from .elementwise import extra_array
from .expected import exactly, summation_ulps, within
from .model import BadCall, Case, Legacy, Record, ones, op
from .values import ANYWHERE, Domain, draw, edge_rows, edges


@dataclass(frozen=True)
class Folding(Record):
    """`formula` takes each operand as a matrix with a row for each result, and then the extraParams."""

    name: str
    legacy: Sequence[tuple[str, int]] = field()
    formula: Callable
    _: KW_ONLY
    custom: Sequence[str] = ()
    dtypes: Sequence[np.dtype] = ALL
    # Which dtypes the op writes: "same", "real", "bool", "count" or "index".
    result: str = "real"
    # A function of the row length, or None for a result without rounding.
    ulps: Callable | None = summation_ulps
    # The size of terms that cancel.
    scale: Callable | None = None
    # The result over no elements, as a function of the dtype, where the formula does not give it.
    empty: Callable | None = None
    domain: Domain = ANYWHERE
    extras: Sequence[Sequence[float] | None] = (None,)
    # For an op that computes in float32 whatever the dtype.
    precision: np.dtype | None = None

    def evaluate(self, rows, extra, output):
        count, length = rows[0].shape
        dtype = rows[0].dtype
        if length == 0 and self.empty:
            return exactly(np.full(count, self.empty(dtype)), output, signed_zeros=False)
        operands = [*rows, *extra_array(extra, output if self.result == "real" else dtype)[:, None]]
        accumulator = promote(dtype, output) if self.result in ("same", "real") else dtype
        if self.ulps is None or accumulator not in FLOATS:
            result = self.formula(*(convert(operand, computed_in(accumulator)) for operand in operands))
            return exactly(result, output, signed_zeros=False)
        precision = self.precision or computed_in(accumulator)
        wide = [widen(operand, precision) for operand in operands]
        return within(self.formula(*wide), output, self.ulps(length), precision, self.scale(*wide) if self.scale else 0)

    def output_for(self, dtype):
        return {"same": dtype, "real": real_dtype(dtype), "bool": BOOL}.get(self.result, INT64)

    def edge_rows(self, rng, dtype):
        # Sums of extreme floats overflow or not according to their order.
        return edge_rows(rng, dtype, self.domain, extremes=self.ulps is None)


@dataclass(frozen=True)
class Reduction(Folding):
    # The formula then takes the degrees of freedom to subtract, in place of extraParams.
    takes_bias: bool = False

    def cases(self, rng, dtype, shape):
        x = draw(rng, shape, dtype, self.domain)
        return self._calls(x, [None, *axis_choices(len(shape))], self.extras[:1])

    def samples(self, rng, dtype):
        x = draw(rng, (3, 4, 5), dtype, self.domain)
        yield from self._calls(x, [None, *axis_choices(3), (2, 1), (0, 1, 2), (WHOLE_ARRAY,), ()], self.extras[:1])
        yield from self._calls(x, [None, (1,)], self.extras[1:], custom=False)
        for family, number in self.legacy:
            yield self._case(Legacy(family, number, self.extras[0], (1,)), x, (1,), keep_dims=True)
            yield self._case(Legacy(family, number, self.extras[0], (1,)), x, None)
            for axes in (None, (0, 2)) if self.takes_bias else ():
                yield self._case(Legacy(family, number, None, axes, bias_corrected=True), x, axes, corrected=True)
        for name in self.custom:
            yield from self._ways_to_pass_arguments(name, x)

    def edge_cases(self, rng, dtype):
        rows = self.edge_rows(rng, dtype)
        yield from self._calls(rows, [(1,)], self.extras)
        yield from self._calls(rows.T.copy(), [(0,)], self.extras)
        for row in rows[:30]:
            yield from self._calls(row, [None], self.extras[:1], custom=False)

    def mixed_cases(self, rng):
        pairs = {
            "same": [(INT8, INT64), (UINT8, INT32), (FLOAT16, FLOAT32), (FLOAT32, FLOAT64), (INT32, FLOAT64)],
            "real": [(FLOAT32, FLOAT64), (FLOAT64, FLOAT32), (FLOAT16, FLOAT32), (INT64, FLOAT64), (INT8, FLOAT16)],
            "count": [(FLOAT32, UINT64)],
            "index": [(FLOAT32, INT32), (INT8, INT32)],
        }
        for dtype, output in pairs.get(self.result, ()):
            if dtype in self.dtypes:
                x = draw(rng, (9, 41), dtype, self.domain)
                yield from self._calls(x, [None, (0,), (1,)], self.extras[:1], output=output)

    def hard_cases(self, rng):
        """Long runs of one sign, on which a running sum drifts and a one-pass variance cancels."""
        if self.domain == ANYWHERE and self.ulps:
            x = draw(rng, (100_003, 2), FLOAT32, Domain(1000, 1001))
            yield from self._calls(x, [None, (0,)], self.extras[:1])
        elif self.ulps is None:
            # The deciding elements lie far apart, so that partial results must be merged in order.
            x = np.ones((70_001, 3), FLOAT32)
            x[[20_000, 69_000], 0], x[[33_333, 50_000], 1], x[[45_000, 70_000], 2] = 7, np.nan, 0
            yield from self._calls(x, [None, (0,)], self.extras[:1])
            yield from self._calls(x.T.copy(), [(1,)], self.extras[:1])

    def bad_calls(self):
        x, z = ones(3, 5), ones(3, dtype=self.output_for(FLOAT32))
        for family, number in self.legacy:
            call = partial(Legacy, family, number, axes=(1,))
            if self.result != "same":
                wrong, spelling = (INT8, "int8") if self.result in ("real", "bool") else (FLOAT32, "float32")
                yield BadCall("wrong output dtype", call(self.extras[0]), [x], [z.astype(wrong)], [spelling])
            if None not in self.extras:
                yield BadCall("null extraParams", call(None), [x], [z], ["null", "extraParams"])
            for mode in conditions.BAD_MODES if conditions.takes_mode(self.extras) else ():
                yield BadCall("no such mode", call((*self.extras[0][:-1], mode)), [x], [z], [mode])
        for name in self.custom:
            for axis in (7, -7, 2**32 + 1):
                yield BadCall("axis out of range", op(name, i=[axis]), [x], [z], [axis])
            yield BadCall("axis out of range in an input", op(name), [x, np.array([7])], [z], [7])
            if self.result == "index":
                yield BadCall("no element to choose", op(name, i=[1]), [ones(3, 0)], [z], [0, "empty"])

    def _calls(self, x, axis_lists, extras, custom=True, output=None):
        for axes in axis_lists:
            for family, number in self.legacy:
                yield from (self._case(Legacy(family, number, e, axes), x, axes, output=output) for e in extras)
            nothing_to_choose = self.result == "index" and 0 in tad_shape(x.shape, axes)
            for name in self.custom if custom and x.dtype != BOOL and not nothing_to_choose else ():
                yield self._case(op(name, i=axes or ()), x, axes, output=output)

    def _ways_to_pass_arguments(self, name, x):
        if x.dtype == BOOL:
            return
        for dtype in (INT32, INT64):
            yield self._case(op(name), x, (0, 2), parameters=[np.array([0, -1], dtype)])
        yield self._case(op(name, b=[True]), x, (1,), keep_dims=True, parameters=[np.array(1)])
        yield self._case(op(name, i=[1], b=[False]), x, (1,))
        if self.result == "index":
            yield self._case(op(name, i=[1], d=[INT32]), x, (1,), output=INT32, inferred=True)
            return
        yield self._case(op(name, b=[True]), x, None, keep_dims=True)
        yield self._case(op(name, i=[0, 2], t=[1]), x, (0, 2), keep_dims=True)
        if self.takes_bias:
            yield self._case(op(name, i=[1], b=[False, True]), x, (1,), corrected=True)
            yield self._case(op(name, i=[1], t=[1, 1]), x, (1,), keep_dims=True, corrected=True)

    def _case(self, call, x, axes, *, keep_dims=False, corrected=False, output=None, parameters=(), inferred=False):
        extra = (corrected,) if self.takes_bias else call.extra if isinstance(call, Legacy) else None
        dtype = output or self.output_for(x.dtype)

        def reference(x):
            return [self.evaluate([as_rows(x, axes)], extra, dtype).reshape(reduced_shape(x.shape, axes, keep_dims))]

        return Case(call, [x], reference, parameters, inferred=inferred or output is None)


class Distance(Folding):
    """An op of the reduce3 family."""

    def cases(self, rng, dtype, shape):
        values = partial(draw, rng, dtype=dtype, domain=self.domain)
        x, extra = values(shape), self.extras[0]
        yield self._paired(x, values(shape), None, extra)
        for axes in axis_choices(len(shape)):
            yield self._paired(x, values(shape), axes, extra)
            if x.size:
                yield self._paired(x, values(tad_shape(shape, axes)), axes, extra)
                yield self._paired(values(tad_shape(shape, axes)), x, axes, extra)
                spanned = [axis % len(shape) for axis in axes]
                few_tads = [n if axis in spanned else min(n, 2) for axis, n in enumerate(shape)]
                yield self._all_pairs(x, values(few_tads), axes, extra)

    def samples(self, rng, dtype):
        yield from self.cases(rng, dtype, (3, 4, 5))
        x, y = draw(rng, (2, 4, 6), dtype, self.domain)
        for extra in self.extras:
            yield self._paired(x, y.reshape(6, 4), None, extra)
            yield self._paired(x, y, (0, 1), extra)
            yield self._paired(x, y, (1,), extra)
            yield self._all_pairs(x, y, None, extra)

    def edge_cases(self, rng, dtype):
        rows = self.edge_rows(rng, dtype)
        for extra in self.extras:
            for y in (rows.copy(), draw(rng, rows.shape, dtype, self.domain)):
                yield self._paired(rows, y, (1,), extra)
                yield self._paired(rows.T.copy(), y.T.copy(), (0,), extra)
            if self.name in ("EqualsWithEps", "SimpleHammingDistance"):
                # These compare, so any two edge values have a definite answer.
                x, y = (grid.reshape(-1, 1) for grid in np.meshgrid(edges(dtype), edges(dtype)))
                yield self._paired(x, y, (1,), extra)

    def mixed_cases(self, rng):
        for dtype, output in ((FLOAT32, FLOAT64), (FLOAT64, FLOAT32), (FLOAT16, FLOAT32), (INT32, FLOAT64)):
            x, y = draw(rng, (2, 9, 41), dtype, self.domain)
            yield from (self._paired(x, y, axes, self.extras[0], output) for axes in (None, (0,), (1,)))

    def bad_calls(self):
        x, number = ones(3, 5), self.legacy[0][1]
        yield BadCall("lengths differ", Legacy("reduce3", number), [x, ones(7)], [ones()], [7])
        yield BadCall("y is not a TAD's length", Legacy("reduce3", number, axes=(1,)), [x, ones(7)], [ones(3)], [7])
        yield BadCall("TADs differ", Legacy("reduce3_all", number, axes=(1,)), [x, ones(2, 7)], [ones(3, 2)], [7])
        yield BadCall("integer output", Legacy("reduce3", number), [x, x], [ones(dtype=INT8)], ["int8"])

    def _paired(self, x, y, axes, extra, output=None):
        def reference(x, y):
            longer = x if x.size >= y.size else y
            rows = [as_rows(v.reshape(longer.shape), axes) if v.size == longer.size else v.ravel() for v in (x, y)]
            expected = self.evaluate(np.broadcast_arrays(*rows), extra, output or self.output_for(x.dtype))
            return [expected.reshape(reduced_shape(longer.shape, axes))]

        return Case(Legacy("reduce3", self.legacy[0][1], extra, axes), [x, y], reference)

    def _all_pairs(self, x, y, axes, extra):
        def reference(x, y):
            left, right = as_rows(x, axes), as_rows(y, axes)
            rows = [np.repeat(left, len(right), axis=0), np.tile(right, (len(left), 1))]
            return [self.evaluate(rows, extra, self.output_for(x.dtype)).reshape((len(left), len(right)))]

        return Case(Legacy("reduce3_all", self.legacy[0][1], extra, axes), [x, y], reference)
