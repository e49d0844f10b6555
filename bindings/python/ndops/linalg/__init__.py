"""Linear algebra, as `numpy.linalg`."""

from typing import Any as _Any

from numpy.linalg import LinAlgError as LinAlgError

from .. import fallback as _fallback
from . import _decompositions, _equations, _norms, _products
from ._decompositions import *
from ._equations import *
from ._norms import *
from ._products import *

__all__: list[str] = []
__all__ += _decompositions.__all__
__all__ += _equations.__all__
__all__ += _norms.__all__
__all__ += _products.__all__


def __getattr__(name: str) -> _Any:
    try:
        return getattr(_fallback, f"linalg.{name}")
    except AttributeError:
        raise AttributeError(f"module 'ndops.linalg' has no attribute {name!r}") from None
