"""The entries of `differences` for convolution and pooling."""

import numpy as np

from records.convolution import Convolution
from records.dtypes import FLOATS
from records.pooling import Pooling, fold
from records.windows import CAUSAL, Window


def window_of(record, case):
    axes, integers = record.axes, case.call.arguments.i
    geometry = (tuple(integers[kind * axes : (kind + 1) * axes]) for kind in range(4))
    channels_last = bool(integers[4 * axes + 1 + isinstance(record, Pooling)])
    pad_ends = tuple(integers[-axes:]) if len(integers) > 4 * axes + 4 else ()
    return Window(*geometry, integers[4 * axes], channels_last, pad_ends)


def own_arguments(c):
    """A convolution's layout, weights format and, if there are several, groups."""
    return c.case.call.arguments.i[4 * c.record.axes + 1 :] if isinstance(c.record, Convolution) else ()


def empty_windows(record, case):
    window = window_of(record, case)
    return window.stored(fold(window, np.ones(window.loaded(case.data[0]).shape), np.add, 0) == 0)


def windows_without_elements(c):
    return isinstance(c.record, Pooling) and not c.entry.endswith("_bp") and empty_windows(c.record, c.case)


def ignores_pointwise_weights(c):
    if c.entry != "sconv2d":
        return False
    return window_of(c.record, c.case).loaded(c.case.data[0]).shape[1] == 1 and any(
        each.ndim == 4 for each in c.case.data[2:]
    )


def is_uneven(c):
    return isinstance(c.record, Convolution | Pooling) and bool(window_of(c.record, c.case).pad_ends)


def is_causal(c):
    return c.is_op("conv3dnew depthwise_conv2d sconv2d") and window_of(c.record, c.case).mode == CAUSAL


def is_max_pooling(c):
    return c.entry.startswith("maxpool")


def damages_the_heap(record, case):
    """libnd4j writes the gradient of a window without a maximum outside the array, so it is not given such a case."""
    if not (record.name.startswith("maxpool") and record.name.endswith("_bp")):
        return False
    return empty_windows(record, case).any() or not (case.data[0].astype(float) > -1e38).all()


WINDOW_DIFFERENCES = [
    ("Uneven padding", is_uneven),
    ("`conv1d` with", lambda c: c.entry == "conv1d" and own_arguments(c)[1] != 0),
    ("Grouped convolution", lambda c: len(own_arguments(c)) > 2),
    ("Causal padding", is_causal),
    ("`sconv2d`", ignores_pointwise_weights),
    ("A pooling window", windows_without_elements),
    ("Max pooling", lambda c: is_max_pooling(c) and c.any_input(lambda v: ~(v > -1e38)) and c.dtype in FLOATS),
    ("Pooling and `col2im` of integers",
     lambda c: c.dtype not in FLOATS and (isinstance(c.record, Pooling) or c.entry in ("col2im", "im2col"))),
]  # fmt: skip
