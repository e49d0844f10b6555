"""Python's operators, as ufuncs."""

import operator
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np

if TYPE_CHECKING:
    from ._array import ndarray

# What runs each of NumPy's ufuncs that ndops has. Going through NumPy's dispatch would cost a small call a third more.
UFUNCS: dict[np.ufunc, Any] = {}

_Binary = Callable[[Any, Any], "ndarray"]


def _unary(ufunc: np.ufunc) -> Callable[[Any], "ndarray"]:
    return lambda self: UFUNCS[ufunc](self)


def _unusual(ufunc: np.ufunc, name: str, operands: tuple[Any, Any], **options: Any) -> Any:
    from ._dispatch import call_operator

    return call_operator(ufunc, getattr(operator, name, divmod), operands, options)


def _binary(ufunc: np.ufunc, name: str, *, reflected: bool = False) -> _Binary:
    def operate(self: Any, other: Any) -> Any:
        operands = (other, self) if reflected else (self, other)
        if type(other) is type(self) or isinstance(other, _PLAIN):
            return UFUNCS[ufunc]._of_two(*operands)
        return _unusual(ufunc, name, operands)

    return operate


def _in_place(ufunc: np.ufunc, name: str) -> _Binary:
    def operate(self: Any, other: Any) -> Any:
        if type(other) is type(self) or isinstance(other, _PLAIN):
            return UFUNCS[ufunc](self, other, out=self)
        return _unusual(ufunc, name, (self, other), out=(self,))

    return operate


def _forms(ufunc: np.ufunc, name: str) -> tuple[_Binary, _Binary, _Binary]:
    """`name` is that of the operator's method, without underscores."""
    return (
        _binary(ufunc, f"__{name}__"),
        _binary(ufunc, f"__{name}__", reflected=True),
        _in_place(ufunc, f"__i{name}__"),
    )


class Operators:
    __slots__ = ()
    __hash__ = None  # type: ignore[assignment]

    __neg__, __pos__ = _unary(np.negative), _unary(np.positive)
    __abs__, __invert__ = _unary(np.absolute), _unary(np.invert)

    __eq__: Any = _binary(np.equal, "eq")
    __ne__: Any = _binary(np.not_equal, "ne")
    __lt__, __le__ = _binary(np.less, "lt"), _binary(np.less_equal, "le")
    __gt__, __ge__ = _binary(np.greater, "gt"), _binary(np.greater_equal, "ge")

    __add__, __radd__, __iadd__ = _forms(np.add, "add")
    __sub__, __rsub__, __isub__ = _forms(np.subtract, "sub")
    __mul__, __rmul__, __imul__ = _forms(np.multiply, "mul")
    __truediv__, __rtruediv__, __itruediv__ = _forms(np.divide, "truediv")
    __floordiv__, __rfloordiv__, __ifloordiv__ = _forms(np.floor_divide, "floordiv")
    __mod__, __rmod__, __imod__ = _forms(np.remainder, "mod")
    __pow__, __rpow__, __ipow__ = _forms(np.power, "pow")
    __matmul__, __rmatmul__, __imatmul__ = _forms(np.matmul, "matmul")
    __and__, __rand__, __iand__ = _forms(np.bitwise_and, "and")
    __or__, __ror__, __ior__ = _forms(np.bitwise_or, "or")
    __xor__, __rxor__, __ixor__ = _forms(np.bitwise_xor, "xor")
    __lshift__, __rlshift__, __ilshift__ = _forms(np.left_shift, "lshift")
    __rshift__, __rrshift__, __irshift__ = _forms(np.right_shift, "rshift")
    __divmod__, __rdivmod__ = _binary(np.divmod, "divmod"), _binary(np.divmod, "divmod", reflected=True)


# The operands that need no thought about whose turn it is.
_PLAIN = (int, float, np.number, np.bool, Operators)
