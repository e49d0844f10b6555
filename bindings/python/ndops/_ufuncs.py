"""Each of NumPy's ufuncs that ndops has, and the op that computes it."""

import math
from typing import Any

import numpy as np

from ._array import ndarray
from ._calls import allocate, convert, run, run_into
from ._dtypes import BOOL, FLOAT32
from ._folds import fold
from ._ufunc import comparison, constant, ufunc

__all__ = [
    "abs", "absolute", "acos", "acosh", "add", "arccos", "arccosh", "arcsin", "arcsinh", "arctan", "arctan2", "arctanh",
    "asin", "asinh", "atan", "atan2", "atanh", "bitwise_and", "bitwise_count", "bitwise_invert", "bitwise_left_shift",
    "bitwise_not", "bitwise_or", "bitwise_right_shift", "bitwise_xor", "cbrt", "ceil", "conj", "conjugate", "copysign",
    "cos", "cosh", "deg2rad", "degrees", "divide", "divmod", "equal", "exp", "exp2", "expm1", "fabs", "float_power",
    "floor", "floor_divide", "fmax", "fmin", "fmod", "frexp", "gcd", "greater", "greater_equal", "heaviside", "hypot",
    "invert", "isfinite", "isinf", "isnan", "lcm", "ldexp", "left_shift", "less", "less_equal", "log", "log1p", "log2",
    "log10", "logaddexp", "logaddexp2", "logical_and", "logical_not", "logical_or", "logical_xor", "matmul", "matvec",
    "maximum", "minimum", "mod", "modf", "multiply", "negative", "nextafter", "not_equal", "positive", "pow", "power",
    "rad2deg", "radians", "reciprocal", "remainder", "right_shift", "rint", "sign", "signbit", "sin", "sinh", "spacing",
    "sqrt", "square", "subtract", "tan", "tanh", "true_divide", "trunc", "vecdot", "vecmat",
]  # fmt: skip

# Shorter ones do not repay a matrix product each.
_LONG_VECTOR = 256
_POWERS = {2: b"square", 0.5: b"sqrt", -1: b"reciprocal", 1: b"identity"}


def _power(x: ndarray, y: ndarray) -> ndarray:
    if y.dtype.kind == "i" and y.size and x.size and y.min() < 0:
        raise ValueError("Integers to negative integer powers are not allowed.")
    op = _POWERS.get(y.item()) if y.ndim == 0 and y._is_known else None
    return run(op, (x,)) if op else run(b"Pow", (x, y))


def _times(factor: float) -> Any:
    # Half types would round the factor.
    return lambda x: run(b"multiply", (x, constant(factor, np.promote_types(x.dtype, FLOAT32))))


def _ldexp(x: ndarray, exponents: ndarray) -> ndarray:
    return run(b"ldexp", (x, exponents))


def _matmul(x: ndarray, y: ndarray) -> ndarray:
    if x.dtype == BOOL:
        return convert(_matmul(convert(x, FLOAT32), convert(y, FLOAT32)), BOOL)
    # The op's own result would be in Fortran order if a factor is, which slows whatever comes next.
    batch = np.broadcast_shapes(x.shape[:-2], y.shape[:-2]) if x.ndim > 2 or y.ndim > 2 else ()
    product = allocate((*batch, *x.shape[-2:-1], *y.shape[1:][-1:]), x.dtype)
    run_into(b"matmul", (x, y), (product,))
    return product


def _of_vectors(*, left: bool, right: bool) -> Any:
    """A product in which a side may be a batch of vectors, and is otherwise a batch of matrices."""

    def product(x: ndarray, y: ndarray) -> Any:
        if x.ndim < 2 - left or y.ndim < 2 - right:
            raise ValueError(
                f"the shapes are {x.shape} and {y.shape}; their ranks must be at least {2 - left} and {2 - right}"
            )
        if left and right and x.shape[-1] == y.shape[-1] and x.shape[-1] < _LONG_VECTOR:
            return fold(b"reduce_sum", x * y, (max(x.ndim, y.ndim) - 1,), x.dtype, keepdims=False)
        matrices = _matmul(x[..., None, :] if left else x, y[..., None] if right else y)
        return matrices[..., 0 if left else slice(None), 0 if right else slice(None)]

    return product


add = ufunc(np.add, "add")
subtract = ufunc(np.subtract, "subtract")
multiply = ufunc(np.multiply, "multiply")
divide = true_divide = ufunc(np.divide, "realdiv")
floor_divide = ufunc(np.floor_divide, "floordiv", by_kind={"f": "floor_divide"})
remainder = mod = ufunc(np.remainder, "floormod")
fmod = ufunc(np.fmod, "fmod")
divmod = ufunc(np.divmod, lambda x, y: (floor_divide(x, y), remainder(x, y)))
power = pow = ufunc(np.power, _power)
float_power = ufunc(np.float_power, _power)
negative = ufunc(np.negative, "negative")
positive = ufunc(np.positive, "identity")
conjugate = conj = ufunc(np.conjugate, "identity")
absolute = abs = ufunc(np.absolute, "abs")
fabs = ufunc(np.fabs, "abs")
sign = ufunc(np.sign, "sign")
square = ufunc(np.square, "square")
reciprocal = ufunc(np.reciprocal, "reciprocal")
sqrt = ufunc(np.sqrt, "sqrt")
cbrt = ufunc(np.cbrt, "cbrt")
hypot = ufunc(np.hypot, "hypot")
heaviside = ufunc(np.heaviside, "heaviside")
gcd = ufunc(np.gcd, "gcd")
lcm = ufunc(np.lcm, "lcm")
maximum = ufunc(np.maximum, "maximum")
minimum = ufunc(np.minimum, "minimum")
fmax = ufunc(np.fmax, "fmax")
fmin = ufunc(np.fmin, "fmin")

floor = ufunc(np.floor, "Floor")
ceil = ufunc(np.ceil, "ceil")
trunc = ufunc(np.trunc, "trunc")
rint = ufunc(np.rint, "rint")
modf = ufunc(np.modf, "modf")
frexp = ufunc(np.frexp, "frexp")
ldexp = ufunc(np.ldexp, _ldexp)
copysign = ufunc(np.copysign, "copysign")
nextafter = ufunc(np.nextafter, "nextafter")
spacing = ufunc(np.spacing, "spacing")

exp = ufunc(np.exp, "exp")
exp2 = ufunc(np.exp2, "exp2")
expm1 = ufunc(np.expm1, "expm1")
log = ufunc(np.log, "log")
log2 = ufunc(np.log2, "log2")
log10 = ufunc(np.log10, "log10")
log1p = ufunc(np.log1p, "Log1p")
logaddexp = ufunc(np.logaddexp, "logaddexp")
logaddexp2 = ufunc(np.logaddexp2, "logaddexp2")

sin = ufunc(np.sin, "sin")
cos = ufunc(np.cos, "cos")
tan = ufunc(np.tan, "tan")
arcsin = asin = ufunc(np.arcsin, "asin")
arccos = acos = ufunc(np.arccos, "acos")
arctan = atan = ufunc(np.arctan, "atan")
arctan2 = atan2 = ufunc(np.arctan2, "tf_atan2")
sinh = ufunc(np.sinh, "sinh")
cosh = ufunc(np.cosh, "cosh")
tanh = ufunc(np.tanh, "tanh")
arcsinh = asinh = ufunc(np.arcsinh, "asinh")
arccosh = acosh = ufunc(np.arccosh, "acosh")
arctanh = atanh = ufunc(np.arctanh, "atanh")
degrees = ufunc(np.degrees, _times(180 / math.pi))
rad2deg = ufunc(np.rad2deg, _times(180 / math.pi))
radians = ufunc(np.radians, _times(math.pi / 180))
deg2rad = ufunc(np.deg2rad, _times(math.pi / 180))

equal = comparison(np.equal, "equals")
not_equal = comparison(np.not_equal, "not_equals")
less = comparison(np.less, "less")
less_equal = comparison(np.less_equal, "less_equal")
greater = comparison(np.greater, "greater")
greater_equal = comparison(np.greater_equal, "greater_equal")
isnan = ufunc(np.isnan, "isnan")
isinf = ufunc(np.isinf, "isinf")
isfinite = ufunc(np.isfinite, "isfinite")
signbit = ufunc(np.signbit, "signbit")

logical_and = ufunc(np.logical_and, "logical_and")
logical_or = ufunc(np.logical_or, "logical_or")
logical_xor = ufunc(np.logical_xor, "logical_xor")
logical_not = ufunc(np.logical_not, "boolean_not")
bitwise_and = ufunc(np.bitwise_and, "bitwise_and", by_kind={"b": "logical_and"})
bitwise_or = ufunc(np.bitwise_or, "bitwise_or", by_kind={"b": "logical_or"})
bitwise_xor = ufunc(np.bitwise_xor, "bitwise_xor", by_kind={"b": "logical_xor"})
invert = bitwise_not = bitwise_invert = ufunc(np.invert, "bitwise_not", by_kind={"b": "boolean_not"})
left_shift = bitwise_left_shift = ufunc(np.left_shift, "shift_bits")
right_shift = bitwise_right_shift = ufunc(np.right_shift, "rshift_bits")
bitwise_count = ufunc(np.bitwise_count, "bitwise_count")

matmul = ufunc(np.matmul, _matmul)
vecdot = ufunc(np.vecdot, _of_vectors(left=True, right=True))
matvec = ufunc(np.matvec, _of_vectors(left=False, right=True))
vecmat = ufunc(np.vecmat, _of_vectors(left=True, right=False))
