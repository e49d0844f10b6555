"""Convolution and max pooling in NumPy, for answers."""

from typing import Any

import numpy as np

from benches.arrays import Array
from benches.rows import WINDOW_PADDING, WINDOW_SIZE, Row


def slide(row: Row, x: Array, weights: Array | None = None) -> Any:
    x = x if row.channels_last else np.moveaxis(x, 1, -1)
    margins = [(0, 0), (WINDOW_PADDING,) * 2, (WINDOW_PADDING,) * 2, (0, 0)]
    padded = np.pad(x, margins, constant_values=-np.inf if weights is None else 0)
    windows = np.lib.stride_tricks.sliding_window_view(padded, (WINDOW_SIZE,) * 2, (1, 2))
    windows = windows[:, :: row.stride, :: row.stride]
    if weights is None:
        z = windows.max((-2, -1))
    else:
        z = np.einsum("nyxihw,hwio->nyx" + ("o" if row.op == "conv" else "i"), windows, weights, optimize=True)
    return z if row.channels_last else np.moveaxis(z, -1, 1)
