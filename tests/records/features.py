"""Transforms of raw features, their products with each other, and the loss of probabilities."""

import math

import numpy as np
from scipy.special import boxcox

from .dtypes import FLOAT32, FLOAT64, FLOATS
from .expected import summation_ulps
from .family import Member, at_size
from .model import BadCall, ones, op
from .real import real
from .values import draw


def uniform(rng, shape, dtype, low=0.0, high=1.0):
    return np.asarray(rng.uniform(low, high, shape)).astype(dtype if dtype in FLOATS else FLOAT32)


def logit(x, epsilon):
    def formula(x):
        p, q = (np.clip(each, epsilon, 1 - x.dtype.type(epsilon)) if epsilon else each for each in (x, 1 - x))
        return [np.where(abs(p - q) < 0.5, 2 * np.arctanh(p - q), np.log(p / q))]

    return real(op("logit", t=[epsilon]), [x], formula)


def logits(_, rng, dtype, shape):
    return [logit(uniform(rng, shape, dtype), epsilon) for epsilon in (0, 0.125)]


def edge_logits(_, rng, dtype):
    return [logit(np.array([0, -0.0, 1, 0.5, -1, 2, np.nan, 1e-4], dtype), epsilon) for epsilon in (0, 1e-6)]


def bad_logits(name):
    return [BadCall("no such epsilon", op(name, t=[each]), [ones(2)], [ones(2)], [each]) for each in (-7, 0.7)]


def box_coxes(name, rng, dtype, shape):
    def formula(x, power, shift):
        values = boxcox(np.maximum(x + shift, 1e-6).astype(FLOAT64), power.astype(FLOAT64))
        # The exponential magnifies the logarithm's rounding.
        return [(values, 1 + 16 * abs(values))]

    power = uniform(rng, shape[-1:], dtype, -0.5, 2)
    power.flat[::2] = 0
    yield real(op(name), [uniform(rng, shape, dtype, -2, 5), power, uniform(rng, shape[-1:], dtype, 1, 2)], formula)


def bad_box_coxes(name):
    yield BadCall("shapes differ", op(name), [ones(2, 3), ones(7), ones(3)], [ones(2, 3)], [7])


def matrix_shape(shape):
    return math.prod(shape[:-1]), sum(shape[-1:])


def pairwise_dots(name, rng, dtype, shape):
    def formula(*matrices):
        terms = np.stack([later * earlier for at, later in enumerate(matrices) for earlier in matrices[:at]], 1)
        return [(terms.sum(-1), abs(terms).sum(-1))]

    for count in (2, 4):
        matrices = [draw(rng, matrix_shape(shape), dtype if dtype in FLOATS else FLOAT32) for _ in range(count)]
        yield real(op(name), matrices, formula, summation_ulps(sum(shape[-1:])))


def bad_pairwise_dots(name):
    yield BadCall("shapes differ", op(name), [ones(2, 3), ones(2, 7)], [ones(2, 1)], [7])
    yield BadCall("vectors", op(name), [ones(7), ones(7)], [ones(1)], [7])


def likelihoods(name, rng, dtype, shape):
    rows, classes = matrix_shape(shape)
    labels = rng.integers(classes + 1, size=rows)

    def formula(p):
        return [np.sum(-np.log(p[np.arange(rows), labels]))]

    yield real(op(name), [uniform(rng, (rows, classes + 1), dtype, 0.01, 0.9)], formula, parameters=[labels])


def bad_likelihoods(name):
    for labels, offending in (([0, 7], 7), ([-1, 0], -1), ([0] * 7, 7)):
        yield BadCall("wrong labels", op(name), [ones(2, 3), np.array(labels)], [ones()], [offending])


RECORDS = [
    Member("logit", logits, bad_logits, FLOATS, edges=edge_logits),
    Member("box_cox", box_coxes, bad_box_coxes, FLOATS),
    Member("pairwise_dot", pairwise_dots, bad_pairwise_dots, FLOATS, hard=at_size(pairwise_dots, FLOAT32, 300, 129)),
    Member("cross_entropy_loss", likelihoods, bad_likelihoods, FLOATS),
]
