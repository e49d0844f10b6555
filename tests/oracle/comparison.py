"""One call's outcome on both libraries."""

from dataclasses import dataclass

import ml_dtypes
import numpy as np

from isolation import Failure
from records.axes import as_rows, reduced_shape, spanning_shape
from records.dtypes import BOOL, FLOATS, HALVES, computed_in
from records.elementwise import Elementwise
from records.expected import Expected
from records.model import Case, Legacy, Record
from records.reducing import Reduction


@dataclass(frozen=True)
class Comparison:
    """One output of a case. `theirs` is a `Failure` where libnd4j crashed or refused."""

    record: Record
    case: Case
    expected: Expected
    ours: np.ndarray
    theirs: np.ndarray | Failure

    @property
    def entry(self):
        """The C function of a legacy op, or the name of a custom one."""
        return self.case.call.name

    @property
    def dtype(self):
        """The first input's, or the output's for an op without inputs."""
        return (self.case.data[0] if self.case.data else self.ours).dtype

    @property
    def axes(self):
        call = self.case.call
        return call.axes if isinstance(call, Legacy) else call.arguments.i

    @property
    def extra(self):
        return getattr(self.case.call, "extra", None) or ()

    @property
    def failure(self):
        return self.theirs.reason if isinstance(self.theirs, Failure) else ""

    def is_op(self, names):
        return self.record.name in names.split()

    def disagreements(self):
        if self.failure:
            return np.ones(self.ours.shape or (), bool)
        if self.ours.dtype == BOOL:
            return self.ours.view(np.uint8) != self.theirs.view(np.uint8)
        if self.ours.dtype not in FLOATS:
            return np.asarray(self.ours != self.theirs)
        ours, theirs = self.ours.astype(float), self.theirs.astype(float)
        # Accuracy is tested against the references. This only has to tell one formula from another.
        tolerance = (4 if self.ours.dtype in HALVES else 256) * float(ml_dtypes.finfo(self.ours.dtype).eps)
        cancellation = np.nan_to_num(self.expected.high.astype(float) - self.expected.low.astype(float), posinf=0)
        return ~np.isclose(theirs, ours, rtol=tolerance, atol=tolerance + 2 * cancellation, equal_nan=True)

    def any_input(self, test):
        """For each output element, whether `test` holds for an input element that it depends on."""
        flags = [np.asarray(test(array.astype(computed_in(array.dtype)).astype(float))) for array in self.case.data]
        if isinstance(self.record, Reduction) and not self.case.parameters and self.ours.size > 1:
            return as_rows(flags[0], self.axes).any(axis=1).reshape(self.ours.shape)
        if not isinstance(self.record, Elementwise) and self.record.name != "Assign":
            return any(each.any() for each in flags)
        if self.entry.startswith("execBroadcast"):
            flags[1] = flags[1].reshape(spanning_shape(self.ours.shape, self.axes))
        elif self.entry.endswith("Tad"):
            flags[1] = flags[1].reshape(reduced_shape(self.ours.shape, self.axes, keep_dims=True))
        return flags[0] | flags[-1]
