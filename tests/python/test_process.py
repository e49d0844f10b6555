"""Threads, fork and memory."""

import multiprocessing
import os
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import ndops


@pytest.fixture
def two_threads():
    before = ndops.get_num_threads()
    ndops.set_num_threads(2)
    yield
    ndops.set_num_threads(before)


def work(seed):
    x = ndops.asarray(np.random.default_rng(seed).random((1000, 1000)))
    return np.exp(x - x.mean(0)).sum(1)


def resident_megabytes():
    return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGESIZE") / 2**20


@pytest.mark.usefixtures("two_threads")
def test_forked_workers_and_threads_give_the_same_bits():
    expected = [work(seed).tobytes() for seed in range(4)]
    with multiprocessing.get_context("fork").Pool(2) as pool:
        assert [each.tobytes() for each in pool.map_async(work, range(4)).get(120)] == expected
    with ThreadPoolExecutor(4) as threads:
        assert [each.tobytes() for each in threads.map(work, range(4))] == expected
    ndops.set_num_threads(1)
    assert work(0).tobytes() == expected[0]


def test_other_threads_run_during_a_call():
    """The watcher sees the output half written, which it could not if the call held the GIL."""
    x, out, done = ndops.full(10_000_000, 5.5), ndops.zeros(10_000_000), threading.Event()
    view = np.asarray(out)

    def compute():
        while not done.is_set():
            out.fill(0)
            ndops.ops.lgamma(x, out=out)

    worker = threading.Thread(target=compute)
    worker.start()
    try:
        deadline = time.monotonic() + 120
        while not (view[0] and not view[-1] and view[0]):
            assert time.monotonic() < deadline
    finally:
        done.set()
        worker.join()


def test_memory_levels_off():
    small, sizes = ndops.ones(1000), np.random.default_rng(0).integers(1 << 14, 1 << 21, 400)

    def churn():
        for _ in range(100_000):
            ((small + small) * 2 - small)[1:] + 1
        for size in sizes:
            ndops.ones(size)

    churn()
    before = resident_megabytes()
    churn()
    churn()
    # What the pool holds at a given moment varies, below its cap.
    assert resident_megabytes() < before + 64
    ndops.set_pool_limit(0)
    assert resident_megabytes() < before
    ndops.set_pool_limit(256 << 20)
