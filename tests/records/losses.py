"""Losses and penalties."""

import numpy as np

from .dtypes import FLOAT16, FLOAT32, INT32, computed_in, real_dtype, widen
from .expected import summation_ulps, within
from .model import BadCall, Case, Record, ones, op
from .real import Real, real, summed_to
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


NONE, SUM, WEIGHTED_MEAN, MEAN_OF_WEIGHTED = REDUCTIONS = range(4)
CHANCE, WEIGHT = Domain(0, 1), Domain(0, 2)


def share(weights, shape, reduction):
    """What the weighted losses are multiplied by."""
    spread = np.broadcast_to(weights, shape)
    divisor = {WEIGHTED_MEAN: spread.sum(), MEAN_OF_WEIGHTED: np.count_nonzero(spread)}.get(reduction, 1)
    return 1 / np.longdouble(divisor) if divisor else 0


def reduced(losses, weights, reduction):
    """The result of a loss op, from its losses."""
    if reduction == NONE:
        return losses * weights
    factor = share(weights, losses.shape, reduction)
    return (losses * weights).sum() * factor if factor else np.float64(0)


def weights_gradient(losses, scale, weights, reduction):
    means = [reduced(each, weights, reduction) if reduction == WEIGHTED_MEAN else 0 for each in (losses, scale)]
    factor = share(weights, losses.shape, reduction)
    if not factor or (reduction == WEIGHTED_MEAN and weights.size == 1):
        return np.zeros_like(weights)
    return summed_to(weights.shape, np.asarray((losses - means[0]) * factor), np.asarray((scale + means[1]) * factor))


def cross_entropy(logits, labels, smoothing):
    """The smoothed labels, the losses, and the size of their terms."""
    labels = labels * (1 - smoothing) + smoothing / max(logits.shape[:2][-1], 1)
    logarithm, size = log_chances(logits, -1)
    terms = np.where((labels == 0) & ~np.isnan(logarithm), 0, -labels * logarithm)
    return labels, terms.sum(-1), np.where(labels == 0, 0, labels * size).sum(-1)


class SoftmaxCrossEntropy(Real):
    name = "softmax_cross_entropy_loss"

    @staticmethod
    def formula(logits, weights, labels, reduction, smoothing):
        pair = [reduced(each, weights, reduction) for each in cross_entropy(logits, labels, smoothing)[1:]]
        return [tuple(each[:, None] if each.ndim == 1 else each for each in pair)]

    def case(self, data, reduction, smoothing=0):
        call = op(self.name, t=[smoothing], i=[reduction])
        return real(call, data, lambda *arrays: self.formula(*arrays, reduction, smoothing), 16)

    def data(self, rng, dtype, shape, weights):
        return [draw(rng, shape, dtype), draw(rng, weights, dtype, WEIGHT), draw(rng, shape, dtype, CHANCE)]

    def cases(self, rng, dtype, shape):
        shape = shape or (1,)
        yield self.case(self.data(rng, dtype, shape, shape[:-1]), NONE)
        yield self.case(self.data(rng, dtype, shape, ()), MEAN_OF_WEIGHTED)
        yield self.case(self.data(rng, dtype, shape, shape[:-1]), WEIGHTED_MEAN, 0.25)

    def samples(self, rng, dtype):
        for reduction in REDUCTIONS:
            for shape, weights in (((3, 4, 5), (3, 1)), ((3, 4, 5), (3, 4)), ((6, 5), ()), ((6, 5), (6,))):
                yield self.case(
                    self.data(rng, dtype, shape, weights), reduction, 0.25 * (len(shape) == len(weights) + 1)
                )
            logits, weights, labels = self.data(rng, dtype, (3, 4, 5), (1, 4))
            yield self.case([logits, np.zeros_like(weights), labels], reduction)

    def mixed_cases(self, rng):
        logits, weights, _ = self.data(rng, FLOAT32, (6, 5), (6,))
        yield self.case([logits, weights, np.eye(6, 5, dtype=INT32)], SUM)

    def hard_cases(self, rng):
        """Logits whose exponentials overflow and vanish, and classes that are masked out."""
        logits, weights, labels = self.data(rng, FLOAT32, (70, 130), (70,))
        yield self.case([logits * 1e4, weights, labels], MEAN_OF_WEIGHTED)
        logits[:, 3], labels[:, 3] = -np.inf, 0
        yield self.case([logits, weights + 1, labels], SUM)

    def bad_calls(self):
        x, z = ones(3, 5), [each.low for each in self.case([ones(3, 5), ones(3), ones(3, 5)], SUM).expected]
        yield BadCall("no such reduction", op(self.name, t=[0], i=[7]), [x, ones(3), x], z, [7])
        yield BadCall("the weights do not broadcast", op(self.name, t=[0], i=[1]), [x, ones(7), x], z, [7])
        yield BadCall("the labels' shape differs", op(self.name, t=[0], i=[1]), [x, ones(3), ones(3, 7)], z, [7])


class SoftmaxCrossEntropyGradient(SoftmaxCrossEntropy):
    name = "softmax_cross_entropy_loss_grad"

    @staticmethod
    def formula(logits, weights, labels, reduction, smoothing):
        labels, losses, scale = cross_entropy(logits, labels, smoothing)
        factor = np.asarray(weights * share(weights, losses.shape, reduction))[..., None]
        (p, p_scale), (logarithm, size) = chances(logits, -1), log_chances(logits, -1)
        total = labels.sum(-1, keepdims=True)
        return [
            ((p * total - labels) * factor, (p_scale * total + labels) * factor),
            weights_gradient(losses, scale, weights, reduction),
            (-logarithm * (1 - smoothing) * factor, size * factor),
        ]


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


RECORDS = [L2Loss(), SoftmaxCrossEntropy(), SoftmaxCrossEntropyGradient(), WeightedSigmoidCrossEntropy()]
