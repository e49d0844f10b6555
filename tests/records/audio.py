"""Spectrograms and cepstral coefficients."""

import numpy as np
from scipy.fft import dct
from scipy.signal import get_window

from .dtypes import FLOAT32, FLOAT64, FLOATS, INT16, real_dtype
from .expected import within
from .family import Member, at_size
from .model import BadCall, Case, ones, op
from .values import Domain, draw


def spectrogram(x, size, stride, squared):
    def reference(x):
        padded, starts = 1 << (size - 1).bit_length(), np.arange(0, x.shape[-1] - size + 1, stride)
        taper = get_window("hann", size) if size > 1 else 0
        windows = x.astype(FLOAT64)[..., starts[:, None] + np.arange(size)] * taper
        sizes, total = abs(np.fft.rfft(windows, padded)), abs(windows).sum(-1, keepdims=True)
        return [within(sizes ** (1 + squared), real_dtype(x.dtype), 16, FLOAT64, total ** (1 + squared))]

    return Case(op("audio_spectrogram", i=[size, stride], b=[squared]), [x], reference)


def spectrograms(_, rng, dtype, shape):
    yield spectrogram(draw(rng, shape or (1,), dtype), 3, 1, False)


def other_windows(_, rng, dtype):
    for size, stride in ((1, 7), (2, 9), (16, 5), (20, 30), (70, 3), (100, 1)):
        yield spectrogram(draw(rng, (2, 90), dtype), size, stride, size % 4 == 0)


def bad_spectrograms(name):
    for arguments, offending in (([0, 1], 0), ([4, 0], 0), ([4, -7], -7), ([2**21, 1], 2**21)):
        yield BadCall("no such window", op(name, i=arguments), [ones(4)], [ones(1, 3)], [offending])


def cepstrum(x, rate=8000, lower=20, upper=4000, filters=40, count=13):
    def reference(x):
        hertz = np.linspace(0, rate / 2, x.shape[-1])
        mels, ends = (1127 * np.log(1 + each / 700) for each in (hertz, np.array([lower, upper])))
        edges = np.linspace(*ends, filters + 2)
        triangles = np.array([np.interp(mels, edges[at : at + 3], [0, 1, 0]) for at in range(filters)])
        triangles[:, : int(lower / hertz[1] + 1.5)] = 0
        sums = np.sqrt(x.astype(FLOAT64)) @ triangles.T
        logs = np.log(np.where(sums == 0, float(np.finfo(FLOAT32).tiny), sums))
        values = dct(logs)[..., :count] / np.sqrt(2 * filters)
        # A frequency near the foot of a triangle has a weight that is the difference of far larger numbers.
        return [within(values, x.dtype, 4096, FLOAT64, 1 + abs(logs).sum(-1, keepdims=True))]

    return Case(op("mfcc", t=[rate, lower, upper], i=[filters, count]), [x], reference)


def powers(rng, shape, dtype):
    return draw(rng, shape, dtype if dtype in FLOATS else FLOAT32, Domain(1, 90))


def cepstra(_, rng, dtype, shape):
    yield cepstrum(powers(rng, (*shape[:-1], 2 + sum(shape[-1:])), dtype), upper=3900, filters=5, count=4)


def other_bands(_, rng, dtype):
    yield cepstrum(powers(rng, (2, 129), dtype), 16000, upper=3990)
    yield cepstrum(powers(rng, (17,), dtype), 16000, 0, 9000, 8, 8)
    yield cepstrum(powers(rng, (3, 9), dtype), 100, 70, 90, 3, 2)


def bad_cepstra(name):
    def bad(why, offending, t=(8000,), i=(), length=9):
        return BadCall(why, op(name, t=t, i=i), [ones(length)], [ones(13)], [offending])

    yield bad("no rate", -7, t=[-7])
    yield bad("frequencies out of order", 70, t=[8000, 70, 7])
    yield bad("more coefficients than filters", 13, i=[7])
    yield bad("too many filters", 7000, i=[7000])
    yield bad("filters too large to store", 777, i=[777], length=2**19 + 1)
    yield bad("one frequency", "[1]", length=1)


def long_signals(_, rng):
    yield spectrogram(draw(rng, (3, 9000), FLOAT32), 400, 160, True)


RECORDS = [
    Member("audio_spectrogram", spectrograms, bad_spectrograms, (*FLOATS, INT16), other_windows, hard=long_signals),
    Member("mfcc", cepstra, bad_cepstra, FLOATS, other_bands, hard=at_size(cepstra, FLOAT32, 300, 255)),
]
