"""The array type."""

from collections.abc import Callable, Collection, Iterator
from typing import Any, SupportsIndex

import numpy as np
from numpy.typing import DTypeLike, NDArray

from ._dtypes import CODES, DType, Unsupported, held
from ._elements import elements
from ._library import Handle
from ._methods import Methods
from ._operators import Operators
from ._tracing import current, traces

MAX_RANK = 32


def _describing(name: str) -> Any:
    """NumPy's property or method, which does not touch the elements."""
    return property(lambda self: getattr(self._view, name), doc=f"As `numpy.ndarray.{name}`.")


def _reading(name: str) -> Any:
    """NumPy's property or method, which gives out the elements."""
    return property(lambda self: getattr(self._values, name), doc=f"As `numpy.ndarray.{name}`.")


class ndarray(Operators, Methods):
    """An n-dimensional array that behaves as NumPy's does, and whose arithmetic ndops runs.

    Make one with `ndops.asarray`, which shares a NumPy array's memory, or with `ndops.zeros` and its kin.
    """

    # The library knows the memory by a handle, and NumPy by a view. Each is made from the other when first needed.
    __slots__ = ("__weakref__", "_dtype", "_known_handle", "_known_view")
    __module__ = "ndops"
    # Dask picks among its chunks' types by this.
    __array_priority__ = 10.0

    _dtype: DType
    _known_handle: Handle | None
    _known_view: NDArray[Any] | None

    # In a trace, elements may depend on the arguments, and an array may stand for a NumPy scalar.
    _is_known = True
    _is_scalar = False

    def __init__(self, *_: object, **__: object) -> None:
        raise TypeError("make an ndops.ndarray with ndops.asarray, ndops.empty or their kin")

    @property
    def _handle(self) -> Handle:
        if self._known_handle is None:
            made = Handle.over(self._view)
            # That released the GIL. Another thread may have made one meanwhile, and be in a call with it.
            self._known_handle = self._known_handle or made
        return self._known_handle

    @property
    def _view(self) -> NDArray[Any]:
        if self._known_view is None:
            self._known_view = self._handle.view()
        return self._known_view

    # The view, for whatever reads or writes the elements through it. A trace cannot follow that, and may refuse.
    _values = _view

    def _scalar(self) -> Any:
        """The element of an array without axes."""
        return self._view[()]

    def _as_array(self) -> "ndarray":
        return self

    @property
    def dtype(self) -> DType:
        """The type of the elements, as a NumPy dtype."""
        return self._dtype

    @property
    def shape(self) -> tuple[int, ...]:
        """The length of each axis."""
        return self._view.shape

    @shape.setter
    def shape(self, shape: Any) -> None:
        self._known_view, self._known_handle = self._view.reshape(shape, copy=False), None

    @property
    def ndim(self) -> int:
        """The number of axes."""
        return self._view.ndim

    @property
    def size(self) -> int:
        """The number of elements."""
        return self._view.size

    strides = _describing("strides")
    itemsize = _describing("itemsize")
    nbytes = _describing("nbytes")
    flags = _describing("flags")
    device = _describing("device")
    data = _reading("data")
    ctypes = _reading("ctypes")
    flat = _reading("flat").setter(lambda self, values: setattr(self._values, "flat", values))
    item = _reading("item")
    tolist = _reading("tolist")
    tobytes = _reading("tobytes")
    tofile = _reading("tofile")
    setflags = _describing("setflags")
    __array_interface__ = _reading("__array_interface__")

    def view(self, *arguments: Any, **options: Any) -> Any:
        """The same memory, perhaps under another dtype."""
        viewed = wrap(self._view.view(*arguments, **options))
        return viewed if isinstance(viewed, ndarray) else self._values.view(*arguments, **options)

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        return np.asarray(self._values.view(), dtype, copy=copy)

    def __dlpack__(self, **options: Any) -> Any:
        return self._values.__dlpack__(**options)

    def __dlpack_device__(self) -> tuple[int, int]:
        return self._view.__dlpack_device__()

    def __array_namespace__(self, *, api_version: str | None = None) -> Any:
        from . import array_api

        return array_api._namespace(api_version)

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
        return _dispatch.call_ufunc(ufunc, method, inputs, options)

    def __array_function__(
        self, function: Callable[..., Any], types: Collection[type], arguments: Any, options: Any
    ) -> Any:
        return _dispatch.call_function(function, types, arguments, options)

    def __getitem__(self, key: Any) -> Any:
        return _indexing.get(self, key)

    def __setitem__(self, key: Any, value: Any) -> None:
        _indexing.put(self, key, value)

    def __len__(self) -> int:
        return len(self._view)

    def __iter__(self) -> Iterator[Any]:
        return elements(self._view) if self.ndim < 2 else map(adopt, self._view)

    def __contains__(self, value: object) -> bool:
        return bool(np.any(self == value))

    def __bool__(self) -> bool:
        return bool(self._values)

    def __int__(self) -> int:
        return int(self._values)

    def __float__(self) -> float:
        return float(self._values)

    def __complex__(self) -> complex:
        return complex(self._values)

    def __index__(self) -> int:
        return self._values.__index__()

    def __bytes__(self) -> bytes:
        return bytes(self._values)

    def __round__(self, digits: int | None = None) -> Any:
        return round(self._values[()], digits)  # type: ignore[call-overload]

    def __format__(self, specification: str) -> str:
        return format(self._values, specification)

    def __str__(self) -> str:
        return str(self._view)

    def __repr__(self) -> str:
        prefix = "ndops."
        return prefix + "\n".join(
            " " * len(prefix) + line if number and line else line
            for number, line in enumerate(repr(self._view).split("\n"))
        )

    def __sizeof__(self) -> int:
        # Dask decides by this when to spill chunks to disk.
        return object.__sizeof__(self) + self._view.nbytes

    def __copy__(self) -> "ndarray":
        return self.copy("K")

    def __deepcopy__(self, memo: object) -> "ndarray":
        return self.copy("K")

    def __reduce_ex__(self, protocol: SupportsIndex) -> tuple[Any, ...]:
        # A pickle names nothing private, so that later releases can read it.
        from . import asarray

        return asarray, (self._values,)


_new = object.__new__


def own(handle: Handle, dtype: DType) -> ndarray:
    """The array for one that the library made."""
    array = _new(ndarray)
    array._known_handle, array._known_view, array._dtype = handle, None, dtype
    return array


def adopt(view: NDArray[Any]) -> ndarray:
    """The array for a NumPy view that ndops can hold, and whose shape nobody else will change."""
    if traces and (trace := current()) and (traced := trace.adopt(view)) is not None:
        return traced
    array = _new(ndarray)
    array._known_handle, array._known_view, array._dtype = None, view, view.dtype
    return array


def can_hold(array: NDArray[Any]) -> bool:
    """Subclasses, such as masked arrays, mean more than their memory holds."""
    return (
        type(array) in (np.ndarray, np.memmap)
        and array.dtype in CODES
        and array.ndim <= MAX_RANK
        and not any(stride % array.itemsize for stride in array.strides)
    )


def as_array(value: Any) -> ndarray:
    """Any operand as an array, without a copy where it has memory. Raises `Unsupported` if ndops cannot hold it."""
    if type(value) is ndarray:
        return value
    if isinstance(value, ndarray):
        return value._as_array()
    array = np.asanyarray(value)
    if not can_hold(array):
        held(array.dtype)
        raise Unsupported(
            f"ndops cannot hold a {type(array).__name__} of rank {array.ndim} and strides {array.strides}"
        )
    if traces and (trace := current()) and isinstance(value, np.generic | int | float | list | tuple):
        return trace.holding(array)  # type: ignore[no-any-return]
    return adopt(array.view(np.ndarray))


def _nested(convert: Callable[[Any], Any], value: Any) -> Any:
    if type(value) in (list, tuple):
        return type(value)(map(convert, value))
    if isinstance(value, tuple) and hasattr(value, "_make"):
        return value._make(map(convert, value))
    return {key: convert(each) for key, each in value.items()} if type(value) is dict else value


def wrap(value: Any) -> Any:
    """NumPy's result, with each array in it that ndops can hold made an ndops array."""
    if isinstance(value, np.ndarray):
        return adopt(value.view()) if type(value) is np.ndarray and can_hold(value) else value
    return _nested(wrap, value)


def unwrap(value: Any) -> Any:
    """An argument for NumPy, with each ndops array in it made a NumPy one over the same memory."""
    return value._values.view() if isinstance(value, ndarray) else _nested(unwrap, value)


# These are built on the type, and its protocols call them.
from . import _dispatch, _indexing  # noqa: E402
