"""Einstein summation, as matrix products of two operands at a time."""

import itertools
import math
import operator
import re
import string
from collections import Counter
from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.lib.stride_tricks import as_strided
from numpy.typing import DTypeLike

from .._array import adopt, as_array, ndarray
from .._calls import convert, deliver
from .._dispatch import native
from .._dtypes import held

__all__ = ["einsum"]

# A list's integers stand for these, which are in the order of an implicit output.
_LETTERS = string.ascii_uppercase + string.ascii_lowercase
_SUBSCRIPTS = re.compile(r"([A-Za-z]*)(\.\.\.)?([A-Za-z]*)")

# A letter; or for an axis of the ellipsis, its place from that's end, as a negative number.
Label = str | int
Lengths = dict[Label, int]


class Term(NamedTuple):
    """An array with a different label for each axis."""

    array: ndarray
    labels: list[Label]

    def arranged(self, labels: Sequence[Label]) -> ndarray:
        return self.array.transpose([self.labels.index(label) for label in labels])

    def grouped(self, lengths: Lengths, *groups: list[Label]) -> ndarray:
        """With an axis for each group of labels."""
        shape = [math.prod(lengths[label] for label in group) for group in groups]
        return self.arranged([*itertools.chain(*groups)]).reshape(shape)


def _spelled(sublist: Any) -> str:
    def letter(entry: Any) -> str:
        if not 0 <= operator.index(entry) < len(_LETTERS):
            raise ValueError(f"subscript {entry} is not within the valid range [0, {len(_LETTERS)})")
        return _LETTERS[entry]

    return "".join("..." if entry is ... else letter(entry) for entry in sublist)


def _read(arguments: tuple[Any, ...]) -> tuple[Sequence[Any], list[str], str | None]:
    """The operands, the subscripts of each, and the output's if they are given."""
    if len(arguments) < 2:
        raise ValueError("einsum needs at least one operand, and its subscripts")
    if not isinstance(arguments[0], str):
        output = _spelled(arguments[-1]) if len(arguments) % 2 else None
        return arguments[:-1:2], [_spelled(each) for each in arguments[1::2]], output
    inputs, arrow, output = arguments[0].replace(" ", "").partition("->")
    operands, subscripts = arguments[1:], inputs.split(",")
    if len(operands) != len(subscripts):
        raise ValueError(f"{arguments[0]!r} has subscripts for {len(subscripts)} operands; {len(operands)} are given")
    return operands, subscripts, output if arrow else None


def _labels(subscripts: str, rank: int) -> list[Label]:
    """One for each axis of an array of this rank."""
    if not (match := _SUBSCRIPTS.fullmatch(subscripts)):
        raise ValueError(f"invalid subscripts {subscripts!r}; they must be letters, and at most one ellipsis")
    before, ellipsis, after = match.groups()
    spare = rank - len(before) - len(after)
    if spare < 0 or (spare and not ellipsis):
        raise ValueError(f"the subscripts {subscripts!r} do not fit an array with {rank} axes")
    return [*before, *range(-spare, 0), *after]


def _output_labels(subscripts: str | None, inputs: list[list[Label]]) -> list[Label]:
    counts = Counter(itertools.chain(*inputs))
    if subscripts is None:
        once = sorted(label for label, count in counts.items() if isinstance(label, str) and count == 1)
        subscripts = "..." + "".join(once)
    labels = _labels(subscripts, sum(map(str.isalpha, subscripts)) + sum(isinstance(label, int) for label in counts))
    if len(set(labels)) < len(labels) or not set(labels) <= set(counts):
        raise ValueError(f"the output's subscripts {subscripts!r} must each appear once there, and in an input")
    return labels


def _lengths(arrays: list[ndarray], inputs: list[list[Label]]) -> Lengths:
    """A length of 1 broadcasts between operands, but not within one."""
    lengths: Lengths = {}
    for number, (array, labels) in enumerate(zip(arrays, inputs, strict=True)):
        for label, length in zip(labels, array.shape, strict=True):
            if length != array.shape[labels.index(label)]:
                raise ValueError(f"operand {number} has shape {array.shape}; its axes {label!r} must be equally long")
            if lengths.get(label, 1) == 1:
                lengths[label] = length
            elif length not in (1, lengths[label]):
                shapes = " ".join(str(each.shape) for each in arrays)
                raise ValueError(f"operands could not be broadcast together with shapes {shapes}")
    return lengths


def _term(array: ndarray, labels: list[Label], lengths: Lengths) -> Term:
    """A view along the diagonal of each repeated label, without the axes that broadcast."""
    strides: dict[Label, int] = {}
    for label, length, stride in zip(labels, array.shape, array.strides, strict=True):
        if length == lengths[label]:
            strides[label] = strides.get(label, 0) + stride
    if len(strides) < array.ndim:
        array = adopt(as_strided(array._view, [lengths[label] for label in strides], [*strides.values()]))
    return Term(array, [*strides])


def _summed(term: Term, needed: Collection[Label]) -> Term:
    axes = tuple(axis for axis, label in enumerate(term.labels) if label not in needed)
    if not axes:
        return term
    total = as_array(term.array.sum(axes, term.array.dtype))
    return Term(total, [label for label in term.labels if label in needed])


def _product(x: Term, y: Term, needed: set[Label], lengths: Lengths) -> Term:
    x, y = _summed(x, {*needed, *y.labels}), _summed(y, {*needed, *x.labels})
    batch = [label for label in x.labels if label in y.labels and label in needed]
    inner = [label for label in x.labels if label not in needed]
    rows = [label for label in x.labels if label not in y.labels]
    columns = [label for label in y.labels if label not in x.labels]
    if batch and not rows and not columns:
        # A batch of dot products makes poor matrices.
        return _summed(Term(x.array * y.arranged(x.labels), x.labels), needed)
    left, right = x.grouped(lengths, batch, rows, inner), y.grouped(lengths, batch, inner, columns)
    labels = batch + rows + columns
    return Term((left @ right if inner else left * right).reshape([lengths[label] for label in labels]), labels)


def _contract_pair(terms: list[Term], output: list[Label], lengths: Lengths) -> list[Term]:
    """Replaces the two terms whose product frees the most memory."""

    def others(pair: tuple[int, int]) -> list[Term]:
        return [term for place, term in enumerate(terms) if place not in pair]

    def needed(pair: tuple[int, int]) -> set[Label]:
        return set(output).union(*(term.labels for term in others(pair)))

    def growth(pair: tuple[int, int]) -> int:
        x, y = terms[pair[0]], terms[pair[1]]
        size = math.prod(lengths[label] for label in needed(pair) & {*x.labels, *y.labels})
        return size - x.array.size - y.array.size

    best = min(itertools.combinations(range(len(terms)), 2), key=growth)
    return [*others(best), _product(terms[best[0]], terms[best[1]], needed(best), lengths)]


@native
def einsum(
    *operands: Any,
    out: Any = None,
    dtype: DTypeLike | None = None,
    order: Any = "K",
    casting: Any = "safe",
    optimize: Any = False,
) -> Any:
    """It chooses the order of the products itself, whatever `optimize` says."""
    given, subscripts, output_subscripts = _read(operands)
    arrays = [as_array(each) for each in given]
    inputs = [_labels(each, array.ndim) for each, array in zip(subscripts, arrays, strict=True)]
    output, lengths = _output_labels(output_subscripts, inputs), _lengths(arrays, inputs)
    dtypes = [each.dtype for each in arrays] + ([] if out is None else [as_array(out).dtype])
    common = np.result_type(*dtypes) if dtype is None else held(dtype)
    for number, array in enumerate(arrays):
        if not np.can_cast(array.dtype, common, casting):
            raise TypeError(f"operand {number} cannot be cast from {array.dtype} to {common} by the rule {casting!r}")
    terms = [_term(array, labels, lengths) for array, labels in zip(arrays, inputs, strict=True)]
    terms = [Term(convert(array, common), labels) for array, labels in terms]
    while len(terms) > 1:
        terms = _contract_pair(terms, output, lengths)
    result = _summed(terms[0], output).arranged(output)
    return deliver(result.astype(common, order, copy=False), out, casting)
