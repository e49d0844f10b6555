"""NumPy's usual methods. Each calls NumPy's function, which dispatches back to ndops."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Self, cast

import numpy as np
from numpy.typing import DTypeLike

from ._rules import check_cast, order_of

if TYPE_CHECKING:
    from ._array import ndarray


def _method(function: Callable[..., Any]) -> Callable[..., Any]:
    def method(self: Any, *arguments: Any, **options: Any) -> Any:
        return function(self, *arguments, **options)

    method.__name__, method.__doc__ = function.__name__, f"As `numpy.{function.__name__}` of this array."
    return method


def _listed(arguments: tuple[Any, ...]) -> Any:
    """A shape or axes may come as one argument or as several."""
    return arguments[0] if len(arguments) == 1 else arguments


class Methods:
    __slots__ = ()

    all = _method(np.all)
    any = _method(np.any)
    argmax = _method(np.argmax)
    argmin = _method(np.argmin)
    argpartition = _method(np.argpartition)
    argsort = _method(np.argsort)
    cumprod = _method(np.cumprod)
    cumsum = _method(np.cumsum)
    diagonal = _method(np.diagonal)
    dot = _method(np.dot)
    max = _method(np.max)
    mean = _method(np.mean)
    min = _method(np.min)
    nonzero = _method(np.nonzero)
    prod = _method(np.prod)
    ravel = _method(np.ravel)
    repeat = _method(np.repeat)
    round = _method(np.round)
    searchsorted = _method(np.searchsorted)
    squeeze = _method(np.squeeze)
    std = _method(np.std)
    sum = _method(np.sum)
    swapaxes = _method(np.swapaxes)
    take = _method(np.take)
    trace = _method(np.trace)
    var = _method(np.var)

    T = property(_method(np.transpose))
    mT = property(_method(np.matrix_transpose))
    real = property(_method(np.real), lambda self, value: self.__setitem__(..., value))
    imag = property(_method(np.imag))

    def astype(
        self: Any, dtype: DTypeLike, order: Any = "K", casting: Any = "unsafe", subok: bool = True, copy: bool = True
    ) -> "ndarray":
        """The elements, converted. A dtype that ndops lacks gives a NumPy array."""
        check_cast(self.dtype, dtype, casting)
        order = order_of(order, "K")
        source = self.copy(order) if order in "CF" and not self.flags[order] else self
        return cast("ndarray", np.astype(source, dtype, copy=copy and source is self))

    def choose(self: Any, *choices: Any, **options: Any) -> Any:
        """As `numpy.choose` of this array. The choices may come as one argument or as several."""
        return np.choose(self, _listed(choices), **options)

    def conjugate(self) -> Self:
        """This array, whose elements are real."""
        return self

    conj = conjugate

    def clip(self: Any, min: Any = None, max: Any = None, out: Any = None, **options: Any) -> Any:
        """As `numpy.clip` of this array."""
        return np.clip(self, min, max, out, **options)

    def compress(self: Any, condition: Any, axis: int | None = None, out: Any = None) -> Any:
        """The slices along an axis where the condition holds."""
        return np.compress(condition, self, axis, out)

    def copy(self: Any, order: Any = "C") -> "ndarray":
        """The elements, in memory of their own."""
        return cast("ndarray", np.copy(self, order))

    def fill(self: Any, value: Any) -> None:
        """Sets every element."""
        self[...] = (value if isinstance(value, Methods) else np.asarray(value, self.dtype)).reshape(())

    def flatten(self: Any, order: Any = "C") -> "ndarray":
        """A copy with one axis."""
        flat: ndarray = self.ravel(order)
        return flat.copy() if np.may_share_memory(flat, self) else flat

    def partition(self: Any, kth: Any, axis: int = -1, **options: Any) -> None:
        """As `numpy.partition`, in place."""
        self[...] = np.partition(self, kth, axis, **options)

    def put(self: Any, indices: Any, values: Any, mode: Any = "raise") -> None:
        """Sets the elements at positions counted in C order."""
        np.put(self, indices, values, mode)

    def reshape(self: Any, *shape: Any, **options: Any) -> "ndarray":
        """The elements under another shape: a view where strides allow."""
        return cast("ndarray", np.reshape(self, _listed(shape), **options))

    def sort(self: Any, axis: int = -1, *arguments: Any, **options: Any) -> None:
        """As `numpy.sort`, in place."""
        self[...] = np.sort(self, axis, *arguments, **options)

    def to_device(self: Any, device: str, /, *, stream: None = None) -> "ndarray":
        """This array. The only device is "cpu"."""
        np.asarray(self).to_device(device, stream=stream)  # type: ignore[arg-type]
        return self  # type: ignore[no-any-return]

    def transpose(self: Any, *axes: Any) -> "ndarray":
        """A view with its axes in another order; by default, reversed."""
        return cast("ndarray", np.transpose(self, _listed(axes) if axes else None))
