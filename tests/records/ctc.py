"""Connectionist temporal classification, by listing every alignment."""

import itertools
import math
from collections import defaultdict
from functools import cache

import numpy as np

from .dtypes import FLOAT32, FLOAT64, INT32, INT64, computed_in
from .expected import Expected, within
from .model import BadCall, Case, ones, op
from .real import Real
from .values import draw

ULPS = 32


@cache
def alignments(steps, classes, blank):
    """For each labelling, the paths through the classes that spell it."""
    found = defaultdict(list)
    for path in itertools.product(range(classes), repeat=steps):
        found[tuple(label for label, _ in itertools.groupby(path) if label != blank)].append(path)
    return {labels: np.array(paths, int) for labels, paths in found.items()}


def log_softmax(logits):
    shifted = logits.astype(np.longdouble) - logits.astype(np.longdouble).max(-1, keepdims=True)
    return shifted - np.log(np.exp(shifted).sum(-1, keepdims=True))


def path_logs(logs, paths):
    return logs[np.arange(len(logs)), paths].sum(1)


def loss_and_gradient(logits, labels, blank):
    logs = log_softmax(logits)
    paths = alignments(*logs.shape, blank).get(tuple(labels))
    if paths is None:
        return math.inf, 0
    each = path_logs(logs, paths)
    shares = np.exp(log_softmax(each))[:, None, None] * (paths[:, :, None] == np.arange(logs.shape[1]))
    return -np.logaddexp.reduce(each), np.exp(logs) - shares.sum(0)


def sizes(shape):
    """Few enough steps and classes that the alignments can be listed."""
    batch, steps, classes = (2, 4, 3, *shape)[-3:] if len(shape) != 2 else (shape[0], 4, shape[1])
    return min(batch, 5), min(steps, 5), min(max(classes, 2), 4)


def normalised(rng, dtype, shape):
    return log_softmax(rng.normal(0, 2, shape)).astype(float).astype(dtype)


def refusals(name, inputs, outputs, logits):
    """The logits' lengths are the last input."""

    def spoiled(why, offending, place, array, blank=0):
        changed = [array if at == place else each for at, each in enumerate(inputs)]
        return BadCall(why, op(name, i=[blank]), changed, outputs, [offending])

    last = len(inputs) - 1
    yield spoiled("no such blank", 7, None, None, blank=7)
    yield spoiled("the logits are a matrix", 7, logits, ones(2, 7))
    yield spoiled("too many lengths", 7, last, ones(7, dtype=INT32))
    for place, length in itertools.product(range(logits + 1, last + 1), (7, -7)):
        yield spoiled("a length is out of range", length, place, np.full(2, length, INT32))
    for label in (7, -7, 0) if logits else ():
        yield spoiled("no such label", label, 0, np.full((2, 2), label, INT32))


class Loss(Real):
    name = "ctc_loss"

    def expected(self, outcomes, logits, lengths):
        losses = np.array([loss for loss, _ in outcomes], np.longdouble)
        return within(losses, logits.dtype, ULPS, computed_in(logits.dtype), 1)

    def case(self, rng, logits, blank, label_lengths=(2, 1, 3), lengths=(9,), indices=INT32):
        batch, steps, classes = logits.shape
        labels = rng.choice(np.delete(np.arange(classes), blank), (batch, 3)).astype(indices)
        counts = [np.resize(label_lengths, batch), np.minimum(np.resize(lengths, batch), steps)]

        def reference(labels, logits):
            examples = zip(logits, labels.tolist(), *counts, strict=True)
            outcomes = [loss_and_gradient(x[:used], y[:count], blank % classes) for x, y, count, used in examples]
            return [self.expected(outcomes, logits, counts[1])]

        return Case(op(self.name, i=[blank]), [labels, logits], reference, [each.astype(indices) for each in counts])

    def cases(self, rng, dtype, shape):
        yield self.case(rng, draw(rng, sizes(shape), dtype), -1, (2, 0, 3, 1), (5, 3, 4, 0))

    def samples(self, rng, dtype):
        yield self.case(rng, normalised(rng, dtype, (3, 5, 4)), 0, indices=INT64)
        yield self.case(rng, normalised(rng, dtype, (3, 5, 4)), 3, (1, 2), (5, 3, 4))
        yield from self.cases(rng, dtype, (4, 5, 3))

    def edge_cases(self, rng, dtype):
        """Logits whose powers overflow and vanish."""
        yield self.case(rng, (rng.integers(-8, 8, (3, 5, 4)) * 1024.0).astype(dtype), 1)

    def hard_cases(self, rng):
        """With equal logits and no repeated label, the loss follows from the number of alignments."""
        batch, steps, classes, count = 6, 700, 30, 100
        labels, logits = (
            np.resize(np.arange(1, classes), (batch, count)),
            np.full((batch, steps, classes), 1e30, FLOAT32),
        )
        loss = steps * math.log(classes) - math.log(math.comb(steps + count, 2 * count))
        lengths = [np.full(batch, each) for each in (count, steps)]
        expected = within(np.full(batch, loss), FLOAT32, 2, FLOAT32)
        yield Case(op(self.name, i=[0]), [labels, logits], lambda *_: [expected], lengths)

    def bad_calls(self):
        inputs = [ones(2, 2, dtype=INT32), ones(2, 4, 3), ones(2, dtype=INT32), ones(2, dtype=INT32)]
        return refusals(self.name, inputs, [ones(2) if self.name == "ctc_loss" else ones(2, 4, 3)], 1)


class LossGradient(Loss):
    name = "ctc_loss_grad"

    def expected(self, outcomes, logits, lengths):
        gradients = np.zeros(logits.shape, np.longdouble)
        for whole, (_, gradient), length in zip(gradients, outcomes, lengths, strict=True):
            whole[:length] = gradient
        # The shares come from sums of logits, and take on their rounding.
        scale = abs(logits.astype(float)).max(initial=1) if logits.dtype == FLOAT64 else 1
        return within(gradients, logits.dtype, ULPS, computed_in(logits.dtype), scale)

    def hard_cases(self, rng):
        yield self.case(rng, (rng.normal(size=(3, 5, 4)) * 1e30).astype(FLOAT32), 0)


def ranked(logs, blank, width):
    """Every labelling and its log-probability, best first."""
    totals = {key: np.logaddexp.reduce(path_logs(logs, paths)) for key, paths in alignments(*logs.shape, blank).items()}
    return sorted(totals.items(), key=lambda pair: -pair[1])


def searched(logs, blank, width):
    """Graves's prefix search. A prefix has the chances of its alignments that end in a blank, and in a label."""
    beam = [((), (1, 0))]
    for frame in np.exp(logs):
        grown = defaultdict(lambda: [0, 0])
        for prefix, (on_blank, on_label) in beam:
            grown[prefix][0] += (on_blank + on_label) * frame[blank]
            for label in set(range(len(frame))) - {blank}:
                repeats = prefix[-1:] == (label,)
                grown[*prefix, label][1] += (on_blank + on_label * (not repeats)) * frame[label]
                grown[prefix][1] += on_label * repeats * frame[label]
        beam = sorted(grown.items(), key=lambda pair: -sum(pair[1]))[:width]
    return [(prefix, np.log(sum(chances))) for prefix, chances in beam]


class Beam(Real):
    name = "ctc_beam"

    def case(self, logits, lengths, blank=-1, width=400, count=3, *, normalise=False, search=ranked):
        batch, steps, classes = logits.shape
        lengths = np.minimum(np.resize(lengths, batch), steps).astype(INT32)

        def reference(logits):
            # The labels, and then how many there are. Labellings that tie may come in any order.
            low, high = np.zeros((2, batch, count, steps + 1), INT32)
            totals = np.full((batch, count), -math.inf, np.longdouble)
            for example, (x, length) in enumerate(zip(logits, lengths, strict=True)):
                found = search(
                    (log_softmax(x) if normalise else x.astype(np.longdouble))[:length], blank % classes, width
                )
                for rank, (_, total) in enumerate(found[:count]):
                    tied = [
                        [*key, *[0] * (steps - len(key)), len(key)] for key, log in found if abs(log - total) < 1e-9
                    ]
                    low[example, rank], high[example, rank], totals[example, rank] = (
                        np.min(tied, 0),
                        np.max(tied, 0),
                        total,
                    )
            logs = within(totals, logits.dtype, ULPS, computed_in(logits.dtype), 1)
            return [
                Expected(low[..., :-1].copy(), high[..., :-1].copy()),
                logs,
                Expected(low[..., -1].copy(), high[..., -1].copy()),
            ]

        return Case(op(self.name, i=[blank, width, count], b=[normalise]), [logits], reference, [lengths])

    def cases(self, rng, dtype, shape):
        yield self.case(draw(rng, sizes(shape), dtype), (4, 0, 3, 1), normalise=True)

    def samples(self, rng, dtype):
        yield self.case(normalised(rng, dtype, (2, 4, 3)), (4, 3), 0, count=1)
        yield from self.cases(rng, dtype, (4, 4, 3))

    def edge_cases(self, rng, dtype):
        yield self.case((rng.integers(-8, 8, (2, 4, 3)) * 1024.0).astype(dtype), (4,), 1, normalise=True)

    def hard_cases(self, rng):
        """Beams too narrow to hold every labelling."""
        for width in (1, 3, 12):
            yield self.case(normalised(rng, FLOAT32, (4, 30, 6)), (30, 17), 2, width, min(width, 4), search=searched)

    def bad_calls(self):
        inputs, outputs = (
            [ones(2, 4, 3), ones(2, dtype=INT32)],
            [ones(2, 1, 4, dtype=INT32), ones(2, 1), ones(2, 1, dtype=INT32)],
        )
        yield from refusals(self.name, inputs, outputs, 0)
        yield BadCall("more results than the beam holds", op(self.name, i=[0, 3, 7]), inputs, outputs, [7])
        yield BadCall("a beam too wide to store", op(self.name, i=[0, 7777777]), inputs, outputs, [7777777])
        narrow = [ones(2, 4, 778), ones(2, dtype=np.int8)]
        yield BadCall("labels that the lengths' dtype cannot hold", op(self.name), narrow, outputs, [777])


RECORDS = [Loss(), LossGradient(), Beam()]
