"""Where the two libraries may disagree.

Each entry is the start of a row of docs/compatibility.md, with a test of a `Comparison` that says which of its output
elements the row excuses: all, none, or a mask.
"""

import numpy as np

from layouts import blank
from records import RECORDS
from records.axes import WHOLE_ARRAY
from records.conditions import takes_mode
from records.dtypes import BOOL, FLOAT64, FLOATS, HALVES, INTEGERS, UINT16, UINT32, UINT64, UNSIGNED
from records.reducing import Folding

from . import (
    image_differences,
    indexing_differences,
    maths_differences,
    normalisation_differences,
    sequence_differences,
    shape_differences,
)
from .window_differences import WINDOW_DIFFERENCES, WINDOW_INFERENCE

# Custom ops that libnd4j lacks.
EXTRA_OPS = frozenset(
    {"sort", "argsort", "reduce_axis", "reduce_axis_bp", "reduce_to_shape", "reduce_to_shape_bp"}
    | {"adaptive_avgpool2d"}
    | {"abs", "exp", "log", "sqrt", "sin", "cos", "eigh", "slogdet", "searchsorted"}
    | {"negative", "sign", "ceil", "trunc", "reciprocal", "fmod", "copysign", "signbit", "heaviside", "fmax", "fmin"}
    | {"floor_divide", "hypot", "cbrt", "exp2", "expm1", "log2", "log10", "logaddexp", "logaddexp2", "erf", "erfc"}
    | {"tan", "asin", "acos", "atan", "sinh", "cosh", "asinh", "acosh", "atanh"}
    | {"ldexp", "frexp", "modf", "nextafter", "spacing", "isnan", "isinf", "isfinite"}
    | {"logical_and", "logical_or", "logical_xor", "bitwise_not", "bitwise_count", "gcd", "lcm"}
    | {"resize"}
    | {"reduce_any", "reduce_all", "count_nonzero", "draw_uniform", "draw_normal", "draw_integers"}
    | {"gelu", "gelu_bp"}
    | {"rsqrt", "swish", "replace_nan", "logit", "box_cox", "channel_shuffle", "insert_tensor", "pairwise_dot"}
    | {"cross_entropy_loss", "non_max_suppression_padded", "audio_spectrogram", "mfcc"}
    | {record.name for name, record in RECORDS.items() if name.startswith(("quantised", "embeddings.", "ragged."))}
)

_DROP_NAN = """MaxPairwise MinPairwise AMaxPairwise AMinPairwise Max Min AMax AMin NormMax RELU6 RectifiedTanh
    HardSigmoid Sign JaccardDistance"""
_INDEX_OPS = "IndexMax IndexMin IndexAbsoluteMax IndexAbsoluteMin"
_THROUGH_INT32 = "TruncateDiv TruncateMod ReverseMod LogicalOr LogicalXor LogicalNot LogicalAnd"
_ON_BOOL = "Divide ReverseDivide SafeDivide FloorDiv FloorMod FMod Remainder Epsilon Reciprocal"
_COMPOUND = "FloorDiv FloorMod Mod SetRange BinaryRelativeError BinaryMinimumAbsoluteRelativeError"
_FLOAT32_CONSTANTS = """HardSigmoid HardSigmoidDerivative RationalTanh RationalTanhDerivative Stabilize StabilizeFP16
    GELU GELUDerivative ReduceFloatBenchmarkOp ReduceSameBenchmarkOp"""


def mode(c):
    return c.extra[-1] if takes_mode(getattr(c.record, "extras", ())) else None


def beyond(limit):
    """True of NaN too."""
    return lambda values: ~(abs(values) < limit)


def is_zero(values):
    return values == 0


def all_axes_or_none_listed(c):
    return isinstance(c.record, Folding) and (c.axes in ((), (WHOLE_ARRAY,)) or c.ours.size == 1)


def strided_reduce3_operand(c):
    return c.entry == "execReduce3Tad" and c.axes == (0, 2) and c.case.data[0].size != c.case.data[1].size


def integer_through_float32(c):
    if c.dtype not in INTEGERS:
        return False
    if c.is_op("PowDerivative"):
        return c.any_input(lambda values: (values < 1) | (values > 6))
    return c.is_op("Pow ReversePow") or (c.is_op("FloorMod FMod Remainder") and c.any_input(inexact_or_zero))


def inexact_or_zero(values):
    return beyond(2**24)(values) | is_zero(values)


def distance_wraps(c):
    if not (mode(c) in (0, 1) or c.is_op("Epsilon ManhattanDistance EuclideanDistance EqualsWithEps")):
        return False
    return c.dtype in UNSIGNED or (c.dtype in INTEGERS and c.any_input(beyond(np.iinfo(c.dtype).max // 2)))


def out_of_integer_range(c):
    if not (c.is_op("Assign") and c.dtype in FLOATS and c.ours.dtype in INTEGERS):
        return False
    limits = np.iinfo(c.ours.dtype)
    return c.any_input(lambda values: ~((limits.min <= values) & (values < limits.max)))


def accumulates_in_integers(c):
    """Small values fit the wider types, and must agree."""
    if not (isinstance(c.record, Folding) and c.dtype not in FLOATS and (c.record.result == "real" or c.is_op("ASum"))):
        return False
    return c.dtype.itemsize == 1 or c.any_input(beyond(100))


def rounds_each_step(c):
    return c.dtype in HALVES and (bool(getattr(c.record, "ulps", 1)) or mode(c) in (0, 1) or c.is_op(_COMPOUND))


def special_half(c):
    if c.dtype not in HALVES:
        return False
    return c.any_input(lambda v: beyond(2**31)(v) | (is_zero(v) & np.signbit(v)))


def close_in_float32(c):
    return c.dtype == FLOAT64 and np.isclose(c.ours, c.theirs, rtol=1e-5, atol=1e-6)


def overflows_on_the_way(c):
    return c.is_op("SoftPlus LogSigmoid SwishDerivative GELUDerivative MishDerivative") and c.any_input(beyond(20))


def long_delimiter_or_empty_string(c):
    if c.entry != "compat_string_split":
        return False
    texts, delimiter = c.case.inputs
    return len(delimiter.item().encode()) > 1 or "" in texts


def refused_by_clip(c):
    if not (c.entry == "clipbyvalue" and c.failure.startswith("refused")):
        return False
    bounds = c.case.call.arguments.t
    return c.dtype in INTEGERS or (bool(bounds) and bounds[0] == bounds[1])


def left_unwritten_by_tri(c):
    if c.entry != "tri" or c.failure:
        return False
    return (c.theirs == blank(c.ours.shape, c.ours.dtype, "c").array) & ((c.ours == 0) | (c.ours.size == 1))


def has_open_size(case):
    return case.call.name == "split_v" and -1 in case.inputs[1]


def tad_holds_nan(c):
    return c.entry == "ismax" and c.dtype in FLOATS and np.isnan(c.case.data[0]).any(c.axes or None, keepdims=True)


def vector_or_broadcast_gradient(c):
    if c.entry != "matmul_bp":
        return False
    x, y, _ = c.case.data
    return 1 in (x.ndim, y.ndim) or x.shape[:-2] != y.shape[:-2]


# fmt: off
DIFFERENCES = [
    ("Negative axes", lambda c: c.entry.startswith("execScalar") and c.axes == (-1,)),
    ("Negative axes", lambda c: bool(c.failure) and all_axes_or_none_listed(c)),
    ("`execScalarTad` on TADs", lambda c: c.entry.startswith("execScalar") and c.axes == (0, 2)),
    ("`execReduce3Tad` with a strided y", strided_reduce3_operand),

    ("Max, Min, AMax, AMin", lambda c: c.is_op(_DROP_NAN) and c.any_input(np.isnan)),
    ("IndexMax and its kin", lambda c: c.is_op(_INDEX_OPS) and c.any_input(np.isnan)),
    ("Max and IndexMax of unsigned",
     lambda c: c.is_op("Max IndexMax") and c.dtype in (*UNSIGNED, BOOL) and c.any_input(is_zero)),
    ("Max of signed", lambda c: c.is_op("Max") and c.dtype in INTEGERS and c.ours == np.iinfo(c.dtype).min),
    ("`argamin`", lambda c: c.entry == "argamin"),
    ("Integer division and remainder by zero", lambda c: c.failure == "SIGFPE"),
    ("Integer FloorDiv",
     lambda c: c.is_op("FloorDiv") and c.dtype in INTEGERS and c.any_input(lambda v: (v < 0) | (v > 2**24))),
    ("Integer Pow", integer_through_float32),
    ("FloorMod of floats", lambda c: c.is_op("FloorMod") and c.any_input(lambda v: beyond(1e4)(v) | (abs(v) < 1e-3))),
    ("TruncateDiv", lambda c: c.is_op(_THROUGH_INT32) and c.any_input(beyond(2**31))),
    ("Real-valued formulas on integers", lambda c: c.dtype in INTEGERS and getattr(c.record, "real", False)),
    ("Real-valued formulas on integers",
     lambda c: c.dtype in INTEGERS and c.is_op("Entropy LogEntropy ShannonEntropy NormP")),
    ("Real-valued reductions of integers", accumulates_in_integers),
    ("`abs(x - y)` on", distance_wraps),
    ("Float to integer out of range", out_of_integer_range),
    ("uint16 to float16", lambda c: c.is_op("Assign") and c.dtype == UINT16 and c.ours.dtype in HALVES),
    ("Arithmetic on bool", lambda c: c.dtype == BOOL and c.ours.dtype == BOOL and c.is_op(_ON_BOOL)),
    ("float16 and bfloat16", rounds_each_step),
    ("Special values in float16", special_half),
    ("Constants in float64", lambda c: c.is_op(_FLOAT32_CONSTANTS) and close_in_float32(c)),
    ("CompareAndSet", lambda c: c.record.name.startswith("CompareAnd") and mode(c) >= 12),
    ("EqualsWithEps along axes", lambda c: c.is_op("EqualsWithEps") and c.axes is not None and bool(c.extra)),
    ("PreciseGELU", lambda c: c.is_op("PreciseGELU PreciseGELUDerivative")),
    ("SoftPlus", overflows_on_the_way),
    ("SoftPlus", lambda c: c.is_op("RationalTanhDerivative") and c.any_input(np.isinf)),
    ("Log1p", lambda c: c.is_op("ASinh") and c.any_input(lambda v: (v < -5) | (v > 1e18))),
    ("Log1p", lambda c: c.is_op("ELU") and c.any_input(lambda v: abs(v) < 1e-3)),
    ("IGamma", lambda c: c.is_op("IGamma IGammac") and c.any_input(lambda v: ~((v > 1e-6) & (v < 4)))),
    ("IGamma", lambda c: c.is_op("IGamma IGammac") and close_in_float32(c)),
    ("Variance", lambda c: c.is_op("Variance StandardDeviation") and c.any_input(np.isinf)),
    ("`reduce_logsumexp`", lambda c: c.is_op("LogSumExp") and not np.isfinite(c.case.data[0]).all()),
    ("`realdiv`", lambda c: c.entry == "reduce_logsumexp" and c.dtype in INTEGERS),
    ("`reduce_prod`", lambda c: c.entry == "reduce_prod" and c.dtype in INTEGERS),
    ("`matmul`", lambda c: c.entry == "matmul" and c.case.data[0].shape[:-2] != c.case.data[1].shape[:-2]),
    ("`matmul`", lambda c: c.entry == "matmul" and c.case.data[0].size == 0),
    ("`softmax`", lambda c: c.entry == "softmax" and np.isnan(c.theirs) & c.any_input(beyond(1e38))),
    ("`unique`", lambda c: c.entry == "unique" and c.any_input(np.isnan)),
    ("`compat_string_split`", long_delimiter_or_empty_string),
    ("LstmClip", lambda c: c.is_op("LstmClip") and c.dtype in (UINT32, UINT64)),
    ("`gather`, `split_v`, `unstack` and `tri` of bool",
     lambda c: c.is_op("gather split_v unstack tri") and c.dtype == BOOL and c.failure.startswith("refused")),
    ("`clipbyvalue`", refused_by_clip),
    ("`split_v` sizes", lambda c: has_open_size(c.case)),
    ("`tri`", left_unwritten_by_tri),
    ("`ismax`", tad_holds_nan),
    ("`zeta`", lambda c: c.entry == "zeta" and np.isnan(c.theirs) & (c.ours == 0)),
    ("`l2_loss`", lambda c: c.entry == "l2_loss" and c.dtype == UINT64 and np.isinf(c.theirs)),
    ("`matmul_bp`", vector_or_broadcast_gradient),
    *WINDOW_DIFFERENCES,
    *maths_differences.VALUES,
    *normalisation_differences.VALUES,
    *sequence_differences.VALUES,
    *shape_differences.VALUES,
    *indexing_differences.VALUES,
    *image_differences.VALUES,
]
# fmt: on

# The same for shape inference. These test a custom op's case.
INFERENCE_DIFFERENCES = [
    ("`cast`", lambda case: case.call.name == "cast" and bool(case.call.arguments.d)),
    ("`reduce_logsumexp`", lambda case: case.call.name == "reduce_logsumexp" and bool(case.call.arguments.b)),
    ("`shape_of`", lambda case: case.call.name == "shape_of" and bool(case.call.arguments.d)),
    ("`split_v` sizes", has_open_size),
    *maths_differences.INFERENCE,
    *sequence_differences.INFERENCE,
    *WINDOW_INFERENCE,
    *shape_differences.INFERENCE,
    *indexing_differences.INFERENCE,
]
