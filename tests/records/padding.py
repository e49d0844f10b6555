"""Ops that surround an array."""

import numpy as np

from .dtypes import INT32
from .model import ones
from .moving import VAST, Moving, ints

MODES = ("constant", "reflect", "symmetric")


def margins_for(x, mode):
    """As wide as the mode allows, up to 2 before and 1 after, on the last three axes."""
    room = [2 if mode == "constant" else max(length - (mode == "reflect"), 0) for length in x.shape]
    return [(min(most, 2), min(most, 1)) if axis >= x.ndim - 3 else (0, 0) for axis, most in enumerate(room)]


def padded(margins, mode, value=0):
    def reference(x):
        options = {"constant_values": x.dtype.type(value)} if mode == "constant" else {}
        return np.pad(np.atleast_1d(x), margins, mode, **options) if margins else x

    return reference


class Pad(Moving):
    name = "pad"
    modes = MODES

    def calls(self, x, fresh):
        return [self._case(x, margins_for(x, mode), mode) for mode in self.modes]

    def forms(self, fresh):
        x, margins = fresh(2, 3), [(1, 0), (3, 2)]
        yield self.case(x, padded(margins, "constant", 7.5), ints(margins, INT32), i=[0], t=[7.5])
        yield self.case(x, padded(margins, "constant", -2), ints(margins), ints(-2, x.dtype), i=[0])
        yield self._case(x, [(2, 2), (3, 3)], "symmetric")

    def large(self, fresh):
        for x in (fresh(70_001), fresh(301, 257), fresh(20_001, 3), fresh(9, 61, 67, 3)):
            yield from self.calls(x, fresh)

    def bad_calls(self):
        yield from self._bad_margins()
        yield self.bad("no such mode", 7, ones(2, 3), ints([(0, 0)] * 2), i=[7])
        yield self.bad("enormous", VAST + 2, ones(2, 3), ints([(VAST, 0), (0, 0)]), i=[0])

    def _bad_margins(self):
        for mode, margin in (("reflect", 3), ("symmetric", 4), ("reflect", -1)):
            yield self.bad(
                "margin out of range", margin, ones(2, 3), ints([(0, 0), (0, margin)]), i=[self.modes.index(mode)]
            )
        yield self.bad("too many margins", 7, ones(2, 3), ints([(0, 0)] * 7), i=[0])

    def _case(self, x, margins, mode):
        return self.case(x, padded(margins, mode), ints(margins).reshape(-1, 2), i=[self.modes.index(mode)])


class MirrorPad(Pad):
    name = "mirror_pad"
    modes = MODES[1:]

    def forms(self, fresh):
        yield self.case(fresh(3), padded([(2, 1)], "reflect"), ints([2, 1], INT32), i=[0])
        yield self._case(fresh(), [(1, 1)], "symmetric")

    def large(self, fresh):
        return ()

    def bad_calls(self):
        return self._bad_margins()


RECORDS = [Pad(), MirrorPad()]
