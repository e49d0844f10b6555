"""Some of ND4J's classes pass arguments where libnd4j does not look. Each form must equal the usual one."""

import numpy as np
import pytest

from driver import Arguments, custom
from driver.shape_info import DTYPE_CODES

A, B = np.array([[2.0, 1], [0.5, 3]]), np.array([[1.0], [2]])
INT64 = DTYPE_CODES[np.dtype(np.int64)]

FORMS = [
    ("clipbynorm", [A], Arguments(t=[2], i=[1]), [2.0, [1]], Arguments()),
    ("solve", [A, B], Arguments(b=[True]), [True], Arguments()),
    ("triangular_solve", [A, B], Arguments(b=[False, True]), [False, True], Arguments()),
    ("bitcast", [A], Arguments(i=[INT64]), [INT64], Arguments()),
    ("svd", [A], Arguments(i=[1, 1, 16]), [], Arguments(i=[16], b=[True, True])),
]


@pytest.mark.parametrize(("op", "data", "usual", "more_inputs", "arguments"), FORMS, ids=[form[0] for form in FORMS])
def test_form(library, op, data, usual, more_inputs, arguments):
    results = custom.evaluate(library, op, [*data, *map(np.array, more_inputs)], arguments)
    np.testing.assert_equal(results, custom.evaluate(library, op, data, usual))
