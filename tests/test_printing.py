"""What the ops that print write to the standard output."""

import numpy as np
import pytest

from driver import custom
from records.strings import strings


@pytest.mark.parametrize(
    ("inputs", "text"),
    [
        ([np.array([[1, 2], [3, -4]])], "[[1, 2], [3, -4]]"),
        ([np.array([0.1, 1e30, np.nan], np.float32)[::-1], strings("x")], "x: [NaN, 1e30, 0.1]"),
        ([np.array(True)], "true"),
        ([strings(["a", "größer"])], '["a", "größer"]'),
        ([np.zeros((2**40, 0))], f"empty [{2**40}, 0]"),
    ],
)
def test_print_variable(library, capfd, inputs, text):
    custom.evaluate(library, "print_variable", inputs)
    assert capfd.readouterr().out == text + "\n"


def test_print_affinity(library, capfd):
    x = np.zeros((2, 3), np.int8)
    custom.evaluate(library, "print_affinity", [x])
    assert capfd.readouterr().out == f"int8 [2, 3] with strides [3, 1], in host memory at {x.ctypes.data:#x}\n"
