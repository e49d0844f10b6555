"""Valid calls that strain the machinery around an op rather than its arithmetic."""

import ctypes
import resource
import threading
import time
from pathlib import Path

import numpy as np
import pytest

from driver import Arguments, LibraryError, custom, legacy
from driver.arrays import Handle
from isolation import each_isolated
from records.strings import strings


def test_thousands_of_reshaped_outputs_need_little_stack(library):
    x = np.arange(60_000, dtype=np.float32).reshape(-1, 3)
    rows = np.zeros((len(x), 1, 3), np.float32)
    call = custom.prepare(library, "unstack", [x], list(rows), Arguments(i=[0]))
    usual = threading.stack_size(256 << 10)
    try:
        thread = threading.Thread(target=call.run)
        thread.start()
        thread.join()
    finally:
        threading.stack_size(usual)
    assert np.array_equal(rows[:, 0], x)


@pytest.mark.parametrize("op", ["expose", "identity_n"])
@pytest.mark.parametrize("count", [3, 9, 600])
def test_each_of_many_outputs_may_overwrite_a_later_input(library, op, count):
    rows = np.arange(2.0 * count + 2).reshape(-1, 2)
    expected = rows[:-1].copy()
    custom.prepare(library, op, list(rows[:-1]), list(rows[1:])).run()
    assert np.array_equal(rows[1:], expected)


def test_many_inputs_are_not_each_compared_with_every_output(library):
    x = np.arange(80_000, dtype=np.float32).reshape(-1, 2)
    z = np.zeros_like(x)
    call, start = custom.prepare(library, "expose", list(x), list(z)), time.thread_time()
    call.run()
    assert time.thread_time() - start < 1
    assert np.array_equal(z, x)


def test_a_long_delimiter_that_nearly_matches_everywhere_is_found_soon(library):
    inputs, start = [strings(["a" * 2_000_000 + "bc"]), strings("a" * 1_000_000 + "b")], time.thread_time()
    (pieces,) = custom.evaluate(library, "split_string", inputs)
    assert time.thread_time() - start < 2
    assert pieces.tolist() == ["a" * 1_000_000, "c"]


def test_workers_round_as_the_caller_does(library):
    libm, x = ctypes.CDLL("libm.so.6"), np.full(1 << 22, 1 / 3, np.float32)
    nearest, truncated = np.empty_like(x), np.empty_like(x)
    to_nearest, to_zero = (custom.prepare(library, "multiply", [x, x], [z]) for z in (nearest, truncated))
    with library.threads(4):
        to_nearest.run()
        assert any(libm.fesetround(mode) == 0 for mode in (0xC00, 0xC00000))  # Towards zero, on x86 and on Arm.
        try:
            for _ in range(10):
                to_zero.run()
        finally:
            libm.fesetround(0)
        to_nearest.run()
    assert np.array_equal(nearest, x * x)
    assert np.array_equal(truncated, np.nextafter(nearest, np.float32(0)))


@pytest.mark.parametrize(("x_length", "y_length"), [(4, 0), (0, 4), (0, 0)])
@pytest.mark.parametrize("family", ["pairwise", "broadcast"])
def test_an_empty_input_cannot_fill_an_output(library, family, x_length, y_length):
    x, y, z = (np.ones(length, np.float32) for length in (x_length, y_length, 4))
    with pytest.raises(LibraryError, match=r"shape \[0\]"):
        legacy.prepare(library, family, 0, x, z, y=y, axes=[0] if family == "broadcast" else None).run()


@pytest.mark.parametrize(
    ("dtype", "value", "z_dtype", "held"),
    [
        (np.int32, 3, np.float32, 0.5),
        (np.float32, 3, np.float64, 1e300),
        (np.uint64, 2**63, np.float64, 0),
        (np.int32, 2**30, np.int64, 2**40),
    ],
)
def test_a_product_accumulates_in_a_type_that_holds_its_output(library, dtype, value, z_dtype, held):
    x, y, z = np.full((2, 4), value, dtype), np.ones((4, 2), dtype), np.full((2, 2), held, z_dtype)
    custom.prepare(library, "matmul", [x, y], [z], Arguments(t=[1, 1])).run()
    assert (z == z_dtype(4 * value + held)).all()


@pytest.mark.parametrize(
    ("op", "shapes", "ints"),
    [
        ("conv2d_bp", [(2, 3, 13, 13), (3, 3, 3, 3), (3,), (2, 3, 6, 6)], [3, 3, 2, 2, 0, 0, 1, 1, 0, 0, 1]),
        ("layer_norm_bp", [(2, 5), (5,), (5,), (2, 5)], [1]),
    ],
)
def test_the_gradient_of_a_bias_may_be_left_out(library, rng, op, shapes, ints):
    inputs, arguments = [rng.standard_normal(shape) for shape in shapes], Arguments(i=ints)
    *expected, _ = custom.evaluate(library, op, inputs, arguments)
    outputs = [np.zeros_like(each) for each in expected]
    custom.prepare(library, op, inputs, outputs, arguments).run()
    np.testing.assert_equal(outputs, expected)
    with pytest.raises(LibraryError, match="1 outputs were given; it needs 3"):
        custom.prepare(library, op, inputs, outputs[:1], arguments).run()


def test_a_million_operands_are_refused_when_their_views_do_not_fit(library):
    part = Handle.wrap(library, np.ones(1, np.float32))
    parts, result = np.full(1 << 20, part.address, np.uintp), np.zeros(1, np.uintp)

    def concatenate(spare_bytes):
        in_use = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
        resource.setrlimit(resource.RLIMIT_AS, (in_use + spare_bytes,) * 2)
        library.c.ndops_run(b"concat", parts.ctypes.data, len(parts), None, 0, result.ctypes.data, 1)
        library.check()

    (outcome,) = each_isolated(concatenate, [32 << 20])
    assert "cannot allocate" in outcome.reason


def test_a_long_segment_is_summed_without_drift(library):
    (total,) = custom.evaluate(library, "lengths_sum", [np.full(10**6, 0.1, np.float32), np.array([10**6])])
    assert total.tolist() == [100_000]


def test_the_largest_unsigned_id_is_not_minus_one(library):
    inputs = [np.array([2**64 - 1], np.uint64), np.array([5.0]), np.array(7.0), np.array(1)]
    assert custom.evaluate(library, "sparse_to_dense_mask", inputs, Arguments(i=[-1]))[0].tolist() == [7]


@pytest.mark.parametrize("axes", [(0, 2, 4), (1, 3, 5), (0, 5), (0, 1, 4)])
@pytest.mark.parametrize("order", "CF")
def test_many_short_axes_reduce_in_two_steps(library, rng, axes, order):
    x = np.asarray(rng.integers(-99, 99, (7, 5, 5, 13, 11, 9)), np.float64, order)
    references = {"sum": np.sum, "max": np.max, "mean": np.mean, "sqnorm": lambda x, axes: np.sum(x * x, axes)}
    for name, reference in references.items():
        (z,) = custom.evaluate(library, f"reduce_{name}", [x], Arguments(i=axes))
        np.testing.assert_allclose(z, reference(x, axes), rtol=1e-15, err_msg=name)
