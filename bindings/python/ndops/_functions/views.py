"""Other shapes for the same memory, and questions about shapes and dtypes."""

from typing import Any

from .._array import adopt, as_array, ndarray
from .._dispatch import describing, native
from .._rules import order_of

__all__ = [
    "array_split", "atleast_1d", "atleast_2d", "atleast_3d", "broadcast_arrays", "broadcast_shapes", "broadcast_to",
    "can_cast", "diagonal", "dsplit", "expand_dims", "flip", "fliplr", "flipud", "hsplit", "imag", "iscomplexobj",
    "isdtype", "isfortran", "isrealobj", "isscalar", "issubdtype", "matrix_transpose", "may_share_memory",
    "min_scalar_type", "moveaxis", "ndim", "permute_dims", "promote_types", "ravel", "real", "reshape", "result_type",
    "rollaxis", "rot90", "shape", "shares_memory", "size", "split", "squeeze", "swapaxes", "transpose", "unstack",
    "vsplit",
]  # fmt: skip

array_split = describing("array_split")
atleast_1d = describing("atleast_1d", viewed=None)
atleast_2d = describing("atleast_2d", viewed=None)
atleast_3d = describing("atleast_3d", viewed=None)
broadcast_arrays = describing("broadcast_arrays", viewed=None)
broadcast_shapes = describing("broadcast_shapes", viewed=0)
broadcast_to = describing("broadcast_to")
can_cast = describing("can_cast")
diagonal = describing("diagonal")
dsplit = describing("dsplit")
expand_dims = describing("expand_dims")
flip = describing("flip")
fliplr = describing("fliplr")
flipud = describing("flipud")
hsplit = describing("hsplit")
imag = describing("imag")
iscomplexobj = describing("iscomplexobj")
isdtype = describing("isdtype")
isfortran = describing("isfortran")
isrealobj = describing("isrealobj")
isscalar = describing("isscalar", viewed=0)
issubdtype = describing("issubdtype")
matrix_transpose = describing("matrix_transpose")
may_share_memory = describing("may_share_memory", viewed=None)
min_scalar_type = describing("min_scalar_type", viewed=0)
moveaxis = describing("moveaxis")
ndim = describing("ndim")
promote_types = describing("promote_types")
real = describing("real")
result_type = describing("result_type", viewed=None)
rollaxis = describing("rollaxis")
rot90 = describing("rot90")
shape = describing("shape")
shares_memory = describing("shares_memory", viewed=None)
size = describing("size")
split = describing("split")
squeeze = describing("squeeze")
swapaxes = describing("swapaxes")
transpose = permute_dims = describing("transpose")
unstack = describing("unstack")
vsplit = describing("vsplit")
describing("lib.stride_tricks.sliding_window_view")


@native
def reshape(a: Any, /, shape: Any, order: Any = "C", *, copy: bool | None = None) -> ndarray:
    x = as_array(a)
    if not copy:
        try:
            return adopt(x._view.reshape(shape, order=order, copy=False))
        except ValueError:
            if copy is False:
                raise
    order = order_of(order, "C", x)
    return adopt(x.copy(order)._view.reshape(shape, order=order))


@native
def ravel(a: Any, order: Any = "C") -> ndarray:
    x = as_array(a)
    if (order := order_of(order, "C", x)) == "K":
        # Axes along which the array repeats keep their places.
        moving = [axis for axis, stride in enumerate(x.strides) if stride]
        places = dict(zip(moving, sorted(moving, key=lambda axis: -abs(x.strides[axis])), strict=True))
        x, order = x.transpose([places.get(axis, axis) for axis in range(x.ndim)]), "C"
    return adopt((x if x.flags[order] else x.copy(order))._view.ravel(order))
