"""Outputs too large for the cache are written past it, a whole line at a time."""

import numpy as np
import pytest

from driver import custom, legacy

ROWS, COLS = 2503, 1301
ASSIGN = ("transform_any", 0)


def guarded(shape, dtype, offset):
    """An array that starts `offset` bytes past a cache line, and a check that nothing around it changed."""
    size = np.prod(shape) * np.dtype(dtype).itemsize
    storage = np.full(size + 256, 0xA5, np.uint8)
    start = -storage.ctypes.data % 64 + 64 + offset
    array = storage[start : start + size].view(dtype).reshape(shape)
    return array, lambda: (storage[:start] == 0xA5).all() and (storage[start + size :] == 0xA5).all()


@pytest.fixture(scope="module")
def x():
    return np.random.default_rng(0).standard_normal((ROWS, COLS), np.float32)


@pytest.mark.parametrize("offset", [0, 4, 60, 3])
def test_arithmetic(library, x, offset):
    for y in (x[::-1].copy(), x[0], x[:, :1], x[0, 0, ...], np.asfortranarray(x)):
        z, untouched = guarded(x.shape, np.float32, offset)
        custom.prepare(library, "add", [x, y], [z]).run()
        assert np.array_equal(z, x + y)
        assert untouched()


@pytest.mark.parametrize("offset", [0, 8, 5])
@pytest.mark.parametrize("dtype", [np.float32, np.float64, np.int32])
def test_copies_and_casts(library, x, dtype, offset):
    for source in (x, x.T, x[:, :-3], x.reshape(-1)[:-3].reshape(-1, 5)[:, ::-1]):
        z, untouched = guarded(source.shape, dtype, offset)
        legacy.prepare(library, *ASSIGN, source, z).run()
        assert np.array_equal(z, source.astype(dtype))
        assert untouched()


def test_an_output_with_gaps(library, x):
    parent = np.full((ROWS, COLS + 7), -1, np.float32)
    custom.prepare(library, "add", [x, x], [parent[:, :COLS]]).run()
    assert np.array_equal(parent[:, :COLS], x + x)
    assert (parent[:, COLS:] == -1).all()
