"""Columns in the two layouts of Deeplearning4j. Their short runs take a path of their own."""

import numpy as np
import pytest

from records.columns import ImageToColumns, col2im
from records.dtypes import FLOAT16, FLOAT32, FLOAT64, INT8
from records.values import draw
from records.windows import EXPLICIT, SAME, Window, varied_images
from running import assert_none, execute, wrong_values

LAYOUTS = {"by window": (0, 4, 5, 1, 2, 3), "by tap": (1, 2, 3, 0, 4, 5)}


def images_and_windows(rng):
    yield from varied_images(rng, 2, 40, (EXPLICIT, SAME))
    for size in range(2, 9):
        yield (3, 2, 9, size + 5), Window.square(2, size, pad=(size - 1) // 2, mode=SAME)
    yield (1, 37, 20, 21), Window.square(2, 3, pad=1)
    yield (67, 20, 4, 4), Window.square(2, 5, pad=2, mode=SAME)
    yield (2, 2, 9, 9), Window.square(2, 2, 5, mode=SAME)
    yield (2, 2, 0, 3), Window.square(2, 2, pad=1)


@pytest.mark.parametrize("dtype", [FLOAT32, FLOAT64, FLOAT16, INT8], ids=str)
@pytest.mark.parametrize("order", LAYOUTS.values(), ids=LAYOUTS)
def test_unfolding_and_folding(library, rng, dtype, order):
    def faults(case, inputs, output):
        execute(library, case.call.prepare, inputs, [output])
        return [f"{case}: {fault}" for fault in wrong_values(case, [output])]

    found = []
    for shape, window in images_and_windows(rng):
        unfolding = ImageToColumns().case(rng, window, draw(rng, shape, dtype), padding=3)
        columns = draw(rng, unfolding.expected[0].low.transpose(order).shape, dtype).transpose(np.argsort(order))
        if window.mode == SAME:
            window = Window(window.sizes, window.strides, (1, 2), window.dilations)
        found.append(faults(col2im(window, columns.copy(), shape[2:]), [columns], np.ones(shape, dtype)))
        found.append(faults(unfolding, unfolding.data, columns))
    assert_none(found)
