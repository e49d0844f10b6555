"""Bags of a table's rows, and tables of codes."""

import itertools
import math

import numpy as np

from .codes import BAD_SCALES, any_codes, half_away, unless
from .dtypes import FLOAT16, FLOAT32, FLOAT64, FLOATS, INT8, INT32, INT64, UINT8, computed_in
from .expected import Expected, exactly, within
from .model import BadCall, Case, Record, ones, op
from .values import draw, edge_rows

FORMATS = ((8, FLOAT32), (8, FLOAT16), (4, FLOAT16), (4, FLOAT32))
WIDTHS = (0, 2, 6, 16, 22, 64, 150)


def rows_and_width(shape):
    *rows, width = (1, 1, *shape)
    return math.prod(rows), width


def stored_as(bits, dtype):
    return {"i": [bits], "d": unless(FLOAT32 if bits == 8 else FLOAT16, dtype)}


def fuse(codes, scales, minima, bits):
    packed = codes if bits == 8 else codes[:, 0::2] + 16 * codes[:, 1::2]
    return np.hstack([packed.astype(UINT8), np.stack([scales, minima], 1).view(UINT8)])


def fused_table(rng, rows, width, bits, dtype):
    """The bytes, the numbers that they stand for, and the size of those numbers' terms."""
    codes = rng.integers(2**bits, size=(rows, width + width % 2 * (bits == 4)))
    scales, minima = rng.uniform(0.01, 0.1, rows).astype(dtype), rng.normal(0, 2, rows).astype(dtype)
    terms = codes * scales[:, None].astype(FLOAT64), minima[:, None].astype(FLOAT64)
    return fuse(codes, scales, minima, bits), terms[0] + terms[1], terms[0] + abs(terms[1])


class Embedding(Record):
    dtypes = FLOATS

    def __init__(self, name):
        self.name, self.custom = name, (name,)


class Bags(Embedding):
    """On a table of floats."""

    def bags(self, rng, rows, count):
        """The inputs after the table's, the flag, and what sums the bags of a table of real numbers."""
        lengths = rng.integers(0, 6 if rows else 1, count)
        bounds, has_spare, kind = np.cumsum([0, *lengths]), bool(rng.integers(2)), rng.choice((INT32, INT64))
        # Spare indices are never read, so they may be anything.
        indices = np.append(rng.integers(max(rows, 1), size=bounds[-1]), [-7, 10**6] * has_spare).astype(kind)
        weights = [draw(rng, indices.shape, FLOAT32)] * int(rng.integers(2))
        marks = (lengths if "lengths" in self.name else bounds[: count + has_spare]).astype(kind)

        def summed(table, sizes, dtype):
            factors = (weights[0] if weights else np.ones(len(indices))).reshape(-1, *(1,) * (table.ndim - 1))
            used, totals = slice(bounds[-1]), np.zeros((2, count, *table.shape[1:]))
            for total, terms in zip(totals, (table[indices[used]], sizes[indices[used]]), strict=True):
                np.add.at(total, np.repeat(np.arange(count), lengths), terms * factors[used])
                factors = abs(factors)
            return [within(totals[0], dtype, 4, computed_in(dtype), totals[1])]

        return [indices, marks, *weights], has_spare, summed

    def of_table(self, rng, table, count):
        rest, flag, summed = self.bags(rng, len(table), count)

        def reference(table):
            return summed(table.astype(FLOAT64), abs(table.astype(FLOAT64)), table.dtype)

        return Case(op(self.name, b=[flag]), [table], reference, rest)

    def case(self, rng, dtype, rows, width, count):
        return self.of_table(rng, draw(rng, (rows, width), dtype if dtype in FLOATS else FLOAT32), count)

    def cases(self, rng, dtype, shape):
        rows, width = rows_and_width(shape)
        yield self.case(rng, dtype, rows, width, min(rows, 2000) + 2)

    def samples(self, rng, dtype):
        yield from (self.case(rng, dtype, 9, width, 7) for width in WIDTHS * 2)
        if type(self) is Bags:
            yield from (self.of_table(rng, draw(rng, shape, dtype), 4) for shape in ((5,), (5, 3, 7)))

    def edge_cases(self, rng, dtype):
        if type(self) is Bags:
            yield self.of_table(rng, edge_rows(rng, dtype, extremes=False), 20)
        yield self.case(rng, dtype, 3, 4, 0)

    def table_of_three_rows(self):
        return [ones(3, 2)]

    def bad_calls(self):
        def bad(why, offending, indices=(0, 1, 2), lengths=(1, 2), offsets=(0, 1), weights=()):
            marks = np.array(lengths if "lengths" in self.name else offsets)
            inputs = [*self.table_of_three_rows(), np.array(indices), marks, *weights]
            return BadCall(why, op(self.name), inputs, [ones(2, 2)], [offending])

        yield from (bad("no such row", index, indices=(0, 1, index)) for index in (3, -1, 2**40))
        yield bad("too many weights", 7, weights=[ones(7)])
        yield bad("a matrix of indices", "[1, 3]", indices=[(0, 1, 2)])
        yield bad("a negative mark", -7, lengths=(10, -7), offsets=(-7, 0))
        yield bad("beyond the indices", 7, lengths=(1, 6), offsets=(0, 7))
        yield bad("too few, or decreasing", 2, lengths=(1, 1), offsets=(2, 1))


class RowwiseBags(Bags):
    dtypes = (UINT8, INT8)

    def case(self, rng, dtype, rows, width, count):
        codes, shape = (
            any_codes(rng, (rows, width), dtype if dtype in self.dtypes else UINT8),
            [rows, 1][count % 3 == 1],
        )
        result = rng.choice((FLOAT32, FLOAT16))
        scales, minima = rng.uniform(0.01, 0.1, shape).astype(result), rng.normal(0, 2, shape).astype(result)
        rest, flag, summed = self.bags(rng, rows, count)

        def reference(codes):
            scaled = codes * scales[:, None].astype(FLOAT64)
            return summed(scaled + minima[:, None], abs(scaled) + abs(minima[:, None]), result)

        return Case(op(self.name, b=[flag]), [codes], reference, [scales, minima, *rest])

    def table_of_three_rows(self):
        return [ones(3, 2, dtype=UINT8), ones(3), ones(3)]

    def bad_calls(self):
        yield from super().bad_calls()
        codes, rest = ones(3, 2, dtype=UINT8), [np.arange(3), np.array([1, 2])]
        for scale in BAD_SCALES:
            yield BadCall("not a scale", op(self.name), [codes, scale * ones(3), ones(3), *rest], [ones(2, 2)], [scale])
        yield BadCall("too many scales", op(self.name), [codes, ones(7), ones(7), *rest], [ones(2, 2)], [7])


class FusedBags(Bags):
    dtypes = (UINT8,)

    def case(self, rng, _, rows, width, count):
        bits, dtype = FORMATS[rng.integers(len(FORMATS))]
        table, reals, sizes = fused_table(rng, rows, width, bits, dtype)
        rest, flag, summed = self.bags(rng, rows, count)
        call = op(self.name, b=[flag], **stored_as(bits, dtype))
        return Case(call, [], lambda: summed(reals, sizes, dtype), [table, *rest])

    def table_of_three_rows(self):
        return [ones(3, 10, dtype=UINT8)]


class Unpack(Embedding):
    dtypes = (UINT8,)

    def case(self, rng, rows, width, bits, dtype):
        table, reals, sizes = fused_table(rng, rows, width, bits, dtype)
        return Case(
            op(self.name, **stored_as(bits, dtype)), [], lambda: [within(reals, dtype, 2, FLOAT32, sizes)], [table]
        )

    def cases(self, rng, dtype, shape):
        return [self.case(rng, *rows_and_width(shape), *each) for each in FORMATS]

    def edge_cases(self, rng, dtype):
        return [self.case(rng, 3, width, *each) for width, each in itertools.product(WIDTHS, FORMATS)]

    def bad_calls(self):
        yield BadCall("no room for the trailer", op(self.name), [ones(3, 7, dtype=UINT8)], [ones(3, 1)], [7])
        yield BadCall("no such width", op(self.name, i=[7]), [ones(3, 9, dtype=UINT8)], [ones(3, 1)], [7])


def row_codes(x, bits):
    """The lowest and highest codes that rounding in float32 may give, the scales, and the minima."""
    rows = x.astype(FLOAT32).reshape(len(x), math.prod(x.shape[1:])).astype(FLOAT64)
    low, high = (extreme(rows, 1) if rows.size else np.zeros(len(x)) for extreme in (np.min, np.max))
    scales = np.where(high - low < 1e-10, 1, (high - low) / (2**bits - 1)).astype(FLOAT32)
    places = (rows - low[:, None]) / scales[:, None]
    slack = 1e-6 * (1 + places + abs(rows / scales[:, None]) * (x.dtype == FLOAT64))
    return [np.clip(half_away(places + shift), 0, 2**bits - 1) for shift in (-slack, slack)], scales, low


class QuantizeRows(Embedding):
    def cases(self, rng, dtype, shape):
        def reference(x):
            bounds, scales, minima = row_codes(x, 8)
            codes = Expected(*(each.reshape(x.shape).astype(UINT8) for each in bounds))
            return [codes, exactly(scales, FLOAT32), exactly(minima, FLOAT32, signed_zeros=False)]

        yield Case(op(self.name), [draw(rng, shape or (1,), dtype if dtype in FLOATS else FLOAT32)], reference)

    def edge_cases(self, rng, dtype):
        return [case.with_data([np.full((2, 4), -3, dtype)]) for case in self.cases(rng, dtype, (2, 4))]

    def bad_calls(self):
        for value in (np.inf, np.nan):
            outputs = [ones(1, 2, dtype=UINT8), ones(1), ones(1)]
            yield BadCall("not finite", op(self.name), [np.array([[1, value]], FLOAT32)], outputs, [value])


class Pack(QuantizeRows):
    def cases(self, rng, dtype, shape):
        rows, width = rows_and_width(shape)
        for bits, stored in FORMATS:

            def reference(x, bits=bits, stored=stored):
                bounds, scales, minima = row_codes(x, bits)
                return [Expected(*(fuse(each, scales.astype(stored), minima.astype(stored), bits) for each in bounds))]

            x = draw(rng, (rows, width + width % 2 * (bits == 4)), dtype if dtype in FLOATS else FLOAT32)
            yield Case(op(self.name, **stored_as(bits, stored)), [x], reference)

    def bad_calls(self):
        table = ones(1, 6, dtype=UINT8)
        yield BadCall("an odd width", op(self.name, i=[4]), [ones(1, 7)], [table], [7])
        yield BadCall("beyond float16", op(self.name, d=[FLOAT16]), [70000 * ones(1, 2)], [table], [70000])


RECORDS = [
    Bags("sparse_lengths_sum"),
    Bags("embedding_bag"),
    RowwiseBags("rowwise_sparse_lengths_sum"),
    FusedBags("fused_sparse_lengths_sum"),
    FusedBags("fused_embedding_bag"),
    QuantizeRows("quantize_rows"),
    Pack("pack_fused_rows"),
    Unpack("unpack_fused_rows"),
]
