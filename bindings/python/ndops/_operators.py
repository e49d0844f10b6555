"""Python's operators, as ufuncs."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np

if TYPE_CHECKING:
    from ._array import ndarray

# What runs each of NumPy's ufuncs that ndops has. Going through NumPy's dispatch would cost a small call a third more.
UFUNCS: dict[np.ufunc, Any] = {}
_PLAIN = (int, float, np.generic)

_Binary = Callable[[Any, Any], "ndarray"]


def _unary(ufunc: np.ufunc) -> Callable[[Any], "ndarray"]:
    return lambda self: UFUNCS[ufunc](self)


def _binary(ufunc: np.ufunc, *, reflected: bool = False) -> _Binary:
    def operate(self: Any, other: Any) -> Any:
        operands = (other, self) if reflected else (self, other)
        if type(other) is type(self) or isinstance(other, _PLAIN):
            return UFUNCS[ufunc].of_two(*operands)
        return NotImplemented if getattr(other, "__array_ufunc__", ufunc) is None else ufunc(*operands)

    return operate


def _in_place(ufunc: np.ufunc) -> _Binary:
    return lambda self, other: UFUNCS[ufunc](self, other, out=self)


def _forms(ufunc: np.ufunc) -> tuple[_Binary, _Binary, _Binary]:
    return _binary(ufunc), _binary(ufunc, reflected=True), _in_place(ufunc)


def _equality(ufunc: np.ufunc) -> Any:
    compare = _binary(ufunc)

    def operate(self: Any, other: Any) -> Any:
        # NumPy's own operator has an answer for strings, which its ufunc refuses.
        return (
            np.full_like(self, ufunc is np.not_equal, bool) if isinstance(other, str | bytes) else compare(self, other)
        )

    return operate


class Operators:
    __slots__ = ()
    __hash__ = None  # type: ignore[assignment]

    __neg__, __pos__ = _unary(np.negative), _unary(np.positive)
    __abs__, __invert__ = _unary(np.absolute), _unary(np.invert)

    __eq__, __ne__ = _equality(np.equal), _equality(np.not_equal)
    __lt__, __le__ = _binary(np.less), _binary(np.less_equal)
    __gt__, __ge__ = _binary(np.greater), _binary(np.greater_equal)

    __add__, __radd__, __iadd__ = _forms(np.add)
    __sub__, __rsub__, __isub__ = _forms(np.subtract)
    __mul__, __rmul__, __imul__ = _forms(np.multiply)
    __truediv__, __rtruediv__, __itruediv__ = _forms(np.divide)
    __floordiv__, __rfloordiv__, __ifloordiv__ = _forms(np.floor_divide)
    __mod__, __rmod__, __imod__ = _forms(np.remainder)
    __pow__, __rpow__, __ipow__ = _forms(np.power)
    __matmul__, __rmatmul__, __imatmul__ = _forms(np.matmul)
    __and__, __rand__, __iand__ = _forms(np.bitwise_and)
    __or__, __ror__, __ior__ = _forms(np.bitwise_or)
    __xor__, __rxor__, __ixor__ = _forms(np.bitwise_xor)
    __lshift__, __rlshift__, __ilshift__ = _forms(np.left_shift)
    __rshift__, __rrshift__, __irshift__ = _forms(np.right_shift)
    __divmod__, __rdivmod__ = _binary(np.divmod), _binary(np.divmod, reflected=True)
