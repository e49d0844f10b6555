"""Sub-arrays along axes (TADs), in NumPy's terms."""

import math

import numpy as np

# ND4J's way to say "every axis".
WHOLE_ARRAY = 2**31 - 1


def axis_choices(rank):
    """The outer axis, the inner one, and where the rank allows, a middle one and a pair with a gap."""
    return [[], [(0,)], [(0,), (1,)]][rank] if rank < 3 else [(0,), (-1,), (1,), (0, rank - 1)]


def spanned(rank, axes):
    whole = axes is None or len(axes) == 0 or list(axes) == [WHOLE_ARRAY]
    return list(range(rank)) if whole else sorted(axis % rank for axis in axes)


def tad_shape(shape, axes):
    return tuple(shape[axis] for axis in spanned(len(shape), axes))


def reduced_shape(shape, axes, keep_dims=False):
    gone = spanned(len(shape), axes)
    return tuple(1 if axis in gone else n for axis, n in enumerate(shape) if keep_dims or axis not in gone)


def spanning_shape(shape, axes):
    """The shape in which one TAD broadcasts against the array."""
    kept = spanned(len(shape), axes)
    return tuple(n if axis in kept else 1 for axis, n in enumerate(shape))


def as_rows(array, axes):
    """One row for each TAD."""
    inner = spanned(array.ndim, axes)
    moved = np.moveaxis(array, inner, range(-len(inner), 0))
    return moved.reshape(math.prod(reduced_shape(array.shape, axes)), math.prod(tad_shape(array.shape, axes)))
