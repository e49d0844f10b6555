"""The numbered op families."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from .library import Call, Library
from .operand import Operand, as_operand
from .shape_info import Array


@dataclass(frozen=True)
class Family:
    """A family's entry points, each a function's name and then the arguments that follow `opNum`."""

    whole: str | None
    along_axes: str | None
    extra_like: str  # The operand whose dtype `extraParams` has.


_REDUCE3_ALONG = "x extra y z axes x_tads y_tads"
_SCALAR_ALONG = "x z y extra axes x_tads z_tads"

FAMILIES = {
    "broadcast": Family(None, "execBroadcast x y z axes", "z"),
    "broadcast_bool": Family(None, "execBroadcastBool x y z extra axes", "x"),
    "pairwise": Family("execPairwiseTransform x y z extra", None, "z"),
    "pairwise_bool": Family("execPairwiseTransformBool x y z extra", None, "x"),
    "scalar": Family("execScalar x z y extra", f"execScalarTad {_SCALAR_ALONG}", "z"),
    "scalar_bool": Family("execScalarBool x z y extra", f"execScalarBoolTad {_SCALAR_ALONG}", "x"),
    "transform_float": Family("execTransformFloat x z extra", None, "z"),
    "transform_same": Family("execTransformSame x z extra", None, "x"),
    "transform_strict": Family("execTransformStrict x z extra", None, "x"),
    "transform_bool": Family("execTransformBool x z extra", None, "x"),
    "transform_any": Family("execTransformAny x z extra", None, "x"),
    "reduce_float": Family("execReduceFloat x extra z", "execReduceFloat2 x extra z axes", "z"),
    "reduce_same": Family("execReduceSame x extra z", "execReduceSame2 x extra z axes", "x"),
    "reduce_bool": Family("execReduceBool x extra z", "execReduceBool2 x extra z axes", "x"),
    "reduce_long": Family("execReduceLong x extra z", "execReduceLong2 x extra z axes", "x"),
    "reduce3": Family("execReduce3Scalar x extra y z", f"execReduce3Tad {_REDUCE3_ALONG}", "z"),
    "reduce3_all": Family("execReduce3 x extra y z", f"execReduce3All {_REDUCE3_ALONG}", "z"),
    "index_reduce": Family("execIndexReduceScalar x extra z", "execIndexReduce x extra z axes", "x"),
    "summary_stats": Family(
        "execSummaryStatsScalar x extra z bias", "execSummaryStatsTad x extra z axes bias x_tads", "z"
    ),
}


def prepare(
    library: Library,
    family: str,
    number: int,
    x: Array | Operand,
    z: Array | Operand,
    *,
    y: Array | Operand | None = None,
    extra: Sequence[float] | None = None,
    axes: Sequence[int] | None = None,
    bias_corrected: bool = False,
) -> Call:
    """Binds a call that writes `z`. Giving `axes` picks the family's entry point along axes; `y` may be a scalar."""
    entry = FAMILIES[family].whole if axes is None else FAMILIES[family].along_axes
    if entry is None:
        raise ValueError(f"the {family} family {'needs' if axes is None else 'takes no'} axes")
    function, *slots = entry.split()
    arrays = {"x": x, "y": y, "z": z, "axes": None if axes is None else np.array(axes, np.int32)}
    operands = {name: as_operand(library, array) for name, array in arrays.items() if array is not None}
    extra_dtype = operands[FAMILIES[family].extra_like].array.dtype

    arguments: list[Any] = [_EXTRA_POINTERS, number]
    for slot in slots:
        if slot == "extra":
            arguments.append(None if extra is None else np.array(extra).astype(extra_dtype))
        elif slot == "bias":
            arguments.append(bias_corrected)
        elif slot.endswith("_tads"):
            arguments += _tad_arguments(library, operands[slot[0]], axes or ())
        else:
            arguments += operands[slot].triple
    return Call(library, function, arguments, operands)


# libnd4j reads some of these slots.
_EXTRA_POINTERS = np.zeros(32, np.uintp)


def _tad_arguments(library: Library, operand: Operand, axes: Sequence[int]) -> tuple[int | None, int | None]:
    """The TAD shape info and offsets that libnd4j needs. ndops never reads them, and is given nulls."""
    rank = operand.array.ndim
    if hasattr(library.c, "ndops_version") or not all(-rank <= axis < rank for axis in axes):
        return None, None
    wrapped = np.array(sorted(axis % rank for axis in axes), np.int32)
    pack = library.c.tadOnlyShapeInfo(operand.shape_info.ctypes.data, wrapped.ctypes.data, wrapped.size)
    library.check()
    tables = library.c.getPrimaryShapeInfo(pack), library.c.getPrimaryOffsets(pack)
    library.c.deleteTadPack(pack)
    return tables
