"""Generators and the numbered random ops."""

import weakref
from collections.abc import Sequence
from typing import Any

import numpy as np

from .library import Call, Library
from .operand import Operand, as_operand
from .shape_info import Array

_ENTRY_POINTS = ("execRandom", "execRandom2", "execRandom3")


class Generator:
    def __init__(self, library: Library, root: int, node: int) -> None:
        self.library = library
        self.handle = library.c.createRandomGenerator(root, node)
        weakref.finalize(self, library.c.deleteRandomGenerator, self.handle)

    @property
    def state(self) -> tuple[int, int]:
        c = self.library.c
        return c.getRandomGeneratorRootState(self.handle), c.getRandomGeneratorNodeState(self.handle)


def prepare(
    generator: Generator,
    number: int,
    z: Array | Operand,
    inputs: Sequence[Array | Operand] = (),
    extra: Sequence[float] | None = None,
) -> Call:
    """Binds a call that writes `z`. The number of inputs picks the entry point; pass `z` for those not needed."""
    operands = [as_operand(generator.library, array) for array in (*inputs, z)]
    arguments: list[Any] = [None, number, generator.handle]
    arguments += [argument for operand in operands for argument in operand.triple]
    arguments.append(None if extra is None else np.array(extra).astype(operands[-1].array.dtype))
    return Call(generator.library, _ENTRY_POINTS[len(inputs)], arguments, (generator, operands))
