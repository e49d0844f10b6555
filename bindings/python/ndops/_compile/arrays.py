"""The arrays that a traced function sees. Their elements are real, but only ops may read those that can change."""

from collections.abc import Iterator
from typing import Any

from numpy.typing import NDArray

from .._array import ndarray
from .._library import Handle
from .._tracing import TraceError, current
from .buffer import Buffer

_READ = (
    "the function reads the values of a traced array, as a branch on them does (`if`, `while`, bool, int, float, item, "
    "or conversion to NumPy). A graph cannot repeat that: use np.where, or compile only the code between branches"
)
_ESCAPED = (
    "a traced array was used outside its trace, or on another thread. "
    "Return it from the compiled function, by itself or in tuples, lists and dicts"
)


def _lending(name: str) -> property:
    """For a way out to the memory, by which NumPy would read or write it unseen."""
    inherited = getattr(ndarray, name)

    def lend(self: "Traced") -> Any:
        self._buffer.is_lent = True
        return inherited.__get__(self)

    return property(lend, getattr(inherited, "fset", None))


class Traced(ndarray):
    __slots__ = ("_buffer",)
    _buffer: Buffer
    _known_view: NDArray[Any]

    @classmethod
    def over(cls, view: NDArray[Any], buffer: Buffer) -> "Traced":
        array = object.__new__(cls)
        array._known_handle, array._known_view, array._dtype, array._buffer = None, view, view.dtype, buffer
        return array

    @property
    def _is_known(self) -> bool:  # type: ignore[override]
        return self._buffer.is_constant

    @property
    def _view(self) -> NDArray[Any]:
        if not self._is_known and self._buffer.trace is not current():
            raise TraceError(_ESCAPED)
        return self._known_view

    @property
    def _values(self) -> NDArray[Any]:
        view = self._view
        return view if self._is_known else self._buffer.trace.refuse(_READ)

    @property
    def _handle(self) -> Handle:
        values = self._values
        made = self._known_handle or Handle.over(values)
        self._known_handle = self._known_handle or made
        return self._known_handle

    data, ctypes, flat = _lending("data"), _lending("ctypes"), _lending("flat")
    __array_interface__ = _lending("__array_interface__")
    __array__: Any = _lending("__array__")
    __dlpack__: Any = _lending("__dlpack__")

    def _scalar(self) -> Any:
        return super()._scalar() if self._is_known else self._copy_as(TracedScalar)

    def _copy_as(self, kind: type["Traced"]) -> "Traced":
        copy = self._buffer.trace.holding(self._view.copy(), self._buffer.read(self._view))
        return kind.over(copy._known_view, copy._buffer)

    def __iter__(self) -> Iterator[Any]:
        return (self[index] for index in range(len(self)))

    def __repr__(self) -> str:
        return (
            super().__repr__() if self._is_known else f"<traced {self.dtype} array of shape {self._known_view.shape}>"
        )

    def __str__(self) -> str:
        return super().__str__() if self._is_known else repr(self)

    def __format__(self, specification: str) -> str:
        return super().__format__(specification) if specification else str(self)


class TracedScalar(Traced):
    """Stands where an eager call has a NumPy scalar, which nothing can change."""

    __slots__ = ()
    _is_scalar = True

    def _as_array(self) -> ndarray:
        return self._copy_as(Traced)

    def __getitem__(self, key: Any) -> Any:
        return self._as_array()[key]

    def __setitem__(self, key: Any, value: Any) -> None:
        raise TypeError(f"'numpy.{self.dtype}' object does not support item assignment")

    def astype(self, *arguments: Any, **options: Any) -> Any:
        return self._as_array().astype(*arguments, **options)[()]

    def copy(self, order: Any = "C") -> Any:
        return self

    def _rebind(self, other: Any) -> Any:
        return NotImplemented

    __iadd__ = __isub__ = __imul__ = __itruediv__ = __ifloordiv__ = __imod__ = __ipow__ = _rebind
    __iand__ = __ior__ = __ixor__ = __ilshift__ = __irshift__ = _rebind
