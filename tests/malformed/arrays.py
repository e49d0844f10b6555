"""Descriptions of arrays, sound or not, and memory that covers them."""

import math
from dataclasses import dataclass

import numpy as np

from driver import shape_info
from driver.shape_info import DTYPE_CODES, STRING
from records.dtypes import FLOATS
from records.values import edges

from .memory import IMPOSSIBLE_COUNT, LARGEST_BYTES

EMPTY_FLAG = 1 << 3
BAD_DTYPE_CODES = (0, -1, 2, 4, 16, 100, 2**31 - 1)


@dataclass(eq=False)
class Array:
    dtype: np.dtype
    dims: list
    strides: list
    # What the call claims, which need not be len(dims).
    rank: int

    @property
    def length(self):
        return math.prod(max(length, 0) for length in self.dims)

    @property
    def stored_dtype(self):
        return np.dtype(np.int64) if self.dtype == STRING else self.dtype

    @property
    def origin(self):
        """How many elements negative strides reach back."""
        reaches = (-(length - 1) * stride for length, stride in zip(self.dims, self.strides, strict=True) if stride < 0)
        return sum(reaches) if self.length else 0

    @property
    def extent(self):
        """The elements to store: enough for null strides too, which mean c order, and for the offsets of strings."""
        span = 1 + sum((length - 1) * abs(stride) for length, stride in zip(self.dims, self.strides, strict=True))
        return max(span, self.origin + self.length) + (self.dtype == STRING) if self.length else 0

    @property
    def fits(self):
        return self.extent * self.dtype.itemsize <= LARGEST_BYTES

    def dtype_code(self, dice):
        return dice.either(DTYPE_CODES[self.dtype], *BAD_DTYPE_CODES)

    def shape_info(self, dice, memory):
        flags = int(shape_info.encode(np.zeros(min(self.length, 1), self.dtype))[-3])
        tail = [flags, dice.integer(1), ord("c")]
        if dice.faulty(0.5):
            tail = [dice.choice((flags, 0, -1, flags ^ EMPTY_FLAG, 1 << 40)), 0, dice.choice((ord("f"), 0, -1))]
        words = [self.rank, *self.dims, *self.strides, *tail]
        return memory.items(len(words), np.int64, words)

    def values(self, dice):
        # The offsets of strings say how much memory there is.
        if self.dtype == STRING:
            return [0]
        if dice.faulty():
            return np.roll(edges(self.dtype), dice.randrange(9))
        return [dice.choice((0.25, 0.5, 1, 2) if self.dtype in FLOATS else (0, 1, 2)) for _ in range(7)]

    def data(self, memory, values, copies=1):
        """The first element's address. Copies lie `extent` elements apart."""
        # Strides that no array can have need no memory, but they may be passed as null.
        count = self.length if self.extent > IMPOSSIBLE_COUNT else self.extent
        start = memory.items(copies * count, self.stored_dtype, values)
        return start + self.origin * self.dtype.itemsize if start and self.fits else start


def dense_strides(dims):
    return [min(math.prod(max(length, 1) for length in dims[axis + 1 :]), 2**62) for axis in range(len(dims))]


def odd_dims(dice, dims):
    dims = list(dims) or [1]
    axis = dice.randrange(len(dims))
    match dice.randrange(5):
        case 0:
            return [dice.randrange(5) for _ in range(dice.randrange(6))]
        case 1:
            return [1] * (dice.choice((32, 33)) - len(dims)) + dims
        case 2 | 3:
            # Nothing to store, and yet a great deal to loop over.
            dims[axis] = dice.choice((2**31 - 1, 2**40, 2**62))
            dims.insert(dice.randrange(len(dims) + 1), 0)
        case _:
            dims[axis] = dice.choice((0, 1, 7, -1, -(2**63), 2**31 - 1, 2**40, 2**63 - 1))
    return dims


def array_like(dice, dtype, dims, strides=None):
    if dice.faulty():
        dtype = dice.choice(list(DTYPE_CODES))
    if dice.faulty():
        dims, strides = odd_dims(dice, dims), None
    array = Array(np.dtype(dtype), list(dims), list(strides or dense_strides(dims)), len(dims))
    if dims and dice.faulty():
        axis = dice.randrange(len(dims))
        # A vast array of one repeated element is sound, and merely slow.
        repeated = 0 if array.length <= LARGEST_BYTES else 1
        array.strides[axis] = dice.choice((repeated, 1, 2, -1, -array.strides[axis] // 2 or 1, 2**40, 2**62, -(2**63)))
    elif dice.faulty():
        array.strides = dense_strides(dims[::-1])[::-1]
    if dice.faulty(0.2):
        array.rank = dice.choice((-1, -(2**31), 2**31 - 1))
    return array
