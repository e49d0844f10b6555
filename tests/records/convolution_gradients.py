"""The gradients of convolutions."""

import numpy as np

from .convolution import DEPTHWISE, TRANSPOSED, Convolution, chained
from .dtypes import FLOAT64, INT32
from .expected import chain_ulps
from .model import BadCall, Case, Gradient, ones, op
from .values import draw
from .windows import Window


def gradient_for(rng, stack, operands):
    shape = stack.forward(*(np.zeros(operand.shape) for operand in operands))[0].shape
    return draw(rng, shape, operands[1].dtype)


class Backward(Convolution):
    sample_count = 8

    def arrange(self, data, dz):
        return [data[0], *dz, *data[1:]] if self.name == "sconv2d_bp" else [*data, *dz]

    def case(self, rng, window, x, outputs, **options):
        stack, operands = self.stack(rng, window, x, outputs, **options)
        dz = gradient_for(rng, stack, operands)
        ulps = len(stack.layers) * chain_ulps(max(dz.size, *(each.size for each in operands)))

        def reference(*data):
            data = list(data)
            return chained(stack.backward, [data.pop(1 if self.name == "sconv2d_bp" else -1), *data], dz.dtype, ulps)

        return Case(op(self.name, i=stack.arguments), self.arrange(operands, [dz]), reference)

    def hard_cases(self, rng):
        """The code is the same for any number of axes."""
        return super().hard_cases(rng) if self.axes == 2 else ()

    def gradients(self, rng):
        for groups in (1, 1, 2) if self.has_groups else (1, 1, 1):
            x = draw(rng, (2, 2, *(5 - self.axes,) * self.axes), FLOAT64) / 8
            window = self.window_for(rng, x.shape[2:])
            stack, operands = self.stack(rng, window, x, 2, groups=groups, biased=rng.random() < 0.5)
            forward, backward = (op(name, i=stack.arguments) for name in (self.name.removesuffix("_bp"), self.name))
            yield Gradient(forward, backward, [operand / 4 for operand in operands], arrange=self.arrange)

    def bad_operands(self, inputs, z):
        return self.arrange(inputs, [z]), [ones(*each.shape) for each in inputs]

    def bad_calls(self):
        yield from super().bad_calls()
        inputs = ones(2, 3, *(5,) * self.axes), ones(*(2,) * self.axes, 3, 3)
        call = op(self.name, i=Window.square(self.axes, 2).arguments)
        yield BadCall("a gradient of another shape", call, *self.bad_operands(inputs, ones(2, 7)), [7])


class InputGradient(Convolution):
    """The first input is the shape of x."""

    sample_count = 8

    def case(self, rng, window, x, outputs, **options):
        stack, (x, weights) = self.stack(rng, window, x, outputs, **options | {"biased": False})
        dz, shape = gradient_for(rng, stack, (x, weights)), np.array(x.shape, INT32)

        def dx(weights, dz):
            return stack.backward(dz, np.zeros(x.shape), weights)[:1]

        def reference():
            return chained(dx, (weights, dz), dz.dtype, chain_ulps(weights.size))

        return Case(op(self.name, i=stack.arguments), [], reference, [shape, weights, dz])

    def hard_cases(self, rng):
        return ()

    def gradients(self, rng):
        x = draw(rng, (2, 2, 4, 3), FLOAT64) / 8
        stack, (x, weights) = self.stack(rng, self.window_for(rng, x.shape[2:]), x, 2, biased=False)
        calls, shape, weights = (
            (op(name, i=stack.arguments) for name in ("conv2d", self.name)),
            np.array(x.shape),
            weights / 4,
        )
        yield Gradient(*calls, [x], [weights], arrange=lambda _, dz: [shape, weights, *dz])

    def bad_calls(self):
        call, x = op(self.name, i=Window.square(2, 2).arguments), ones(2, 3, 5, 5)
        for why, shape, offending in (
            ("a negative length", [2, 3, -7, 5], -7),
            ("wrong rank", [2, 3, 7], 7),
            ("a shape that does not give dz's", [2, 3, 8, 5], 7),
        ):
            yield BadCall(why, call, [np.array(shape), ones(2, 2, 3, 1), ones(2, 1, 4, 4)], [x], [offending])


RECORDS = [
    Backward("conv1d_bp", 1),
    Backward("conv2d_bp", 2),
    Backward("conv3dnew_bp", 3),
    Backward("deconv2d_bp", 2, TRANSPOSED),
    Backward("deconv3d_bp", 3, TRANSPOSED),
    Backward("depthwise_conv2d_bp", 2, DEPTHWISE),
    Backward("sconv2d_bp", 2, DEPTHWISE),
    InputGradient("conv2d_input_bp", 2),
    InputGradient("deconv2d_tf", 2),
]
