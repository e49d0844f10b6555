"""The reductions whose mode is an argument, along an axis or down to a shape, and their gradients."""

import math
from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from .dtypes import BOOL, FLOAT16, FLOAT32, FLOAT64, FLOATS, INT8, INT32, INT64, NUMBERS, UINT64, computed_in, widen
from .expected import exactly, summation_ulps, within
from .model import BadCall, Case, Gradient, Record, ones, op
from .values import ANYWHERE, Domain, draw, edge_rows

Mode = IntEnum("Mode", "SUM SUM_OF_SQUARES PRODUCT MIN MAX MEAN", start=0)
PRECISIONS = (None, FLOAT32, FLOAT16)
# Long products of these stay within float32's range.
FACTORS = Domain(0.7, 1.3, integers=(-2, 2))


@dataclass(frozen=True)
class Extent:
    """The axes to reduce, the result's shape, and the integer arguments and inputs that say so."""

    axes: tuple[int, ...]
    shape: tuple[int, ...]
    ints: tuple[int, ...] = ()
    parameters: tuple[np.ndarray, ...] = ()

    def count(self, x):
        return math.prod(x.shape[axis] for axis in self.axes)


def along(shape, axis):
    axes = (axis % len(shape),) if shape else ()
    return Extent(axes, tuple(1 if own in axes else n for own, n in enumerate(shape)), (axis,))


def down_to(shape, target, dtype=INT32):
    leading = len(shape) - len(target)
    axes = tuple(axis for axis, n in enumerate(shape) if axis < leading or target[axis - leading] != n)
    return Extent(axes, tuple(target), parameters=(np.array(target, dtype),))


def reduced(x, mode, extent, dtype):
    axes, count = extent.axes, extent.count(x)
    if not x.size:
        limit = np.inf if x.dtype in FLOATS else np.iinfo(x.dtype).max
        return exactly(np.full(extent.shape, (0, 0, 1, limit, -limit, np.nan)[mode], FLOAT64), dtype)
    if mode in (Mode.MIN, Mode.MAX):
        return exactly(
            (np.min, np.max)[mode == Mode.MAX](x.astype(computed_in(x.dtype)), axes), dtype, signed_zeros=False
        )
    if dtype not in FLOATS and mode == Mode.MEAN:
        return within(widen(x, FLOAT64).mean(axes), dtype, 0, FLOAT64)
    precision = computed_in(dtype)
    wide = widen(x, precision) if dtype in FLOATS else x.astype(UINT64)
    terms = wide * wide if mode == Mode.SUM_OF_SQUARES else wide / count if mode == Mode.MEAN else wide
    result = terms.prod(axes) if mode == Mode.PRODUCT else terms.sum(axes)
    if dtype not in FLOATS:
        return exactly(result, dtype)
    if mode == Mode.PRODUCT:
        return within(result, dtype, count, precision)
    return within(result, dtype, summation_ulps(count), precision, abs(terms).sum(axes))


def product_of_the_others(x, axes):
    """Each element's is the product of those before it times that of those after it."""
    moved = np.moveaxis(x, axes, range(len(axes)))
    rows = moved.reshape(-1, *moved.shape[len(axes) :])

    def before(rows):
        return np.concatenate([np.ones_like(rows[:1]), rows[:-1]]).cumprod(0)

    return np.moveaxis((before(rows) * before(rows[::-1])[::-1]).reshape(moved.shape), range(len(axes)), axes)


def slopes(x, mode, extent):
    if mode in (Mode.MIN, Mode.MAX):
        attains = np.isnan(x) | (x == (np.min, np.max)[mode == Mode.MAX](x, extent.axes, keepdims=True))
        return attains / attains.sum(extent.axes, x.dtype, keepdims=True)
    if mode == Mode.PRODUCT:
        return product_of_the_others(x, extent.axes)
    return 2 * x if mode == Mode.SUM_OF_SQUARES else np.ones_like(x) / (extent.count(x) if mode == Mode.MEAN else 1)


def values_for(rng, mode, shape, dtype):
    return draw(rng, shape, dtype, FACTORS if mode == Mode.PRODUCT else ANYWHERE)


@dataclass(frozen=True)
class ByMode(Record):
    name: str
    dtypes = NUMBERS

    @property
    def custom(self):
        return (self.name,)

    @property
    def takes_axis(self):
        return "axis" in self.name

    def cases(self, rng, dtype, shape):
        extents = self._extents(shape)
        for mode in Mode:
            yield self._case(rng, values_for(rng, mode, shape, dtype), mode, extents[rng.integers(len(extents))])

    def samples(self, rng, dtype):
        for mode in Mode:
            x = values_for(rng, mode, (3, 4, 2), dtype)
            yield from (self._case(rng, x, mode, extent) for extent in self._extents(x.shape))
            yield from (self._case(rng, x, mode, self._extents(x.shape)[0], precision) for precision in (1, 2))

    def edge_cases(self, rng, dtype):
        for mode in self._edge_modes():
            x = edge_rows(rng, dtype, FACTORS, extremes=mode in (Mode.MIN, Mode.MAX))
            if dtype in FLOATS or mode != Mode.MEAN:
                yield self._case(rng, x, mode, self._rows(x.shape))

    def hard_cases(self, rng):
        """Totals that the input's dtype cannot hold."""
        x = np.full((3, 70_000), 1, FLOAT16)
        yield from (
            self._case(rng, x, Mode.MEAN, self._rows(x.shape)),
            self._case(rng, x, Mode.SUM, self._rows(x.shape), 1),
        )
        yield self._case(rng, np.array([[127, 127, 126], [-128, -128, -127]], INT8), Mode.MEAN, self._rows((2, 3)))

    def bad_calls(self):
        def bad(why, offending, mode=0, precision=0, axis=1, target=(3, 1), dtype=FLOAT32):
            extent = Extent((), (), (axis,)) if self.takes_axis else Extent((), (), (), (np.array(target, INT64),))
            inputs, output = self._operands(ones(3, 5, dtype=dtype), ones(3, 1))
            call = op(self.name, i=[mode, precision, *extent.ints])
            return BadCall(why, call, [*inputs, *extent.parameters], [output], [offending])

        yield from (bad("no such mode", mode, mode=mode) for mode in (6, -7))
        yield from (bad("no such precision", precision, precision=precision) for precision in (3, -7))
        yield bad("bool", "bool", dtype=BOOL)
        if self.takes_axis:
            yield from (bad("axis out of range", axis, axis=axis) for axis in (7, -7))
        else:
            yield from (bad("does not broadcast", wrong, target=(3, wrong)) for wrong in (7, 0, -1))
            yield bad("higher rank", "1, 3, 1", target=(1, 3, 1))

    def _edge_modes(self):
        return Mode

    def _operands(self, x, z):
        return [x], z

    def _rows(self, shape):
        return along(shape, 1) if self.takes_axis else down_to(shape, (shape[0], 1))

    def _extents(self, shape):
        if self.takes_axis:
            return [along(shape, axis) for axis in range(-1, len(shape))]
        alternate = tuple(n if axis % 2 else 1 for axis, n in enumerate(shape))
        targets = (alternate, shape, (*shape[:-1], 1)[: len(shape)], shape[1:], alternate[1:], (1,)[: len(shape)], ())
        return [down_to(shape, target, (INT32, INT64)[len(target) % 2]) for target in targets]

    def _case(self, rng, x, mode, extent, precision=0):
        def reference(x):
            return [reduced(x, mode, extent, PRECISIONS[precision] or x.dtype).reshape(extent.shape)]

        return Case(op(self.name, i=[mode, precision, *extent.ints]), [x], reference, extent.parameters)


class ByModeGradient(ByMode):
    dtypes = FLOATS

    def hard_cases(self, rng):
        """Rows with no zero, one and two; and a product too small for float32, where the others' is not."""
        x = np.array([[2, 3, 4], [2, 0, 4], [0, 3, 0], [1e-30, 1e-30, 1]], FLOAT32)
        yield self._case(rng, x, Mode.PRODUCT, self._rows(x.shape))

    def gradients(self, rng):
        for mode in Mode:
            # Distinct values keep the extremes away from ties, where they have no derivative.
            x = rng.permutation(np.arange(-12, 12) / 8).reshape(3, 4, 2)
            for extent in self._extents(x.shape):
                calls = (op(name, i=[mode, 0, *extent.ints]) for name in (self.name.removesuffix("_bp"), self.name))
                yield Gradient(*calls, [x], extent.parameters)

    def bad_calls(self):
        yield from super().bad_calls()
        extent = self._rows((3, 5))
        inputs = [ones(3, 5), ones(7, 1), *extent.parameters]
        yield BadCall("dz has another shape", op(self.name, i=[0, 0, *extent.ints]), inputs, [ones(3, 5)], [7])

    def _edge_modes(self):
        """An infinite factor leaves a product with no derivative to agree on."""
        return [mode for mode in Mode if mode != Mode.PRODUCT]

    def _operands(self, x, z):
        return [x, z], ones(*x.shape)

    def _case(self, rng, x, mode, extent, precision=0):
        def reference(x, dz):
            if not x.size:
                return [exactly(x, x.dtype)]
            computed = computed_in(x.dtype)
            spread = widen(dz, computed).reshape([1 if axis in extent.axes else n for axis, n in enumerate(x.shape)])
            ulps = 2 + extent.count(x) * (mode == Mode.PRODUCT and x.dtype == FLOAT64)
            return [within(slopes(widen(x, computed), mode, extent) * spread, x.dtype, ulps, computed)]

        dz = draw(rng, extent.shape, PRECISIONS[precision] or x.dtype)
        return Case(op(self.name, i=[mode, precision, *extent.ints]), [x, dz], reference, extent.parameters)


RECORDS = [
    ByMode("reduce_axis"),
    ByMode("reduce_to_shape"),
    ByModeGradient("reduce_axis_bp"),
    ByModeGradient("reduce_to_shape_bp"),
]
