"""Runs each op eagerly, which gives its shapes, layouts and errors, and records it if it depends on the arguments."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from types import SimpleNamespace
from typing import Any, NoReturn

import numpy as np
from numpy.typing import NDArray

from .. import _op_calls
from .._array import adopt, ndarray
from .._calls import Arguments, check_writable, run_into
from .._dispatch import call_numpy
from .._library import NdopsError
from .._schema import Declaration, declaration
from .._tracing import TraceError, recording
from .._ufunc import CONVERTING
from .arrays import Traced
from .buffer import Buffer
from .nodes import Node, Nodes
from .regions import moving_axes

RANDOM_DRAW = "the function draws random numbers, which its graph would only repeat. Pass the draws as an argument"
_FOREIGN_WRITE = (
    "the function writes into an array that it captured, or that NumPy made. "
    "Return the result, or make the array in the function, as with ndops.zeros or np.zeros_like"
)
_LENT_WRITE = "the function writes traced values into an array whose memory it gave to NumPy. Give NumPy a copy"
_CHOSEN_VIEW = (
    "the function writes into an array that a traced integer chose a view of, or into that view. "
    "Index with a list of the integer, which copies"
)


def _are_known(arrays: Sequence[ndarray]) -> bool:
    return all(each._is_known for each in arrays)


def _are_laid_out_alike(a: NDArray[Any], b: NDArray[Any]) -> bool:
    a, b = a.squeeze(), b.squeeze()
    return [stride // a.itemsize for stride in a.strides] == [stride // b.itemsize for stride in b.strides]


def _is_dense(view: NDArray[Any]) -> bool:
    return bool(view.transpose(np.argsort(view.strides)).flags.f_contiguous)


class Trace:
    def __init__(self) -> None:
        self.nodes = Nodes()
        # An error that the function must not get past by catching it, since that is a branch too.
        self.fault: Exception | None = None

    def refuse(self, message: str) -> NoReturn:
        self.fault = TraceError(message)
        raise self.fault

    def refuse_draws(self) -> NoReturn:
        self.refuse(RANDOM_DRAW)

    def holding(self, memory: NDArray[Any], value: Node | None = None) -> Any:
        """The array for new, dense memory. Without a value it is constant."""
        if not memory.size:
            return adopt(memory)
        buffer = Buffer(self, memory)
        view = np.asarray(buffer)
        if value:
            buffer.write(view, value)
        return Traced.over(view, buffer)

    def argument(self, name: str, array: ndarray, is_scalar: bool) -> Any:
        """Adds an input. The function gets a copy, which is contiguous only if the array is."""
        view = array._values
        value = Node(self.nodes.graph.input(name, view.dtype, view.shape), view.shape, view.dtype)
        traced = self.holding(view.copy("K"), value) if _is_dense(view) else self._with_gaps(view, value)
        if isinstance(traced, Traced):
            traced._buffer.frozen = (
                f"the function writes into its argument {name!r}. Write into a copy, and return that"
            )
        return traced._scalar() if is_scalar else traced

    def _with_gaps(self, view: NDArray[Any], value: Node) -> ndarray:
        """Every second element of memory that has each twice, which to the graph is only a broadcast."""
        order, moving = list(range(view.ndim)), moving_axes(view.shape, view.strides)
        for place, axis in zip(sorted(moving), moving, strict=True):
            order[place] = axis
        lined_up = self.nodes.permute(value, order)
        twice = self.nodes.broadcast(self.nodes.reshape(lined_up, (*lined_up.shape, 1)), (*lined_up.shape, 2))
        memory = self.holding(view.transpose(order)[..., None].repeat(2, -1), twice)
        traced = Traced.over(memory._view[..., 0].transpose(np.argsort(order)), memory._buffer)
        traced._buffer.remember(traced._view, value)
        return traced

    def adopt(self, view: NDArray[Any]) -> ndarray | None:
        """The array for a view of traced memory."""
        buffer = Buffer.behind(view) if view.size else None
        return Traced.over(view, buffer) if buffer else None

    def node_of(self, array: ndarray) -> Node:
        if isinstance(array, Traced) and not array._is_known:
            return array._buffer.read(array._view)
        if array.dtype.kind not in "biuf":
            self.refuse("a graph holds no strings")
        return self.nodes.constant(array._view)

    def describe(self, function: Callable[..., Any], arguments: Any, options: Any, viewed: slice) -> Any:
        """Calls a function of NumPy's that reads only the layouts of the `viewed` arguments."""
        arrays, given = [each for each in arguments[viewed] if isinstance(each, ndarray)], list(arguments)
        given[viewed] = [each._as_array()._view if isinstance(each, Traced) else each for each in arguments[viewed]]
        result = call_numpy(function, given, options)
        parts = result if isinstance(result, list | tuple) else (result,)
        if not _are_known(arrays) and any(isinstance(each, np.ndarray | np.generic) for each in parts):
            self.refuse(f"{function.__name__} would give NumPy the values of a traced array")
        return result

    def freeze_chosen(self, source: ndarray, picked: ndarray) -> None:
        """An eager call would give a view of the source. A graph gives a copy, which differs once either changes."""
        for each in (source, picked):
            if isinstance(each, Traced):
                each._buffer.frozen = each._buffer.frozen or _CHOSEN_VIEW

    @contextmanager
    def _eagerly(self, *groups: Sequence[ndarray]) -> Iterator[list[list[ndarray]]]:
        """Gives ordinary arrays over the same memory."""
        views = [[each._view if isinstance(each, Traced) else each for each in group] for group in groups]
        try:
            with recording(None):
                yield [[each if isinstance(each, ndarray) else adopt(each) for each in group] for group in views]
        except NdopsError as refusal:
            if not all(map(_are_known, groups)):
                self.fault = refusal
            raise

    def _declared(self, op: bytes, inputs: Sequence[ndarray]) -> Declaration:
        """The op's declaration, if a graph can repeat this call."""
        declared, name = declaration(op.decode()), op.decode()
        assert declared
        if not declared["repeatable"]:
            self.refuse(f"{name} draws random numbers, prints or sets a state, so a compiled function cannot call it")
        for index, each in enumerate(inputs):
            if not each._is_known and declared["inputs"][: index + 1][-1].get("decides_shapes"):
                self.refuse(
                    f"the shape of a result depends on the values of a traced array (input {index} of {name}), as with "
                    "a mask or np.unique. A compiled function needs fixed shapes: use np.where"
                )
        return declared

    def _evaluate(
        self, op: bytes, inputs: Sequence[ndarray], arguments: Arguments, most: int = 0, is_view: bool = False
    ) -> list[Any]:
        with self._eagerly(inputs) as (plain,):
            results = _op_calls.results_of(op, plain, arguments, most, is_view)
        if not _are_known(inputs) and not all(isinstance(each, ndarray) for each in results):
            self.refuse("a graph holds no strings")
        return results

    def run(self, op: bytes, inputs: Sequence[ndarray], arguments: Arguments, most: int) -> list[Any]:
        """Gives each of the op's results."""
        is_view = any("view_of" in each for each in self._declared(op, inputs)["outputs"])
        results = self._evaluate(op, inputs, arguments, most, is_view)
        if is_view and np.may_share_memory(results[0]._view, inputs[0]._view):
            interface = results[0]._view.__array_interface__
            return [adopt(np.asarray(SimpleNamespace(__array_interface__=interface, base=inputs[0]._view)))]
        if _are_known(inputs) or not results:
            return [self.holding(each._view) if isinstance(each, ndarray) else each for each in results]
        values = self.nodes.call(op, [*map(self.node_of, inputs)], arguments, results)
        return [self.holding(result._view, value) for result, value in zip(results, values, strict=True)]

    def run_into(self, op: bytes, inputs: Sequence[ndarray], outputs: Sequence[ndarray], arguments: Arguments) -> None:
        declared = self._declared(op, inputs)
        check_writable(outputs)
        # This op's first input is the target, of which it reads only the type.
        sources = inputs[1:] if op == b"assign" else inputs
        accumulates = any(each.get("accumulates") for each in declared["outputs"])
        if accumulates and (op != b"matmul" or arguments.values.get("beta")) and not _are_known([*inputs, *outputs]):
            self.refuse(f"{op.decode()} would add to its output, which a graph cannot do. Add the result to it instead")
        is_constant = _are_known(sources)
        targets = {at: self._writable(each, is_constant) for at, each in enumerate(outputs) if each.size}
        recorded = [] if is_constant or not targets else self._record(op, inputs, outputs, arguments)
        for target in targets.values() if recorded else ():
            target._buffer.keep_around(target._view)
        with self._eagerly(inputs, outputs) as (plain_inputs, plain_outputs):
            run_into(op, plain_inputs, plain_outputs, arguments)
        for at, target in targets.items():
            if recorded:
                value, model = recorded[at]
                value = self.nodes.reshape(self.nodes.cast(value, target.dtype), target.shape)
                target._buffer.write(target._view, value, is_laid_out=_are_laid_out_alike(model, target._view))
            elif not target._is_known:
                target._buffer.write(target._view, self.nodes.constant(target._view))

    def _writable(self, target: ndarray, is_constant: bool) -> Traced:
        if not isinstance(target, Traced) or target._buffer.trace is not self:
            self.refuse(_FOREIGN_WRITE)
        if target._buffer.frozen:
            self.refuse(target._buffer.frozen)
        if target._buffer.is_lent and not is_constant:
            self.refuse(_LENT_WRITE)
        return target

    def _record(
        self, op: bytes, inputs: Sequence[ndarray], outputs: Sequence[ndarray], arguments: Arguments
    ) -> list[tuple[Node, NDArray[Any]]]:
        """The results that the op would make itself, each with an array that shows its layout."""
        if op == b"assign" and inputs[0].shape == inputs[1].shape and inputs[0].dtype == outputs[0].dtype:
            return [(self.node_of(inputs[1]), inputs[1]._view)]
        if op == b"matmul" and not arguments.count and min(each.ndim for each in inputs) > 1:
            inputs, arguments = _as_rows(*inputs)
        results = self._evaluate(op, inputs, arguments)
        if any(result.dtype != output.dtype for result, output in zip(results, outputs, strict=False)):
            inputs = [self._widened(op, inputs, outputs[0]), *inputs[1:]]
            results = self._evaluate(op, inputs, arguments)
        values = self.nodes.call(op, [*map(self.node_of, inputs)], arguments, results)
        return [(value, result._view) for value, result in zip(values, results, strict=True)]

    def _widened(self, op: bytes, inputs: Sequence[ndarray], output: ndarray) -> ndarray:
        """A node has no output's dtype to go by. So the first input takes the one that the op would compute in."""
        if op in CONVERTING:
            dtype = np.result_type(*(each.dtype for each in inputs))
        elif op.startswith(b"reduce_") and not op.endswith(b"_bp"):
            dtype = np.promote_types(inputs[0].dtype, output.dtype)
        else:
            self.refuse(f"{op.decode()}: in a compiled function, an output must have the dtype of its result")
        return inputs[0].astype(dtype, copy=False)


def _as_rows(x: ndarray, y: ndarray) -> tuple[list[ndarray], Arguments]:
    """Transposed factors go as flags, or else the product would be in Fortran order and have to be copied."""
    flags = [moving_axes(each.shape, each.strides)[-1:] == [each.ndim - 2] for each in (x, y)]
    factors = [each.mT if flag else each for each, flag in zip((x, y), flags, strict=True)]
    return factors, Arguments(transpose_x=flags[0], transpose_y=flags[1])
