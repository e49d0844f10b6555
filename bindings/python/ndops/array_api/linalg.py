"""The standard's linear algebra extension."""

from typing import Any

from .. import linalg as _linalg
from ._results import standard as _standard

_AS_NUMPY = """
    cholesky cross det diagonal eigh eigvalsh inv matmul matrix_norm matrix_power matrix_rank matrix_transpose outer qr
    slogdet solve svd svdvals tensordot trace vecdot vector_norm
""".split()

__all__ = ["pinv"]
__all__ += _AS_NUMPY

globals().update({name: _standard(getattr(_linalg, name)) for name in _AS_NUMPY})


def pinv(x: Any, /, *, rtol: Any = None) -> Any:
    """The pseudo-inverse. By default, its cutoff grows with the matrix and with the dtype's rounding error."""
    return _linalg.pinv(x, rtol=rtol)


def __getattr__(name: str) -> Any:
    # It tells type checkers that there are more names than they can see.
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
