"""Losses and penalties."""

from dataclasses import dataclass

import numpy as np

from .dtypes import FLOAT16, FLOAT32, INT32, computed_in, real_dtype, widen
from .expected import summation_ulps, within
from .model import BadCall, Case, Record, ones, op
from .real import Real, real
from .softmax import chances, log_chances
from .values import Domain, draw, edge_rows


def l2_loss(x):
    def reference(x):
        dtype = real_dtype(x.dtype)
        precision = computed_in(dtype)
        return [within((widen(x, precision) ** 2).sum() / 2, dtype, summation_ulps(x.size), precision)]

    return Case(op("l2_loss"), [x], reference)


class L2Loss(Record):
    name = "l2_loss"
    custom = ("l2_loss",)

    def cases(self, rng, dtype, shape):
        yield l2_loss(draw(rng, shape, dtype))

    def edge_cases(self, rng, dtype):
        return map(l2_loss, edge_rows(rng, dtype, extremes=False)[::5])

    def hard_cases(self, rng):
        """The sum is too large for float16, but its half is not."""
        yield l2_loss(ones(100_000, dtype=FLOAT16))

    def bad_calls(self):
        yield BadCall("integer output", op("l2_loss"), [ones(3)], [ones(dtype=INT32)], ["int32"])
        yield BadCall("the output is not a scalar", op("l2_loss"), [ones(7)], [ones(7)], [7])


CHANCE, WEIGHT = Domain(0, 1), Domain(0, 2)


def cross_entropy(logits, labels, axis):
    """The losses, with the axis kept, and their slopes by both operands; each with the size of its terms."""
    (p, p_scale), (logarithm, size) = chances(logits, axis), log_chances(logits, axis)
    terms = np.where((labels == 0) & ~np.isnan(logarithm), 0, -labels * logarithm)
    losses, scale, total = (
        each.sum(axis, keepdims=True) for each in (terms, np.where(labels == 0, 0, labels * size), labels)
    )
    return (losses, scale), (p * total - labels, p_scale * total + labels), (-logarithm, size)


@dataclass(frozen=True)
class CrossEntropy(Real):
    name: str

    def pick(self, pairs, axis):
        return pairs[1:] if self.name.endswith("_grad") else [tuple(each.squeeze(axis) for each in pairs[0])]

    def case(self, rng, logits, axis=-1):
        call, data = (
            op(self.name, i=[] if axis == -1 else [axis]),
            [logits, draw(rng, logits.shape, logits.dtype, CHANCE)],
        )
        return real(call, data, lambda *arrays: self.pick(cross_entropy(*arrays, axis), axis), 16)

    def cases(self, rng, dtype, shape):
        return [self.case(rng, draw(rng, shape or (1,), dtype), axis) for axis in (-1, 0)]

    def hard_cases(self, rng):
        for shape in ((19, 31), (19, 32), (67, 10), (3, 1025), (3, 9001), (300, 200)):
            yield from self.cases(rng, FLOAT32, shape)
        yield self.case(rng, draw(rng, (19, 131), FLOAT32) * 1e4)

    def bad_calls(self):
        x = ones(3, 5)
        z = [x, x] if self.name.endswith("_grad") else [ones(3)]
        yield BadCall("axis out of range", op(self.name, i=[7]), [x, x], z, [7])
        yield BadCall("the labels' shape differs", op(self.name), [x, ones(3, 7)], z, [7])


class SparseCrossEntropy(CrossEntropy):
    def case(self, rng, logits):
        def reference(labels, logits):
            precision = computed_in(logits.dtype)
            marks = labels[..., None] == np.arange(logits.shape[-1])
            values, scale = self.pick(cross_entropy(widen(logits, precision), marks * 1.0, -1), -1)[0]
            return [within(values, logits.dtype, 16, precision, scale)]

        labels = np.asarray(rng.integers(0, logits.shape[-1], logits.shape[:-1], INT32))
        return Case(op(self.name), [labels, logits], reference)

    def cases(self, rng, dtype, shape):
        yield self.case(rng, draw(rng, (*shape[:-1], max((*shape[-1:], 1))), dtype))

    def edge_cases(self, rng, dtype):
        yield self.case(rng, edge_rows(rng, dtype, extremes=False))

    def bad_calls(self):
        x = ones(3, 5)
        z = [x] if self.name.endswith("_grad") else [ones(3)]
        for label in (7, -7):
            yield BadCall("no such class", op(self.name), [np.array([0, label, 1]), x], z, [label])
        yield BadCall("the labels' shape differs", op(self.name), [ones(7, dtype=INT32), x], z, [7])


class WeightedSigmoidCrossEntropy(Real):
    name = "weighted_cross_entropy_with_logits"

    def case(self, rng, logits, weights_shape):
        def formula(targets, logits, weights):
            terms = (1 - targets) * np.logaddexp(0, logits), weights * targets * np.logaddexp(0, -logits)
            return [(sum(terms), sum(map(abs, terms)))]

        data = [draw(rng, logits.shape, logits.dtype, CHANCE), logits, draw(rng, weights_shape, logits.dtype, WEIGHT)]
        return real(op(self.name), data, formula, 6)

    def cases(self, rng, dtype, shape):
        return [self.case(rng, draw(rng, shape, dtype), weights) for weights in (shape[-1:], ())]

    def hard_cases(self, rng):
        yield self.case(rng, draw(rng, (9, 9), FLOAT32) * 1e4, ())

    def bad_calls(self):
        x = ones(3, 5)
        yield BadCall("the weights' shape differs", op(self.name), [x, x, ones(7)], [x], [7])
        yield BadCall("the logits' shape differs", op(self.name), [x, ones(3, 7), ones(5)], [x], [7])


RECORDS = [
    L2Loss(),
    WeightedSigmoidCrossEntropy(),
    *(CrossEntropy(f"softmax_cross_entropy_loss_with_logits{end}") for end in ("", "_grad")),
    *(SparseCrossEntropy(f"sparse_softmax_cross_entropy_loss_with_logits{end}") for end in ("", "_grad")),
]
