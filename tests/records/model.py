"""What a record gives the sweeps: calls, with their inputs and what must come of them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from driver import Arguments, custom, legacy

from .dtypes import ALL


@dataclass(frozen=True)
class Legacy:
    """A call of a numbered op, apart from its arrays."""

    family: str
    number: int
    extra: Sequence[float] | None = None
    axes: Sequence[int] | None = None
    bias_corrected: bool = False

    def prepare(self, library, inputs, outputs):
        y = inputs[1] if len(inputs) > 1 else None
        options = {"y": y, "extra": self.extra, "axes": self.axes, "bias_corrected": self.bias_corrected}
        return legacy.prepare(library, self.family, self.number, inputs[0], outputs[0], **options)

    @property
    def name(self):
        family = legacy.FAMILIES[self.family]
        return (family.whole if self.axes is None else family.along_axes).split()[0]

    def __str__(self):
        details = {"extra": self.extra, "axes": self.axes, "corrected": self.bias_corrected or None}
        return " ".join([self.name, str(self.number), *(f"{k}={v}" for k, v in details.items() if v is not None)])


@dataclass(frozen=True)
class Custom:
    """A call of a custom op, apart from its arrays."""

    name: str | int  # Or a hash.
    arguments: Arguments = custom.NO_ARGUMENTS

    def prepare(self, library, inputs, outputs):
        return custom.prepare(library, self.name, inputs, outputs, self.arguments)

    def __str__(self):
        return " ".join([str(self.name), *(f"{k}={v}" for k, v in vars(self.arguments).items() if len(v))])


def op(name, **arguments):
    return Custom(name, Arguments(**arguments))


@dataclass(frozen=True)
class Case:
    """A good call. `reference` maps the data inputs to a list of `Expected`, one for each output."""

    call: Legacy | Custom
    data: Sequence[np.ndarray]
    reference: Callable
    # Trailing inputs that hold arguments, such as axes. Sweeps may rearrange `data`, but not these.
    parameters: Sequence[np.ndarray] = ()
    # What the output holds beforehand, for an op that reads it.
    initial: np.ndarray | None = None
    # False where the output's dtype is not the one that shape inference gives.
    inferred: bool = True

    @property
    def inputs(self):
        return [*self.data, *self.parameters]

    @cached_property
    def expected(self):
        return self.reference(*self.data)

    def with_data(self, data):
        return replace(self, data=data)

    def __str__(self):
        return f"{self.call} ({describe(self.inputs)}) -> {describe(each.low for each in self.expected)}"


@dataclass(frozen=True)
class BadCall:
    """A call to refuse, with a message that shows one of the `offending` values."""

    why: str
    call: Legacy | Custom
    inputs: Sequence[np.ndarray]
    outputs: Sequence[np.ndarray]
    offending: Sequence[object] = ()


@dataclass(frozen=True)
class Gradient:
    """An op and its gradient, to compare at `data`.

    `backward` takes the data, then a gradient for each output of `forward`, then the parameters. It gives a gradient
    for each array of the data.
    """

    forward: Custom
    backward: Custom
    data: Sequence[np.ndarray]
    parameters: Sequence[np.ndarray] = ()
    # For a `backward` that takes its operands otherwise: maps the data and the outputs' gradients to them.
    arrange: Callable = lambda data, dz: [*data, *dz]
    # For one that gives more: picks the gradients of the data from its results.
    pick: Callable = list


class Record:
    """One piece of arithmetic, under all its legacy numbers and custom names."""

    name: str
    legacy: Sequence[tuple[str, int]] = ()
    custom: Sequence[str] = ()
    dtypes: Sequence[np.dtype] = ALL
    # True of an op that looks only at its input's shape.
    takes_strings = False

    def cases(self, rng, dtype, shape):
        """Calls through each route, on ordinary values, with a first input of about this shape."""
        raise NotImplementedError

    def samples(self, rng, dtype):
        """Small calls that cover each argument and each way to pass it."""
        return self.cases(rng, dtype, (3, 4, 5))

    def edge_cases(self, rng, dtype):
        """Calls on NaN, infinities, signed zeros and the dtype's extremes."""
        raise NotImplementedError

    def mixed_cases(self, rng):
        """Calls whose operands differ in dtype."""
        return ()

    def hard_cases(self, rng):
        """Sizes and values that strain this op in particular."""
        return ()

    def gradients(self, rng):
        """For a gradient op, small calls to check by finite differences."""
        return ()

    def bad_calls(self):
        """Refusals particular to this op. The sweep derives those that all ops share."""
        return ()


def describe(arrays):
    return ", ".join(f"{array.dtype}{list(array.shape)}" for array in arrays)


def numbered(families, numbers):
    """(family, number) pairs from a table's columns, each of which holds None, a number or several."""
    listed = (() if entry is None else np.atleast_1d(entry).tolist() for entry in numbers)
    return tuple((family, number) for family, entry in zip(families, listed, strict=True) for number in entry)


def ones(*shape, dtype=np.float32):
    return np.ones(shape, dtype)
