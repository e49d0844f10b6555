"""The geometry that the records of convolution and pooling share. References work on [batch, channels, spatial..]."""

import itertools
import math
from dataclasses import dataclass, replace

import numpy as np

EXPLICIT, SAME, CAUSAL = range(3)


@dataclass(frozen=True)
class Window:
    sizes: tuple
    strides: tuple
    pads: tuple
    dilations: tuple
    mode: int = EXPLICIT
    channels_last: bool = False
    # The padding after the image, where it is not that before.
    pad_ends: tuple = ()

    @classmethod
    def square(cls, axes, size, stride=1, pad=0, dilation=1, **others):
        return cls(*((each,) * axes for each in (size, stride, pad, dilation)), **others)

    @classmethod
    def random(cls, rng, lengths, modes, uneven=False):
        def each(low, high):
            return tuple(rng.integers(low, high + 1, len(lengths)).tolist())

        while True:
            window = cls(each(1, 4), each(1, 4), each(0, 3), each(1, 3), int(rng.choice(modes)), rng.random() < 0.5)
            if uneven:
                window = replace(window, mode=EXPLICIT, pad_ends=each(0, 3))
            if window.mode != EXPLICIT or all(count > 0 for count, _ in window.placings(lengths)):
                return window

    @property
    def arguments(self):
        return [*self.sizes, *self.strides, *self.pads, *self.dilations, self.mode]

    def placings(self, lengths):
        """The number of outputs and the padding before the image, along each axis."""
        for length, size, stride, pad, pad_end, dilation in zip(
            lengths, self.sizes, self.strides, self.pads, self.pad_ends or self.pads, self.dilations, strict=True
        ):
            span, count = (size - 1) * dilation + 1, math.ceil(length / stride)
            yield {
                EXPLICIT: ((pad + length + pad_end - span) // stride + 1, pad),
                SAME: (count, math.trunc(((count - 1) * stride + span - length) / 2)),
                CAUSAL: (count, span - 1),
            }[self.mode]

    def counts(self, lengths):
        return tuple(count for count, _ in self.placings(lengths))

    def reaches(self, counts):
        """The lengths that a transposed convolution gives to so many windows."""
        axes = zip(counts, self.sizes, self.strides, self.dilations, self.pads, self.pad_ends or self.pads, strict=True)
        return tuple(
            count * stride if self.mode == SAME else (count - 1) * stride + (size - 1) * dilation + 1 - pad - pad_end
            for count, size, stride, dilation, pad, pad_end in axes
        )

    def taps(self, lengths):
        """Each tap, with the indices of the outputs that it reaches and of the inputs that it then lies on."""
        placings = list(self.placings(lengths))
        for tap in itertools.product(*map(range, self.sizes)):
            outputs, inputs = [], []
            for axis, (count, before) in enumerate(placings):
                positions = np.arange(count) * self.strides[axis] - before + tap[axis] * self.dilations[axis]
                inside = (positions >= 0) & (positions < lengths[axis])
                outputs.append(np.flatnonzero(inside))
                inputs.append(positions[inside])
            yield tap, (..., *np.ix_(*outputs)), (..., *np.ix_(*inputs))

    def stored(self, images):
        return np.ascontiguousarray(np.moveaxis(images, 1, -1)) if self.channels_last else images

    def loaded(self, stored):
        return np.moveaxis(stored, -1, 1) if self.channels_last else stored


def image_shape(shape, axes):
    """Any shape as that of a batch of images. Vectors go along the channels, so those take the last length."""
    *points, channels = (1,) * (axes + 2 - len(shape)) + tuple(shape)
    return (math.prod(points[:-axes]), channels, *points[-axes:])


def varied_images(rng, axes, count, modes, uneven=False):
    """Shapes with channels either side of a vector, each with a window that fits."""
    for _ in range(count):
        lengths = tuple(rng.integers(1, (40, 13, 7)[axes - 1], axes).tolist())
        if rng.random() < 0.25:  # Rows long enough for vectors to go along them.
            lengths = (*lengths[:-1], int(rng.integers(17, 70)))
        shape = (int(rng.integers(1, 4)), int(rng.choice((1, 2, 3, 8, 15, 16, 17, 33))), *lengths)
        yield shape, Window.random(rng, lengths, modes, uneven)
