import itertools

import numpy as np
import pytest

import ndops

from .comparing import SOME_DTYPES, agree, agree_by_name, sample


@pytest.mark.parametrize("shape", [(), 0, 3, (2, 0), [2, 3], np.array([2, 3]), -1, 2.0, (2**40, 2**40)], ids=str)
def test_shapes(shape):
    for dtype, order in itertools.product([None, *SOME_DTYPES], "CF"):
        for name, value in (("zeros", ()), ("ones", ()), ("full", (3,))):
            agree_by_name(name, shape, *value, dtype, order)


def test_running_out_of_memory_is_an_error():
    with pytest.raises(MemoryError):
        ndops.zeros(2**50)


@pytest.mark.parametrize("order", "KACF")
def test_layouts_follow_numpy(order):
    x = sample("f4", 2, 3, 4)
    for view in (x, x.T, x.transpose(1, 2, 0)):
        for function in (np.zeros_like, np.ones_like, np.copy):
            agree(function, view, order=order)
            assert function(ndops.asarray(view), order=order).strides == function(view, order=order).strides
        agree(np.ravel, view, order)
        agree(lambda x: x.astype("i2", order), view)
        agree(lambda x: x.reshape(4, -1, order=order), view)
    agree(np.full_like, x, 2.5, "i4", order, shape=(2, 2))


@pytest.mark.parametrize(
    "bounds",
    [(5,), (0,), (2, 11, 3), (9, -4, -2), (3, 1), (0.5, 4), (0, 1, 0.1), (1, 2, 0), (2**60, 2**60 + 3)],
    ids=str,
)
def test_arange(bounds):
    for dtype in (None, "f4", "i8"):
        agree_by_name("arange", *bounds, dtype=dtype)


@pytest.mark.parametrize("count", [0, 1, 7, -1])
def test_linspace(count):
    for ends, endpoint in itertools.product(
        [(0, 1), (np.float32(2), -3), ([1, 2], np.array([[5.0], [7]]))], [True, False]
    ):
        agree_by_name("linspace", *ends, count, endpoint, axis=-1)
        agree_by_name("linspace", *ends, count, endpoint, dtype=int)


def test_eye():
    for columns, diagonal in itertools.product([None, 0, 5], [0, 2, -1, 9]):
        agree_by_name("eye", 3, columns, diagonal, "i2")


def test_copies_are_made_only_when_needed():
    x = np.arange(6.0).reshape(2, 3)
    ours = ndops.asarray(x)
    assert ndops.asarray(ours) is ours and ours.astype(float, copy=False) is ours
    assert np.shares_memory(x, ours.reshape(3, 2)) and np.shares_memory(x, ours.T.ravel("F"))
    assert not any(np.shares_memory(x, copy) for copy in (ndops.array(x), ours.flatten(), ours.astype(float)))
    for refused in (lambda: ndops.asarray(x, "f4", copy=False), lambda: ours.T.reshape(6, copy=False)):
        with pytest.raises(ValueError):
            refused()


def test_copyto():
    for source, where in itertools.product([2, 2.5, 300, sample("i1", 3), sample("f8", 3)], [True, sample("?", 2, 1)]):
        agree(np.copyto, np.ones((2, 3), "i1"), source, where=where)
