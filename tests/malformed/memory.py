"""Raw memory that ends at an unreadable page, so that a stray access kills the process."""

import numpy as np

from guard_pages import guarded

LARGEST_BYTES = 2**20
# No array has more elements, so the library can refuse such a size without seeing the memory.
IMPOSSIBLE_COUNT = 2**56


class Memory:
    def __init__(self, dice):
        self._dice, self._blocks = dice, []

    def sound(self, contents):
        block = guarded(np.frombuffer(contents or b"\0", np.uint8), "C", at_end=True)
        self._blocks.append(block)
        return block.ctypes.data + (not contents)

    def holding(self, contents):
        """The address of a copy, which may be misaligned; or null."""
        match self._dice.choice(("null", "misaligned")) if self._dice.faulty(0.5) else "sound":
            case "null":
                return 0
            case "misaligned":
                return self.sound(contents + b"\0")
        return self.sound(contents)

    def text(self, text):
        return self.holding(text + b"\0")

    def items(self, count, dtype, values=(0,)):
        """`count` items, which repeat `values`. Null stands in for memory that is too large to make."""
        if count > IMPOSSIBLE_COUNT:
            return self.holding(b"")
        if count * np.dtype(dtype).itemsize > LARGEST_BYTES:
            return 0
        return self.holding(np.resize(np.array(values).astype(dtype), max(count, 0)).tobytes())

    def pointers(self, count, make):
        """A list of `make(index)`. A long one repeats itself."""
        return self.items(count, np.uintp, [make(index) or 0 for index in range(min(count, 16))])
