"""The largest elements, and those of a given rank."""

import math

import numpy as np

from .axes import as_rows, reduced_shape
from .dtypes import BOOL, FLOAT32, FLOAT64, FLOATS, INT8, INT32, INT64, computed_in
from .expected import exactly
from .family import Member, at_least
from .indexing import indices_into
from .model import BadCall, Case, ones, op
from .ordering import in_order, patterns
from .values import draw, edge_rows


def lines(rng, shape, dtype):
    *batch, length = at_least(1, shape)
    return draw(rng, (*batch, max(length, 1)), dtype)


def best_first(x):
    """Ascending order of the reversed line puts NaN last, and the earlier of equals later."""
    return x.shape[-1] - 1 - np.argsort(x.astype(computed_in(x.dtype))[..., ::-1], kind="stable")[..., ::-1]


def top_k(x, k, by_size=True, call=None, parameters=()):
    def reference(x):
        positions = best_first(x)[..., :k]
        positions = positions if by_size else np.sort(positions)
        return [exactly(np.take_along_axis(x, positions, -1), x.dtype), exactly(positions, INT64)]

    return Case(call or op("top_k", i=[k], b=[by_size]), [x], reference, parameters)


def top_calls(_, rng, dtype, shape):
    x = lines(rng, shape, dtype)
    return top_k(x, min(3, x.shape[-1])), top_k(x, (x.shape[-1] + 1) // 2, False), top_k(x, x.shape[-1])


def top_samples(name, rng, dtype):
    x = rng.permutation(24).reshape(4, 6).astype(dtype)
    return top_k(x, 2, call=op(name, i=[2])), top_k(x, 3, False), top_k(x, 4, True, op(name, i=[1]), [np.array(4)])


def top_edges(_, rng, dtype):
    return top_k(edge_rows(rng, dtype), 1), top_k(edge_rows(rng, dtype), 9)


def hard_tops(name, rng):
    for dtype in (FLOAT32, FLOAT64, INT8):
        for shape, k in (((70, 1000), 10), ((2, 100_003), 50), ((3000,), 700), ((3000, 7), 2)):
            yield top_k(draw(rng, shape, dtype), k, dtype != FLOAT64)
    yield from (top_k(pattern.astype(FLOAT32), 20) for pattern in patterns(rng, 9001))
    # ND4J's class passes the flag first.
    yield from (top_k(draw(rng, (4, 9), FLOAT32), 3, flag, op(name, i=[flag, 3])) for flag in (0, 1))


def bad_tops(name):
    outputs = [ones(3, 2), ones(3, 2, dtype=INT64)]
    yield from (BadCall("k out of range", op(name, i=[k]), [ones(3, 5)], outputs, [k]) for k in (0, 7, -1))
    yield BadCall("a scalar", op(name, i=[1]), [ones()], outputs, ["scalar"])


def in_top_calls(name, rng, dtype, shape):
    x = lines(rng, (math.prod(shape[:-1]), *at_least(1, shape)[-1:]), dtype)
    k, targets = (x.shape[1] + 1) // 2, indices_into(rng, x.shape[1], x.shape[:1], INT32)
    yield Case(op(name, i=[k]), [x, targets], lambda x, t: [exactly((best_first(x)[:, :k] == t[:, None]).any(1), BOOL)])


def bad_in_tops(name):
    x, z = ones(2, 5), ones(2, dtype=BOOL)
    yield from (BadCall("no such class", op(name, i=[1]), [x, np.array([0, t])], [z], [t]) for t in (5, -1))
    yield BadCall("k too large", op(name, i=[7]), [x, np.array([0, 1])], [z], [7])
    yield BadCall("too many targets", op(name, i=[1]), [x, np.zeros(7, INT32)], [z], [7])


def nth(x, n, reverse=0):
    def reference(x):
        return [exactly(in_order(x)[..., ~n if reverse else n], x.dtype)]

    return Case(op("nth_element", i=[reverse]), [x], reference, [np.array(n, INT32)])


def nth_calls(_, rng, dtype, shape):
    x = lines(rng, shape, dtype)
    return [nth(x, rng.integers(x.shape[-1]), reverse) for reverse in (0, 1)]


def nth_edges(_, rng, dtype):
    return [nth(edge_rows(rng, dtype), n) for n in (0, 30, 66)]


def hard_nths(_, rng):
    for dtype in (FLOAT32, FLOAT64):
        yield from (nth(pattern.astype(dtype), rng.integers(9001)) for pattern in patterns(rng, 9001))
        yield nth(draw(rng, (200, 700), dtype), 333)


def bad_nths(name):
    return [BadCall("n out of range", op(name), [ones(3, 5), np.array(n)], [ones(3)], [n]) for n in (5, -1)]


def percentile(x, q, rounding=2, axes=(), keep_dims=False):
    def reference(x):
        rows = in_order(as_rows(x, axes))
        place = (rows.shape[1] - 1) * q / 100
        place = (math.floor(place), math.ceil(place), math.ceil(place - 0.5))[rounding]
        return [exactly(rows[:, place].reshape(reduced_shape(x.shape, axes, keep_dims=keep_dims)), x.dtype)]

    return Case(op("percentile", t=[q, rounding, keep_dims], i=axes), [x], reference)


def percentile_calls(_, rng, dtype, shape):
    x = draw(rng, [max(length, 1) for length in at_least(1, shape)], dtype)
    return percentile(x, 50), percentile(x, 30, 0, (0,)), percentile(x, 70, 1, (-1,), True)


def percentile_samples(_, rng, dtype):
    return [percentile(draw(rng, (3, 4, 5), dtype), q, 2, (0, 2)) for q in (0, 37.5, 100)]


def bad_percentiles(name):
    for why, floats, x, shown in (
        ("q", [101], ones(3), 101),
        ("rounding", [5, 7], ones(3), 7),
        ("empty", [5], ones(0), 0),
    ):
        yield BadCall(why, op(name, t=floats), [x], [ones()], [shown])


RECORDS = [
    Member("top_k", top_calls, bad_tops, more_samples=top_samples, edges=top_edges, hard=hard_tops),
    Member("in_top_k", in_top_calls, bad_in_tops, FLOATS),
    Member("nth_element", nth_calls, bad_nths, edges=nth_edges, hard=hard_nths),
    Member("percentile", percentile_calls, bad_percentiles, more_samples=percentile_samples),
]
