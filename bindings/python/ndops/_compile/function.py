"""The decorator, and its cache of graphs."""

import functools
import inspect
import operator
import threading
from collections import OrderedDict
from collections.abc import Callable, Iterator, Sequence
from types import MethodType
from typing import Any, Generic, NamedTuple, ParamSpec, TypeVar, overload

import numpy as np

from .._array import as_array, ndarray
from .._graph import CompiledGraph, Graph
from .._tracing import TraceError, current, recording, traces
from . import generators, trees
from .nodes import Nodes
from .trace import RANDOM_DRAW, Trace

Parameters = ParamSpec("Parameters")
Result = TypeVar("Result")

# Each graph keeps its constants, and an arena for its intermediate arrays.
_CACHE_SIZE = 16


class _Call(NamedTuple):
    """A call's arguments: a tree for the pair of positional and named ones, and the arrays in it."""

    tree: trees.Tree
    arrays: list[ndarray]
    are_scalars: tuple[bool, ...]

    @classmethod
    def of(cls, arguments: tuple[Any, ...], options: dict[str, Any]) -> "_Call":
        given: list[Any] = []
        tree = trees.flatten((arguments, options), trees.ARGUMENTS, given)
        return cls(tree, [*map(as_array, given)], tuple([isinstance(each, np.generic) for each in given]))

    def signature(self) -> Any:
        # Strides decide whether a reshaping is a view, and so what a write to it changes.
        layouts = [(view.dtype, view.shape, view.strides) for view in (each._view for each in self.arrays)]
        return self.tree, self.are_scalars, *layouts

    def names(self, function: Callable[..., Any]) -> Iterator[str]:
        assert self.tree
        positional, named = self.tree[2]
        try:
            parameters = inspect.signature(function).parameters.values()
        except ValueError:
            parameters = {}.values()
        declared = [each.name for each in parameters if each.kind < inspect.Parameter.VAR_POSITIONAL]
        for place, tree in enumerate(positional[2]):
            yield from trees.names(tree, declared[place] if place < len(declared) else f"input.{place}")
        yield from trees.names(named, "")


class _Recording(NamedTuple):
    nodes: Nodes
    tree: trees.Tree
    # For each array in the result.
    are_scalars: list[bool]


def _record(function: Callable[..., Any], call: _Call) -> _Recording:
    trace = Trace()
    with recording(trace):
        inputs = [*map(trace.argument, call.names(function), call.arrays, call.are_scalars)]
        arguments, options = trees.rebuild(call.tree, iter(inputs))
        outputs: list[Any] = []
        tree = trees.flatten(function(*arguments, **dict(options)), ndarray, outputs)
        if trace.fault:
            message = (
                f"the function caught an error that may depend on values, which is a branch on them: {trace.fault}"
            )
            raise TraceError(message) from trace.fault
        after: list[Any] = []
        if trees.flatten((arguments, options), ndarray, after) != call.tree or any(map(operator.is_not, after, inputs)):
            raise TraceError("the function changes a list or a dict among its arguments. Return a new one")
        for name, output in zip(trees.names(tree, "output"), outputs, strict=True):
            trace.nodes.graph.output(name, trace.node_of(output).value)
    return _Recording(trace.nodes, tree, [each._is_scalar for each in outputs])


def _record_without_draws(function: Callable[..., Any], call: _Call) -> _Recording:
    arguments, options = trees.rebuild(call.tree, iter(call.arrays))
    has_drawn = generators.watch(function, [*arguments, *options.values()])
    recorded = _record(function, call)
    # It may have been another thread that drew.
    if has_drawn() and (threading.active_count() == 1 or _differ(recorded, _record(function, call))):
        raise TraceError(RANDOM_DRAW)
    return recorded


def _differ(a: _Recording, b: _Recording) -> bool:
    return a.nodes.constants.keys() != b.nodes.constants.keys()


class _Program(NamedTuple):
    # None if the result has no arrays.
    graph: CompiledGraph | None
    tree: trees.Tree
    are_scalars: list[bool]

    @classmethod
    def of(cls, recorded: _Recording) -> "_Program":
        graph = recorded.nodes.graph.compile() if recorded.are_scalars else None
        if graph and any(each.shape is None for each in graph.outputs):
            raise TraceError("the shape of a result depends on the values of a traced array; it must be fixed")
        return cls(graph, recorded.tree, recorded.are_scalars)

    def run(self, inputs: Sequence[ndarray]) -> Any:
        outputs = zip(self.graph._run(inputs) if self.graph else (), self.are_scalars, strict=True)
        return trees.rebuild(self.tree, (each._scalar() if is_scalar else each for each, is_scalar in outputs))


class CompiledFunction(Generic[Parameters, Result]):
    """What `ndops.compile` gives. Any number of threads may call it at once."""

    __module__ = "ndops"

    def __init__(self, function: Callable[Parameters, Result], cache_size: int = _CACHE_SIZE) -> None:
        if not callable(function):
            raise TypeError(f"a {type(function).__name__} cannot be compiled; it must be callable")
        if operator.index(cache_size) < 1:
            raise ValueError(f"cache_size is {cache_size}; it must be at least 1")
        functools.update_wrapper(self, function, updated=())
        self._function, self._cache_size = function, cache_size
        # The last that was used comes last.
        self._programs: OrderedDict[Any, _Program] = OrderedDict()
        self._lock = threading.Lock()

    def __get__(self, instance: object, owner: type | None = None) -> Any:
        return self if instance is None else MethodType(self, instance)

    def __call__(self, /, *arguments: Parameters.args, **options: Parameters.kwargs) -> Result:
        if traces and current():
            return self._function(*arguments, **options)
        call = _Call.of(arguments, options)
        return self._program_for(call).run(call.arrays)  # type: ignore[no-any-return]

    def _program_for(self, call: _Call) -> _Program:
        signature = call.signature()
        with self._lock:
            try:
                self._programs.move_to_end(signature)
                return self._programs[signature]
            except KeyError:
                pass
            except TypeError as error:
                raise TypeError(f"an argument must be an array, a tuple, list or dict, or hashable; {error}") from None
        # Other threads go on meanwhile, and one may trace the same call.
        program = _Program.of(_record_without_draws(self._function, call))
        with self._lock:
            self._programs[signature] = program
            if len(self._programs) > self._cache_size:
                self._programs.popitem(last=False)
        return program

    def graph(self, /, *arguments: Parameters.args, **options: Parameters.kwargs) -> Graph:
        """Traces a call into a new graph, whose inputs and outputs are the arrays of the arguments and the result."""
        return _record_without_draws(self._function, _Call.of(arguments, options)).nodes.graph


@overload
def compile(
    function: Callable[Parameters, Result], /, *, cache_size: int = ...
) -> CompiledFunction[Parameters, Result]: ...
@overload
def compile(
    *, cache_size: int = ...
) -> Callable[[Callable[Parameters, Result]], CompiledFunction[Parameters, Result]]: ...
def compile(function: Any = None, /, *, cache_size: int = _CACHE_SIZE) -> Any:
    """Makes a function of arrays run as a graph: `@ndops.compile`, or `@ndops.compile(cache_size=64)`.

    The function is traced once for each signature: its arrays' shapes, strides and dtypes, and the values of its other
    arguments. The last `cache_size` graphs are kept. Whatever else it reads becomes a constant. A branch on an array's
    value, or anything else that a graph could not repeat, raises `ndops.TraceError`.
    """
    if function is None:
        return functools.partial(CompiledFunction, cache_size=cache_size)
    return CompiledFunction(function, cache_size)
