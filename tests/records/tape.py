"""Reverse-mode differentiation of NumPy expressions, so that a layer's reference is also its gradient's."""

import numpy as np

from .real import summed_to


class Traced:
    """An array, and for each that it was made from, how to pass a gradient back. The tape lists them all in order."""

    __array_ufunc__ = None

    def __init__(self, tape, value, links=()):
        self.tape, self.value, self.links, self.gradient = tape, value, links, np.zeros_like(value)
        tape.append(self)

    def giving(self, value, *links):
        return Traced(self.tape, value, [link for link in links if isinstance(link[0], Traced)])

    @property
    def shape(self):
        return self.value.shape

    def __add__(self, other):
        return self.giving(self.value + plain(other), (self, lambda dz: dz), (other, lambda dz: dz))

    def __mul__(self, other):
        x, y = self.value, plain(other)
        return self.giving(x * y, (self, lambda dz: dz * y), (other, lambda dz: dz * x))

    __radd__, __rmul__ = __add__, __mul__

    def __rsub__(self, other):
        return self * -1 + other

    def __matmul__(self, other):
        x, y = self.value, other.value
        return self.giving(x @ y, (self, lambda dz: dz @ y.mT), (other, lambda dz: x.mT @ dz))

    def __getitem__(self, index):
        def placed(dz):
            whole = np.zeros_like(self.value)
            whole[index] = dz
            return whole

        return self.giving(self.value[index], (self, placed))

    def transpose(self, *axes):
        return self.giving(self.value.transpose(axes), (self, lambda dz: dz.transpose(np.argsort(axes))))

    @property
    def flipped(self):
        return self.giving(self.value.mT, (self, lambda dz: dz.mT))

    def reshape(self, *shape):
        return self.giving(self.value.reshape(shape), (self, lambda dz: dz.reshape(self.shape)))

    def zeros(self, *shape):
        return self.giving(np.zeros(shape, self.value.dtype))

    def map(self, function, derivative):
        return self.giving(function(self.value), (self, lambda dz: dz * derivative(self.value)))

    def where(self, condition, other):
        links = (self, lambda dz: np.where(condition, dz, 0)), (other, lambda dz: np.where(condition, 0, dz))
        return self.giving(np.where(condition, self.value, plain(other)), *links)

    def split(self, count):
        """Equal parts of the last axis."""
        width = self.shape[-1] // count
        return [self[..., part * width : (part + 1) * width] for part in range(count)]

    def softmax(self):
        powers = np.exp(self.value - self.value.max(-1, keepdims=True, initial=-np.inf))
        z = powers / powers.sum(-1, keepdims=True)
        return self.giving(z, (self, lambda dz: z * (dz - (dz * z).sum(-1, keepdims=True))))


def plain(operand):
    return operand.value if isinstance(operand, Traced) else operand


def concatenate(parts, axis):
    ends = np.cumsum([part.shape[axis] for part in parts])
    links = [(part, lambda dz, at=at: np.split(dz, ends, axis)[at]) for at, part in enumerate(parts)]
    return parts[0].giving(np.concatenate([part.value for part in parts], axis), *links)


def stack(parts, like):
    """Along a new first axis. There may be no parts, so `like` gives their shape."""
    return concatenate([like.zeros(0, *like.shape), *(part[None] for part in parts)], 0)


def evaluate(formula, arrays):
    tape = []
    return [result.value for result in formula(*(Traced(tape, array) for array in arrays))]


def differentiate(formula, arrays, dzs):
    """The gradient of each array, given those of the formula's first few results."""
    tape = []
    inputs = [Traced(tape, array) for array in arrays]
    for result, dz in zip(formula(*inputs), dzs, strict=False):
        result.gradient += dz
    for node in reversed(tape):
        for source, back in node.links:
            source.gradient += summed_to(source.shape, back(node.gradient))[0]
    return [each.gradient for each in inputs]
