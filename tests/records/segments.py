"""Totals of the rows that share an id. test_segment_gradients.py takes the finite differences."""

import math

import ml_dtypes
import numpy as np

from .dtypes import FLOAT32, FLOAT64, FLOATS, INT8, INT32, INT64, NUMBERS, UNSIGNED, real_dtype
from .expected import exactly
from .family import Member, about, at_least, roomy
from .model import BadCall, Case, ones, op
from .values import ANYWHERE, Domain, draw, edges

FOLDS = ("sum", "mean", "prod", "max", "min")
FORWARD = (*(f"segment_{fold}" for fold in FOLDS), *(f"unsorted_segment_{fold}" for fold in (*FOLDS, "sqrt_n")))


def fold_of(name):
    return name.removesuffix("_bp").split("segment_")[1]


def divisor(name, count):
    return {"mean": count, "sqrt_n": math.sqrt(count)}.get(fold_of(name))


def of_nothing(name, dtype):
    fold = fold_of(name)
    if fold not in ("max", "min") or not name.startswith("unsorted"):
        return int(fold == "prod")
    largest = (ml_dtypes.finfo if dtype in FLOATS else np.iinfo)(dtype).max
    return largest if fold == "min" else 0 if dtype in UNSIGNED else -largest


def draw_ids(name, rng, length, count, dtype=INT32):
    """Id 1 is always missing."""
    ids = rng.choice([0, *range(2, count)], length).astype(dtype)
    return (ids, count) if name.startswith("unsorted") else (np.sort(ids), int(ids.max(initial=-1)) + 1)


def draw_rows(name, rng, shape, dtype):
    return draw(rng, at_least(1, shape), dtype, Domain(-1.5, 1.5, (-2, 3)) if fold_of(name) == "prod" else ANYWHERE)


def totals(name, x, ids, count, *, count_as_input=False):
    def reference(x):
        ufunc = {"prod": np.multiply, "max": np.maximum, "min": np.minimum}.get(fold_of(name), np.add)
        wide, dtype = (roomy(x), x.dtype) if divisor(name, 1) is None else (x.astype(FLOAT64), real_dtype(x.dtype))
        result = np.full((count, *x.shape[1:]), of_nothing(name, x.dtype), wide.dtype)
        scale = np.zeros(result.shape)
        for number in np.unique(ids):
            rows = wide[ids == number]
            total = ufunc.reduce(rows, 0, rows.dtype)
            result[number] = total / divisor(name, len(rows)) if divisor(name, 1) else total
            scale[number] = abs(rows).sum(0) * (ufunc is np.add)
        if ufunc in (np.maximum, np.minimum):
            return [exactly(result, dtype, signed_zeros=False)]
        return [about(result, dtype, 20 if dtype == FLOAT64 else 2, scale * (1 if dtype == FLOAT64 else 1e-6))]

    if count_as_input:
        return Case(op(name), [x], reference, [ids, np.array(count)])
    return Case(op(name, i=[count] if name.startswith("unsorted") else []), [x], reference, [ids])


def slopes(name, x, ids, count, dz):
    def reference(x):
        x, dtype, result = roomy(x), x.dtype, roomy(dz)[ids]
        for row, number in enumerate(ids):
            fellows = ids == number
            match fold_of(name):
                case "max" | "min" as fold:
                    result[row] *= x[row] == getattr(x[fellows], fold)(0)
                case "prod":
                    result[row] *= x[fellows & (np.arange(len(x)) != row)].prod(0)
                case _:
                    result[row] /= divisor(name, fellows.sum()) or 1
        return [about(result, dtype, 20), exactly(ids, ids.dtype)]

    return Case(op(name, i=[count] if name.startswith("unsorted") else []), [x], reference, [ids, dz])


def segment_case(name, rng, x, count=4, dtype=INT32):
    ids, count = draw_ids(name, rng, len(x), count, dtype)
    if name.endswith("_bp"):
        return slopes(name, x, ids, count, draw(rng, (count, *x.shape[1:]), x.dtype))
    return totals(name, x, ids, count)


def calls(name, rng, dtype, shape):
    yield segment_case(name, rng, draw_rows(name, rng, shape, dtype))


def samples(name, rng, dtype):
    yield segment_case(name, rng, draw_rows(name, rng, (9,), dtype), 4, INT64)
    if name in FORWARD[len(FOLDS) :] and dtype in FLOATS:
        yield totals(name, draw_rows(name, rng, (7, 2), dtype), *draw_ids(name, rng, 7, 3), count_as_input=True)


def edge_calls(name, rng, dtype):
    if name.endswith(("max", "min")):
        return [segment_case(name, rng, edges(dtype), 9)]
    return calls(name, rng, dtype, (5, 2))


def hard_calls(name, rng):
    """Long segments must not lose digits, and threads share wide ones."""
    if name.endswith(("sum", "mean", "max")):
        yield segment_case(name, rng, np.full(300_007, 0.1, FLOAT32), 3)
        yield segment_case(name, rng, draw(rng, (3001, 37), FLOAT32), 100, INT8)


def bad_calls(name):
    is_gradient, is_sorted = name.endswith("_bp"), not name.startswith("unsorted")

    def bad(why, ids, shown):
        ids = np.array(ids)
        inputs, outputs = (
            ([ones(3), ids, ones(3)], [ones(3) * 2, ids * 0]) if is_gradient else ([ones(3), ids], [ones(3)])
        )
        return BadCall(why, op(name, i=[3]), inputs, outputs, [shown])

    yield bad("a negative id", [-1, 0, 2], -1)
    yield bad("too many ids", [0, 0, 0, 0, 1, 1, 2], 7)
    yield bad("ids that fall" if is_sorted and not is_gradient else "an id too large", [0, 7, 2], 7)


RECORDS = [
    *(Member(name, calls, bad_calls, NUMBERS, samples, edge_calls, hard_calls) for name in FORWARD),
    *(Member(f"{name}_bp", calls, bad_calls, FLOATS, samples) for name in FORWARD),
]
