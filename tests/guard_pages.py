"""Runs kernels on arrays that touch an unreadable page, so that a stray access kills the process.

`python guard_pages.py LIBRARY` prints each call before making it, and exits with 1 on a wrong value.
"""

import ctypes
import itertools
import mmap
import sys

import numpy as np

from driver import Library
from records import RECORDS, REPRESENTATIVES
from records.dtypes import BFLOAT16, FLOAT16, FLOAT32, FLOAT64, INT8
from records.resizing import one_method
from records.values import draw, seeded
from records.windows import Window
from running import execute, wrong_values

LENGTHS = (1, 3, 8, 15, 16, 17, 31, 32, 33, 63, 65, 129)
PROT_NONE = 0
OTHER_KERNELS = (
    "convolution_gradients.conv2d_bp",
    "convolution_gradients.depthwise_conv2d_bp",
    "normalisations.batchnorm_bp",
    "normalisations.layer_norm",
    "normalisations.layer_norm_bp",
)

_mprotect = ctypes.CDLL(None).mprotect
_mprotect.argtypes = (ctypes.c_void_p, ctypes.c_size_t, ctypes.c_int)


def guarded(values, order, at_end):
    """A copy whose last byte, or else whose first, is next to a guard page."""
    size = -(-values.nbytes // mmap.PAGESIZE) * mmap.PAGESIZE
    memory = np.frombuffer(mmap.mmap(-1, size + 2 * mmap.PAGESIZE), np.uint8)
    for guard in (0, mmap.PAGESIZE + size):
        assert _mprotect(memory.ctypes.data + guard, mmap.PAGESIZE, PROT_NONE) == 0
    array = np.ndarray(values.shape, values.dtype, memory, mmap.PAGESIZE + at_end * (size - values.nbytes), order=order)
    array[...] = values
    return array


def cases():
    for name in (*REPRESENTATIVES, *OTHER_KERNELS):
        record, rng = RECORDS[name], seeded("guard pages", name)
        for dtype in set(record.dtypes) & {FLOAT32, FLOAT64, FLOAT16, BFLOAT16, INT8}:
            for length, rows in zip(LENGTHS, LENGTHS[5:] + LENGTHS[:5], strict=True):
                yield from record.cases(rng, dtype, (rows, length))
    for name in ("pooling.maxpool2d", "pooling.maxpool2d_bp", "convolution.depthwise_conv2d"):
        record, rng = RECORDS[name], seeded("guard pages", "rows", name)
        for dtype, size, stride, length in itertools.product((FLOAT32, FLOAT64), (1, 2, 3), (1, 2), (33, 34, 35)):
            window, x = Window.square(2, size, stride), draw(rng, (1, 2, 15, length), dtype)
            yield record.case(rng, window, x, *[1] * ("conv" in name))
    rng = seeded("guard pages", "pixels")
    for dtype, channels, size in itertools.product((FLOAT32, FLOAT64), (1, 3, 5, 9, 17), ((9, 11), (3, 4))):
        yield one_method("resize_bilinear", draw(rng, (1, 5, 6, channels), dtype), size, aligns=True)


def main(library):
    for case in cases():
        print(case, flush=True)
        for order, at_end in (("C", True), ("C", False), ("F", True)):
            inputs = [guarded(array, order, at_end) for array in case.inputs]
            outputs = [guarded(each.low, "C", at_end) for each in case.expected]
            for output in outputs:
                output[...] = 1 if case.initial is None else case.initial
            execute(library, case.call.prepare, inputs, outputs)
            if faults := wrong_values(case, outputs):
                sys.exit("\n".join(faults))


if __name__ == "__main__":
    with np.errstate(all="ignore"):
        main(Library(sys.argv[1]))
