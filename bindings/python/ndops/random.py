"""Seeded random arrays, through the methods of NumPy's `Generator`.

A seed gives the same draws on any number of threads. They are not those that NumPy makes of it.
"""

import math
import operator
import threading
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_index
from numpy.typing import ArrayLike, DTypeLike

from . import ops
from ._array import as_array, ndarray
from ._calls import Arguments, allocate, as_target, assign, convert, deliver, run_into
from ._dtypes import BOOL, CODES, FLOAT32, DType
from ._tracing import current

__all__ = ["Generator", "default_rng"]

_Size = int | tuple[int, ...] | None
_Shape = tuple[int, ...]
_FLOAT64 = np.dtype(np.float64)


def default_rng(seed: Any = None) -> "Generator":
    """The seed is None for the system's entropy, integers that are not negative, or a `numpy.random.SeedSequence`.

    A `Generator` is returned as it is.
    """
    return seed if isinstance(seed, Generator) else Generator(seed)


class Generator:
    """As `numpy.random.Generator`. Threads may share one, and a copy or a pickle goes on with the same draws."""

    def __init__(self, seed: Any = None) -> None:
        self._seeds = seed if isinstance(seed, np.random.SeedSequence) else np.random.SeedSequence(seed)
        # Each array of draws takes the next of Philox's streams.
        self._key, self._stream = self._seeds.generate_state(2, np.uint64).view(np.int64).tolist()
        self._lock = threading.Lock()

    def __getstate__(self) -> tuple[Any, int, int]:
        return self._seeds, self._key, self._stream

    def __setstate__(self, state: tuple[Any, int, int]) -> None:
        self._seeds, self._key, self._stream = state
        self._lock = threading.Lock()

    def __repr__(self) -> str:
        return "Generator(Philox4x32)"

    def __getattr__(self, name: str) -> Any:
        if hasattr(np.random.Generator, name) and not name.startswith("_"):
            raise AttributeError(f"ndops's Generator lacks {name!r}; use NumPy's, and pass its draws to ndops.asarray")
        raise AttributeError(f"'Generator' object has no attribute {name!r}")

    def spawn(self, n_children: int) -> list["Generator"]:
        """New generators, independent of this one and of each other."""
        with self._lock:
            return [Generator(seeds) for seeds in self._seeds.spawn(n_children)]

    def _draw(self, op: bytes, target: ndarray, *inputs: ndarray) -> ndarray:
        if trace := current():
            trace.refuse_draws()
        with self._lock:
            stream, self._stream = self._stream, (self._stream + 1 + 2**63) % 2**64 - 2**63
        dtype = None if inputs else CODES[target.dtype]
        run_into(op, inputs, (target,), Arguments(key=self._key, stream=stream, shape=target.shape, dtype=dtype))
        return target

    def _exponentials(self, target: ndarray) -> ndarray:
        draws: Any = self._draw(b"draw_uniform", target)
        np.negative(np.log1p(np.negative(draws, out=draws), out=draws), out=draws)
        return target

    def random(self, size: _Size = None, dtype: DTypeLike = np.float64, out: Any = None) -> Any:
        """Even draws from 0 to below 1."""
        return _result(self._draw(b"draw_uniform", _target(size, dtype, out)), size, out)

    def standard_normal(self, size: _Size = None, dtype: DTypeLike = np.float64, out: Any = None) -> Any:
        """Normal draws of mean 0 and deviation 1."""
        return _result(self._draw(b"draw_normal", _target(size, dtype, out)), size, out)

    def standard_exponential(
        self, size: _Size = None, dtype: DTypeLike = np.float64, method: str = "zig", out: Any = None
    ) -> Any:
        """Exponential draws of mean 1. The method makes no difference."""
        return _result(self._exponentials(_target(size, dtype, out)), size, out)

    def uniform(self, low: ArrayLike = 0.0, high: ArrayLike = 1.0, size: _Size = None) -> Any:
        """Even draws from `low` to `high`."""
        start = _real(low)
        width = as_array(_real(high) - start)
        if not ops.reduce_all(ops.isfinite(width)):
            raise OverflowError("high - low is not finite")
        _check_not_negative(width, "high - low")
        return _result(_affine(self._draw(b"draw_uniform", _room(size, width)), width, start), size)

    def normal(self, loc: ArrayLike = 0.0, scale: ArrayLike = 1.0, size: _Size = None) -> Any:
        """Normal draws of mean `loc` and deviation `scale`."""
        return _result(self._normals(_real(loc), _real(scale), size, "scale"), size)

    def lognormal(self, mean: ArrayLike = 0.0, sigma: ArrayLike = 1.0, size: _Size = None) -> Any:
        """Draws whose logarithms are normal."""
        draws = self._normals(_real(mean), _real(sigma), size, "sigma")
        return _result(ops.exp(draws, out=draws), size)

    def _normals(self, mean: ndarray, deviation: ndarray, size: _Size, name: str) -> ndarray:
        _check_not_negative(deviation, name)
        return _affine(self._draw(b"draw_normal", _room(size, mean, deviation)), deviation, mean)

    def exponential(self, scale: ArrayLike = 1.0, size: _Size = None) -> Any:
        """Exponential draws of mean `scale`."""
        mean = _real(scale)
        _check_not_negative(mean, "scale")
        draws = self._exponentials(_room(size, mean))
        return _result(ops.multiply(draws, mean, out=draws), size)

    def integers(
        self,
        low: ArrayLike,
        high: ArrayLike | None = None,
        size: _Size = None,
        dtype: DTypeLike = np.int64,
        endpoint: bool = False,
    ) -> Any:
        """Even draws from `low` to below `high`, or up to it with `endpoint`. One bound alone is `high`, from 0."""
        kind = np.dtype(dtype)
        if kind.kind not in "biu":
            raise TypeError(f"the dtype is {kind}; it must be an integer type or bool")
        low, high = (0, low) if high is None else (low, high)
        shape = _shape(size, np.shape(low), np.shape(high))
        if 0 in shape:
            return allocate(shape, kind)
        first, last = _bound("low", low, 0, kind), _bound("high", high, 0 if endpoint else 1, kind)
        if ops.reduce_any(ops.greater(first, last)):
            raise ValueError("low > high" if endpoint else "low >= high")
        # Unsigned arithmetic wraps to the right bits for every dtype.
        bits = np.dtype(f"u{kind.itemsize}")
        first, last = first.view(bits), last.view(bits)
        draws = self._draw(b"draw_integers", allocate(shape, bits), ops.subtract(last, first))
        draws = ops.add(draws, first, out=draws).view(kind)
        return deliver(draws) if size is None else draws

    def _order(self, length: int) -> ndarray:
        keys = self._draw(b"draw_integers", allocate((length,), np.uint64), as_array(np.uint64(2**64 - 1)))
        return ops.argsort(keys)

    def permutation(self, x: Any, axis: int = 0) -> Any:
        """A shuffled copy of an array; or of `arange(x)`, for an integer."""
        if isinstance(x, int | np.integer):
            return self._order(max(int(x), 0))
        array = _population(x)
        axis = normalize_axis_index(axis, array.ndim)
        return _pick(array, self._order(array.shape[axis]), axis)

    def shuffle(self, x: Any, axis: int = 0) -> None:
        """Shuffles an array along an axis, or a mutable sequence, in place."""
        if isinstance(x, ndarray | np.ndarray):
            x[...] = self.permutation(x, axis)
        elif axis != 0:
            raise NotImplementedError("only an array can be shuffled along another axis than 0")
        else:
            for place, item in enumerate([x[source] for source in self._order(len(x)).tolist()]):
                x[place] = item

    def choice(
        self,
        a: Any,
        size: _Size = None,
        replace: bool = True,
        p: ArrayLike | None = None,
        axis: int = 0,
        shuffle: bool = True,
    ) -> Any:
        """Picks along an axis of `a`, or from `arange(a)`, with the chances `p`. The picks are always shuffled."""
        array, shape = _population(a), _shape(size)
        if array.ndim == 0 and array.dtype.kind not in "iu":
            raise ValueError("a must be a sequence or an integer")
        axis = normalize_axis_index(axis, array.ndim) if array.ndim else 0
        length, count = array.shape[axis] if array.ndim else int(array), math.prod(shape)
        if count and length <= 0:
            raise ValueError("a must be positive, or not empty, unless no samples are taken")
        chances = None if p is None else _chances(p, length)
        if not count:
            picks = allocate(shape, np.int64)
        elif replace:
            picks = self.integers(length, size=shape) if chances is None else self._weighted(chances, shape)
        elif count > length:
            raise ValueError(f"cannot take {count} samples from {length} without replacement")
        else:
            picks = self._distinct(length, count) if chances is None else self._race(chances, count)
        picks = picks.reshape(shape)
        if array.ndim == 0:
            return _result(picks, size)
        return _pick(array, picks.item() if size is None else picks, axis)

    def _weighted(self, chances: ndarray, shape: _Shape) -> ndarray:
        totals = chances.cumsum()
        return ops.searchsorted(totals / totals[-1], self.random(shape), right=True)

    def _distinct(self, length: int, count: int) -> Any:
        """Where few are wanted, they are the first distinct ones of some draws, so a vast range costs nothing."""
        if count > length // 8:
            return self._order(length)[:count].copy()
        picks = allocate((0,), np.int64)
        while len(picks) < count:
            picks = ops.unique(ops.concat([picks, self.integers(length, size=count + count // 8)], axis=0))[0]
        return picks[:count]

    def _race(self, chances: ndarray, count: int) -> Any:
        """The first arrivals of exponential times, at these rates, are in the order of successive picks."""
        if (possible := ops.count_nonzero(chances).item()) < count:
            raise ValueError(f"p has {possible} entries that are not zero, and {count} samples are wanted")
        return ops.argsort(ops.log(self.standard_exponential(len(chances))) - ops.log(chances))[:count].copy()


def _shape(size: _Size, *parameters: _Shape) -> _Shape:
    if size is None:
        return np.broadcast_shapes(*parameters)
    shape = tuple(map(operator.index, size if np.iterable(size) else (size,)))
    if np.broadcast_shapes(shape, *parameters) != shape:
        raise ValueError(f"the parameters' shapes {parameters} do not broadcast to the size {shape}")
    return shape


def _room(size: _Size, *parameters: ndarray) -> ndarray:
    return allocate(_shape(size, *(each.shape for each in parameters)), _FLOAT64)


def _target(size: _Size, dtype: DTypeLike, out: Any) -> ndarray:
    if (dtype := np.dtype(dtype)) not in (FLOAT32, _FLOAT64):
        raise TypeError(f"the dtype is {dtype}; it must be float32 or float64")
    if out is None:
        return allocate(_shape(size), dtype)
    if (target := as_target(out)).dtype != dtype:
        raise TypeError(f"out has dtype {target.dtype}; it must be {dtype}")
    if size is not None and _shape(size) != target.shape:
        raise ValueError(f"out has shape {target.shape}; it must be the size, {size}")
    return target


def _result(draws: ndarray, size: _Size, out: Any = None) -> Any:
    return out if out is not None else draws.item() if size is None and draws.ndim == 0 else draws


def _real(parameter: ArrayLike) -> ndarray:
    return convert(as_array(parameter), _FLOAT64)


def _check_not_negative(parameter: ndarray, name: str) -> None:
    if ops.reduce_any(ops.less(parameter, 0.0)):
        raise ValueError(f"{name} < 0")


def _affine(draws: ndarray, slope: ndarray, intercept: ndarray) -> ndarray:
    return ops.add(ops.multiply(draws, slope, out=draws), intercept, out=draws)


def _bound(name: str, given: Any, less: int, dtype: DType) -> ndarray:
    """`given - less`, which must fit in the dtype although `given` need not."""
    least, most = (0, 1) if dtype == BOOL else (np.iinfo(dtype).min, np.iinfo(dtype).max)
    bounds = None if isinstance(given, int) else as_array(given)
    extremes = [given] if bounds is None else [bounds.min(), bounds.max()]
    if outside := [each for each in map(int, extremes) if not least <= each - less <= most]:
        raise ValueError(f"{name} is {outside[0]}, which leaves no range within {dtype}")
    if bounds is None:
        return as_array(np.array(given - less, dtype))
    wide = convert(bounds, np.uint64 if dtype.kind == "u" else np.int64)
    return assign(allocate(bounds.shape, dtype), ops.subtract(wide, np.array(less, wide.dtype)))


def _population(items: Any) -> Any:
    """Items that ndops cannot hold, such as strings, stay in a NumPy array."""
    array = items if isinstance(items, ndarray) else np.asarray(items)
    return as_array(array) if array.dtype in CODES else array


def _pick(array: Any, positions: Any, axis: int) -> Any:
    positions = positions if isinstance(array, ndarray) or isinstance(positions, int) else np.asarray(positions)
    picked = array[(*[slice(None)] * axis, positions)]
    return picked.copy() if isinstance(positions, int) and array.ndim > 1 else picked


def _chances(p: ArrayLike, length: int) -> ndarray:
    given = as_array(p)
    if given.shape != (length,):
        raise ValueError(f"p has shape {given.shape}; it must be ({length},), with an entry for each item")
    chances = convert(given, _FLOAT64)
    _check_not_negative(chances, "p")
    tolerance = math.sqrt(np.finfo(given.dtype if given.dtype.kind == "f" else _FLOAT64).eps)
    if not abs((total := chances.sum()) - 1) <= tolerance:
        raise ValueError(f"p sums to {total}; it must sum to 1")
    return chances
