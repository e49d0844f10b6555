"""skipgram and cbow. Every input is a parameter, since the indices come first and sweeps may not rearrange them."""

from dataclasses import dataclass, field, replace

import ml_dtypes
import numpy as np

from .dtypes import FLOAT32, FLOATS, INT8, INT32, INT64, computed_in, convert
from .expected import exactly, within
from .family import Member
from .model import BadCall, Case, op

WORDS = 7
NO_INTEGERS = np.zeros(0, INT32)


@dataclass(frozen=True)
class Round:
    """The operands of cbow, in its order."""

    target: np.ndarray
    positive: np.ndarray
    context: np.ndarray
    indices: np.ndarray
    codes: np.ndarray
    syn0: np.ndarray
    syn1: np.ndarray
    syn1_neg: np.ndarray
    sigmoid: np.ndarray
    unigrams: np.ndarray
    rate: np.ndarray
    seed: np.ndarray
    labels: np.ndarray
    locked: np.ndarray
    inference: np.ndarray = field(default_factory=lambda: np.zeros(0, FLOAT32))

    def operands(self, name):
        left_out = ("context", "labels", "locked") if name == "skipgram" else ()
        return [array for key, array in vars(self).items() if key not in left_out]


def negative_samples(r, seed, is_lone):
    while True:
        seed = (seed * 25214903917 + 11) % 2**64
        number = seed - 2**64 if is_lone and seed >= 2**63 else seed
        row = int(r.unigrams[abs(number >> 16) % r.unigrams.size])
        yield row if 0 <= row < WORDS else seed % (WORDS - 1) + 1


def train(name, r, negatives, trains_words):
    """Updates the round's tables, which round as they are stored."""

    def add(row, change):
        row[...] = convert(row.astype(float) + change, row.dtype)

    count, is_inference = r.target.size, r.inference.size > 0
    for example in range(count):
        own = {
            key: getattr(r, key).reshape(count, -1)[example]
            for key in "target positive context indices codes rate seed labels locked".split()
        }
        words = own["target"][: int(not is_inference)] if name == "skipgram" else own["context"]
        rows = [r.syn0[word] for word in words if word >= 0] + [r.inference] * is_inference
        hidden, error = np.mean(np.array(rows, float), 0), 0
        pairs = [
            (r.syn1[node], 1 - code, False)
            for node, code in zip(own["indices"], own["codes"], strict=True)
            if node >= 0
        ]
        if negatives:
            samples = negative_samples(r, int(own["seed"][0]), r.target.ndim == 0)
            drawn = [next(samples) for _ in range(negatives)]
            pairs.append((r.syn1_neg[own["positive"][0]], 1, True))
            pairs += [(r.syn1_neg[row], 0, True) for row in drawn if row != own["positive"][0]]
        for row, label, saturates in pairs:
            logit = hidden @ row.astype(float)
            if abs(logit) < 6 or saturates:
                chance = float(r.sigmoid[int((logit + 6) / 12 * r.sigmoid.size)] if abs(logit) < 6 else logit > 0)
                gain = (label - chance) * own["rate"][0]
                error = error + gain * row.astype(float)
                add(row, gain * hidden * (not is_inference))
        if name == "cbow":
            first = 0 if trains_words else len(words) - own["labels"][0]
            words = [
                word for word, lock in zip(words[first:], own["locked"][first:], strict=True) if word >= 0 and lock != 1
            ]
        for row in [r.inference] if is_inference else [r.syn0[word] for word in words]:
            add(row, error)


def case(name, r, negatives, trains_words=True):
    def reference():
        after = Round(*(array.copy() for array in vars(r).values()))
        train(name, after, negatives, trains_words)
        dtype, learnt = r.syn0.dtype, (after.syn0, after.syn1, after.syn1_neg, after.inference)
        ulps = max(32, 2 * float(ml_dtypes.finfo(dtype).eps) / np.finfo(computed_in(dtype)).eps)
        return [
            within(array.astype(float), dtype, ulps, computed_in(dtype), 1)
            if any(array is each for each in learnt)
            else exactly(array, array.dtype)
            for array in after.operands(name)
        ]

    return Case(op(name, i=[1, negatives], b=[trains_words] * (name == "cbow")), [], reference, r.operands(name))


def draw_round(rng, dtype, batch, width):
    """One logit in several lies beyond the sigmoid's table. Some entries are padding, and some unigrams name no row."""

    def integers(low, high, *shape, dtype=INT32):
        return np.asarray(rng.integers(low, high, (*batch, *shape), dtype))

    tables = (rng.normal(0, 2 / width**0.25, (3, WORDS, width))).astype(dtype)
    context = np.concatenate([integers(0, WORDS, 2), integers(-len(batch), WORDS, 2)], -1)
    return Round(
        *(
            integers(0, WORDS),
            integers(0, WORDS),
            context,
            integers(-len(batch), WORDS, 3),
            integers(0, 2, 3, dtype=INT8),
        ),
        *tables,
        (1 / (1 + np.exp(-np.arange(-5, 6, 2)))).astype(dtype),
        rng.integers(0, WORDS + len(batch), 11).astype(dtype),
        np.asarray(rng.uniform(0.05, 0.1, batch)),
        *(integers(0, 2**62, dtype=INT64), integers(0, 3), integers(0, 2, 4), np.zeros(0, dtype)),
    )


def rounds(name, rng, dtype, shape):
    width = max((3, *shape)[-1], 1)
    yield case(name, draw_round(rng, dtype, (3,), width), 2)
    yield case(name, draw_round(rng, dtype, (), width), 3, trains_words=False)


def other_rounds(name, rng, dtype):
    r, nothing = draw_round(rng, dtype, (), 19), np.zeros(0, dtype)
    yield case(name, replace(r, syn1_neg=nothing, unigrams=nothing), 0)
    yield case(name, replace(r, syn1=nothing, indices=NO_INTEGERS, codes=NO_INTEGERS.astype(INT8)), 4)
    yield case(name, replace(r, inference=r.syn0[0] / dtype.type(2)), 2)


def wide_rounds(name, rng):
    return rounds(name, rng, FLOAT32, (700,))


def refusals(name):
    def bad(why, offending, negatives=2, **changes):
        operands = replace(r, **changes).operands(name)
        return BadCall(
            why, op(name, i=[1, negatives]), operands, [np.zeros_like(each) for each in operands], [offending]
        )

    r = draw_round(np.random.default_rng(0), FLOAT32, (), 4)
    yield bad("no such word", 99, target=np.array(99), context=np.array([0, 99, 1, 2]))
    yield bad("no such node", 99, indices=np.array([0, 99, 1]))
    yield bad("no such positive", -9, positive=np.array(-9))
    yield bad("a table of another width", 9, syn1=np.ones((WORDS, 9), FLOAT32))
    yield bad("too many codes", 9, codes=np.ones(9, INT8))
    yield bad("a negative count", -9, negatives=-9)
    yield bad("no sigmoid", 0, sigmoid=np.ones(0, FLOAT32))


RECORDS = [Member(name, rounds, refusals, FLOATS, other_rounds, hard=wide_rounds) for name in ("skipgram", "cbow")]
