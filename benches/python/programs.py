"""Ordinary NumPy programs, and their inputs. None of them knows about ndops."""

import operator
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

RATE, VOLATILITY = 0.02, 0.3


def standardise(x: Any) -> Any:
    return (x - x.mean(axis=0)) / x.std(axis=0)


def softmax(x: Any) -> Any:
    exponentials = np.exp(x - x.max(axis=1, keepdims=True))
    return exponentials / exponentials.sum(axis=1, keepdims=True)


def squared_distances(x: Any, y: Any) -> Any:
    return (x * x).sum(axis=1)[:, None] + (y * y).sum(axis=1) - 2 * (x @ y.T)


def pairwise_distances(x: Any, y: Any) -> Any:
    return np.sqrt(np.maximum(squared_distances(x, y), 0))


def k_means_step(points: Any, centres: Any) -> Any:
    nearest = squared_distances(points, centres).argmin(axis=1)
    members = (nearest[:, None] == np.arange(len(centres))).astype(points.dtype)
    return members.T @ points / members.sum(axis=0)[:, None]


def normal_cdf(x: Any) -> Any:
    """Abramowitz and Stegun's 26.2.17, since NumPy has no error function."""
    k = 1 / (1 + 0.2316419 * np.abs(x))
    series = k * (0.319381530 + k * (-0.356563782 + k * (1.781477937 + k * (-1.821255978 + k * 1.330274429))))
    tail = np.exp(-0.5 * x * x) / np.sqrt(2 * np.pi) * series
    return np.where(x > 0, 1 - tail, tail)


def black_scholes(price: Any, strike: Any, years: Any) -> Any:
    spread = VOLATILITY * np.sqrt(years)
    d1 = (np.log(price / strike) + (RATE + 0.5 * VOLATILITY**2) * years) / spread
    return price * normal_cdf(d1) - strike * np.exp(-RATE * years) * normal_cdf(d1 - spread)


def stencil(u: Any) -> Any:
    smoothed = u.copy()
    smoothed[1:-1, 1:-1] = 0.25 * (u[:-2, 1:-1] + u[2:, 1:-1] + u[1:-1, :-2] + u[1:-1, 2:])
    return smoothed


@dataclass(frozen=True)
class Program:
    run: Callable[..., Any]
    shapes: tuple[tuple[int, ...], ...]

    def inputs(self) -> list[Any]:
        rng = np.random.default_rng(0)
        return [rng.uniform(0.5, 2, shape) for shape in self.shapes]


SCORED = {
    "standardise (10000,200)": Program(standardise, ((10_000, 200),)),
    "softmax (2000,1000)": Program(softmax, ((2000, 1000),)),
    "pairwise distances 2000x2000x32": Program(pairwise_distances, ((2000, 32), (2000, 32))),
    "k-means step (100000,16), 16 centres": Program(k_means_step, ((100_000, 16), (16, 16))),
    "Black-Scholes 1M": Program(black_scholes, ((1_000_000,),) * 3),
    "stencil 1500²": Program(stencil, ((1500, 1500),)),
}
SMALL_CALL = "`a + b` of 1,000"
UNSCORED = {
    f"`{source}` of {length:,}": Program(function, ((length,),) * count)
    for source, function, count in (("a + b", operator.add, 2), ("np.exp(a)", np.exp, 1), ("np.sum(a)", np.sum, 1))
    for length in (1000, 10_000, 100_000, 1_000_000)
}
