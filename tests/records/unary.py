"""The transform families, apart from casts."""

import math

import numpy as np
from numpy import cosh, exp, sqrt, tanh, where
from scipy.special import expit

from .conditions import each_mode, holds
from .dtypes import FLOATS
from .elementwise import Unary
from .model import numbered
from .values import POSITIVE, UNIT, Domain

SELU_SCALE, SELU_ALPHA = 1.0507009873554805, 1.6732632423543772
STABILIZE_CUTOFF = 3.79297773665
ABOVE_ONE = Domain(1, 9)


def row(family, name, numbers, formula, **options):
    family = f"transform_{family}"
    return Unary(name, numbered([family], [numbers]), formula, family=family, **options)


def strict(name, number, formula, ulps=4, **options):
    return row("strict", name, number, formula, ulps=ulps, dtypes=FLOATS, **options)


def on_doubles(function):
    """For functions that have no long double form."""
    return lambda x: np.frompyfunc(function, 1, 1)(x.astype(float)).astype(x.dtype)


def one(*_):
    """The scale of a formula that subtracts from 1."""
    return 1


def unchanged(x):
    return x


def round_half_away(x):
    return np.copysign(np.trunc(abs(x)) + (abs(x) - np.trunc(abs(x)) >= 0.5), x)


def softplus(x):
    return np.logaddexp(0, x)


def with_limits(derivative):
    """These formulas are indeterminate at the infinities, and have reached their limits long before."""

    def clipped(x):
        far = np.finfo(x.dtype).max ** 0.1
        return derivative(np.clip(x, -far, far))

    return clipped


def rational_tanh(x):
    d = 2 * x / 3
    return 1.7159 * np.sign(d) * (1 - 1 / (1 + abs(d) + d**2 + 1.41645 * d**4))


@with_limits
def rational_tanh_derivative(x):
    d = 2 * x / 3
    return 1.7159 * 2 / 3 * (1 + np.sign(d) * (2 * d + 4 * 1.41645 * d**3)) / (1 + abs(d) + d**2 + 1.41645 * d**4) ** 2


@with_limits
def swish_derivative(x):
    return expit(x) * (1 + x * expit(-x))


def swish_derivative_terms(x):
    return expit(x) * (1 + abs(x))


def precise_gelu(x):
    return 0.5 * x * (1 + tanh(sqrt(2 / np.pi) * (x + 0.044715 * x**3)))


@with_limits
def precise_gelu_derivative(x):
    u, slope = sqrt(2 / np.pi) * (x + 0.044715 * x**3), sqrt(2 / np.pi) * (1 + 3 * 0.044715 * x**2)
    return 0.5 + 0.5 * tanh(u) + 0.5 * x * slope / cosh(u) ** 2


@with_limits
def mish_derivative(x):
    return tanh(softplus(x)) + x * expit(x) / cosh(softplus(x)) ** 2


def stabilize(x, k):
    return where(abs(x * k) > STABILIZE_CUTOFF, np.sign(x * k) * STABILIZE_CUTOFF / k, x)


def set_range(x, low, high):
    outside = np.floor(1 / (1 + exp(-x))) if low == 0 and high == 1 else np.floor(x * (high - low)) + low
    return where((low <= x) & (x <= high), x, outside)


# fmt: off
RECORDS = [
    row("float", "Sqrt", 1, sqrt, real=True, ulps=1, domain=POSITIVE, custom=["sqrt"]),
    row("float", "RSqrt", 3, lambda x: 1 / sqrt(x), real=True, ulps=2, domain=POSITIVE, custom=["rsqrt"]),
    row("float", "Cbrt", None, np.cbrt, real=True, ulps=1, custom=["cbrt"]),
    row("float", "Exp2", None, np.exp2, real=True, ulps=2, custom=["exp2"]),
    row("float", "Log2", None, np.log2, real=True, ulps=2, domain=POSITIVE, custom=["log2"]),
    row("float", "Log10", None, np.log10, real=True, ulps=2, domain=POSITIVE, custom=["log10"]),

    row("same", "Abs", 0, abs, custom=["abs"]),
    row("same", "Sign", 1, np.sign, signed_zeros=False, custom=["sign"]),
    row("same", "Ones", 2, one),
    row("same", "Neg", 3, lambda x: -x, custom=["negative"]),
    row("same", "Round", 4, round_half_away, on_integers=unchanged),
    row("same", "TimesOneMinus", 5, lambda x: x * (1 - x)),
    row("same", "Cube", 6, lambda x: x * x * x),
    row("same", "OneMinus", 7, lambda x: 1 - x),
    row("same", "Reciprocal", 11, lambda x: 1 / x, on_integers=lambda x: where(abs(x) == 1, x, 0),
        custom=["reciprocal"]),
    row("same", "Square", 12, lambda x: x * x, custom=["square"]),
    row("same", "CompareAndSetTransform", 13, lambda x, c, new, eps, mode: where(holds(x, c, eps, mode), new, x),
        extras=each_mode(2, 9, 1)),
    row("same", "Identity", (15, 21), unchanged),
    row("same", "Ceiling", 17, np.ceil, on_integers=unchanged, custom=["ceil"]),
    row("same", "Floor", 18, np.floor, on_integers=unchanged, custom=["Floor"]),
    row("same", "Trunc", None, np.trunc, on_integers=unchanged, custom=["trunc"]),
    row("same", "ClipByValue", 19, lambda x, low, high: where(x > high, high, where(x < low, low, x)),
        extras=[(1, 3.5), (0, 0)]),

    strict("ScaledTanh", 2, lambda x, a, b: a * tanh(b * x), extras=[(1.75, 0.625)]),
    strict("Affine", 3, lambda x, a, b: a * x + b, 1, scale=lambda x, a, b: abs(a * x) + abs(b), extras=[(0.75, -2)]),
    strict("TanhDerivative", 4, lambda x: 1 - tanh(x) ** 2, scale=one),
    strict("HardTanhDerivative", 5, lambda x: abs(x) <= 1, 0),
    strict("SigmoidDerivative", 6, lambda x: expit(x) * expit(-x), scale=expit),
    strict("SoftSignDerivative", 7, lambda x: 1 / (1 + abs(x)) ** 2, 3),
    strict("TanDerivative", 8, lambda x: 1 / np.cos(x) ** 2, 6),
    strict("SELUDerivative", 9, lambda x: where(x > 0, SELU_SCALE, SELU_SCALE * SELU_ALPHA * exp(x))),
    strict("HardSigmoidDerivative", 10, lambda x: where(abs(x) > 2.5, 0, 0.2).astype(x.dtype), 0),
    strict("RationalTanhDerivative", 11, rational_tanh_derivative, 8, largest=1e4),
    strict("RectifiedTanhDerivative", 12, lambda x: where(x > 0, 1 - tanh(x) ** 2, 0), scale=one),
    strict("SwishDerivative", 13, swish_derivative, scale=swish_derivative_terms),
    strict("ACoshDerivative", 14, lambda x: 1 / (sqrt(x - 1) * sqrt(x + 1)), domain=ABOVE_ONE),
    strict("ASinhDerivative", 15, lambda x: 1 / sqrt(x * x + 1), largest=1e4),
    strict("LogSigmoidDerivative", 17, lambda x: expit(-x)),
    strict("SpecialDerivative", 18, lambda x: x * (1 - x), 0),
    strict("Stabilize", 19, stabilize, 1, extras=[(2,), (-0.5,)]),
    strict("StabilizeFP16", 20, lambda x: where(x <= 0, 6.1035e-5, x), 0),
    strict("CubeDerivative", 21, lambda x: 3 * x * x, 1),
    strict("Cosine", 22, np.cos, 2, custom=["cos"]),
    strict("Exp", 23, exp, 2, custom=["exp"]),
    strict("Log", 24, np.log, 2, domain=POSITIVE, custom=["log"]),
    strict("SetRange", 25, set_range, 0, extras=[(-1, 3), (0, 1)]),
    strict("Sigmoid", 26, expit, 2, custom=["sigmoid"]),
    strict("Sin", 27, np.sin, 2, custom=["sin"]),
    strict("SoftPlus", 28, softplus),
    strict("Tanh", 29, tanh, 2, custom=["tanh"]),
    strict("ACos", 30, np.arccos, domain=UNIT, custom=["acos"]),
    strict("ASin", 31, np.arcsin, domain=UNIT, custom=["asin"]),
    strict("ATan", 32, np.arctan, custom=["atan"]),
    strict("HardTanh", 33, lambda x: np.clip(x, -1, 1), 0),
    strict("SoftSign", 34, lambda x: x / (1 + abs(x)), 2),
    strict("HardSigmoid", 36, lambda x: np.clip(x / 5 + 0.5, 0, 1), 1, scale=one),
    strict("RationalTanh", 37, rational_tanh, scale=one),
    strict("RectifiedTanh", 38, lambda x: np.maximum(0, tanh(x)), 2),
    strict("Sinh", 39, np.sinh, custom=["sinh"]),
    strict("Cosh", (16, 40), cosh, custom=["cosh"]),
    strict("Tan", 41, np.tan, custom=["tan"]),
    strict("SELU", 42, lambda x: SELU_SCALE * where(x > 0, x, SELU_ALPHA * np.expm1(x))),
    strict("Swish", 43, lambda x: x * expit(x), custom=["swish"]),
    strict("Log1p", 44, np.log1p, domain=Domain(-1, 6), custom=["Log1p"]),
    strict("Erf", 45, on_doubles(math.erf), 2, custom=["erf"]),
    strict("ACosh", 46, np.arccosh, domain=ABOVE_ONE, custom=["acosh"]),
    strict("ASinh", 47, np.arcsinh, custom=["asinh"]),
    strict("Rint", 48, np.rint, 0, custom=["rint"]),
    strict("LogSigmoid", 49, lambda x: -softplus(-x)),
    strict("Erfc", 50, on_doubles(math.erfc), custom=["erfc"]),
    strict("Expm1", 51, np.expm1, custom=["expm1"]),
    strict("ATanh", 52, np.arctanh, domain=UNIT, custom=["atanh"]),
    # Rounding 1.702 x costs the exponential that many ULP, where the sigmoid is small.
    strict("GELU", 53, lambda x: x * expit(1.702 * x), scale=lambda x: x * expit(1.702 * x) * (1 - np.minimum(x, 0))),
    strict("GELUDerivative", 54, lambda x: swish_derivative(1.702 * x),
           scale=lambda x: swish_derivative_terms(1.702 * x) * (1 - np.minimum(x, 0))),
    strict("PreciseGELU", 55, precise_gelu, 2, scale=unchanged),
    strict("PreciseGELUDerivative", 56, precise_gelu_derivative, scale=one, largest=1e4),
    strict("Mish", 57, lambda x: x * tanh(softplus(x)), 6),
    strict("MishDerivative", 58, mish_derivative, 6, scale=swish_derivative_terms),

    row("bool", "IsInf", 1, np.isinf, custom=["isinf"]),
    row("bool", "IsNan", 2, np.isnan, custom=["isnan"]),
    row("bool", "IsFinite", 3, np.isfinite, custom=["isfinite"]),
    row("bool", "IsInfOrNan", 4, lambda x: ~np.isfinite(x)),
    row("bool", "MatchConditionBool", 5, holds, extras=each_mode(2, 1)),
    row("bool", "IsPositive", 6, lambda x: x > 0),
    row("bool", "Not", 7, lambda x: x == 0),
    row("bool", "IsNegative", 8, lambda x: x < 0),
    row("bool", "SignBit", None, np.signbit, custom=["signbit"]),
]
# fmt: on
