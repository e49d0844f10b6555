"""Gradients sent as signs."""

import numpy as np

from .dtypes import FLOAT32, FLOATS, INT32
from .expected import exactly
from .family import Member
from .model import BadCall, Case, ones, op
from .values import draw

STEP = 2.5
STEP_BITS = int(np.float32(STEP).view(INT32))


def listed(x, limit=None):
    """What the threshold form takes from each element, and its words."""
    values, taken = x.astype(float).ravel(), np.zeros(x.size)
    positions = np.flatnonzero(abs(values) >= STEP)[:limit]
    positions = positions[: 0 if len(positions) < 2 else None]
    signs = np.sign(values[positions])
    taken[positions] = STEP * signs
    return taken.reshape(x.shape), np.array([len(positions), x.size, STEP_BITS, 0, *(signs * (positions + 1))], INT32)


def mapped(x):
    """The same for the bitmap."""
    taken, words = np.zeros(x.size), [x.size, x.size, STEP_BITS, 1] + [0] * (x.size // 16 + 1)
    for position, value in enumerate(x.astype(float).flat):
        taken[position] = np.copysign(STEP, value) if abs(value) >= STEP else -STEP / 2 * (value <= -STEP / 2)
        words[4 + position // 16] |= (int(abs(value) >= STEP) | int(taken[position] < 0) << 16) << position % 16
    return taken.reshape(x.shape), np.array(words, np.uint32).view(INT32)


def moved(x, steps):
    return exactly(x.astype(float) + steps, x.dtype, signed_zeros=False)


def encodings(name, rng, dtype, shape):
    def case(*limit):
        def reference(x):
            taken, words = mapped(x) if is_bitmap else listed(x, *limit)
            return [moved(x, -taken), exactly(words, INT32), *[exactly(np.count_nonzero(taken), INT32)] * is_bitmap]

        return Case(op(name, t=[STEP], i=limit), [draw(rng, shape, dtype)], reference)

    is_bitmap = name.endswith("bitmap")
    return [case()] if is_bitmap else [case(), case(3)]


def long_encodings(name, rng):
    """The threshold form is found a piece at a time."""
    return encodings(name, rng, FLOAT32, (2**18 + 9 if name.endswith("threshold") else 5000,))


def encoding_refusals(name):
    outputs = [ones(3), ones(5, dtype=INT32), ones(dtype=INT32)]
    yield from (BadCall("a bad threshold", op(name, t=[step]), [ones(3)], outputs, [step]) for step in (-7, np.nan))


def decodings(name, rng, dtype, shape):
    taken, words = (mapped if name.endswith("bitmap") else listed)(draw(rng, shape, dtype))
    yield Case(op(name), [draw(rng, shape, dtype)], lambda x: [moved(x, taken)], [words])


def decoding_refusals(name):
    def bad(why, words, offending):
        return BadCall(why, op(name), [ones(3), np.array(words, INT32)], [ones(3)], [offending])

    kind = int(name.endswith("bitmap"))
    yield bad("another length", [1, 7, STEP_BITS, kind, 1], 7)
    yield bad("another kind", [1, 3, STEP_BITS, 7, 1], 7)
    yield bad("no header", [1, 3], 2)
    if not kind:
        yield bad("an entry out of range", [2, 3, STEP_BITS, kind, 1, -7], -7)
        yield bad("too few entries", [7, 3, STEP_BITS, kind, 1], 7)


RECORDS = [
    *(
        Member(f"encode_{form}", encodings, encoding_refusals, FLOATS, hard=long_encodings)
        for form in ("threshold", "bitmap")
    ),
    *(Member(f"decode_{form}", decodings, decoding_refusals, FLOATS) for form in ("threshold", "bitmap")),
]
