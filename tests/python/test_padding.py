from itertools import product

import numpy as np
import pytest

import ndops

from .comparing import agree, sample

MODES = ["constant", "edge", "wrap", "reflect", "symmetric", "maximum", "minimum", "mean", "median", "linear_ramp"]


@pytest.mark.parametrize("mode", MODES)
def test_modes(mode):
    arrays = [sample("i4", 1), sample("f4", 3, 4).T, sample("u1", 2, 3), sample("f8", 2, 3, 2), sample("f8", 0, 2)]
    for x, widths in product(arrays, [0, 2, (1, 9), ((0, 0), (7, 2))]):
        agree(np.pad, x, widths, mode)


def test_settings():
    for x in (sample("i2", 4, 5), sample("f8", 4, 5)):
        for value in (2, (1, 3), ((1, 2), (3, 7))):
            agree(np.pad, x, (2, 3), constant_values=value)
            agree(np.pad, x, (2, 4), "linear_ramp", end_values=value)
            agree(np.pad, x, (2, 3), "mean", stat_length=value)
    agree(np.pad, sample("f4", 3), 1, constant_values=np.nan)
    agree(np.pad, sample("?", 3), 1, constant_values=True)


def test_what_numpy_pads():
    with ndops.fallback.mode("allow"):
        agree(np.pad, sample("f8", 4), 2, "reflect", reflect_type="odd")
        agree(np.pad, sample("f8", 4), 2, lambda line, *_: line.fill(3))


def test_bad_input():
    x = sample("f8", 3, 2)
    for widths in (-1, 1.5, (1, 2, 3)):
        agree(np.pad, x, widths)
    agree(np.pad, x, 1, "unknown")
    agree(np.pad, x, 1, "edge", constant_values=1)


def test_trim_zeros():
    arrays = [np.pad(sample("f4", 3, 2), (1, 2)), np.array([0, 0, 1, 0, 2, 0]), np.zeros(3), np.zeros(0)]
    for x, trim, axis in product(arrays, ["fb", "f", "B", "x"], [None, -1]):
        agree(np.trim_zeros, x, trim, axis)
    assert ndops.trim_zeros([0, 1, 2, 0]) == [1, 2]
