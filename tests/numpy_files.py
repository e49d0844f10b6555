"""Sample arrays, and npy images that NumPy writes."""

import io

import numpy as np

DTYPES = [np.dtype(code) for code in ("?", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "f2", "f4", "f8")]
SHAPES = [(), (1,), (7,), (0,), (3, 0, 2), (2, 3), (1, 5), (5, 1), (2, 3, 4), (1,) * 30 + (2, 3)]


def sample(rng, dtype, shape, order="C"):
    """Any bits, so that every byte of an element matters."""
    dtype = np.dtype(dtype)
    raw = rng.integers(0, 2 if dtype.kind == "b" else 256, int(np.prod(shape)) * dtype.itemsize, np.uint8)
    return raw.view(dtype).reshape(shape, order=order)


def image_of(array, version=None):
    stream = io.BytesIO()
    np.lib.format.write_array(stream, array, version)
    return stream.getvalue()


def image_with_header(text, data=b""):
    return b"\x93NUMPY\x01\x00" + len(text).to_bytes(2, "little") + text.encode() + data


def assert_same(actual, expected):
    """The same dtype, shape and bits, in this machine's byte order."""
    native = expected if expected.dtype.isnative else expected.byteswap().view(expected.dtype.newbyteorder())
    assert (actual.dtype, actual.shape) == (native.dtype, native.shape)
    assert actual.tobytes() == native.tobytes()


def damaged(rng, image, within):
    """`image` with a few of its first `within` bytes changed, removed or repeated."""
    data = bytearray(image)
    for _ in range(rng.integers(1, 4)):
        at = int(rng.integers(min(within, len(data))))
        replacements = [rng.bytes(1), b"", b"\xff" * 4, b"9" * int(rng.integers(1, 24)), bytes(data[at : at + 1]) * 2]
        data[at : at + 1] = replacements[rng.integers(len(replacements))]
    return bytes(data)
