"""Polynomials, as arrays of coefficients from the highest power down."""

from typing import Any

import numpy as np

from .._array import as_array, ndarray
from .._calls import allocate, convert, deliver
from .._dispatch import native, warn
from .._dtypes import Unsupported
from .creation import arange, zeros, zeros_like
from .products import convolve

__all__ = ["polyadd", "polyder", "polyfit", "polyint", "polymul", "polysub", "polyval"]


def _operand(value: Any) -> ndarray:
    if isinstance(value, np.poly1d):
        raise Unsupported("ndops has no poly1d")
    return as_array(value)


def _coefficients(p: Any) -> ndarray:
    x = _operand(p)
    if x.ndim > 1:
        raise Unsupported("ndops has no stacks of polynomials")
    return x.reshape(-1)


@native
def polyval(p: Any, x: Any) -> Any:
    points = _operand(x)
    values = zeros_like(points)
    for coefficient in _operand(p):
        values = values * points + coefficient
    return deliver(values)


def _aligned(a1: Any, a2: Any) -> tuple[ndarray, ndarray]:
    """Both with as many coefficients as the longer."""
    x, y = _coefficients(a1), _coefficients(a2)
    return _lengthened(x, y.size), _lengthened(y, x.size)


def _lengthened(p: ndarray, length: int) -> ndarray:
    if p.size >= length:
        return p
    longer = zeros(length, p.dtype)
    longer[length - p.size :] = p
    return longer


@native
def polyadd(a1: Any, a2: Any) -> ndarray:
    x, y = _aligned(a1, a2)
    return x + y


@native
def polysub(a1: Any, a2: Any) -> ndarray:
    x, y = _aligned(a1, a2)
    return x - y


def _trimmed(p: ndarray) -> ndarray:
    """Without leading zeros, but never empty."""
    return p[(p != 0).argmax() :] if p.any() else zeros(1, p.dtype)


@native
def polymul(a1: Any, a2: Any) -> ndarray:
    return convolve(_trimmed(_coefficients(a1)), _trimmed(_coefficients(a2)))


def _order(m: int) -> int:
    if (order := int(m)) < 0:
        raise ValueError(f"the order is {m}; it cannot be negative")
    return order


@native
def polyder(p: Any, m: int = 1) -> ndarray:
    derivative = _coefficients(p)
    for _ in range(_order(m)):
        derivative = derivative[:-1] * arange(derivative.size - 1, 0, -1)
    return derivative


@native
def polyint(p: Any, m: int = 1, k: Any = None) -> ndarray:
    integral, order, constants = _coefficients(p), _order(m), _coefficients(0.0 if k is None else k)
    if constants.size < order and constants.size != 1:
        raise ValueError(f"k has {constants.size} constants; it must have 1, or {order}")
    for step in range(order):
        terms = integral / arange(integral.size, 0, -1)
        integral = allocate([terms.size + 1], np.promote_types(terms.dtype, constants.dtype))
        integral[:-1], integral[-1] = terms, constants[step % constants.size]
    return integral


@native
def polyfit(x: Any, y: Any, deg: int, rcond: float | None = None, full: bool = False, w: Any = None) -> Any:
    """A call with `cov` falls back."""
    points, values, terms = as_array(x) + 0.0, as_array(y) + 0.0, _order(deg) + 1
    if points.ndim != 1 or points.size == 0 or values.ndim not in (1, 2) or len(values) != len(points):
        raise TypeError(f"x has shape {points.shape} and y {values.shape}; y must have a row for each of x's points")
    powers = convert(points, np.float64)[:, None] ** arange(terms - 1, -1, -1)
    if w is not None:
        if (weights := as_array(w)).shape != points.shape:
            raise TypeError(f"w has shape {weights.shape}; it must be {points.shape}")
        powers, values = powers * weights[:, None], (values.T * (weights + 0.0)).T
    # Columns of equal length condition the problem better.
    lengths = np.linalg.norm(powers, axis=0)
    cutoff = len(points) * np.finfo(points.dtype).eps if rcond is None else rcond
    scaled, residuals, rank, singular_values = np.linalg.lstsq(powers / lengths, values, cutoff)
    coefficients = (scaled.T / lengths).T
    if full:
        return coefficients, residuals, rank, singular_values, cutoff
    if rank < terms:
        warn("Polyfit may be poorly conditioned", np.exceptions.RankWarning)
    return coefficients
