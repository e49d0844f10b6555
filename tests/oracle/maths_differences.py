"""The entries of `differences` for elementwise ops, reductions, activations, losses and optimisers."""

import numpy as np

from records.dtypes import BOOL, FLOAT32, FLOAT64, FLOATS, INT64, INTEGERS, SIGNED, UINT16, UNSIGNED

_REAL_OF_INTEGERS = """thresholdedrelu lrelu elu selu hardsigmoid softplus softsign hardtanh rectifiedtanh
    rationaltanh"""
_FLOAT32_CONSTANTS = """lrelu lrelu_bp hardsigmoid hardsigmoid_bp rationaltanh rationaltanh_bp reduce_variance_bp
    digamma"""
_DROP_NAN = """relu6 thresholdedrelu hardsigmoid rectifiedtanh reduce_max_bp reduce_min_bp reduce_norm_max_bp
    reduce_norm1_bp ams_grad_updater ada_max_updater mergemax mergemaxindex mergemax_bp standardize
    standardize_bp"""
_OF_FIRSTS = "eq_scalar neq_scalar gt_scalar gte_scalar lt_scalar lte_scalar"


def refused(c):
    return c.failure.startswith("refused")


def floats(c):
    return c.case.call.arguments.t


def has_nan(c):
    return c.any_input(np.isnan)


def theirs_is_not_finite(c):
    return not c.failure and ~np.isfinite(c.theirs.astype(float)) & ~np.isnan(c.ours.astype(float))


def close_in_float32(c):
    return c.dtype == FLOAT64 and not c.failure and np.isclose(c.ours, c.theirs, rtol=1e-5, atol=1e-6)


def is_broadcast_dy(c):
    x, y, _ = c.case.data
    return c.expected is c.case.expected[1] and x.shape != y.shape


def is_scalar_dy(c):
    return is_broadcast_dy(c) and c.ours.size == 1


def is_dy_or_broadcast_dx(c):
    x, _, dz = c.case.data
    return c.expected is c.case.expected[1] or x.shape != dz.shape or c.failure == "SIGSEGV"


def more_lenient(c):
    data = c.case.data
    return refused(c) and (
        (c.is_op("relu relu6") and not floats(c))
        or (c.is_op("prelu_bp") and data[0].size > 64 * data[1].size)
        or (c.is_op("select") and data[0].ndim == 0)
        or (c.is_op("softmax_cross_entropy_loss") and data[1].ndim == 1 and c.ours.ndim == 2)
        or (c.is_op("norm") and floats(c)[0] in (0, 5))
        or c.is_op("to_uint32 to_uint64")
        or (c.is_op("boolean_not") and c.dtype != BOOL)
        or (c.is_op("check_numerics") and not c.case.parameters)
        or (c.is_op("standardize") and not (c.axes or c.case.parameters))
        or (c.is_op("normalize_moments clipbyavgnorm") and c.dtype == FLOAT32 and "DOUBLE" in c.failure)
    )


def shifts_out_of_range(c):
    count = c.case.data[1]
    return (count < 0) | (count >= 8 * c.dtype.itemsize)


def wrong_bound(c):
    return (c.dtype in (*FLOATS, INT64) and c.ours < 0) or (c.dtype == FLOAT32 and np.isclose(c.ours, c.theirs))


def equal_in_float32(c):
    x, y = (np.float32(array.flat[0]) for array in c.case.data)
    return x == y


def starts_at_one(c):
    return c.is_op("mergemax mergemaxindex") and c.dtype in UNSIGNED and np.max(c.case.data, 0) <= 1


def is_clipped(c):
    return c.ours != c.case.data[1]


# fmt: off
VALUES = [
    ("`realdiv`", lambda c: c.is_op(_REAL_OF_INTEGERS) and c.dtype in INTEGERS),
    ("Constants in float64", lambda c: c.is_op(_FLOAT32_CONSTANTS) and close_in_float32(c)),
    ("Activations, optimisers and gradients of NaN", lambda c: c.is_op(_DROP_NAN) and has_nan(c)),
    ("SoftPlus", lambda c: c.is_op("softplus softplus_bp rationaltanh_bp") and theirs_is_not_finite(c)),
    ("`relu_bp`", lambda c: c.is_op("relu_bp relu6_bp") and any(floats(c))),
    ("`divide_bp`", lambda c: c.is_op("divide_bp realdiv_bp reversedivide_bp squaredsubtract_bp") and is_scalar_dy(c)),
    ("`maximum_bp`", lambda c: c.is_op("maximum_bp minimum_bp") and is_broadcast_dy(c)),
    ("`mod_bp`", lambda c: c.is_op("mod_bp")),
    ("`mod_bp`", lambda c: c.is_op("floormod_bp") and is_dy_or_broadcast_dx(c)),
    ("Gradients at zero",
     lambda c: c.is_op("reduce_prod_bp reduce_norm2_bp reduce_stdev_bp") and theirs_is_not_finite(c)),
    ("`nesterovs_updater`", lambda c: c.is_op("nesterovs_updater") and np.isnan(c.theirs) & np.isinf(c.ours)),
    ("Shifts", lambda c: c.record.name.endswith("shift_bits") and shifts_out_of_range(c)),
    ("Shifts", lambda c: c.record.name.startswith("cyclic") and c.case.data[0] < 0),
    ("`bits_hamming_distance`", lambda c: c.is_op("bits_hamming_distance") and c.dtype in SIGNED[:3]),
    ("uint16 to float16", lambda c: c.is_op("to_float16") and c.dtype == UINT16),
    ("`min_max_datatype`", lambda c: c.is_op("min_max_datatype") and wrong_bound(c)),
    ("`lt_scalar`", lambda c: c.is_op(_OF_FIRSTS) and equal_in_float32(c)),
    ("`Assert`", lambda c: c.is_op("Assert") and not c.failure),
    ("`zeta`", lambda c: c.is_op("polygamma") and np.isnan(c.theirs) & (c.ours == 0)),
    ("`axpy`", lambda c: c.is_op("axpy") and bool(floats(c) or c.case.parameters)),
    ("`clipbynorm_bp`", lambda c: c.is_op("clipbynorm_bp clipbyavgnorm_bp") and is_clipped(c)),
    ("Integer Pow", lambda c: c.entry == "square" and c.dtype in INTEGERS and c.any_input(lambda v: abs(v) > 4096)),
    ("Max and IndexMax of unsigned", starts_at_one),
    ("Calls that libnd4j refuses", more_lenient),
]
# fmt: on
INFERENCE = []
