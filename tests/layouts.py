"""Ways to lay an array out in memory, inside storage that shows any stray write."""

import numpy as np

from driver.shape_info import STRING

FILLER = 0xA5
_MARGIN = 64


class Placed:
    """An array with the given strides in elements, in the middle of storage full of `FILLER`."""

    def __init__(self, shape, dtype, strides, misaligned=False):
        strides = [stride * dtype.itemsize for stride in strides]
        reaches = [max(length - 1, 0) * stride for length, stride in zip(shape, strides, strict=True)]
        self.storage = np.full(sum(map(abs, reaches)) + 2 * _MARGIN + 16, FILLER, np.uint8)
        first = _MARGIN + misaligned - sum(reach for reach in reaches if reach < 0)
        self.array = np.ndarray(shape, dtype, self.storage, first, strides)

    def surroundings_untouched(self):
        """Call this last: it wipes the array."""
        self.array.view(f"u{self.array.itemsize}")[...] = int.from_bytes(bytes([FILLER] * self.array.itemsize))
        return bool((self.storage == FILLER).all())


class PlacedStrings:
    """Strings have one layout, and the driver copies them into the library's own storage."""

    storage = np.empty(0, np.uint8)

    def __init__(self, shape):
        self.array = np.full(shape, "", STRING)

    def surroundings_untouched(self):
        return True


def _nested(shape, inner_first, step=1, padding=0):
    strides = [0] * len(shape)
    for axis in inner_first:
        strides[axis] = step
        step *= max(shape[axis], 1)
        step += padding
    return strides


def _c(shape, **options):
    return _nested(shape, reversed(range(len(shape))), **options)


_STRIDES = {
    "c": _c,
    "f": lambda shape: _nested(shape, range(len(shape))),
    "every other": lambda shape: _c(shape, step=2),
    "padded rows": lambda shape: _c(shape, padding=3),
    "padded columns": lambda shape: _nested(shape, range(len(shape)), padding=1),
    "permuted": lambda shape: _nested(shape, np.roll(range(len(shape))[::-1], -1).astype(int)),
    "reversed": lambda shape: [-stride for stride in _c(shape)],
    "first axis reversed": lambda shape: [stride if axis else -stride for axis, stride in enumerate(_c(shape))],
    "misaligned": _c,
}
LAYOUTS = tuple(_STRIDES)


def blank(shape, dtype, layout="c"):
    if dtype == STRING:
        return PlacedStrings(shape)
    return Placed(shape, dtype, _STRIDES[layout](shape), misaligned=layout == "misaligned")


def place(values, layout="c"):
    """A copy of `values`. With the layout "as given" it keeps their strides, which may be zero."""
    if layout == "as given" and values.dtype != STRING:
        placed = Placed(values.shape, values.dtype, [stride // values.itemsize for stride in values.strides])
    else:
        placed = blank(values.shape, values.dtype, layout)
    placed.array[...] = values
    return placed
