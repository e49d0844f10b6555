"""The reduce3 family."""

import numpy as np

from .reducing import Distance
from .reductions import mean, norm1, total
from .values import POSITIVE


def row(name, number, formula, **options):
    return Distance(name, [("reduce3", number)], formula, **options)


def cosine(x, y):
    return total(x * y) / (np.sqrt(total(x * x)) * np.sqrt(total(y * y)))


def count_not_close(x, y, *extra):
    eps = abs(extra[2]) if extra else 0
    gap = abs(x - y)
    close = (gap <= eps) | (gap <= eps * np.maximum(abs(x), abs(y)))
    return total(~np.where(np.isinf(x) | np.isinf(y), x == y, close)).astype(x.dtype)


def jaccard(x, y):
    return 1 - total(np.minimum(x, y)) / total(np.maximum(x, y))


RECORDS = [
    row("ManhattanDistance", 0, lambda x, y: norm1(x - y)),
    row("EuclideanDistance", 1, lambda x, y: np.sqrt(total((x - y) ** 2))),
    row("CosineSimilarity", 2, cosine, scale=lambda x, y: cosine(abs(x), abs(y))),
    row("Dot", 3, lambda x, y: total(x * y), scale=lambda x, y: norm1(x * y)),
    row("EqualsWithEps", 4, count_not_close, ulps=lambda _: 0, extras=[(0, 0, 0.25), (0, 0, -0.25), None]),
    row("CosineDistance", 5, lambda x, y: 1 - cosine(x, y), scale=lambda x, y: 1),
    row("JaccardDistance", 6, jaccard, scale=lambda x, y: 1, domain=POSITIVE),
    row("SimpleHammingDistance", 7, lambda x, y: mean((x != y).astype(x.dtype)), ulps=lambda _: 1),
]
