"""The dtypes, and the rules for promoting and converting them."""

import ml_dtypes
import numpy as np

BOOL = np.dtype(bool)
INT8, INT16, INT32, INT64 = SIGNED = tuple(map(np.dtype, ("i1", "i2", "i4", "i8")))
UINT8, UINT16, UINT32, UINT64 = UNSIGNED = tuple(map(np.dtype, ("u1", "u2", "u4", "u8")))
FLOAT16, BFLOAT16 = HALVES = np.dtype(np.float16), np.dtype(ml_dtypes.bfloat16)
FLOAT32, FLOAT64 = np.dtype(np.float32), np.dtype(np.float64)

INTEGERS = SIGNED + UNSIGNED
FLOATS = (FLOAT32, FLOAT64, *HALVES)
NUMBERS = FLOATS + INTEGERS
ALL = (*NUMBERS, BOOL)

# Each kind of promotion: wider, across signs, integer with float, the two halves, and bool.
MIXED_PAIRS = (
    (FLOAT32, FLOAT64),
    (FLOAT64, FLOAT16),
    (INT32, FLOAT32),
    (FLOAT32, INT8),
    (INT8, UINT8),
    (UINT16, INT64),
    (INT64, UINT64),
    (FLOAT16, BFLOAT16),
    (BFLOAT16, INT16),
    (BOOL, FLOAT32),
    (INT32, BOOL),
)


def promote(first, second):
    """NumPy's promoted type. bfloat16, which NumPy lacks, promotes as float16 does."""
    if {first, second} == set(HALVES):
        return FLOAT32
    promoted = np.promote_types(*(FLOAT16 if dtype == BFLOAT16 else dtype for dtype in (first, second)))
    return BFLOAT16 if promoted == FLOAT16 and BFLOAT16 in (first, second) else promoted


def computed_in(dtype):
    return FLOAT32 if dtype in HALVES else UINT8 if dtype == BOOL else dtype


def real_dtype(dtype):
    """What a real-valued custom op infers."""
    return dtype if dtype in FLOATS else FLOAT32


def widen(values, precision):
    """`values` with spare digits and range, for a reference to a result of the given precision."""
    wide = np.longdouble if precision == FLOAT64 or values.dtype in (FLOAT64, INT64, UINT64) else np.float64
    return values.astype(computed_in(values.dtype)).astype(wide)


def convert(values, dtype):
    """Floats round once, integers wrap, and a float out of an integer's range saturates, with NaN giving 0."""
    values = np.asarray(values)
    if values.dtype == dtype:
        return values
    if values.dtype in HALVES:
        values = values.astype(FLOAT32)
    if dtype == BOOL:
        return np.asarray(values != 0)
    if dtype in HALVES:
        return _round_to_half(values, dtype)
    if dtype in INTEGERS and values.dtype == object:
        return np.array([int(value) % 2**64 for value in values.flat], UINT64).astype(dtype).reshape(values.shape)
    if dtype in INTEGERS and values.dtype.kind == "f":
        limits = np.iinfo(dtype)
        whole = np.trunc(np.nan_to_num(values.astype(np.longdouble)))
        return np.asarray(np.clip(whole, np.longdouble(limits.min), np.longdouble(limits.max))).astype(dtype)
    return values.astype(dtype)


def _round_to_half(values, dtype):
    # `astype` can go through float32, and so round twice.
    limits = ml_dtypes.finfo(dtype)
    values = widen(values, FLOAT32) if values.dtype != np.longdouble else values
    last_place = np.maximum(np.frexp(values)[1] - 1, limits.minexp) - limits.nmant
    return np.asarray(np.ldexp(np.rint(np.ldexp(values, -last_place)), last_place)).astype(FLOAT32).astype(dtype)
