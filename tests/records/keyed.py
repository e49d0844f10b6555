"""The draws that a key fixes, against a plain Philox4x32-10."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from .dtypes import FLOAT32, FLOAT64, INT8, INT32, UINT8, UINT16, UINT32, UINT64, widen
from .expected import exactly, within
from .model import BadCall, Case, ones, op
from .real import Real

WORD = 2**32


def philox(key, stream, numbers):
    """Four words for each block number."""
    numbers, key, stream = np.asarray(numbers, UINT64), key % WORD**2, stream % WORD**2
    a, b, c, d = np.broadcast_arrays(numbers % WORD, numbers // WORD, *map(np.uint64, (stream % WORD, stream // WORD)))
    for step in range(10):
        low_key, high_key = (key + step * 0x9E3779B9) % WORD, (key // WORD + step * 0xBB67AE85) % WORD
        first, second = a * np.uint64(0xD2511F53), c * np.uint64(0xCD9E8D57)
        a, b, c, d = second // WORD ^ b ^ low_key, second % WORD, first // WORD ^ d ^ high_key, first % WORD
    return np.stack([a, b, c, d], -1)


def word_pairs(key, stream, count):
    """The even words and the odd ones, at least `count` of each."""
    return philox(key, stream, np.arange(count // 2 + 1)).reshape(-1, 2).T


def uniform(even, odd, dtype):
    if dtype == FLOAT32:
        return (np.stack([even, odd], -1).ravel() >> 8) / 2**24
    return ((odd >> 5) * 2**26 + (even >> 6)) / 2**53


def exact_uniform(even, odd, dtype, count):
    return exactly(uniform(even, odd, dtype)[:count], dtype)


def normal(even, odd, dtype, count):
    if dtype == FLOAT32:
        tail, turn = ((even >> 1).astype(dtype) + np.float32(0.5)) / 2**31, (odd >> 8) / 2**24
    else:
        fractions = uniform(even, odd, dtype)
        tail, turn = 1 - fractions[::2], fractions[1::2]
    radius, angle = np.sqrt(-2 * np.log(widen(tail, dtype))), widen(turn.astype(dtype) * math.tau, dtype)
    draws = np.stack([radius * np.cos(angle), radius * np.sin(angle)], -1).ravel()
    return within(draws[:count], dtype, 4, dtype)


def key_and_stream(rng):
    return rng.integers(-(2**63), 2**63, 2).tolist()


@dataclass(frozen=True)
class Reals(Real):
    name: str
    draws: Callable
    dtypes = (FLOAT32, FLOAT64)

    def cases(self, rng, dtype, shape):
        fixing, count, dtype = key_and_stream(rng), math.prod(shape), dtype if dtype in self.dtypes else FLOAT32
        call = op(self.name, i=[*fixing, *shape], d=[] if dtype == FLOAT64 else [dtype])
        yield Case(call, [], lambda: [self.draws(*word_pairs(*fixing, count), dtype, count).reshape(shape)])

    def edge_cases(self, rng, dtype):
        return self.cases(rng, dtype, (1,))

    def hard_cases(self, rng):
        return [case for dtype in self.dtypes for case in self.cases(rng, dtype, (70_001,))]

    def bad_calls(self):
        yield BadCall("negative length", op(self.name, i=[1, 2, -7]), [], [ones(3)], [-7])
        yield BadCall("integers", op(self.name, i=[1, 2, 3], d=[INT32]), [], [ones(3)], ["int32"])


def below(count, word, position, fixing):
    """Lemire's method, with a block of its own for each further attempt."""
    while word * count % 2**64 < 2**64 % count:
        position += 2**56
        low, high = philox(*fixing, [position])[0, :2].tolist()
        word = high * WORD + low
    return word * count >> 64


class Integers(Real):
    name = "draw_integers"
    dtypes = (UINT8, UINT16, UINT32, UINT64)

    def case(self, rng, largest, shape):
        fixing = key_and_stream(rng)

        def reference(largest):
            low, high = word_pairs(*fixing, math.prod(shape))
            pairs = zip(np.broadcast_to(largest, shape).ravel().tolist(), (high * WORD + low).tolist(), strict=False)
            draws = [below(most + 1, word, position, fixing) for position, (most, word) in enumerate(pairs)]
            return [exactly(np.array(draws, largest.dtype).reshape(shape), largest.dtype)]

        return Case(op(self.name, i=[*fixing, *shape]), [largest], reference)

    def cases(self, rng, dtype, shape):
        dtype = dtype if dtype in self.dtypes else UINT32
        for each in dict.fromkeys([shape, shape[-1:], ()]):
            yield self.case(rng, np.asarray(rng.integers(0, min(np.iinfo(dtype).max, 2**50), each, dtype)), shape)

    def edge_cases(self, rng, dtype):
        most = np.iinfo(dtype).max
        yield self.case(rng, np.array([0, 1, most // 2, most // 2 + 1, most - 1, most], dtype), (50, 6))

    def hard_cases(self, rng):
        yield self.case(rng, np.array(2**63 + 2**62 + 2**61, UINT64), (3001,))

    def bad_calls(self):
        call, z = op(self.name, i=[1, 2, 3]), ones(3, dtype=UINT8)
        yield BadCall("largest does not broadcast", call, [ones(7, dtype=UINT8)], [z], [7])
        yield BadCall("a signed bound", call, [ones(3, dtype=INT8)], [z], ["int8"])


RECORDS = [Reals("draw_uniform", exact_uniform), Reals("draw_normal", normal), Integers()]
