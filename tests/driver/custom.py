"""Custom ops: shape inference, contexts, raw pointers and plans."""

import weakref
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from . import shape_info
from .library import Call, Library
from .operand import Operand, as_operand
from .shape_info import DTYPE_CODES, Array, Description

Arrays = Sequence[Array | Operand]


@dataclass(frozen=True)
class Arguments:
    """An op's floating-point, integer, bool and dtype arguments."""

    t: Sequence[float] = ()
    i: Sequence[int] = ()
    b: Sequence[bool] = ()
    d: Sequence[DTypeLike] = ()

    def as_arrays(self) -> tuple[Array, Array, Array, Array]:
        codes = [DTYPE_CODES[np.dtype(dtype)] for dtype in self.d]
        return np.array(self.t, float), np.array(self.i, np.int64), np.array(self.b, bool), np.array(codes, np.int32)


NO_ARGUMENTS = Arguments()
# The root and node of every new context's generator. Left alone, it would start from the time.
GENERATOR_STATE = (0x1234_5678_9ABC_DEF1, -0x0FED_CBA9_8765_4321)


class Context:
    """A context with its arrays and arguments set."""

    def __init__(
        self,
        library: Library,
        inputs: Arrays,
        outputs: Arrays,
        arguments: Arguments = NO_ARGUMENTS,
        *,
        inplace: bool = False,
    ) -> None:
        c = library.c
        self.handle: int = c.createGraphContext(0)
        weakref.finalize(self, c.deleteGraphContext, self.handle)
        self.inputs = [as_operand(library, array) for array in inputs]
        self.outputs = [as_operand(library, array) for array in outputs]
        for setter, operands in (
            (c.setGraphContextInputBuffer, self.inputs),
            (c.setGraphContextOutputBuffer, self.outputs),
        ):
            for index, operand in enumerate(operands):
                buffer = operand.buffer if operand.array.size else None
                setter(self.handle, index, buffer, operand.shape_info.ctypes.data, None)
        for kind, values in zip("TIBD", arguments.as_arrays(), strict=True):
            getattr(c, f"setGraphContext{kind}Arguments")(self.handle, values.ctypes.data, values.size)
        self.generator: int = c.getGraphContextRandomGenerator(self.handle)
        c.setRandomGeneratorStates(self.generator, *GENERATOR_STATE)
        c.markGraphContextInplace(self.handle, inplace)
        library.check()


class Plan:
    """An op planned once for a context's shapes, dtypes and arguments. Only ndops has these."""

    def __init__(self, library: Library, op: str | int, context: Context, constant: Sequence[bool] | None = None):
        self._library = library
        flags = None if constant is None else np.array(constant, bool).tobytes()
        self._handle = library.c.ndops_plan_create(library.op_hash(op), context.handle, flags)
        library.check()
        weakref.finalize(self, library.c.ndops_plan_delete, self._handle)

    def prepare(self, context: Context) -> Call:
        return Call(self._library, "ndops_plan_run", [self._handle, context.handle], (self, context))


def infer(library: Library, op: str | int, inputs: Arrays, arguments: Arguments = NO_ARGUMENTS) -> list[Description]:
    operands = [as_operand(library, array) for array in inputs]
    values = [*_pointer_tables(operands), *_counted(arguments.as_arrays())]
    shapes = Call(library, "calculateOutputShapes2", [None, library.op_hash(op), *values]).unchecked()
    library.check()
    words = [shape_info.read(library.c.getShape(shapes, k)) for k in range(library.c.getShapeListSize(shapes))]
    library.c.deleteShapeList(shapes)
    return [shape_info.decode(each) for each in words]


def prepare(
    library: Library,
    op: str | int,
    inputs: Arrays,
    outputs: Arrays,
    arguments: Arguments = NO_ARGUMENTS,
    *,
    inplace: bool = False,
) -> Call:
    """Binds `execCustomOp2` on a context, which is ND4J's route."""
    context = Context(library, inputs, outputs, arguments, inplace=inplace)
    return Call(library, "execCustomOp2", [None, library.op_hash(op), context.handle], context)


def prepare_raw(
    library: Library,
    op: str | int,
    inputs: Arrays,
    outputs: Arrays,
    arguments: Arguments = NO_ARGUMENTS,
    *,
    inplace: bool = False,
) -> Call:
    """Binds `execCustomOp`, which takes raw pointers and no dtype arguments."""
    sources, targets = ([as_operand(library, array) for array in arrays] for arrays in (inputs, outputs))
    values = [*_pointer_tables(sources), *_pointer_tables(targets), *_counted(arguments.as_arrays()[:3])]
    return Call(library, "execCustomOp", [None, library.op_hash(op), *values, inplace], (sources, targets))


def evaluate(library: Library, op: str | int, inputs: Arrays, arguments: Arguments = NO_ARGUMENTS) -> list[Array]:
    """Infers the outputs, allocates them and runs the op."""
    outputs = [Operand(library, description.allocate()) for description in infer(library, op, inputs, arguments)]
    prepare(library, op, inputs, outputs, arguments).run()
    for output in outputs:
        output.read_back()
    return [output.array for output in outputs]


def _pointer_tables(operands: Sequence[Operand]) -> tuple[Array, Array, int]:
    # libnd4j looks for device twins in a second half of the data table.
    data = np.array([operand.address for operand in operands] + [0] * len(operands), np.uintp)
    shapes = np.array([operand.shape_info.ctypes.data for operand in operands], np.uintp)
    return data, shapes, len(operands)


def _counted(arrays: Sequence[Array]) -> list[Any]:
    return [value for array in arrays for value in (array, array.size)]
