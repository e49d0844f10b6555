"""Eight truth values to a byte, and back."""

from typing import Any

import numpy as np

from .. import ops
from .._array import ndarray
from .._calls import convert
from .._dispatch import native
from .._dtypes import BOOL
from .._indexing import gather
from ._operands import with_axis
from .creation import arange, ascontiguousarray
from .padding import pad

__all__ = ["packbits", "unpackbits"]


def _direction(bitorder: str) -> int:
    """The step that leads through a byte's bits from the highest."""
    if bitorder not in ("big", "little"):
        raise ValueError(f"bitorder must be 'big' or 'little' (got {bitorder!r})")
    return 1 if bitorder == "big" else -1


def _lengthened(lines: ndarray, extra: int) -> ndarray:
    return pad(lines, [(0, 0)] * (lines.ndim - 1) + [(0, extra)]) if extra else lines


@native
def packbits(a: Any, /, axis: int | None = None, bitorder: str = "big") -> ndarray:
    (x, axis), direction = with_axis(a, axis), _direction(bitorder)
    if x.dtype.kind == "f":
        raise TypeError("Expected an input array of integer or boolean data type")
    lines = _lengthened(convert(x, BOOL).swapaxes(axis, -1), -x.shape[axis] % 8)
    octets = lines.reshape(*lines.shape[:-1], lines.shape[-1] // 8, 8)[..., ::direction]
    return ascontiguousarray(ops.compare_and_bitpack(octets, False)[..., 0].swapaxes(axis, -1))


@native
def unpackbits(a: Any, /, axis: int | None = None, count: int | None = None, bitorder: str = "big") -> ndarray:
    x, axis = with_axis(a, axis)
    if x.dtype != np.uint8:
        raise TypeError("Expected an input array of unsigned byte data type")
    length = 8 * x.shape[axis]
    if count is not None and count < -length:
        raise ValueError(f"count is {count}, but there are only {length} bits to trim")
    table = convert((arange(256)[:, None] >> arange(8)[:: -_direction(bitorder)]) & 1, x.dtype)
    octets = gather(table, x.swapaxes(axis, -1), 0)
    lines = _lengthened(octets.reshape(*octets.shape[:-2], length), max((count or 0) - length, 0))
    return ascontiguousarray(lines[..., :count].swapaxes(axis, -1))
