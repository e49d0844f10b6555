"""Arrays in nested tuples, lists and dicts."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from .._array import ndarray

# None for an array; (type, keys, trees) for a container; and (None, value, what else tells it apart) for the rest.
Tree = tuple[Any, Any, Any] | None

ARGUMENTS = (ndarray, np.ndarray, np.number, np.bool)


def flatten(value: Any, kinds: Any, arrays: list[Any]) -> Tree:
    """Appends to `arrays` whatever is of these kinds."""
    if isinstance(value, kinds):
        arrays.append(value)
        return None
    kind = type(value)
    if kind is tuple or kind is list or (isinstance(value, tuple) and hasattr(kind, "_make")):
        return kind, None, tuple([flatten(each, kinds, arrays) for each in value])
    if kind is dict:
        return kind, tuple(value), tuple([flatten(each, kinds, arrays) for each in value.values()])
    if kind is slice:
        return kind, None, tuple([flatten(each, kinds, arrays) for each in (value.start, value.stop, value.step)])
    # 1, 1.0 and True are equal as keys, and so are the two zeros.
    return None, value, (kind, isinstance(value, float) and math.copysign(1, value))


def rebuild(tree: Tree, arrays: Iterator[Any]) -> Any:
    if tree is None:
        return next(arrays)
    kind, keys, trees = tree
    if kind is None:
        return keys.copy("K") if isinstance(keys, np.ndarray) else keys
    parts = [rebuild(each, arrays) for each in trees]
    if kind is dict:
        return dict(zip(keys, parts, strict=True))
    return kind(parts) if kind in (tuple, list) else kind(*parts)


def names(tree: Tree, prefix: str) -> Iterator[str]:
    """The path to each array, such as "layers.0.bias"."""
    if tree is None:
        yield prefix
    elif tree[0] is not None:
        kind, keys, trees = tree
        for key, each in zip(keys or getattr(kind, "_fields", range(len(trees))), trees, strict=True):
            yield from names(each, f"{prefix}.{key}" if prefix else str(key))
