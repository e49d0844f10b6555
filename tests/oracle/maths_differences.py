"""The entries of `differences` for elementwise ops, reductions, activations, losses and optimisers."""

import numpy as np

from records.dtypes import FLOAT64, INTEGERS

_REAL_OF_INTEGERS = """thresholdedrelu lrelu elu selu hardsigmoid softplus softsign hardtanh rectifiedtanh
    rationaltanh"""
_FLOAT32_CONSTANTS = "lrelu lrelu_bp hardsigmoid hardsigmoid_bp rationaltanh rationaltanh_bp reduce_variance_bp"
_DROP_NAN = """relu6 thresholdedrelu hardsigmoid rectifiedtanh reduce_max_bp reduce_min_bp reduce_norm_max_bp
    reduce_norm1_bp ams_grad_updater ada_max_updater"""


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
    )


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
    ("Calls that libnd4j refuses", more_lenient),
]
# fmt: on
INFERENCE = []
