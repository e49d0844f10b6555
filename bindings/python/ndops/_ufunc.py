"""The ufunc type: NumPy's rules for dtypes and outputs, around one of the library's ops."""

import functools
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from . import _folds, _indexing
from ._array import adopt, as_array, ndarray
from ._calls import allocate, allocate_like, as_target, assign, convert, deliver, run, run_into, run_plain, run_several
from ._dispatch import attempt, hand_over, overrides_ufuncs
from ._dtypes import BOOL, CODES, DType, Unsupported, held
from ._library import NdopsError
from ._operators import UFUNCS
from ._rules import check_cast

# The name of an op; or a function of arrays that have the loop's dtypes.
Recipe = str | Callable[..., Any]
# Python's numbers take their precision from the other operand.
_WEAK = (int, float)
_SCALARS: dict[type, Any] = {int: int, float: float, bool: BOOL} | {dtype.type: dtype for dtype in CODES}
# These ops take any mix of dtypes, and convert block by block to the promoted one.
CONVERTING = frozenset(b"add subtract multiply realdiv maximum minimum equals not_equals less greater".split())
CONVERTING |= {b"less_equal", b"greater_equal"}


@dataclass(frozen=True, slots=True)
class Loop:
    inputs: tuple[DType, ...]
    outputs: tuple[DType, ...]
    # Empty if a function computes it.
    op: bytes
    # The op takes inputs of one dtype, and gives one result.
    is_plain: bool


@functools.lru_cache(maxsize=1024, typed=True)
def _cached_constant(value: float, dtype: DType) -> ndarray:
    return adopt(np.asarray(value, dtype))


def constant(value: float, dtype: DType) -> ndarray:
    # The two zeros are equal as keys.
    return adopt(np.asarray(value, dtype)) if not value and dtype.kind == "f" else _cached_constant(value, dtype)


class ufunc:
    """As `numpy.ufunc`, computed by ndops. Attributes such as `nin` and `identity` are NumPy's."""

    __module__ = "ndops"

    def __init__(self, numpys: np.ufunc, recipe: Recipe, *, by_kind: dict[str, str] | None = None) -> None:
        """`by_kind` has the ops for kinds of dtype that need another."""
        self._numpys, self._recipe, self._by_kind = numpys, recipe, by_kind or {}
        self._loops: dict[tuple[Any, ...], Loop] = {}
        self.__name__ = numpys.__name__
        self.__doc__ = f"As `numpy.{self.__name__}`, on ndops arrays."
        UFUNCS[numpys] = self

    def __getattr__(self, name: str) -> Any:
        return getattr(self._numpys, name)

    def __repr__(self) -> str:
        return f"<ndops.ufunc {self.__name__!r}>"

    def __reduce__(self) -> str:
        return self.__name__

    def __call__(self, *operands: Any, **options: Any) -> Any:
        if not options and len(operands) == self._numpys.nin:
            return self._of_two(*operands) if len(operands) == 2 else self._of_one(*operands)
        return self._of_any(operands, options)

    def _of_one(self, x: Any) -> Any:
        loop = self._loops.get((x._dtype,)) if type(x) is ndarray else None
        if loop and loop.is_plain and x._dtype is loop.inputs[0]:
            return run_plain(loop.op, loop.outputs[0], x)
        return self._of_any((x,), {})

    def _of_two(self, x: Any, y: Any) -> Any:
        """The operators' way in, which is short once the operands' dtypes have been seen."""
        try:
            if type(x) is not ndarray:
                loop = self._loops.get((_SCALARS.get(type(x)), y._dtype)) if type(y) is ndarray else None
                if loop and loop.is_plain and y._dtype is loop.inputs[0]:
                    return run_plain(loop.op, loop.outputs[0], constant(x, y._dtype), y)
            elif type(y) is not ndarray:
                loop = self._loops.get((x._dtype, _SCALARS.get(type(y))))
                if loop and loop.is_plain and x._dtype is loop.inputs[0]:
                    return run_plain(loop.op, loop.outputs[0], x, constant(y, x._dtype))
            else:
                loop = self._loops.get((x._dtype, y._dtype))
                if loop and loop.is_plain and x._dtype is y._dtype is loop.inputs[0]:
                    return run_plain(loop.op, loop.outputs[0], x, y)
        except (OverflowError, NdopsError):
            pass  # The long way has NumPy's answer, or NumPy's error.
        return self._of_any((x, y), {})

    def _of_any(self, operands: tuple[Any, ...], options: dict[str, Any]) -> Any:
        if any(map(overrides_ufuncs, operands)):
            return self._numpys(*operands, **options)
        return attempt(self._call, self._numpys, operands, options)

    def _resolve(self, kinds: tuple[Any, ...], **options: Any) -> Loop:
        dtypes = [held(each) for each in self._numpys.resolve_dtypes(kinds, **options)]
        inputs, outputs = tuple(dtypes[: self.nin]), tuple(dtypes[self.nin :])
        recipe = self._by_kind.get(inputs[0].kind, self._recipe)
        op = recipe.encode() if isinstance(recipe, str) else b""
        return Loop(inputs, outputs, op, bool(op) and len({*inputs}) == len(outputs) == 1)

    def _loop(self, operands: Sequence[Any], targets: Sequence[ndarray | None], dtype: Any, casting: Any) -> Loop:
        kinds = tuple(type(each) if type(each) in _WEAK else each._dtype for each in operands)
        if dtype is None and casting == "same_kind":
            if (loop := self._loops.get(kinds)) is None:
                loop = self._loops[kinds] = self._resolve(kinds + (None,) * len(targets))
            if all(each is None or each._dtype == own for each, own in zip(targets, loop.outputs, strict=True)):
                return loop
        signature = (None,) * len(kinds) + (None if dtype is None else np.dtype(dtype),) * len(targets)
        results = tuple(None if each is None else each._dtype for each in targets)
        return self._resolve(kinds + results, signature=signature, casting=casting)

    def _call(
        self,
        *operands: Any,
        out: Any = None,
        where: Any = True,
        dtype: DTypeLike | None = None,
        casting: Any = "same_kind",
        order: str = "K",
        subok: bool = True,
    ) -> Any:
        count = self._numpys.nin
        outs = self._outs(operands[count:], out) if len(operands) >= count else ()
        if len(outs) != self._numpys.nout:
            raise TypeError(f"{self.__name__}() takes {count} inputs and at most {self.nout} outputs")
        targets = [None if each is None else as_target(each) for each in outs]
        given = [each if type(each) in _WEAK else as_array(each) for each in operands[:count]]
        loop = self._loop(given, targets, dtype, casting)
        inputs = self._inputs(given, loop)
        if where is not True and self._numpys is np.power and loop.inputs[0].kind == "i":
            # A negative exponent is no error where it is masked out.
            inputs[1] = inputs[1] * convert(as_array(where), BOOL)
        try:
            if where is True and loop.op and len(targets) == 1 and (target := targets[0]) is not None:
                self._run_into(loop, inputs, target)
                return outs[0]
            results = self._compute(loop, inputs)
        except NdopsError:
            self._explain(inputs, targets)
            raise
        if self._numpys.signature and targets[0] is not None and targets[0].shape != results[0].shape:
            raise ValueError(f"{self.__name__}: the output has shape {targets[0].shape}; it must be {results[0].shape}")
        if where is not True or order != "K" or any(each is not None for each in outs):
            pairs = zip(results, targets, outs, strict=True)
            results = [_store(result, target, given_out, where, order) for result, target, given_out in pairs]
        if out is None and not any(map(_is_0d_array, operands)):
            # As in NumPy. Code for the Array API standard, which has no scalars, keeps its 0-d arrays.
            results = [
                each if given_out is not None else deliver(each) for each, given_out in zip(results, outs, strict=True)
            ]
        return results[0] if len(results) == 1 else tuple(results)

    def _outs(self, positional: tuple[Any, ...], out: Any) -> tuple[Any, ...]:
        if out is None or out is ...:
            return positional + (None,) * (self._numpys.nout - len(positional))
        if positional:
            raise TypeError("cannot specify 'out' as both a positional and keyword argument")
        return out if isinstance(out, tuple) else (out,)

    def _inputs(self, given: Sequence[Any], loop: Loop) -> list[ndarray]:
        pairs = zip(given, loop.inputs, strict=True)
        arrays = [constant(each, dtype) if type(each) in _WEAK else each for each, dtype in pairs]
        if loop.op in CONVERTING and np.promote_types(*(each._dtype for each in arrays)) == loop.inputs[0]:
            return arrays
        return [convert(each, dtype) for each, dtype in zip(arrays, loop.inputs, strict=True)]

    def _compute(self, loop: Loop, inputs: list[ndarray]) -> Sequence[ndarray]:
        if not loop.op:
            assert callable(self._recipe)
            results = self._recipe(*inputs)
            return results if isinstance(results, tuple) else (results,)
        if inputs[0]._dtype != loop.inputs[0]:
            # The op would give its first input's dtype.
            shape = np.broadcast_shapes(*(each.shape for each in inputs))
            result = allocate(shape, loop.outputs[0], "F" if max(inputs, key=np.size).flags.fnc else "C")
            run_into(loop.op, inputs, (result,))
            return (result,)
        return run_several(loop.op, inputs, loop.outputs)

    def _run_into(self, loop: Loop, inputs: list[ndarray], target: ndarray) -> None:
        fits = any(each.shape == target.shape for each in inputs) and all(each.ndim <= target.ndim for each in inputs)
        if fits and target._dtype == loop.outputs[0]:
            run_into(loop.op, inputs, (target,))
        else:
            _store(self._compute(loop, inputs)[0], target, target, True, "K")

    def _explain(self, inputs: Sequence[ndarray], targets: Sequence[ndarray | None]) -> None:
        """Raises NumPy's error, if it is the shapes that were refused."""
        if self._numpys.signature is None:
            _broadcast_shape([*inputs, *(each for each in targets if each is not None)])

    def reduce(self, array: Any, *arguments: Any, **options: Any) -> Any:
        """As `numpy.ufunc.reduce`."""
        return self._method(_folds.reduce, "reduce", (array, *arguments), options)

    def accumulate(self, array: Any, *arguments: Any, **options: Any) -> Any:
        """As `numpy.ufunc.accumulate`."""
        return self._method(_folds.accumulate, "accumulate", (array, *arguments), options)

    def at(self, array: Any, indices: Any, *values: Any) -> None:
        """As `numpy.ufunc.at`."""
        self._method(_indexing.update_at, "at", (array, indices, *values), {})

    def outer(self, x: Any, y: Any, /, **options: Any) -> Any:
        """As `numpy.ufunc.outer`."""
        return self._method(_outer, "outer", (x, y), options)

    def reduceat(self, *arguments: Any, **options: Any) -> Any:
        """As `numpy.ufunc.reduceat`, which computes it."""
        return hand_over(self._numpys.reduceat, arguments, options, "ndops lacks the method")

    def _method(self, function: Callable[..., Any], name: str, arguments: Any, options: dict[str, Any]) -> Any:
        return attempt(functools.partial(function, self._numpys), getattr(self._numpys, name), arguments, options)


def _is_0d_array(operand: Any) -> bool:
    return isinstance(operand, ndarray) and operand.ndim == 0 and not operand._is_scalar


def _outer(numpys: np.ufunc, x: Any, y: Any, /, **options: Any) -> Any:
    if numpys.nin != 2 or numpys.signature:
        raise ValueError("outer product only supported for binary functions")
    x, y = as_array(x), as_array(y)
    return UFUNCS[numpys](x[(..., *[None] * y.ndim)], y, **options)


def _broadcast_shape(arrays: Sequence[ndarray]) -> tuple[int, ...]:
    try:
        return np.broadcast_shapes(*(each.shape for each in arrays))
    except ValueError:
        shapes = " ".join(str(each.shape) for each in arrays)
        raise ValueError(f"operands could not be broadcast together with shapes {shapes}") from None


def _store(result: ndarray, target: ndarray | None, out: Any, where: Any, order: str) -> Any:
    """Puts a result where the caller wants it."""
    mask = [] if where is True else [as_array(where)]
    if mask and mask[0].dtype != BOOL:
        if isinstance(where, ndarray | np.ndarray):
            check_cast(mask[0].dtype, BOOL, "safe")
        mask = [convert(mask[0], BOOL)]
    shape = _broadcast_shape([result, *mask, *([] if target is None else [target])])
    spread = [adopt(np.broadcast_to(each._view, shape)) for each in (*mask, result)]
    if target is None:
        return (
            result if order == "K" and shape == result.shape else assign(allocate_like(spread[-1], None, order), result)
        )
    if shape != target.shape:
        raise ValueError(
            f"non-broadcastable output operand with shape {target.shape} doesn't match the broadcast shape {shape}"
        )
    if mask:
        _indexing.put_where(target, spread[0], result)
    else:
        assign(target, result)
    return out


class comparison(ufunc):
    """NumPy compares integers exactly where no one dtype holds both."""

    def _inputs(self, given: Sequence[Any], loop: Loop) -> list[ndarray]:
        if loop.inputs[0] != loop.inputs[1]:
            return _in_one_dtype(*map(convert, given, loop.inputs))
        pairs = zip(given, loop.inputs, strict=True)
        try:
            return super()._inputs(given, loop)
        except OverflowError:
            if any(isinstance(each, ndarray) and each.dtype.kind not in "iu" for each in given):
                raise
            if all(type(each) is int for each in given):
                raise Unsupported("ndops has no integers so large") from None
            return [
                constant(np.inf if each > 0 else -np.inf, np.dtype(float)) if type(each) is int else each
                for each, _ in pairs
            ]


def _in_one_dtype(x: ndarray, y: ndarray) -> list[ndarray]:
    """An int64 and a uint64 array as two that compare alike: 0 and 1 wherever the signed one is negative."""
    signed, unsigned = (x, y) if x.dtype.kind == "i" else (y, x)
    is_negative = signed < 0
    low = run(b"maximum", (signed, constant(0, signed.dtype))).view(unsigned.dtype)
    high = run(b"maximum", (unsigned, is_negative))
    return [low, high] if signed is x else [high, low]
