"""The reduce, index reduce and summary statistics families, and their custom ops."""

import numpy as np
from numpy import log, sqrt

from .conditions import each_mode, holds
from .dtypes import BOOL, FLOAT32, FLOATS, NUMBERS, SIGNED
from .model import numbered
from .reducing import Reduction
from .values import Domain

PROBABILITIES = Domain(0.01, 0.9, integers=(1, 5))
NEAR_ONE = Domain(0.99, 1.01, integers=(1, 3))
# The benchmark ops' formula has a pole at 0.
AWAY_FROM_ZERO = Domain(2, 6)

_RESULTS = {"reduce_same": "same", "reduce_bool": "bool", "reduce_long": "count", "index_reduce": "index"}


def row(family, name, numbers, formula, custom="", **options):
    result = _RESULTS.get(family, "real")
    if result not in ("same", "real"):
        options["ulps"] = None
    return Reduction(name, numbered([family], [numbers]), formula, custom=custom.split(), result=result, **options)


def total(x):
    return x.sum(axis=1)


def mean(x):
    return total(x) / x.shape[1]


def norm1(x):
    return total(abs(x))


def zero(_):
    return 0


def largest(dtype):
    return np.inf if dtype in FLOATS else True if dtype == BOOL else np.iinfo(dtype).max


def least(dtype):
    return -largest(dtype) if dtype in FLOATS + SIGNED else 0


def entropy(x):
    return -total(x * log(x))


def entropy_terms(x):
    return norm1(x * log(x))


def benchmark_term(x):
    return x**3 + log(x) * np.sin(x) / np.tanh(np.e * np.pi * x) * sqrt(np.pi / x) - np.arctan(np.e / x)


def variance(x, ddof):
    if x.shape[1] < 2:
        return np.zeros(len(x))
    return total((x - mean(x)[:, None]) ** 2) / (x.shape[1] - ddof)


def log_sum_exp(x):
    shift = np.nan_to_num(x.max(axis=1, initial=-np.inf), posinf=0, neginf=0)
    return shift + log(total(np.exp(x - shift[:, None])))


def anywhere(test):
    return lambda x: test(x).any(axis=1)


def first_match(x, *condition):
    matches = holds(x, *condition)
    return np.where(matches.any(axis=1), matches.argmax(axis=1), -1)


def last_match(x, *condition):
    from_end = first_match(x[:, ::-1], *condition)
    return np.where(from_end < 0, -1, x.shape[1] - 1 - from_end)


BENCHMARK = {"domain": AWAY_FROM_ZERO, "dtypes": FLOATS, "precision": FLOAT32, "empty": zero}

# fmt: off
RECORDS = [
    row("reduce_float", "Mean", 0, mean, "reduce_mean", scale=lambda x: mean(abs(x))),
    row("reduce_float", "AMean", 1, lambda x: mean(abs(x)), empty=zero),
    row("reduce_float", "Norm1", 2, norm1, "reduce_norm1"),
    row("reduce_float", "Norm2", (3, 5), lambda x: sqrt(total(x * x)), "reduce_norm2"),
    row("reduce_float", "NormMax", 4, lambda x: abs(x).max(axis=1), "reduce_norm_max", ulps=None, empty=zero),
    # Rounding 1 / p changes the root by that much of its logarithm.
    row("reduce_float", "NormP", 6, lambda x, p: total(abs(x) ** p) ** (1 / p), extras=[(3,), (1,), (1.5,)],
        scale=lambda x, p: total(abs(x) ** p) ** (1 / p) * abs(log(total(abs(x) ** p))) / (4 * p)),
    row("reduce_float", "SquaredNorm", 7, lambda x: total(x * x), "reduce_sqnorm"),
    row("reduce_float", "Entropy", 8, entropy, scale=entropy_terms, domain=PROBABILITIES),
    row("reduce_float", "LogEntropy", 9, lambda x: log(entropy(x)), scale=lambda x: entropy_terms(x) / entropy(x),
        domain=PROBABILITIES, empty=zero),
    row("reduce_float", "ShannonEntropy", 10, lambda x: -total(x * np.log2(x)),
        scale=lambda x: norm1(x * np.log2(x)), domain=PROBABILITIES),
    row("reduce_float", "ReduceFloatBenchmarkOp", 12, lambda x: mean(benchmark_term(x)), **BENCHMARK),
    row("reduce_float", "LogSumExp", None, log_sum_exp, "reduce_logsumexp", dtypes=NUMBERS,
        scale=lambda x: 1 + abs(x.max(axis=1, initial=-np.inf))),

    row("reduce_same", "Sum", 0, total, "reduce_sum", scale=norm1),
    row("reduce_same", "Max", 1, lambda x: x.max(axis=1), "reduce_max", ulps=None, empty=least),
    row("reduce_same", "Min", 2, lambda x: x.min(axis=1), "reduce_min", ulps=None, empty=largest),
    # Every multiplication rounds, whatever their order.
    row("reduce_same", "Prod", 3, lambda x: x.prod(axis=1), "reduce_prod", ulps=lambda n: n / 2, domain=NEAR_ONE),
    row("reduce_same", "ASum", 4, norm1),
    row("reduce_same", "AMax", 5, lambda x: abs(x).max(axis=1), ulps=None, empty=zero),
    row("reduce_same", "AMin", 6, lambda x: abs(x).min(axis=1), ulps=None, empty=zero),
    row("reduce_same", "ReduceSameBenchmarkOp", 7, lambda x: total(benchmark_term(x)), **BENCHMARK),

    row("reduce_bool", "Any", 0, anywhere(lambda x: x != 0), "reduce_any"),
    row("reduce_bool", "All", 1, lambda x: (x != 0).all(axis=1), "reduce_all"),
    row("reduce_bool", "IsFinite", 2, lambda x: np.isfinite(x).all(axis=1)),
    row("reduce_bool", "IsInfOrNan", 3, anywhere(lambda x: ~np.isfinite(x))),
    row("reduce_bool", "IsNan", 4, anywhere(np.isnan)),
    row("reduce_bool", "IsInf", 5, anywhere(np.isinf)),
    row("reduce_bool", "IsPositive", 6, anywhere(lambda x: x > 0)),
    row("reduce_bool", "IsNegative", 7, anywhere(lambda x: x < 0)),

    row("reduce_long", "CountNonZero", 0, lambda x: total(x != 0), "count_nonzero"),
    row("reduce_long", "CountZero", 1, lambda x: total(x == 0)),
    row("reduce_long", "MatchCondition", 2, lambda x, *e: total(holds(x, *e)), extras=each_mode(2, 1)),

    row("index_reduce", "IndexMax", 0, lambda x: x.argmax(axis=1), "argmax", empty=zero),
    row("index_reduce", "IndexMin", 1, lambda x: x.argmin(axis=1), "argmin", empty=zero),
    row("index_reduce", "IndexAbsoluteMax", 2, lambda x: abs(x).argmax(axis=1), "argamax", empty=zero),
    row("index_reduce", "IndexAbsoluteMin", 3, lambda x: abs(x).argmin(axis=1), "argamin", empty=zero),
    row("index_reduce", "FirstIndex", 4, first_match, extras=each_mode(2, 1), empty=lambda _: -1),
    row("index_reduce", "LastIndex", 5, last_match, extras=each_mode(2, 1), empty=lambda _: -1),

    # A stable algorithm errs in proportion to the mean times the deviation, not to the mean squared.
    row("summary_stats", "Variance", 0, variance, "reduce_variance", takes_bias=True,
        scale=lambda x, ddof: mean(x) * sqrt(variance(x, ddof))),
    row("summary_stats", "StandardDeviation", 1, lambda x, ddof: sqrt(variance(x, ddof)), "reduce_stdev",
        takes_bias=True, scale=lambda x, ddof: mean(x) / 2),
]
# fmt: on
