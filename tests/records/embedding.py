"""Looking up embeddings."""

import numpy as np

from .dtypes import ALL, FLOAT32, INT32, INT64
from .expected import exactly
from .family import Member, at_least
from .model import BadCall, Case, ones, op
from .values import draw


def calls(name, rng, dtype, shape):
    table = draw(rng, at_least(1, shape), dtype)
    rows = rng.integers(0, max(len(table), 1), 4 * bool(len(table)), INT32)
    yield Case(op(name, i=[0]), [table], lambda table: [exactly(table[rows], dtype)], [rows])
    tables, chosen = [draw(rng, shape, dtype) for _ in range(3)], np.array([2, 0, 2], INT64)
    yield Case(op(name, i=[1]), tables, lambda *tables: [exactly(np.stack(tables)[chosen], dtype)], [chosen])


def more_calls(name, rng, dtype):
    yield from calls(name, rng, dtype, (4, 4))
    rows = rng.integers(0, 5, (2, 3))
    yield Case(op(name, i=[0]), [draw(rng, (5, 4), dtype)], lambda table: [exactly(table[rows], dtype)], [rows])


def many_rows(name, rng):
    rows = rng.integers(0, 500, 3000)
    yield Case(op(name, i=[0]), [draw(rng, (500, 70), FLOAT32)], lambda table: [exactly(table[rows], FLOAT32)], [rows])


def refusals(name):
    call, table, beyond = op(name, i=[0]), ones(3, 2), np.array([0, 7])
    yield BadCall("no such row", call, [table, beyond], [ones(2, 2)], [7])
    yield BadCall("no such table", call, [table, table, beyond], [ones(2, 3, 2)], [7])
    yield BadCall("the tables differ", call, [table, ones(3, 7), np.array([0])], [ones(1, 3, 2)], [7])
    yield BadCall("the table is a scalar", call, [ones(), np.array([0])], [ones(1)])


RECORDS = [Member("embedding_lookup", calls, refusals, ALL, more_calls, hard=many_rows)]
