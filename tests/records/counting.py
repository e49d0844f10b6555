"""Counts by value and by bin."""

import math
from fractions import Fraction

import numpy as np

from .dtypes import FLOAT32, FLOAT64, FLOATS, INT32, INT64, INTEGERS, NUMBERS
from .expected import exactly
from .family import Member, about
from .model import BadCall, Case, ones, op
from .values import NON_FINITE, Domain, draw, edges

CLASSES = Domain(0, 4)


def ids(rng, shape, dtype):
    return draw(rng, shape, INT32, CLASSES).astype(dtype if dtype in INTEGERS else INT32)


def weighted(cells, weights, length, dtype):
    counts = np.bincount(
        cells.ravel().astype(INT64), None if weights is None else weights.astype(FLOAT64).ravel(), length
    )
    return about(counts[:length] if dtype in FLOATS else counts[:length].astype(INT64), dtype, 20, cells.size * 1e-6)


def bincount(x, weights=None, lengths=(), *, as_inputs=False):
    def reference(x):
        least, most = (*lengths, *(0, math.inf)[len(lengths) :])
        length = min(max(int(x.max()) + 1 if x.size else 0, least), most)
        return [weighted(x, weights, length, INT32 if weights is None else weights.dtype)]

    parameters = [*([] if weights is None else [weights]), *(np.array(each, INT32) for each in lengths if as_inputs)]
    return Case(op("bincount", i=() if as_inputs else lengths), [x], reference, parameters)


def bincount_calls(_, rng, dtype, shape):
    x = ids(rng, shape, dtype)
    return bincount(x), bincount(x, draw(rng, shape, FLOAT32))


def bincount_samples(_, rng, dtype):
    x = ids(rng, (20,), dtype)
    yield from (bincount(x, None, lengths) for lengths in ((7,), (0, 3)))
    yield from (bincount(x, weights, (2, 3), as_inputs=True) for weights in (None, draw(rng, (20,), INT64)))


def bad_bincounts(name):
    x, z = np.array([0, 2]), ones(3)
    yield BadCall("a negative number", op(name), [np.array([-7, 2])], [z], [-7])
    yield BadCall("too many weights", op(name), [x, ones(7)], [z], [7])
    yield BadCall("a negative length", op(name, i=[0, -7]), [x], [z], [-7])


def confusion(labels, predictions, weights=None, classes=None, dtype=None):
    def reference(*data):
        labels, predictions = (each.astype(INT64) for each in data)
        size = classes or int(max(labels.max(initial=-1), predictions.max(initial=-1))) + 1
        return [weighted(labels * size + predictions, weights, size**2, dtype or INT64).reshape((size, size))]

    call = op("confusion_matrix", i=[classes] if classes else [], d=[dtype] if dtype else [])
    return Case(call, [labels, predictions], reference, [] if weights is None else [weights])


def confusion_calls(_, rng, dtype, shape):
    labels, predictions = ids(rng, (2, math.prod(shape)), dtype).astype(dtype)
    yield confusion(labels, predictions)
    yield confusion(labels, predictions, draw(rng, labels.shape, FLOAT32), 6, FLOAT32)


def bad_confusions(name):
    x, z = np.array([0, 2]), ones(3, 3)
    yield from (BadCall("no such class", op(name, i=[3]), [x, np.array([0, v])], [z], [v]) for v in (7, -1, 0.5))
    yield BadCall("unequal lengths", op(name), [x, np.zeros(7)], [z], [7])


def histogram(name, x, bins, limits=None, *, bins_as_input=False):
    def reference(x):
        values, repeats = np.unique(x.astype(FLOAT64), return_counts=True)
        low, high = map(Fraction, limits or (values[[0, -1]] if x.size else (0, 0)))
        counts = np.zeros(bins, INT64)
        for value, count in zip(values[~np.isnan(values)], repeats, strict=False):
            place = (Fraction(min(max(value, low), high)) - low) * bins // ((high - low) or 1)
            counts[min(place, bins - 1)] += count
        return [exactly(counts, INT64)]

    parameters = [np.array(limits, FLOAT64)] if limits else []
    if bins_as_input:
        return Case(op(name), [x], reference, [*parameters, np.array(bins)])
    return Case(op(name, i=[bins]), [x], reference, parameters)


def histogram_calls(name, rng, dtype, shape):
    yield histogram(name, draw(rng, shape, dtype), 4, None if name == "histogram" else (0, 8))


def histogram_edges(name, rng, dtype):
    if name == "histogram":
        yield histogram(name, np.full(5, 3, dtype), 3)
    else:
        yield histogram(name, edges(dtype), 4, (0, 8), bins_as_input=True)


def hard_histograms(name, rng):
    x = rng.integers(-3000, 3000, 100_003).astype(FLOAT32)
    yield from (histogram(name, x, bins, None if name == "histogram" else (-1000, 2000)) for bins in (30, 3000))
    widest = float(np.finfo(FLOAT64).max)
    yield histogram(name, np.array([-widest, 0, 1e308, widest]), 5, None if name == "histogram" else (-widest, widest))


def bad_histograms(name):
    z, limits = ones(3, dtype=INT64), [] if name == "histogram" else [np.array([0.0, 1])]
    yield BadCall("no bins", op(name, i=[-7]), [ones(3), *limits], [z], [-7])
    for value in NON_FINITE:
        yield BadCall("not finite", op(name, i=[3]), [*map(np.ones_like, limits), np.array([0, value])], [z], [value])
    if limits:
        yield BadCall("a range that falls", op(name, i=[3]), [ones(3), np.array([7.0, 1])], [z], [7])


RECORDS = [
    Member("bincount", bincount_calls, bad_bincounts, (INT32, *INTEGERS[:2], INT64), bincount_samples),
    Member("confusion_matrix", confusion_calls, bad_confusions, NUMBERS),
    *(
        Member(name, histogram_calls, bad_histograms, edges=histogram_edges, hard=hard_histograms)
        for name in ("histogram", "histogram_fixed_width")
    ),
]
