"""Fits the minimax polynomials of src/kernels/maths, and prints coefficients.rs. Needs mpmath.

python tools/fit_polynomials.py | rustfmt > src/kernels/maths/coefficients.rs
"""

from collections.abc import Callable
from dataclasses import dataclass

from mpmath import asin, atan, atanh, cos, erf, erfc, exp, expm1, log, mp, mpf, pi, sin, sqrt, tan, tanh

mp.dps = 60
Function = Callable[[mpf], mpf]
GRID_POINTS = 1500
EXCHANGES = 8


@dataclass(frozen=True)
class Fit:
    """A polynomial close to `target`, whose error counts in proportion to `weight`."""

    name: str
    meaning: str
    target: Function
    weight: Function
    interval: tuple[float, float]
    single_degree: int
    double_degree: int | None


def odd_series(name: str, function: Function, limit: float, single: int, double: int | None) -> Fit:
    """f(x) = x + x³·P(x²), with the least relative error."""
    return Fit(
        name,
        f"`{name.lower()}(x) = x + x³·P(x²)` for `|x| ≤ {limit:.3g}`.",
        lambda z: (function(sqrt(z)) - sqrt(z)) / z**1.5,
        lambda z: z**1.5 / function(sqrt(z)),
        (0, limit**2),
        single,
        double,
    )


def exp_tail(r: mpf) -> mpf:
    return (expm1(r) - r) / r**2


def erfc_factor(t: mpf) -> mpf:
    x = 2 / t - 2
    return erfc(x) * exp(x * x) / t


def tail_place(u: mpf) -> mpf:
    return 1 / (u + mpf(0.32)) - 1


def mills_numerator(x: mpf) -> mpf:
    """Over `MILLS_DENOMINATOR` of src/kernels/maths/erf.rs, it is the normal tail over the normal density."""
    return (
        sqrt(pi / 2)
        * erfc(x / sqrt(2))
        * exp(x * x / 2)
        * mp.polyval([1, 7.5894844, 25.370301, 42.059351, 28.508689], x)
    )


HALF_LN2 = 0.3467
FITS = [
    Fit(
        "EXP",
        "`exp(r) = 1 + r + r²·P(r)` for `|r| ≤ ln(2)/2`.",
        exp_tail,
        lambda r: r * r / exp(r),
        (-HALF_LN2, HALF_LN2),
        4,
        9,
    ),
    Fit(
        "EXPM1",
        "As `EXP`, but accurate relative to `exp(r) - 1`.",
        exp_tail,
        lambda r: abs(r * r / expm1(r)),
        (-HALF_LN2, HALF_LN2),
        5,
        10,
    ),
    Fit("EXP2", "`2^x = P(x)` for `|x| ≤ 1/2`.", lambda x: 2**x, lambda x: 2**-x, (-0.5, 0.5), 5, None),
    odd_series("ATANH", atanh, 0.1716, 2, 6),
    odd_series("TANH", tanh, 0.345, 2, 7),
    odd_series("SIN", sin, 1.571, 3, 7),
    odd_series("TAN", tan, 0.7855, 6, 14),
    odd_series("ASIN", asin, 0.5, 4, 11),
    odd_series("ATAN", atan, 1, 8, 19),
    Fit(
        "ERF_NEAR",
        "`erf(x) = x + x·P(x²)` for `|x| ≤ 1`.",
        lambda z: erf(sqrt(z)) / sqrt(z) - 1,
        lambda z: sqrt(z) / erf(sqrt(z)),
        (0, 1),
        6,
        12,
    ),
    Fit(
        "ERF_FAR",
        "`erf(x) = 1 - 2^P(x - 1)` for `1 ≤ x ≤ 4`.",
        lambda u: log(erfc(u + 1), 2),
        lambda u: erfc(u + 1),
        (0, 3),
        5,
        None,
    ),
    Fit(
        "ERF_TAIL",
        "`erf(x) = 1 - P(1/(1 + x) - 0.32)·exp(-x²)` for `1 ≤ x ≤ 6`, in `f64`.",
        lambda u: erfc(tail_place(u)) * exp(tail_place(u) ** 2),
        lambda u: exp(-(tail_place(u) ** 2)),
        (1 / 7 - 0.32, 0.5 - 0.32),
        13,
        None,
    ),
    Fit(
        "ERFC",
        "`erfc(x) = t·P(t)·exp(-x²)` with `t = 2/(2 + x)`, for `0 ≤ x ≤ 10.2`.",
        erfc_factor,
        lambda t: 1 / erfc_factor(t),
        (0.163, 1),
        9,
        None,
    ),
    Fit(
        "MILLS",
        "Mills's ratio is `P(x)/MILLS_DENOMINATOR(x)` for `0 ≤ x ≤ 13.3`, with errors relative to `1 + x²`.",
        mills_numerator,
        lambda x: 1 / (mills_numerator(x) * (1 + x * x)),
        (0, 13.3),
        3,
        None,
    ),
]


def remez(fit: Fit, degree: int) -> tuple[list[mpf], mpf]:
    """The coefficients, highest power first, and the largest weighted error."""
    low, high = map(mpf, fit.interval)
    grid = [low + (high - low) * (1 - cos(pi * (k + 0.3) / GRID_POINTS)) / 2 for k in range(GRID_POINTS)]
    targets, weights = [fit.target(x) for x in grid], [fit.weight(x) for x in grid]
    nodes = [int(GRID_POINTS * (k + 0.7) / (degree + 2)) for k in range(degree + 2)]
    for _ in range(EXCHANGES):
        rows = [
            [grid[n] ** (degree - p) for p in range(degree + 1)] + [(-1) ** k / weights[n]] for k, n in enumerate(nodes)
        ]
        coefficients = list(mp.lu_solve(mp.matrix(rows), mp.matrix([targets[n] for n in nodes])))[:-1]
        errors = [(mp.polyval(coefficients, x) - t) * w for x, t, w in zip(grid, targets, weights, strict=True)]
        nodes = alternating_peaks(errors, degree + 2)
    return coefficients, max(map(abs, errors))


def alternating_peaks(errors: list[mpf], count: int) -> list[int]:
    peaks = [0]
    for k, error in enumerate(errors):
        if error * errors[peaks[-1]] < 0:
            peaks.append(k)
        elif abs(error) > abs(errors[peaks[-1]]):
            peaks[-1] = k
    while len(peaks) > count:
        peaks.pop(0 if abs(errors[peaks[0]]) < abs(errors[peaks[-1]]) else -1)
    return peaks


def main() -> None:
    print(
        "//! Minimax polynomials, highest power first. Generated by `tools/fit_polynomials.py`.\n\nuse super::Series;"
    )
    for fit in FITS:
        degrees = [degree for degree in (fit.single_degree, fit.double_degree) if degree]
        results = [remez(fit, degree) for degree in degrees]
        tables = [f"&{[float(c) for c in coefficients]}" for coefficients, _ in results]
        errors = " and ".join(f"2^{float(log(error, 2)):.1f}" for _, error in results)
        print(f"\n/// {fit.meaning} Error: {errors}.")
        if fit.double_degree:
            print(f"pub const {fit.name}: Series = Series {{ single: {tables[0]}, double: {tables[1]} }};")
        else:
            print(f"pub const {fit.name}: &[f64] = {tables[0]};")


if __name__ == "__main__":
    main()
