"""Lists cut into segments by their lengths, and the dense features made from them."""

import math

import numpy as np

from .dtypes import ALL, FLOAT32, INT8, INT32, INT64, INTEGERS
from .expected import exactly
from .family import Member, about, at_least, at_size, roomy
from .model import BadCall, Case, ones, op
from .values import Domain, draw


def cut(rng, total, count):
    """Lengths that add up to the total."""
    return np.diff([0, *np.sort(rng.integers(total + 1, size=count - 1)), total]).astype(rng.choice((INT32, INT64)))


def segments(array, lengths):
    return np.split(array, np.cumsum(lengths)[:-1])


def sums(name, rng, dtype, shape):
    x = draw(rng, at_least(1, shape), dtype)
    lengths = cut(rng, len(x), 4)

    def reference(x):
        total, size = (
            np.stack([part.sum(0) for part in segments(each, lengths)]) for each in (roomy(x), abs(roomy(x)))
        )
        return [about(total, x.dtype, len(x) + 1, size)]

    yield Case(op(name), [x], reference, [lengths])


def bad_sums(name):
    for lengths, offending in (([3, 4], 7), ([1, 1], 2), ([10, -7], -7), ([[1, 2]], "[1, 2]")):
        yield BadCall("wrong lengths", op(name), [ones(3, 2), np.array(lengths)], [ones(2, 2)], [offending])


def short_lengths(rng, dtype, shape):
    return rng.integers(4, size=min(math.prod(shape), 30)).astype(dtype if dtype in INTEGERS else INT32)


def ranges(name, rng, dtype, shape):
    def reference(lengths):
        return [exactly(np.stack([np.cumsum(lengths) - lengths, lengths], 1), lengths.dtype)]

    yield Case(op(name), [short_lengths(rng, dtype, shape)], reference)


def bad_ranges(name):
    for lengths, offending in (([100, 100], 200), ([1, -7], -7)):
        yield BadCall("wrong lengths", op(name), [np.array(lengths, INT8)], [ones(2, 2, dtype=INT8)], [offending])


def range_fills(name, rng, dtype, shape):
    for size in (-1, 99):

        def reference(lengths, size=size):
            counts = [at for length in lengths for at in range(length)]
            return [exactly(np.array(counts + [0] * (size - len(counts)), INT64), lengths.dtype)]

        yield Case(op(name, i=[size]), [short_lengths(rng, dtype, shape)], reference)


def bad_range_fills(name):
    for lengths, size, offending in (([3, 4], 5, 7), ([1, -7], 5, -7), ([1, 4], -7, -7)):
        yield BadCall("wrong lengths", op(name, i=[size]), [np.array(lengths)], [ones(5, dtype=INT64)], [offending])


def gathered_ranges(name, rng, dtype, shape):
    x = draw(rng, at_least(1, shape), dtype)
    starts = rng.integers(len(x) + 1, size=(3, 2))
    pairs = np.stack([starts, np.minimum(rng.integers(1, 5, (3, 2)), len(x) - starts)], -1).astype(INT32)
    for spare in (0, 2):

        def reference(x, spare=spare):
            parts = [x[start : start + length] for start, length in pairs.reshape(-1, 2)]
            joined = np.concatenate([*parts, np.zeros((spare, *x.shape[1:]), x.dtype)])
            return [exactly(joined, x.dtype), exactly(pairs[..., 1].sum(1), INT32)]

        yield Case(op(name, i=[int(pairs[..., 1].sum()) + spare if spare else -1]), [x], reference, [pairs])


def bad_gathered_ranges(name):
    for pair, offending in (([0, 17], 17), ([-7, 1], -7), ([7, 3], 7), ([0, 7], 7)):
        outputs = [ones(3), ones(1, dtype=INT64)]
        yield BadCall("a wrong range", op(name, i=[3]), [ones(9), np.array([[pair]])], outputs, [offending])


def one_hots(name, rng, dtype, shape):
    rows, columns = math.prod(shape[:-1]), max(sum(shape[-1:]), 1)
    x, categories = (np.abs(draw(rng, each, INT8, Domain(0, 3))).astype(dtype) for each in ((rows, columns), (7,)))
    lengths = cut(rng, 7, columns)
    yield Case(
        op(name), [x], lambda x: [exactly(np.repeat(x, lengths, 1) == categories, x.dtype)], [lengths, categories]
    )


def bad_one_hots(name):
    for lengths, offending in (([3, 4], 7), ([1, 1, 1], 3)):
        yield BadCall("wrong lengths", op(name), [ones(2, 2), np.array(lengths), ones(3)], [ones(2, 3)], [offending])


def masks(name, rng, dtype, shape):
    count, *each = at_least(1, shape)
    ids, mask = rng.integers(-2, 4, count), [3, -2, 70, 0]
    values, default = draw(rng, (count, *each), dtype), draw(rng, tuple(each), dtype)
    for lengths in (cut(rng, count, 3), np.array(count)):

        def reference(ids, values, default, lengths=lengths):
            examples = zip(segments(ids, lengths.ravel()), segments(values, lengths.ravel()), strict=True)
            found = [dict(zip(*example, strict=True)) for example in examples]
            dense = np.array([[example.get(key, default) for key in mask] for example in found], values.dtype)
            return [exactly(dense.reshape(*lengths.shape, len(mask), *each), values.dtype)]

        yield Case(op(name, i=mask), [ids, values, default], reference, [lengths])


def bad_masks(name):
    def bad(why, offending, mask=(1, 2), count=3, length=3):
        return BadCall(
            why, op(name, i=mask), [np.arange(3), ones(count), ones(), np.array(length)], [ones(2)], [offending]
        )

    yield bad("an id twice", 7, mask=(7, 7))
    yield bad("too many values", 7, count=7)
    yield bad("wrong lengths", 7, length=7)


RECORDS = [
    Member("lengths_sum", sums, bad_sums, hard=at_size(sums, FLOAT32, 700, 129)),
    Member("lengths_to_ranges", ranges, bad_ranges, INTEGERS),
    Member("lengths_range_fill", range_fills, bad_range_fills, INTEGERS),
    Member("gather_ranges", gathered_ranges, bad_gathered_ranges, ALL),
    Member("batch_one_hot", one_hots, bad_one_hots, ALL),
    Member("sparse_to_dense_mask", masks, bad_masks, ALL),
]
