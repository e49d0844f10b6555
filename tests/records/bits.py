"""Ops on the bits of integers. The references use Python's integers."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from .dtypes import ALL, BOOL, FLOAT32, INT8, INT32, INT64, INTEGERS, UINT8, convert
from .expected import exactly
from .model import BadCall, Case, ones, op
from .real import Real
from .values import draw, edges


def any_bits(rng, shape, dtype):
    dtype = dtype if dtype in INTEGERS else INT32
    return np.asarray(rng.integers(np.iinfo(dtype).min, np.iinfo(dtype).max, shape, dtype, endpoint=True))


def rotated(x, count, width):
    x, count = x % 2**width, count % width
    return x << count | x >> (width - count)


@dataclass(frozen=True)
class Bitwise(Real):
    """`function` takes x, y and their width."""

    name: str
    function: Callable
    dtypes = INTEGERS

    def case(self, x, y):
        def reference(x, y):
            each = np.frompyfunc(lambda a, b: self.function(a, b, 8 * x.itemsize), 2, 1)
            return [exactly(convert(np.asarray(each(x.astype(object), y.astype(object)), object), x.dtype), x.dtype)]

        return Case(op(self.name), [x, y], reference)

    def cases(self, rng, dtype, shape):
        x = any_bits(rng, shape, dtype)
        for each in dict.fromkeys([shape, shape[-1:], ()]):
            y = any_bits(rng, each, dtype)
            yield self.case(x, np.asarray(y % (8 * x.itemsize)) if "shift" in self.name else y)

    def edge_cases(self, rng, dtype):
        width = 8 * dtype.itemsize
        yield self.case(edges(dtype)[:, None], np.append(edges(dtype), np.array([width - 1, width, width + 1], dtype)))

    def bad_calls(self):
        x = ones(3, 5, dtype=INT32)
        yield BadCall("shapes do not broadcast", op(self.name), [x, ones(7, dtype=INT32)], [x], [7])
        yield BadCall("dtypes differ", op(self.name), [x, x.astype(INT8)], [x], ["int8"])
        yield BadCall("floats", op(self.name), [ones(3), ones(3)], [ones(3)], ["float32"])


class Toggle(Real):
    name = "toggle_bits"
    dtypes = INTEGERS

    def cases(self, rng, dtype, shape):
        data = [any_bits(rng, shape, dtype), any_bits(rng, (2, *shape), UINT8)]
        for count in (1, 2):
            yield Case(op(self.name), data[:count], lambda *arrays: [exactly(~x, x.dtype) for x in arrays])

    def bad_calls(self):
        yield BadCall("another output dtype", op(self.name), [ones(3, dtype=INT32)], [ones(3, dtype=INT8)], ["int8"])


@dataclass(frozen=True)
class OfEach(Real):
    """`function` takes one integer. The result has `result`, or else the input's dtype."""

    name: str
    function: Callable
    result: np.dtype | None = None
    dtypes = INTEGERS

    def case(self, x):
        def reference(x):
            values = np.asarray(np.frompyfunc(self.function, 1, 1)(x.astype(object)), object)
            return [exactly(values, self.result or x.dtype)]

        return Case(op(self.name), [x], reference)

    def cases(self, rng, dtype, shape):
        yield self.case(any_bits(rng, shape, dtype))

    def edge_cases(self, rng, dtype):
        yield self.case(edges(dtype))

    def bad_calls(self):
        yield BadCall("floats", op(self.name), [ones(3)], [ones(3, dtype=UINT8)], ["float32"])


class Hamming(Real):
    name = "bits_hamming_distance"
    dtypes = INTEGERS

    def cases(self, rng, dtype, shape):
        def reference(x, y):
            return [exactly(np.unpackbits((x.flatten() ^ y.flatten()).view(UINT8)).sum(), INT64)]

        for each in dict.fromkeys([shape, shape[::-1]]):
            yield Case(op(self.name), [any_bits(rng, shape, dtype), any_bits(rng, each, dtype)], reference)

    def bad_calls(self):
        inputs = [ones(3, dtype=INT32), ones(7, dtype=INT32)]
        yield BadCall("lengths differ", op(self.name), inputs, [ones(dtype=INT64)], [7])


class Pack(Real):
    name = "compare_and_bitpack"
    dtypes = ALL

    def cases(self, rng, dtype, shape):
        def reference(x, threshold):
            return [exactly(np.packbits(x if x.dtype == BOOL else x > threshold, -1), UINT8)]

        *rows, length = shape or (1,)
        yield Case(op(self.name), [draw(rng, (*rows, 8 * length), dtype), draw(rng, (), dtype)], reference)

    def bad_calls(self):
        z = [ones(1, dtype=UINT8)]
        yield BadCall("no whole bytes", op(self.name), [ones(7), ones()], z, [7])
        yield BadCall("many thresholds", op(self.name), [ones(8), ones(7)], z, [7])
        yield BadCall("the output is not uint8", op(self.name), [ones(8), ones()], [ones(1)], [FLOAT32])


RECORDS = [
    Bitwise("bitwise_and", lambda x, y, _: x & y),
    Bitwise("bitwise_or", lambda x, y, _: x | y),
    Bitwise("bitwise_xor", lambda x, y, _: x ^ y),
    Bitwise("shift_bits", lambda x, y, width: x << (y if 0 <= y < width else width)),
    Bitwise("rshift_bits", lambda x, y, width: x >> (y if 0 <= y < width else width)),
    Bitwise("cyclic_shift_bits", rotated),
    Bitwise("cyclic_rshift_bits", lambda x, y, width: rotated(x, -y, width)),
    OfEach("bitwise_not", lambda x: ~x),
    OfEach("bitwise_count", int.bit_count, UINT8),
    Toggle(),
    Hamming(),
    Pack(),
]
