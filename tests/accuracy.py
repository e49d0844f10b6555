"""Measures each elementary function's worst error in ULP, at this process's CPU level.

    python accuracy.py LIBRARY [--stride N] [--only NAME ...]

float32 takes every Nth bit pattern, against float64. float64 takes seeded samples, against long double.
Exits with 1 if a bound is broken.
"""

import argparse
import ctypes
import sys

import numpy as np
from scipy import special

from driver import Library, legacy

CHUNK = 1 << 20
SPECIAL_VALUES = (0.0, -0.0, 1.0, -1.0, np.inf, -np.inf, np.nan)


def sigmoid(x):
    decay = np.exp(-np.abs(x))
    return np.where(x < 0, decay, 1) / (1 + decay)


def error_function(name):
    """SciPy's is good enough for float32. Beyond that it is C's long double one, rounded to double by ctypes."""
    precise = getattr(ctypes.CDLL("libm.so.6"), f"{name}l")
    precise.restype, precise.argtypes = ctypes.c_longdouble, [ctypes.c_longdouble]
    return lambda x: getattr(special, name)(x) if x.dtype == np.float64 else np.array([*map(precise, x)], x.dtype)


# The name, its number among the strict transforms, the reference, and the float32 bound.
FUNCTIONS = (
    ("exp", 23, np.exp, 2),
    ("log", 24, np.log, 2),
    ("sin", 27, np.sin, 2),
    ("cos", 22, np.cos, 2),
    ("tanh", 29, np.tanh, 2),
    ("sigmoid", 26, sigmoid, 2),
    ("erf", 45, error_function("erf"), 2),
    ("erfc", 50, error_function("erfc"), 4),
    ("expm1", 51, np.expm1, 4),
    ("log1p", 44, np.log1p, 4),
    ("tan", 41, np.tan, 4),
    ("asin", 31, np.arcsin, 4),
    ("acos", 30, np.arccos, 4),
    ("atan", 32, np.arctan, 4),
    ("sinh", 39, np.sinh, 4),
    ("cosh", 40, np.cosh, 4),
    ("asinh", 47, np.arcsinh, 4),
    ("acosh", 46, np.arccosh, 4),
    ("atanh", 52, np.arctanh, 4),
    ("softplus", 28, lambda x: np.logaddexp(0, x), 4),
    ("logsigmoid", 49, lambda x: -np.logaddexp(0, -x), 4),
)
# Their numbers are among the pairwise ops.
BINARY_FUNCTIONS = (("pow", 4, np.power, 4), ("atan2", 16, lambda x, y: np.arctan2(y, x), 4))
DOUBLE_BOUND = 4


def ulp_errors(actual, exact):
    """Infinite where a NaN, an infinity or the sign of a zero is wrong."""
    info = np.finfo(actual.dtype)
    rounded = exact.astype(actual.dtype)
    unit = np.ldexp(exact.dtype.type(1), np.maximum(np.frexp(exact)[1] - 1, info.minexp) - info.nmant)
    errors = np.abs(actual - exact) / np.where(exact == 0, info.smallest_subnormal, unit)
    errors[np.isnan(errors) | ((exact == 0) & (np.signbit(actual) != np.signbit(exact)))] = np.inf
    errors[(np.isinf(rounded) & (actual == rounded)) | (np.isnan(exact) & np.isnan(actual))] = 0
    return errors


def singles(stride):
    yield np.array(SPECIAL_VALUES, np.float32)
    for start in range(0, 1 << 32, CHUNK * stride):
        yield np.arange(start, min(start + CHUNK * stride, 1 << 32), stride).astype(np.uint32).view(np.float32)


def samples(dtype, count, seed=0):
    """Any bits at all, moderate values at every scale, and the neighbourhoods of 1 and of multiples of π/2."""
    rng, size = np.random.default_rng(seed), np.dtype(dtype).itemsize
    yield np.resize(np.repeat(SPECIAL_VALUES, 7 if seed else 1), 49).astype(dtype)
    yield np.frombuffer(rng.bytes(count * size), dtype).copy()
    for scale in (1, 4, 40, 750, 4e6):
        yield rng.uniform(-scale, scale, count).astype(dtype)
    yield (1 + rng.uniform(-1, 1, count) * 2.0 ** rng.integers(-52, 0, count)).astype(dtype)
    yield (rng.integers(1, 2_000_000, count) * (np.pi / 2)).astype(dtype)


def worst_error(library, number, reference, batches):
    """The error, and the arguments that have it."""
    worst = (0.0, ())
    for arguments in batches:
        x, actual = arguments[0], np.empty_like(arguments[0])
        if len(arguments) == 1:
            legacy.prepare(library, "transform_strict", number, x, actual).run()
        else:
            legacy.prepare(library, "pairwise", number, x, actual, y=arguments[1]).run()
        wider = np.float64 if x.dtype == np.float32 else np.longdouble
        # Multiplying turns signalling NaNs into quiet ones, which C's pow treats differently.
        errors = ulp_errors(actual, reference(*(array.astype(wider) * 1 for array in arguments)))
        worst = max(worst, (float(errors.max()), tuple(float(array[errors.argmax()]) for array in arguments)))
    return worst


def measurements(library, stride, only):
    count = min(1 << 20, (1 << 26) // stride)
    for name, number, reference, bound in FUNCTIONS + BINARY_FUNCTIONS:
        for dtype in (np.float32, np.float64) if name in only or not only else ():
            if (name, number, reference, bound) in BINARY_FUNCTIONS:
                batches = zip(samples(dtype, count), samples(dtype, count, seed=1), strict=True)
            else:
                batches = zip(singles(stride) if dtype == np.float32 else samples(dtype, count))
            limit = bound if dtype == np.float32 else DOUBLE_BOUND
            yield name, np.dtype(dtype).name, limit, *worst_error(library, number, reference, batches)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library")
    parser.add_argument("--stride", type=int, default=4099)
    parser.add_argument("--only", nargs="+", default=())
    options = parser.parse_args()
    broken = False
    with np.errstate(all="ignore"):
        for name, dtype, bound, error, at in measurements(Library(options.library), options.stride, options.only):
            print(f"{name:11}{dtype} {error:5.2f} ULP at {at}{' BREAKS THE BOUND' * (error > bound)}", flush=True)
            broken |= error > bound
    return int(broken)


if __name__ == "__main__":
    sys.exit(main())
