"""The entries of `differences` for convolution and pooling."""

import numpy as np

from records import RECORDS
from records.convolution import Convolution, Pointwise
from records.dtypes import FLOATS
from records.neighbourhoods import TensorFlowWindow
from records.pooling import Pooling, fold
from records.windows import CAUSAL, SAME, Window


def window_of(record, case):
    axes, integers = record.axes, case.call.arguments.i
    geometry = (tuple(integers[kind * axes : (kind + 1) * axes]) for kind in range(4))
    channels_last = bool(integers[4 * axes + 1 + isinstance(record, Pooling)])
    pad_ends = tuple(integers[-axes:]) if len(integers) > 4 * axes + 4 else ()
    return Window(*geometry, integers[4 * axes], channels_last, pad_ends)


def has_window(record):
    return isinstance(record, Convolution | Pooling) and not isinstance(record, Pointwise)


def own_arguments(c):
    """A convolution's layout, weights format and, if there are several, groups."""
    return c.case.call.arguments.i[4 * c.record.axes + 1 :] if isinstance(c.record, Convolution) else ()


def empty_windows(record, case):
    window = window_of(record, case)
    return window.stored(fold(window, np.ones(window.loaded(case.data[0]).shape), np.add, 0) == 0)


def windows_without_elements(c):
    return isinstance(c.record, Pooling) and not c.entry.endswith("_bp") and empty_windows(c.record, c.case)


def ignores_pointwise_weights(c):
    if not c.entry.startswith("sconv2d"):
        return False
    return window_of(c.record, c.case).loaded(c.case.data[0]).shape[1] == 1 and any(
        each.ndim == 4 for each in c.case.data[2 + c.entry.endswith("_bp") :]
    )


def is_uneven(c):
    return has_window(c.record) and bool(window_of(c.record, c.case).pad_ends)


def is_causal(c):
    lacks_it = c.entry.startswith(("conv3dnew", "depthwise_conv2d", "sconv2d", "deconv2d_tf"))
    return lacks_it and window_of(c.record, c.case).mode == CAUSAL


def is_uneven_call(case):
    record = next((record for record in RECORDS.values() if case.call.name in record.custom), None)
    return has_window(record) and bool(window_of(record, case).pad_ends)


def leaves_inputs_over(c):
    """Whether x is longer than a deconv2d of dz would be."""
    if c.entry != "deconv2d_tf":
        return False
    window = window_of(c.record, c.case)
    return window.reaches(window.loaded(c.case.inputs[2]).shape[2:]) != window.loaded(c.ours).shape[2:]


def misplaces_patches(c):
    if c.entry != "extract_image_patches" or not c.axes[6]:
        return False
    window = TensorFlowWindow(c.axes[:2], c.axes[2:4], (0, 0), c.axes[4:6], SAME)
    theirs = [int(size * dilation >= 3) for size, dilation in zip(window.sizes, window.dilations, strict=True)]
    return theirs != [before for _, before in window.placings(c.case.data[0].shape[1:3])]


def differs_in_norm_gradient(c):
    """In the same mode, or with a norm that is 0 or not finite."""
    is_same = window_of(c.record, c.case).mode == SAME
    return is_same or has_non_finite_input(c) or (not c.failure and np.isnan(c.theirs))


def finds_positions(case):
    """libnd4j is right only for a window of one, whose positions are 0, 1, 2 and so on in each image."""
    if case.call.name != "max_pool_with_argmax":
        return False
    return list(case.call.arguments.i[:8]) != Window.square(2, 1).arguments[:8] or any(case.call.arguments.b)


def has_non_finite_input(c):
    return c.any_input(lambda values: ~np.isfinite(values))


def is_max_pooling(c):
    return c.entry.startswith("maxpool")


def damages_the_heap(record, case):
    """libnd4j writes the gradient of a window without a maximum outside the array, so it is not given such a case."""
    if record.name == "max_pool_with_argmax":
        # It writes as many positions as x has elements.
        return case.expected[0].low.size < case.data[0].size
    if not (record.name.startswith("maxpool") and record.name.endswith("_bp")):
        return False
    return empty_windows(record, case).any() or not (case.data[0].astype(float) > -1e38).all()


WINDOW_DIFFERENCES = [
    ("Uneven padding", is_uneven),
    ("`conv1d` with", lambda c: c.is_op("conv1d conv1d_bp") and own_arguments(c)[1] != 0),
    ("Grouped convolution", lambda c: len(own_arguments(c)) > 2),
    ("Causal padding", is_causal),
    ("`sconv2d`", ignores_pointwise_weights),
    ("`deconv2d_tf`", leaves_inputs_over),
    ("Weights' gradients of `deconv2d_bp`", lambda c: c.is_op("deconv2d_bp deconv3d_bp") and has_non_finite_input(c)),
    ("`extract_image_patches`", misplaces_patches),
    ("`dilation2d`", lambda c: c.entry == "dilation2d" and has_non_finite_input(c)),
    ("`upsampling2d`", lambda c: c.is_op("upsampling2d upsampling3d") and c.dtype not in FLOATS),
    ("`max_pool_with_argmax`", lambda c: finds_positions(c.case)),
    ("`pnormpool2d_bp`", lambda c: c.entry == "pnormpool2d_bp" and differs_in_norm_gradient(c)),
    ("A pooling window", windows_without_elements),
    ("Max pooling", lambda c: is_max_pooling(c) and c.any_input(lambda v: ~(v > -1e38)) and c.dtype in FLOATS),
    ("Pooling and `col2im` of integers",
     lambda c: c.dtype not in FLOATS and (isinstance(c.record, Pooling) or c.entry in ("col2im", "im2col"))),
]  # fmt: skip

WINDOW_INFERENCE = [
    ("Uneven padding", is_uneven_call),
    ("`max_pool_with_argmax`", finds_positions),
]
