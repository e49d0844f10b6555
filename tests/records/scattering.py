"""Updating sub-arrays by index, and naming them by tuples."""

import math

import numpy as np

from .dtypes import ALL, FLOAT16, FLOAT32, FLOAT64, FLOATS, INT8, INT32, INT64, NUMBERS, UINT8
from .expected import exactly
from .family import Member, about, at_least, roomy
from .indexing import indices_into
from .model import BadCall, Case, ones, op
from .values import ANYWHERE, Domain, draw, edges


def divide(held, new):
    if held.dtype.kind == "f":
        return held / new
    return np.where(new == 0, 0, np.trunc(held / np.where(new == 0, 1, new))).astype(INT64).astype(held.dtype)


COMBINE = {
    "add": np.add,
    "sub": np.subtract,
    "mul": np.multiply,
    "div": divide,
    "rsub": lambda held, new: new - held,
    "rdiv": lambda held, new: divide(new, held),
    "upd": lambda _, new: new,
    "max": np.maximum,
    "min": np.minimum,
}


def combined(how, x, tuples, updates):
    """Applies the updates one at a time."""

    def run(combine, x, updates):
        x = np.array(x)
        if x.size and len(tuples) > 500 and isinstance(combine, np.ufunc):
            combine.at(x, tuple(tuples.T), updates)
            return x
        for place, update in zip(map(tuple, tuples), updates, strict=True):
            x[place] = combine(np.asarray(x[place]), np.asarray(update))
        return x

    updates = updates.reshape(len(tuples), *x.shape[tuples.shape[1] :])
    wide = roomy(x), roomy(updates)
    scale = run(np.add, *map(abs, wide)) if how in ("add", "sub", "rsub") and x.dtype in FLOATS else 0
    return about(run(COMBINE[how], *wide), x.dtype, 0 if how in ("upd", "max", "min") else 8, scale)


def draw_updates(how, rng, shape, dtype):
    return draw(rng, shape, dtype, Domain(0.5, 2, (1, 3)) if how in ("mul", "div", "rdiv") else ANYWHERE)


def by_rows(name, rng, x, indices, updates_dtype=None):
    how = name.removeprefix("scatter_")[:3]
    updates = draw_updates(how, rng, indices.shape + x.shape[1:], updates_dtype or x.dtype)
    return Case(op(name), [x, indices, updates], lambda x, i, u: [combined(how, x, i.reshape(-1, 1), u)])


def row_calls(name, rng, dtype, shape):
    x = draw(rng, at_least(1, shape), dtype)
    yield by_rows(name, rng, x, indices_into(rng, len(x), (len(x),)))


def row_samples(name, rng, dtype):
    for shape, index_shape in (((7,), (2, 3)), ((4, 3), ()), ((4, 3), (2, 2))):
        yield by_rows(name, rng, draw(rng, shape, dtype), indices_into(rng, shape[0], index_shape, INT32))


def row_edges(name, rng, dtype):
    if name[-3:] in ("upd", "max", "min"):
        x = edges(dtype)
        case = by_rows(name, rng, x, rng.permutation(len(x)))
        return [case.with_data([*case.data[:2], x])]
    return row_calls(name, rng, dtype, (2, 19))


def hard_rows(name, rng):
    for dtype, other in ((FLOAT32, FLOAT64), (FLOAT64, FLOAT32), (FLOAT16, FLOAT16), (INT32, INT8)):
        x = draw(rng, (9, 11), dtype)
        if name != "scatter_upd" or dtype == other:
            yield by_rows(name, rng, x, indices_into(rng, 9, (12,), INT8, negative=True), other)
    if name in ("scatter_add", "scatter_upd"):
        # Threads share by row, by strip, and by range of single elements.
        for shape, count in (((700, 40), 3000), ((3, 20_001), 7), ((600_001,), 20_000)):
            yield by_rows(name, rng, draw(rng, shape, FLOAT32), indices_into(rng, shape[0], (count,), negative=True))


def bad_rows(name):
    x = ones(5, 2)
    for wrong in (5, -6, 2**63 - 1):
        yield BadCall("index out of range", op(name), [x, np.array([1, wrong]), ones(2, 2)], [x * 3], [wrong])
    yield BadCall("updates of another shape", op(name), [x, np.array([1, 2]), ones(2, 7)], [x], [7])
    yield BadCall("no rows", op(name), [ones(), np.array([0]), ones(1)], [ones()], ["scalar"])


def tad_calls(name, rng, dtype, shape):
    x = draw(rng, at_least(2, shape), dtype)
    for mode, axis in zip(rng.permutation(7).tolist(), (-1, 0), strict=False):
        yield by_tads(name, rng, x, mode, axis % x.ndim)


def by_tads(name, rng, x, mode, axis):
    how, others = list(COMBINE)[mode], np.delete(x.shape, axis)
    count = math.prod(others)
    numbers = rng.permutation(count)[: (count + 1) // 2]

    def reference(x, updates):
        rows, new = (np.moveaxis(each, axis, -1).reshape(count, x.shape[axis]) for each in (x, updates))
        result = combined(how, rows, numbers[:, None], new[: len(numbers)])
        bounds = (np.moveaxis(each.reshape(*others, x.shape[axis]), -1, axis) for each in (result.low, result.high))
        return [type(result)(*bounds)]

    x = draw_updates(how, rng, x.shape, x.dtype)
    call = op(name, i=[mode, 1, axis, len(numbers), *numbers.tolist()])
    return Case(call, [x, draw_updates(how, rng, x.shape, x.dtype)], reference)


def tad_samples(name, rng, dtype):
    return [by_tads(name, rng, ones(4, 3, dtype=dtype), mode, 1) for mode in range(7)]


def as_nd4j_calls_it(name, rng):
    yield by_rows(name, rng, draw(rng, (5, 3), FLOAT32), np.array([4, 0]))


def bad_tads(name):
    x = ones(5, 2)
    for why, integers, shown in (
        ("no such mode", [7, 1, 1, 1, 0], 7),
        ("no such TAD", [0, 1, 1, 1, 5], 5),
        ("too few axes", [0, 9, 1], 9),
        ("too few updates", [0, 1, 1, 6, *[0] * 6], 6),
    ):
        yield BadCall(why, op(name, i=integers), [x, x], [x * 3], [shown])


def by_tuples(name, rng, x, batch, depth, dtype=INT64, *, negative=False):
    count = math.prod(batch)
    columns = [indices_into(rng, length, (count,), dtype, negative=negative) for length in x.shape[:depth]]
    tuples = np.array(columns, dtype).reshape(depth, count).T
    indices, shape = np.ascontiguousarray(tuples.reshape(*batch, depth)), batch + x.shape[depth:]
    updates = draw(rng, shape, x.dtype)
    if name == "gather_nd":

        def reference(x):
            return [exactly(np.array([x[tuple(each)] for each in tuples], x.dtype).reshape(shape), x.dtype)]

        return Case(op(name), [x], reference, [indices])
    if name == "scatter_nd":
        inputs = [indices, updates, np.array(x.shape, INT32)]
        return Case(op(name), [], lambda: [combined("add", np.zeros_like(x), tuples, updates)], inputs)
    how = name.removeprefix("scatter_nd_")[:3]
    return Case(op(name), [x], lambda x: [combined(how, x, tuples, updates)], [indices, updates])


def tuple_calls(name, rng, dtype, shape):
    x = draw(rng, at_least(1, shape), dtype)
    return [by_tuples(name, rng, x, (5 if x.size else 0,), depth) for depth in sorted({1, min(2, x.ndim), x.ndim})]


def tuple_samples(name, rng, dtype):
    return [by_tuples(name, rng, draw(rng, (3, 4, 2), dtype), batch, 2, INT32) for batch in ((), (2, 3))]


def hard_tuples(name, rng):
    x = draw(rng, (30, 40, 3), FLOAT32)
    yield by_tuples(name, rng, x, (2000,), 2, INT8, negative=True)
    yield by_tuples(name, rng, x, (9,), 3, UINT8)
    yield by_tuples(name, rng, x, (2,), 0)


def bad_tuples(name):
    x = ones(5, 3)

    def bad(why, indices, shown, updates=1):
        indices = np.array([indices])
        inputs = {"gather_nd": [x, indices], "scatter_nd": [indices, ones(updates), np.array(x.shape)]}
        output = ones(1) if name == "gather_nd" else x * 3
        return BadCall(why, op(name), inputs.get(name, [x, indices, ones(updates)]), [output], [shown])

    yield bad("out of range on its own axis only", [0, 4], 4)
    yield bad("too far from the end", [-6, 0], -6)
    yield bad("tuples too long", [0] * 7, 7)
    if name != "gather_nd":
        yield bad("too many updates", [0, 0], 7, 7)


RECORDS = [
    *(
        Member(f"scatter_{how}", row_calls, bad_rows, NUMBERS, row_samples, row_edges, hard_rows)
        for how in ("add", "sub", "mul", "div", "max", "min", "upd")
    ),
    Member("scatter_update", tad_calls, bad_tads, NUMBERS, tad_samples, hard=as_nd4j_calls_it),
    Member("gather_nd", tuple_calls, bad_tuples, ALL, tuple_samples, hard=hard_tuples),
    *(
        Member(name, tuple_calls, bad_tuples, NUMBERS, tuple_samples, hard=hard_tuples)
        for name in ("scatter_nd", "scatter_nd_add", "scatter_nd_sub", "scatter_nd_update")
    ),
]
