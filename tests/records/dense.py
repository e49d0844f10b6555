"""Biases, and the fully connected layer."""

from functools import partial

import numpy as np

from .dtypes import FLOAT32, FLOAT64, INT32
from .expected import chain_ulps
from .model import BadCall, Gradient, ones, op
from .real import Real, real, smooth, summed_to
from .values import draw


class BiasAdd(Real):
    name = "biasadd"

    def case(self, rng, x, bias, flags, shape):
        call = op(self.name, b=flags)
        return real(call, [x, bias], lambda x, bias: [x + bias.reshape(shape)], 1, dtypes=[bias.dtype])

    def cases(self, rng, dtype, shape):
        x = draw(rng, shape or (1,), dtype)
        yield self.case(rng, x, draw(rng, x.shape[-1:], dtype), (), x.shape[-1:])
        if x.ndim > 1:
            yield self.case(rng, x, draw(rng, x.shape[1:2], dtype), [True], x.shape[1:2] + (1,) * (x.ndim - 2))

    def mixed_cases(self, rng):
        for first, second in ((FLOAT32, FLOAT64), (INT32, FLOAT32)):
            yield self.case(rng, draw(rng, (4, 5), first), draw(rng, (1, 5), second), (), (5,))

    def bad_calls(self):
        x = ones(3, 5)
        yield BadCall("the bias is too long", op(self.name), [x, ones(7)], [x], [7])
        yield BadCall("no axis 1", op(self.name, b=[True]), [ones(7), ones(7)], [ones(7)], [7])


class BiasAddGradient(BiasAdd):
    name = "biasadd_bp"

    def case(self, rng, x, bias, flags, shape):
        def formula(x, bias, dz):
            return [dz, tuple(each.reshape(bias.shape) for each in summed_to(shape, dz))]

        return real(op(self.name, b=flags), [x, bias, draw(rng, x.shape, x.dtype)], formula, 8)

    def mixed_cases(self, rng):
        return ()

    def gradients(self, rng):
        for first, channels in ((False, 4), (True, 3)):
            data = [smooth(rng, 2, 3, 4), smooth(rng, channels)]
            yield Gradient(op("biasadd", b=[first]), op(self.name, b=[first]), data)

    def bad_calls(self):
        x = ones(3, 5)
        yield BadCall("dz's shape differs", op(self.name), [x, ones(5), ones(3, 7)], [x, ones(5)], [7])


def product(a, b):
    return a @ b, abs(a) @ abs(b)


class Dense(Real):
    name = "xw_plus_b"

    def case(self, rng, data, flipped):
        def formula(x, weights, bias):
            value, scale = product(x, weights.T if flipped else weights)
            return [(value + bias, scale + abs(bias))]

        return real(op(self.name, i=[1] * flipped), data, formula, chain_ulps(data[0].shape[1]))

    def cases(self, rng, dtype, shape):
        rows, depth = (2, 3, *shape)[-2:]
        for flipped, weights in ((False, (depth, 6)), (True, (6, depth))):
            yield self.case(rng, [draw(rng, each, dtype) for each in ((rows, depth), weights, (6,))], flipped)

    def bad_calls(self):
        x, weights, bias, z = ones(3, 5), ones(5, 2), ones(2), ones(3, 2)
        yield BadCall("depths differ", op(self.name), [x, ones(7, 2), bias], [z], [7])
        yield BadCall("the bias is too long", op(self.name), [x, weights, ones(7)], [z], [7])
        yield BadCall("x is no matrix", op(self.name), [ones(7, 3, 5), weights, bias], [z], [7])


class DenseGradient(Dense):
    name = "xw_plus_b_bp"

    def case(self, rng, data, flipped):
        def formula(x, weights, bias, dz):
            dx = product(dz, weights if flipped else weights.T)
            return [dx, product(dz.T, x) if flipped else product(x.T, dz), summed_to(bias.shape, dz)]

        dz = draw(rng, (len(data[0]), 6), data[0].dtype)
        return real(op(self.name, i=[1] * flipped), [*data, dz], formula, chain_ulps(max(dz.shape)))

    def gradients(self, rng):
        for flipped, weights in ((0, (3, 4)), (1, (4, 3))):
            data = [smooth(rng, 2, 3), smooth(rng, *weights), smooth(rng, 4)]
            yield Gradient(op("xw_plus_b", i=[flipped]), op(self.name, i=[flipped]), data)

    def bad_calls(self):
        data = [ones(3, 5), ones(5, 2), ones(2)]
        yield BadCall("dz's shape differs", op(self.name), [*data, ones(3, 7)], data, [7])


class ReluLayer(Dense):
    name = "relu_layer"

    def cases(self, rng, dtype, shape):
        def formula(floor, x, weights, bias):
            value, scale = product(x, weights)
            return [(np.maximum(value + bias, floor), scale + abs(bias))]

        rows, depth = (2, 3, *shape)[-2:]
        for t in ((), (1.5,)):
            data = [draw(rng, each, dtype) for each in ((rows, depth), (depth, 6), (6,))]
            yield real(op(self.name, t=t), data, partial(formula, sum(t)), chain_ulps(depth))


RECORDS = [BiasAdd(), BiasAddGradient(), Dense(), DenseGradient(), ReluLayer()]
