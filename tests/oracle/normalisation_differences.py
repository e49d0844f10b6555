"""The entries of `differences` for the normalisations."""

import numpy as np

from records.dtypes import FLOAT64


def is_layer_norm(c):
    return c.is_op("layer_norm layer_norm_bp")


def extends_layer_norm(c):
    return is_layer_norm(c) and (len(c.case.call.arguments.t) > 0 or c.case.data[1].ndim != 1)


def agrees_in_float32(c):
    return c.is_op("batchnorm_bp fused_batch_norm") and c.dtype == FLOAT64 and np.isclose(c.ours, c.theirs, 1e-5, 1e-5)


VALUES = [
    ("`layer_norm` with", extends_layer_norm),
    ("Activations, optimisers and gradients of NaN", lambda c: is_layer_norm(c) and c.any_input(np.isnan)),
    ("`batchnorm_bp` and `fused_batch_norm`", agrees_in_float32),
    ("`lrn` of", lambda c: c.entry == "lrn" and c.any_input(np.isnan) and np.isnan(c.theirs)),
    ("`lrn_bp`", lambda c: c.entry == "lrn_bp" and c.axes[0] > 0 and c.ours.shape[-1] > 1),
]
