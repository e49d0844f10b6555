"""Where a strided view lies in dense memory, in the terms that ops have: slices of some shape, or listed positions."""

import itertools
import math
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Shape = tuple[int, ...]
# Each has a length and a stride.
_Axes = Sequence[tuple[int, int]]


def moving_axes(shape: Shape, strides: Shape) -> list[int]:
    """The axes along which the address changes, from the slowest to the fastest."""
    moving = (axis for axis, length in enumerate(shape) if length > 1 and strides[axis])
    return sorted(moving, key=lambda axis: -abs(strides[axis]))


class Box(NamedTuple):
    """A range along each axis of the memory, when that is read as having a shape."""

    whole: Shape
    sides: tuple[range, ...]

    @property
    def shape(self) -> Shape:
        return tuple(map(len, self.sides))

    @property
    def is_solid(self) -> bool:
        return all(abs(side.step) == 1 for side in self.sides)


class Region(NamedTuple):
    """A view that is not empty, measured in elements."""

    offset: int
    shape: Shape
    strides: Shape

    @property
    def axes(self) -> _Axes:
        return [(self.shape[axis], self.strides[axis]) for axis in moving_axes(self.shape, self.strides)]

    def boxes(self, whole: Shape) -> Iterator[Box]:
        """Those whose elements, in C order, are the ones along the moving axes. The plainest comes first."""
        for axes in (self.axes, _merged(self.axes)):
            for shape in (whole, _shape_along(axes, math.prod(whole))):
                if box := _box(shape, self.offset, axes):
                    yield box

    def positions(self) -> NDArray[Any]:
        """The offset of each element along the moving axes."""
        offsets = (np.arange(length) * stride for length, stride in self.axes)
        return np.asarray(sum(np.ix_(*offsets), self.offset))


def _merged(axes: _Axes) -> _Axes:
    merged: list[tuple[int, int]] = []
    for length, stride in axes:
        outer = merged.pop()[0] if merged and merged[-1][1] == length * stride else 1
        merged.append((outer * length, stride))
    return merged


def _shape_along(axes: _Axes, size: int) -> Shape:
    """A shape of this size, each of whose strides divides one of the axes'."""
    strides = [*itertools.accumulate((stride for _, stride in axes), math.gcd, initial=size), 1]
    return tuple(outer // inner for outer, inner in itertools.pairwise(strides) if outer > inner)


def _box(whole: Shape, offset: int, axes: _Axes) -> Box | None:
    sides, left = [], list(axes)
    for axis, length in enumerate(whole):
        unit = math.prod(whole[axis + 1 :])
        start, offset = divmod(offset, unit)
        count, stride = left.pop(0) if left and abs(left[0][1]) >= unit else (1, unit)
        step, rest = divmod(stride, unit)
        if rest or not 0 <= start + step * (count - 1) < length:
            return None
        sides.append(range(start, start + step * count, step))
    return None if left else Box(whole, tuple(sides))
