"""Dot-product attention, with the whole matrix of weights written out."""

import math
from functools import partial

import numpy as np

from .layer import CheckedGradient, Layer, Setup

HEADS = 2
# Several blocks of queries, and many heads for threads to share.
LARGE = ((1, 450, 9, 5), (9, 40, 24, 17))


def attend(queries, keys, values, mask, is_scaled):
    """The operands are [.., features, time]."""
    scores = queries.flipped @ keys
    if is_scaled:
        scores = scores * (1 / np.sqrt(np.longdouble(max(keys.shape[-2], 1))))
    if mask is not None:
        shape = (len(mask), *[1] * (len(scores.shape) - 2), mask.shape[1])
        scores = scores.where(mask.reshape(shape) != 0, -math.inf)
    weights = scores.softmax().flipped
    return values @ weights, weights


def key_mask(s, keys):
    mask = s.rng.random((s.batch, keys)) < 0.6
    mask[:, -1:] = True
    return mask.astype(s.dtype)


def setup(data, formula, mask, is_scaled, returns_weights):
    """`returns_weights` is None for a gradient."""
    arguments = {"i": [is_scaled, returns_weights or 0]}
    results = 2 if returns_weights else 1
    return Setup(data, lambda *arrays: formula(*arrays)[:results], arguments, [] if mask is None else [mask])


def plain_setups(s, weights):
    def plain(heads, mask, is_scaled, returns_weights):
        shapes = ((s.features, s.steps), (s.features, s.steps + 2), (s.units, s.steps + 2))
        data = [(s.values if is_scaled else s.weights)(s.batch, *heads, *shape) for shape in shapes]
        return setup(data, partial(attend, mask=mask, is_scaled=is_scaled), mask, is_scaled, returns_weights)

    yield plain((HEADS,), key_mask(s, s.steps + 2), 1, weights)
    yield plain((), None, 0, weights)
    yield plain((), key_mask(s, s.steps + 2), 1, 0)
    yield plain((HEADS,), None, 1, 0)


def multi_head_setups(s, weights):
    def multi_head(queries, mask, is_scaled, returns_weights, value_width):
        def formula(*arrays):
            z, found = attend(*(arrays[at + 3] @ arrays[at][:, None] for at in range(3)), mask, is_scaled)
            return [arrays[6].flipped @ z.reshape(s.batch, HEADS * value_width, queries), found]

        features = (s.features, s.features + 1, s.features + 2)
        data = [s.values(s.batch, *each) for each in zip(features, (queries, s.steps + 2, s.steps + 2), strict=True)]
        data += [
            s.weights(HEADS, *each, depth=2) for each in zip((s.units, s.units, value_width), features, strict=True)
        ]
        return setup([*data, s.weights(HEADS * value_width, 3)], formula, mask, is_scaled, returns_weights)

    yield multi_head(s.steps, key_mask(s, s.steps + 2), 1, weights, s.units)
    yield multi_head(s.steps, None, 0, 0, s.units)
    yield multi_head(1, None, 1, 0, s.units + 1)


RECORDS = [
    Layer("dot_product_attention", partial(plain_setups, weights=1), large=LARGE),
    CheckedGradient("dot_product_attention_bp", partial(plain_setups, weights=0), large=LARGE),
    Layer("multi_head_dot_product_attention", partial(multi_head_setups, weights=1), large=LARGE),
    CheckedGradient("multi_head_dot_product_attention_bp", partial(multi_head_setups, weights=0), large=LARGE),
]
