"""The random choices of one call."""

import math
import random

ODD_INTEGERS = (0, 1, 2, 3, 7, 33, 1000, -1, -2, -5, 2**31 - 1, -(2**31), 2**40, 2**57, 2**62, 2**63 - 1, -(2**63))
ODD_REALS = (0, 1, -1, 0.5, 1e-30, 1e30, -1e30, math.inf, -math.inf, math.nan)


class Dice(random.Random):
    def __init__(self, seed):
        super().__init__(seed)
        # Calls with few faults get past the first checks.
        self._fault_rate = self.choice((0, 0.03, 0.06, 0.1, 0.15, 0.3))

    def faulty(self, weight=1):
        return self.random() < weight * self._fault_rate

    def either(self, good, *bad):
        return self.choice(bad) if self.faulty() else good

    def integer(self, good, bits=64):
        if not self.faulty(2):
            return good
        fitting = [
            value for value in (*ODD_INTEGERS, good - 1, good + 1) if -(2 ** (bits - 1)) <= value < 2 ** (bits - 1)
        ]
        return self.choice(fitting)

    def integers(self, good, bits=64):
        """At most one is odd, so that a long list can pass too."""
        values = list(good)
        if values:
            index = self.randrange(len(values))
            values[index] = self.integer(values[index], bits)
        return values

    def real(self):
        return self.choice(ODD_REALS) if self.faulty(2) else self.choice((0.5, 1, 2))
