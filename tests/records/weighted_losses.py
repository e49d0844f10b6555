"""The losses that share weights and reductions, each with its gradient."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from .dtypes import FLOAT32, INT32
from .losses import CHANCE, WEIGHT, cross_entropy
from .model import BadCall, ones, op
from .real import Real, real, summed_to
from .values import ANYWHERE, POSITIVE, Domain, draw

NONE, SUM, WEIGHTED_MEAN, MEAN_OF_WEIGHTED = REDUCTIONS = range(4)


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


# Each loss gives three pairs of values and the size of their terms: the losses, and their slopes by both operands.


def of_error(losses, slopes, size):
    return (losses, size * (1 + size)), (slopes, size), (-slopes, size)


def absolute(x, y):
    return of_error(abs(x - y), np.sign(x - y), 0 * x)


def squared(x, y):
    return of_error((x - y) ** 2, 2 * (x - y), 0 * x)


def huber(x, y, delta):
    error = abs(x - y)
    losses = np.where(error <= delta, error**2 / 2, delta * (error - delta / 2))
    return of_error(losses, np.clip(x - y, -delta, delta), 0 * x)


def hinge(x, y):
    sign = 2 * y - 1
    losses, size = np.maximum(1 - sign * x, 0), 1 + abs(x)
    return (losses, size), (-sign * np.sign(losses), size), (-2 * x * np.sign(losses), size)


def log(x, y, epsilon):
    yes, no = x + epsilon, 1 - x + epsilon
    size = 1 / yes + 1 / no
    return (-y * np.log(yes) - (1 - y) * np.log(no), size), ((1 - y) / no - y / yes, size), (np.log(no / yes), size)


def poisson(x, y, full):
    has_factorial = (y != 0) & bool(full)
    stirling = np.where(has_factorial, y * np.log(y) - y + np.log(2 * np.pi * y) / 2, 0)
    slope, size = np.where(has_factorial, np.log(y) + 0.5 / y, 0), np.exp(x) + (1 + abs(x)) * (1 + abs(y))
    return (np.exp(x) - y * x + stirling, size), (np.exp(x) - y, size), (slope - x, size)


def sigmoid(x, y, smoothing):
    y = y * (1 - smoothing) + smoothing / 2
    losses = y * np.logaddexp(0, -x) + (1 - y) * np.logaddexp(0, x)
    return (losses, 1 + abs(x)), (np.exp(-np.logaddexp(0, -x)) - y, 1), (-x * (1 - smoothing), 0)


def cosine(x, y, axis):
    return (1 - (x * y).sum(axis, keepdims=True), 1 + abs(x * y).sum(axis, keepdims=True)), (-y, 0), (-x, 0)


def pairwise(x, y):
    """Over every pair, as the definition has it."""
    count, kept = int(np.prod(x.shape[1:])), x.shape[:1] + (1,) * (x.ndim - 1)
    errors = (x - y).reshape(len(x), count)
    gaps, pairs = errors[:, :, None] - errors[:, None, :], max(count * (count - 1) / 2, 1)
    size = (abs(x) + abs(y)).max(tuple(range(1, x.ndim)), keepdims=True, initial=0)
    slopes = (4 * gaps.sum(2) / pairs).reshape(x.shape)
    return (((gaps**2).sum((1, 2)) / pairs).reshape(kept), size**2), (slopes, size), (-slopes, size)


def softmax(x, y, smoothing):
    losses, by_logits, (slopes, size) = cross_entropy(x, y * (1 - smoothing) + smoothing / max(x.shape[:2][-1], 1), -1)
    return tuple(each[..., 0] for each in losses), by_logits, (slopes * (1 - smoothing), size)


@dataclass(frozen=True)
class WeightedLoss(Real):
    name: str
    terms: Callable
    # The values of the loss's own argument. An integer follows the reduction; a float has a list to itself.
    settings: Sequence[Sequence[float]] = ((),)
    predictions: Domain = ANYWHERE
    labels: Domain = ANYWHERE
    least_rank: int = 0
    # The predictions are logits, of any size.
    takes_logits: bool = False

    def call(self, reduction, setting):
        floats = [value for value in setting if isinstance(value, float)]
        return op(self.name, t=floats, i=[reduction, *setting[len(floats) :]])

    def formula(self, x, weights, y, reduction, setting):
        pair = [reduced(each, weights, reduction) for each in np.broadcast_arrays(*self.terms(x, y, *setting)[0])]
        return [tuple(each[:, None] if each.ndim == 1 and self.terms is softmax else each for each in pair)]

    def case(self, data, reduction, setting):
        return real(self.call(reduction, setting), data, lambda *arrays: self.formula(*arrays, reduction, setting), 16)

    def data(self, rng, dtype, shape, setting, spread):
        """`spread` makes the shape of the weights from that of the losses."""
        with np.errstate(all="ignore"):
            weights = spread(self.terms(np.ones(shape), np.ones(shape), *setting)[0][0].shape)
        domains = (shape, self.predictions), (weights, WEIGHT), (shape, self.labels)
        return [draw(rng, own, dtype, domain) for own, domain in domains]

    def cases(self, rng, dtype, shape):
        shape, first, last = shape or (1,) * self.least_rank, self.settings[0], self.settings[-1]
        for reduction, setting, spread in (
            (NONE, first, by_loss),
            (MEAN_OF_WEIGHTED, first, one),
            (WEIGHTED_MEAN, last, by_loss),
        ):
            yield self.case(self.data(rng, dtype, shape, setting, spread), reduction, setting)

    def samples(self, rng, dtype):
        for reduction in REDUCTIONS:
            for shape, spread, setting in (((3, 4, 5), by_example, 0), ((6, 5), one, 0), ((6, 5), by_loss, -1)):
                data = self.data(rng, dtype, shape, self.settings[setting], spread)
                yield self.case(data, reduction, self.settings[setting])
            yield self.case([data[0], np.zeros_like(data[1]), data[2]], reduction, self.settings[-1])

    def edge_cases(self, rng, dtype):
        """The whole numbers are not chances."""
        return [case for case in super().edge_cases(rng, dtype) if self.predictions != CHANCE or case.data[0].any()]

    def mixed_cases(self, rng):
        x, weights, _ = self.data(rng, FLOAT32, (6, 5), self.settings[0], by_loss)
        yield self.case([x, weights, np.eye(6, 5, dtype=INT32)], SUM, self.settings[0])

    def hard_cases(self, rng):
        """Logits whose exponentials overflow and vanish, and classes that are masked out."""
        setting = self.settings[0]
        x, weights, y = self.data(rng, FLOAT32, (70, 130), setting, by_example)
        yield self.case([x * 1e4 if self.takes_logits else x, weights, y], MEAN_OF_WEIGHTED, setting)
        if self.terms is softmax:
            x[:, 3], y[:, 3] = -np.inf, 0
            yield self.case([x, weights + 1, y], SUM, setting)

    def bad_calls(self):
        x, setting = ones(3, 5), self.settings[0]
        call, z = self.call(SUM, setting), [each.low for each in self.case([x, ones(), x], SUM, setting).expected]
        yield BadCall("no such reduction", self.call(7, setting), [x, ones(), x], z, [7])
        yield BadCall("the weights do not broadcast", call, [x, ones(7), x], z, [7])
        yield BadCall("the labels' shape differs", call, [x, ones(), ones(3, 7)], z, [7])


def by_loss(shape):
    return shape


def one(_):
    return ()


def by_example(shape):
    return shape[:1] + (1,) * (len(shape) - 1)


class WeightedLossGradient(WeightedLoss):
    def formula(self, x, weights, y, reduction, setting):
        (losses, scale), *slopes = self.terms(x, y, *setting)
        factor = np.asarray(weights * share(weights, losses.shape, reduction))
        factor = factor[..., None] if self.terms is softmax else factor
        by_x, by_y = ((values * factor, size * factor) for values, size in slopes)
        return [by_x, weights_gradient(losses, abs(losses) + scale, weights, reduction), by_y]


SMOOTHINGS = ([0.0], [0.25])
LOSSES = [
    WeightedLoss("absolute_difference_loss", absolute),
    WeightedLoss("mean_sqerr_loss", squared),
    WeightedLoss("huber_loss", huber, ([1.0], [2.5])),
    WeightedLoss("hinge_loss", hinge, labels=CHANCE),
    WeightedLoss("log_loss", log, ([2**-10], [0.25]), CHANCE, CHANCE),
    WeightedLoss("log_poisson_loss", poisson, ([0], [1]), labels=POSITIVE),
    WeightedLoss("sigm_cross_entropy_loss", sigmoid, SMOOTHINGS, labels=CHANCE, takes_logits=True),
    WeightedLoss("cosine_distance_loss", cosine, ([-1], [0]), least_rank=1),
    WeightedLoss("mean_pairwssqerr_loss", pairwise, least_rank=1),
    WeightedLoss("softmax_cross_entropy_loss", softmax, SMOOTHINGS, labels=CHANCE, least_rank=1, takes_logits=True),
]
RECORDS = [*LOSSES, *(WeightedLossGradient(**vars(replace(loss, name=f"{loss.name}_grad"))) for loss in LOSSES)]
