"""Adds to a trace's graph, leaving out what would change nothing."""

import hashlib
import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._calls import Arguments
from .._dtypes import CODES, DType
from .._graph import Graph, GraphValue
from .._tracing import recording
from .regions import Shape, moving_axes

# A longer array whose elements are all alike is stored as one of them.
_SHORT = 64


class Node(NamedTuple):
    value: GraphValue
    shape: Shape
    dtype: DType
    # What this is a reshaping of.
    source: "Node | None" = None


def _first(array: NDArray[Any], count: int) -> NDArray[Any]:
    """The view at position 0 of the leading axes."""
    return array[(0,) * count + (...,)]


class Nodes:
    def __init__(self) -> None:
        self.graph = Graph()
        # By content, because a loop meets the same array many times, and may change it in between.
        self.constants: dict[tuple[DType, Shape, bytes], Node] = {}

    def call(self, op: bytes, inputs: Sequence[Node], arguments: Arguments, results: Sequence[Any]) -> list[Node]:
        """`results` have the shapes and dtypes of the op's."""
        values = self.graph._node(op, [each.value._number for each in inputs], arguments, len(results))
        return [Node(value, result.shape, result.dtype) for value, result in zip(values, results, strict=True)]

    def apply(self, op: bytes, inputs: Sequence[Node], shape: Shape, /, **arguments: Any) -> Node:
        """For an op with one result, of its first input's dtype."""
        return self.call(op, inputs, Arguments(**arguments), [inputs[0]._replace(shape=shape)])[0]

    def constant(self, array: NDArray[Any]) -> Node:
        """It keeps the array's order in memory, and stores once what the array repeats."""
        if not array.size:
            return self._stored(array)
        moving = moving_axes(array.shape, array.strides)
        still = [axis for axis in range(array.ndim) if axis not in moving]
        elements = _first(array.transpose(still + moving), len(still))
        bits = elements.view(f"u{array.itemsize}")
        if bits.size > _SHORT and bits.min() == bits.max():
            return self.broadcast(self._stored(_first(elements, len(moving))), array.shape)
        return self.arrange(self._stored(elements), array.shape, array.strides)

    def _stored(self, array: NDArray[Any]) -> Node:
        array = np.asarray(array, order="C")
        key = array.dtype, array.shape, hashlib.sha256(array.data).digest()
        if key not in self.constants:
            with recording(None):
                self.constants[key] = Node(self.graph.constant(array), array.shape, array.dtype)
        return self.constants[key]

    def cast(self, x: Node, dtype: DType) -> Node:
        return x if x.dtype == dtype else self.apply(b"cast", [x], x.shape, dtype=CODES[dtype])._replace(dtype=dtype)

    def bitcast(self, x: Node, dtype: DType) -> Node:
        """The same bytes in C order."""
        if x.dtype == dtype:
            return x
        shape, size, new_size = x.shape, x.dtype.itemsize, dtype.itemsize
        if new_size < size:
            shape = (*shape, size // new_size)
        elif new_size > size:
            shape = (math.prod(shape) * size // new_size,)
            x = self.reshape(x, (*shape, new_size // size))
        return self.apply(b"bitcast", [x], shape, dtype=CODES[dtype])._replace(dtype=dtype)

    def reshape(self, x: Node, shape: Shape) -> Node:
        if x.shape == shape:
            return x
        x = x.source or x
        return x if x.shape == shape else self.apply(b"reshape", [x], shape, shape=shape)._replace(source=x)

    def flatten(self, x: Node) -> Node:
        return self.reshape(x, (math.prod(x.shape),))

    def compact(self, x: Node) -> Node:
        """In C order in memory too. The graph copies it only if it is not."""
        return self.reshape(self.flatten(x)._replace(source=None), x.shape)

    def permute(self, x: Node, order: Sequence[int]) -> Node:
        if sorted(order) == list(order):
            return x
        return self.apply(b"permute", [x], tuple(x.shape[axis] for axis in order), order=tuple(order))

    def broadcast(self, x: Node, shape: Shape) -> Node:
        return x if x.shape == shape else self.apply(b"broadcast_to", [x, self._stored(np.array(shape))], shape)

    def slice(self, x: Node, sides: Sequence[range]) -> Node:
        if all(side == range(length) for side, length in zip(sides, x.shape, strict=True)):
            return x
        # A negative end would count from the other side.
        open_ends = sum(1 << axis for axis, side in enumerate(sides) if side.stop < 0)
        bounds = tuple(getattr(side, name) for name in ("start", "stop", "step") for side in sides)
        return self.apply(b"strided_slice", [x], tuple(map(len, sides)), end_mask=open_ends, begins_ends_steps=bounds)

    def arrange(self, elements: Node, shape: Shape, strides: Shape) -> Node:
        """A view, from the elements along its moving axes."""
        moving = moving_axes(shape, strides)
        lined_up = self.reshape(elements, tuple(shape[axis] for axis in moving))
        in_order = self.permute(lined_up, [moving.index(axis) for axis in sorted(moving)])
        once = tuple(length if axis in moving else 1 for axis, length in enumerate(shape))
        return self.broadcast(self.reshape(in_order, once), shape)

    def line_up(self, view: Node, strides: Shape) -> Node:
        """The inverse of `arrange`, for a view that repeats nothing."""
        moving = moving_axes(view.shape, strides)
        if moving == sorted(moving):
            return view
        return self.permute(view, [*(axis for axis in range(len(strides)) if axis not in moving), *moving])
