"""The broadcast, pairwise and scalar families, and the custom ops that broadcast."""

import math
from fractions import Fraction

import numpy as np
from scipy import special

from .conditions import distance, each_mode, holds
from .dtypes import FLOATS, INT64, NUMBERS, convert
from .elementwise import Binary
from .model import numbered
from .unary import one
from .values import POSITIVE, Domain

_ = None


def row(name, numbers, formula, custom="", **options):
    legacy = numbered(("broadcast", "pairwise", "scalar"), numbers)
    return Binary(name, legacy, formula, custom=custom.split(), **options)


def real(name, numbers, formula, custom="", *, ulps=4, dtypes=NUMBERS, **options):
    return row(name, numbers, formula, custom, real=True, ulps=ulps, dtypes=dtypes, **options)


def comparison(name, number, formula, custom="", **options):
    legacy = numbered(("broadcast_bool", "pairwise_bool", "scalar_bool"), [number] * 3)
    return Binary(name, legacy, formula, custom=custom.split(), compares=True, **options)


def each(function):
    """Applies a function of Python numbers, whose integers have no limit."""
    return np.frompyfunc(function, 2, 1)


def swapped(formula):
    return lambda x, y: formula(y, x)


def on_doubles(function):
    """For functions that have no long double form."""
    return lambda x, y: function(x.astype(float), y.astype(float)).astype(x.dtype)


def integer_power(base, exponent):
    if exponent >= 0:
        return pow(base, exponent, 2**64)
    return base ** (-exponent % 2) if abs(base) == 1 else 0


quotient = each(lambda x, y: y and math.trunc(Fraction(x, y)))
floor_quotient = each(lambda x, y: y and x // y)
truncated_rest = each(lambda x, y: y and x - math.trunc(Fraction(x, y)) * y)
floored_rest = each(lambda x, y: y and x % y)
nearest_rest = each(lambda x, y: y and x - round(Fraction(x, y)) * y)
power = each(integer_power)
# The x87 long double power mistakes the sign of an exponent of -2^63.
real_power = on_doubles(np.power)


def ieee_remainder(x, y):
    defined = np.isfinite(x) & (y != 0)
    rest = each(math.remainder)(np.where(defined, x, 0), np.where(defined, y, 1))
    return np.where(defined, rest, np.nan).astype(x.dtype)


def whole_fmod(x, y):
    return np.fmod(np.trunc(x), np.trunc(y))


def by_magnitude(beats):
    return lambda x, y: np.where(beats(abs(x), abs(y)) | (x != x), x, y)


def bitwise(name, number, formula, custom=""):
    def through_int64(x, y):
        return formula(convert(x, INT64), convert(y, INT64)).astype(x.dtype)

    return row(name, [number] * 3, through_int64, custom, on_integers=formula)


def of_integers(name, function, custom):
    def through_int64(x, y):
        return convert(each(function)(convert(x, INT64), convert(y, INT64)), INT64).astype(x.dtype)

    return row(name, (_, _, _), through_int64, custom, on_integers=each(function))


def relative_error(x, y):
    return np.where((x == 0) & (y == 0), 0, abs(x - y) / (abs(x) + abs(y)))


def poisson_terms(x, y):
    return np.exp(y), -x * y, x * np.log(x), -x, 0.5 * np.log(2 * np.pi * x)


def truth(combine):
    return lambda x, y, false=0: combine(x != false, y != false)


def gamma(name, numbers, function, custom):
    # SciPy's own error is about 1e-14, and both evaluate exp(a log x - x), which multiplies errors by its argument.
    def scale(a, x):
        return on_doubles(function)(a, x) * (16 + abs(a * np.log(x)) + x)

    domain = Domain(0.1, 40)
    return real(name, numbers, on_doubles(function), custom, scale=scale, domain=domain, largest=1e4, dtypes=FLOATS)


# fmt: off
RECORDS = [
    # The numbers are those in the broadcast, pairwise and scalar families.
    row("Add", (0, 0, 0), lambda x, y: x + y, "add"),
    row("Subtract", (1, 6, 1), lambda x, y: x - y, "subtract"),
    row("ReverseSubtract", (5, 5, 5), lambda x, y: y - x, "reversesubtract"),
    row("Multiply", (2, 3, 2), lambda x, y: x * y, "multiply"),
    row("Divide", (3, 2, 3), np.divide, "divide", on_integers=quotient),
    row("ReverseDivide", (4, 11, 4), swapped(np.divide), "reversedivide", on_integers=swapped(quotient)),
    real("RealDivide", (_, _, _), np.divide, "realdiv", ulps=1),
    row("SafeDivide", ((21, 31), (22, 38), (23, 46)), lambda x, y: np.where(y == 0, 0, x / y), "divide_no_nan",
        on_integers=quotient),
    row("FloorDiv", (19, 18, 20), lambda x, y: np.floor(x / y), "floordiv", on_integers=floor_quotient),
    row("TruncateDiv", (23, 17, 19), lambda x, y: np.trunc(np.trunc(x) / np.trunc(y)), "truncatediv",
        on_integers=quotient, signed_zeros=False),
    row("FloorMod", (18, 19, 21), np.mod, "floormod", on_integers=floored_rest),
    row("Mod", (22, 23, 15), lambda x, y: x - np.floor(x / y) * y, "mod", on_integers=truncated_rest),
    row("FMod", (_, 15, 18), np.fmod, "fmod", on_integers=truncated_rest),
    row("Remainder", (_, 14, 17), ieee_remainder, on_integers=nearest_rest),
    row("TruncateMod", (_, 36, 43), whole_fmod, on_integers=truncated_rest, signed_zeros=False),
    row("ReverseMod", (20, 21, 16), swapped(whole_fmod), "reversemod", on_integers=swapped(truncated_rest),
        signed_zeros=False),
    row("SquaredSubtract", (17, 20, (22, 44)), lambda x, y: (x - y) * (x - y), "squaredsubtract"),
    row("Pow", (7, 4, 31), real_power, "Pow", ulps=4, on_integers=power, domain=Domain(-1, 5), dtypes=NUMBERS),
    row("ReversePow", (_, _, 45), swapped(real_power), ulps=4, on_integers=swapped(power), domain=Domain(-1, 5)),
    row("PowDerivative", (34, 31, 32), lambda x, y: y * x ** (y - 1), ulps=4, domain=POSITIVE, largest=1e4,
        scale=lambda x, y: y * x ** (y - 1) * (1 + abs(np.log(abs(x)) * (y - 1))),
        on_integers=lambda x, y: y.astype(object) * power(x, y - 1)),
    row("Axpy", (_, 10, _), lambda x, y, a: a * x + y, ulps=1, scale=lambda x, y, a: abs(a * x) + abs(y),
        extras=[(2.5,)], largest=1e4),

    row("CopyPws", (6, (1, 9), 14), lambda x, y: y, "assign"),
    row("MaxPairwise", (14, 7, 6), np.maximum, "maximum", signed_zeros=False),
    row("MinPairwise", (13, 8, 13), np.minimum, "minimum", signed_zeros=False),
    row("FMax", (_, _, _), np.fmax, "fmax", signed_zeros=False),
    row("FMin", (_, _, _), np.fmin, "fmin", signed_zeros=False),
    row("AMaxPairwise", (16, 34, 24), by_magnitude(np.greater)),
    row("AMinPairwise", (15, 35, 25), by_magnitude(np.less)),
    row("ReplaceNans", (_, 37, 37), lambda x, y: np.where(x != x, y, x), "replace_nan"),
    row("CompareAndSet", (_, 12, 33), lambda x, y, c, _, eps, mode: np.where(holds(y, c, eps, mode), y, x),
        extras=each_mode(2, 9, 1)),
    row("CompareAndReplace", (_, 13, _), lambda x, y, c, _, eps, mode: np.where(holds(x, c, eps, mode), y, x),
        extras=each_mode(2, 9, 1)),

    bitwise("LogicalOr", 27, lambda x, y: x | y, "boolean_or"),
    bitwise("LogicalXor", 28, lambda x, y: x ^ y, "boolean_xor"),
    bitwise("LogicalNot", 29, lambda x, y: (x == 0) | (y == 0)),
    bitwise("LogicalAnd", 30, lambda x, y: x & y, "boolean_and"),
    of_integers("Gcd", math.gcd, "gcd"),
    of_integers("Lcm", math.lcm, "lcm"),

    real("Atan2", (26, 16, 26), swapped(np.arctan2)),
    real("TfAtan2", (_, _, _), np.arctan2, "tf_atan2"),
    real("CopySign", (_, _, _), np.copysign, "copysign", ulps=0),
    real("Heaviside", (_, _, _), np.heaviside, "heaviside", ulps=0),
    real("ExactFloorDiv", (_, _, _), np.floor_divide, "floor_divide", ulps=2, dtypes=FLOATS),
    real("Hypot", (_, _, _), np.hypot, "hypot", ulps=1),
    real("LogAddExp", (_, _, _), np.logaddexp, "logaddexp", ulps=2, scale=one),
    real("LogAddExp2", (_, _, _), np.logaddexp2, "logaddexp2", ulps=2, scale=one),
    gamma("IGamma", (32, 39, 47), special.gammainc, "igamma"),
    gamma("IGammac", (33, 40, 48), special.gammaincc, "igammac"),
    real("LogX", (_, _, 38), lambda x, y: np.log(x) / np.log(y), domain=POSITIVE),
    real("RelativeError", (_, 24, _), relative_error, ulps=2, largest=1e4),
    real("BinaryRelativeError", (_, 25, _), lambda x, y, limit: relative_error(x, y) > limit, ulps=0,
         extras=[(0.3,)], largest=1e4),
    real("BinaryMinimumAbsoluteRelativeError", (_, 26, _),
         lambda x, y, limit, least: (relative_error(x, y) > limit) & ~(abs(x - y) < least), ulps=0,
         extras=[(0.3, 2)], largest=1e4),
    real("LogPoissonLoss", (_, 32, _), lambda x, y: np.exp(y) - x * y, scale=lambda x, y: np.exp(y) + abs(x * y),
         domain=POSITIVE, largest=20),
    real("LogPoissonLossFull", (_, 33, _), lambda x, y: sum(poisson_terms(x, y)),
         scale=lambda x, y: sum(map(abs, poisson_terms(x, y))), domain=POSITIVE, largest=20),

    real("ELU", (_, _, 7), lambda x, y: np.where(x >= 0, x, y * np.expm1(x)), largest=1e4),
    real("ELUDerivative", (_, _, 8), lambda x, y: np.where(x >= 0, 1, y * np.exp(x)), largest=20),
    real("SXELogitsSmoother", (_, _, 34), lambda x, y: x * (1 - y) + 0.5 * y, ulps=2,
         scale=lambda x, y: abs(x * (1 - y)) + abs(y), largest=1e4),
    row("LeakyRELU", (_, _, 35), lambda x, y: np.where(x < 0, y * x, x)),
    row("LeakyRELUDerivative", (_, _, 36), lambda x, y: np.where(x >= 0, 1, y)),
    row("RELU", (_, _, 39), lambda x, y: np.where(x < y, y, x)),
    row("RELU6", (_, _, 40), lambda x, y: np.minimum(np.where(x < y, y, x), 6), domain=Domain(-9, 9)),
    row("Step", (_, _, (41, 49)), lambda x, y: x > y),
    row("LstmClip", (_, _, 42), lambda x, y: np.where(x > y, y, np.where(x < -y, -y, x)),
        on_integers=each(lambda x, y: y if x > y else max(x, -y))),

    # The three bool families share their numbers.
    comparison("EqualTo", 0, lambda x, y: x == y, "equals"),
    comparison("GreaterThan", 1, lambda x, y: x > y, "greater"),
    comparison("LessThan", 2, lambda x, y: x < y, "less"),
    comparison("Epsilon", 3, lambda x, y: distance(x, y) <= 1e-12),
    comparison("GreaterThanOrEqual", 4, lambda x, y: x >= y, "greater_equal"),
    comparison("MatchCondition", 5, lambda x, y, _, eps, mode: holds(x, y, eps, mode), extras=each_mode(9, 1)),
    comparison("NotEqualTo", (6, 10), lambda x, y: x != y, "not_equals"),
    comparison("And", 7, truth(np.logical_and), "logical_and", extras=[None, (2,)]),
    comparison("Or", 8, truth(np.logical_or), "logical_or", extras=[None, (2,)]),
    comparison("Xor", 9, truth(np.logical_xor), "logical_xor", extras=[None, (2,)]),
    comparison("LessThanOrEqual", 11, lambda x, y: x <= y, "less_equal"),
]
# fmt: on
