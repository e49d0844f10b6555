"""Elements found, chosen or replaced by a condition."""

import numpy as np

from .dtypes import ALL, BOOL, FLOAT32, FLOATS, INT64, computed_in
from .expected import exactly
from .family import Member
from .model import BadCall, Case, ones, op
from .values import NON_FINITE, draw, edges


def located(name, condition):
    def reference(condition):
        rows = np.argwhere(condition != 0)
        if not len(rows):
            return [exactly(np.zeros(0), INT64)]
        columns = rows.T if condition.ndim else [[0]]
        return [exactly(each, INT64) for each in ([rows] if name == "Where" else columns)]

    # With nothing found, the result is libnd4j's empty array of rank 0.
    return Case(op(name), [condition], reference, inferred=bool((condition != 0).any()))


def selected(name, condition, x, y):
    def reference(condition, x, y):
        if name == "where_np" and condition.shape == x.shape:
            result = np.array(x)
            np.place(result, condition != 0, y)
            return [exactly(result, x.dtype)]
        return [exactly(np.where(condition.reshape(condition.shape + (1,) * (x.ndim - condition.ndim)), x, y), x.dtype)]

    return Case(op(name), [condition, x, y], reference)


def where_calls(name, rng, dtype, shape):
    x, y = draw(rng, shape, dtype), draw(rng, shape, dtype)
    yield located(name, x)
    yield selected(name, draw(rng, shape, BOOL), x, y)
    if len(shape) > 1:
        yield selected(name, draw(rng, shape[:1], BOOL), x, y)
    if name == "where_np":
        yield selected(name, draw(rng, shape, BOOL), x, draw(rng, (), dtype))


def where_edges(name, rng, dtype):
    yield located(name, edges(dtype))
    yield selected(name, draw(rng, edges(dtype).shape, BOOL), edges(dtype), rng.permutation(edges(dtype)))


def hard_wheres(name, rng):
    yield from (located(name, rng.random((301, 331)) < share) for share in (0, 1e-4, 0.5, 1))
    # A condition counts in its own dtype, though the values' could not hold it.
    yield selected(name, np.array([0, 256, 1e-60]), *draw(rng, (2, 3), FLOAT32))


def bad_wheres(name):
    x = ones(3, 5)
    yield BadCall("two inputs", op(name), [x > 0, x], [x], [2])
    yield BadCall("y too short", op(name), [x > 0, x, ones(7)], [x], [7])
    yield BadCall("a condition of another shape", op(name), [ones(7) > 0, x, x], [x], [7])


TESTS = (
    lambda x, y: abs(x - y) <= 1e-5,
    lambda x, y: abs(x - y) > 1e-5,
    *(np.less, np.greater, np.less_equal, np.greater_equal),
    lambda x, y: abs(x) < y,
    lambda x, y: abs(x) > y,
    lambda x, _: np.isinf(x),
    lambda x, _: np.isnan(x),
    *(np.equal, np.not_equal),
    lambda x, y: abs(x) >= y,
    lambda x, y: abs(x) <= y,
    lambda x, _: np.isfinite(x),
    lambda x, _: ~np.isfinite(x),
)


def chosen(x, mode, y=None):
    def reference(x):
        met = TESTS[mode](*(np.asarray(each).astype(computed_in(x.dtype)) for each in (x, 1.5 if y is None else y)))
        return [exactly(x[met], x.dtype), exactly(met.sum(), INT64)]

    if y is None:
        return Case(op("choose", i=[mode], t=[1.5]), [x], reference)
    # Rearranging x would change how many are chosen.
    return Case(op("choose", i=[mode]), [], lambda: reference(x), [x, y])


def choose_calls(_, rng, dtype, shape):
    x = draw(rng, shape, dtype)
    yield chosen(x, 3)
    if x.size > 1:
        yield from (chosen(x, 4, draw(rng, each, dtype)) for each in ((), shape))


def choose_edges(_, rng, dtype):
    x = np.append(draw(rng, (20,), dtype), np.array([1.5, -1.5, *NON_FINITE], dtype))
    return [chosen(x, mode) for mode in range(len(TESTS))]


def bad_choices(name):
    outputs = [ones(3), ones(dtype=INT64)]
    yield BadCall("no such mode", op(name, i=[16], t=[0]), [ones(3)], outputs, [16])
    yield BadCall("y of another length", op(name, i=[3]), [ones(3), ones(7)], outputs, [7])


RECORDS = [
    *(
        Member(name, where_calls, bad_wheres, ALL, edges=where_edges, hard=hard_wheres)
        for name in ("Where", "where_np")
    ),
    Member("choose", choose_calls, bad_choices, FLOATS, edges=choose_edges),
]
