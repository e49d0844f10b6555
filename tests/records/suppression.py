"""Non-max suppression of boxes."""

import math

import numpy as np

from .dtypes import FLOAT32, FLOAT64, FLOATS, INT32, INT64
from .expected import exactly
from .family import Member
from .model import BadCall, Case, ones, op
from .values import Domain, draw


def overlaps_of(boxes):
    low, high = np.minimum(boxes[:, :2], boxes[:, 2:]), np.maximum(boxes[:, :2], boxes[:, 2:])
    shared = (np.minimum(high[:, None], high) - np.maximum(low[:, None], low)).clip(0).prod(2)
    areas = (high - low).prod(1)
    return np.where(shared > 0, shared / (areas[:, None] + areas - shared), 0)


def picks(scores, most, is_enough, are_apart):
    picked = []
    for box in np.argsort(-scores, kind="stable"):
        if len(picked) < most and is_enough[box] and are_apart[box, picked].all():
            picked.append(box)
    return picked


def suppression(name, boxes, scores, most, thresholds=(), *, as_inputs=False):
    limit, floor = (*thresholds, *(0.5, -math.inf)[len(thresholds) :])
    overlaps, passes = (
        overlaps_of(boxes.astype(FLOAT64)),
        np.greater_equal if name == "non_max_suppression" else np.greater,
    )
    picked = picks(scores, most, passes(scores, floor), passes(limit, overlaps))
    inputs = [overlaps.astype(boxes.dtype) if name.endswith("overlaps") else boxes, scores]
    if as_inputs:
        inputs += [np.array(most, INT32), *(np.array(each, boxes.dtype) for each in thresholds)]
    call = op(name) if as_inputs else op(name, i=[most], t=thresholds)
    return Case(call, [], lambda: [exactly(picked, INT32)], inputs)


def boxes_and_scores(rng, dtype, count):
    corners = draw(rng, (count, 2), INT32, Domain(0, 3))
    boxes = np.hstack([corners, corners + draw(rng, (count, 2), INT32, Domain(2, 4))]).astype(dtype)
    boxes[::3] = np.roll(boxes[::3], 2, 1)
    return boxes, (1 + rng.permutation(count)).astype(dtype)


def suppressions(name, rng, dtype, shape):
    boxes, scores = boxes_and_scores(rng, dtype, min(math.prod(shape), 20))
    yield suppression(name, boxes, scores, 3)
    yield suppression(name, boxes, scores, 99, (0.25, 5))
    yield suppression(name, boxes, scores, 2, () if name.endswith("overlaps") else (0.75, 1), as_inputs=True)


def bad_suppressions(name):
    boxes, scores, z = ones(4, 4), ones(4), ones(1, dtype=INT32)
    yield BadCall("a negative size", op(name, i=[-7]), [boxes, scores], [z], [-7])
    yield BadCall("too many scores", op(name, i=[1]), [boxes, ones(7)], [z], [7])
    if not name.endswith("overlaps"):
        yield BadCall("a threshold above 1", op(name, i=[1], t=[7]), [boxes, scores], [z], [7])


def padded_suppression(name, boxes, scores, most, floor, centred):
    def detect(boxes, scores):
        boxes = boxes.astype(FLOAT64)
        corners = np.hstack([boxes[:, :2] + sign * boxes[:, 2:] / 2 for sign in (-1, 1)]) if centred else boxes
        room, apart = most or len(boxes), overlaps_of(corners) <= 0.25
        found = [(kind, box) for kind, row in enumerate(scores) for box in picks(row, room, row > floor, apart)]
        filler = min([(0, 0), *found], key=scores.__getitem__) if found else (0, 0)
        return found + [filler] * (room * len(scores) - len(found)), len(found)

    def reference(boxes, scores):
        is_single = scores.ndim == 1
        images = [detect(boxes, scores[None])] if is_single else list(map(detect, boxes, scores))
        rows = np.array([(at, *row) for at, (found, _) in enumerate(images) for row in found], INT64).reshape(-1, 3)
        return [exactly(rows[:, 2] if is_single else rows, INT64), exactly([count for _, count in images], INT64)]

    return Case(op(name, i=[most], t=[0.25, floor], b=[centred]), [boxes, scores], reference)


def padded_suppressions(name, rng, dtype, shape):
    count, dtype = min(math.prod(shape), 12), dtype if dtype in FLOATS else FLOAT32
    boxes, scores = map(np.stack, zip(*(boxes_and_scores(rng, dtype, count) for _ in range(6)), strict=True))
    for most, floor, centred in ((3, 0, False), (0, 4, True), (15, 9, False)):
        yield padded_suppression(name, boxes[:2], scores.reshape(2, 3, count), most, floor, centred)
        yield padded_suppression(name, boxes[0], scores[0], most, floor, centred)


def bad_padded_suppressions(name):
    for bad in bad_suppressions(name):
        yield BadCall(bad.why, bad.call, bad.inputs, [ones(1, dtype=INT64), ones(1, dtype=INT64)], bad.offending)


def scores_that_are_nan(name, rng):
    boxes, scores = boxes_and_scores(rng, FLOAT32, 200)
    scores[1::3] = np.nan
    yield padded_suppression(name, boxes, scores, 0, 7, False)


RECORDS = [
    *(
        Member(f"non_max_suppression{kind}", suppressions, bad_suppressions, (FLOAT32, FLOAT64))
        for kind in ("", "_v3", "_overlaps")
    ),
    Member(
        "non_max_suppression_padded", padded_suppressions, bad_padded_suppressions, FLOATS, hard=scores_that_are_nan
    ),
]
