"""Timing one warm block of calls."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import repeat
from statistics import median
from time import perf_counter

# Short calls are timed in batches at least this long, so that reading the clock costs nothing.
SAMPLE_SECONDS = 200e-6


@dataclass(frozen=True)
class Pace:
    rounds: int
    qualifying_rounds: int
    """Every form runs these. With two, one disturbed block cannot put the best peer out."""
    warm_seconds: float
    """Wakes the pool, lets the scheduler spread its threads, and refills the caches after another contender's turn."""
    timed_seconds: float
    least_samples: int


FULL = Pace(rounds=5, qualifying_rounds=2, warm_seconds=0.04, timed_seconds=0.08, least_samples=3)
QUICK = Pace(rounds=3, qualifying_rounds=1, warm_seconds=0.015, timed_seconds=0.025, least_samples=1)


def time_block(call: Callable[[], object], pace: Pace) -> float:
    """The median seconds a call."""
    batch = max(1, round(SAMPLE_SECONDS / min(_samples(call, 1, pace.warm_seconds, 1))))
    return median(_samples(call, batch, pace.timed_seconds, pace.least_samples))


def _samples(call: Callable[[], object], batch: int, seconds: float, least: int) -> list[float]:
    samples: list[float] = []
    deadline = perf_counter() + seconds
    while len(samples) < least or perf_counter() < deadline:
        start = perf_counter()
        for _ in repeat(None, batch):
            call()
        samples.append((perf_counter() - start) / batch)
    return samples
