"""Each op against its reference, on contiguous arrays."""

import numpy as np
import pytest

from records import RECORDS
from records.dtypes import BOOL
from records.model import Record
from running import arrays_of, assert_none, execute, faults, lay_out, wrong_values


def records_with(method):
    return [name for name, record in RECORDS.items() if getattr(type(record), method) is not getattr(Record, method)]


def test_samples_in_every_dtype(library, record, rng):
    assert_none(faults(library, case) for dtype in record.dtypes for case in record.samples(rng, dtype))


def test_edge_values(library, record, rng):
    assert_none(faults(library, case) for dtype in record.dtypes for case in record.edge_cases(rng, dtype))


@pytest.mark.parametrize("family", sorted({name.split(".")[0] for name in records_with("mixed_cases")}))
def test_mixed_dtypes(library, family, rng):
    records = [record for name, record in RECORDS.items() if name.startswith(f"{family}.")]
    assert_none(faults(library, case) for record in records for case in record.mixed_cases(rng))


@pytest.mark.parametrize("family", sorted({name.split(".")[0] for name in records_with("hard_cases")}))
def test_hard_cases(library, family, rng):
    records = [record for name, record in RECORDS.items() if name.startswith(f"{family}.")]
    assert_none(faults(library, case) for record in records for case in record.hard_cases(rng))


def test_any_nonzero_byte_is_true(library, rng):
    def with_foreign_bytes(case):
        inputs, outputs = map(arrays_of, lay_out(case))
        for array in (array for array in inputs if array.dtype == BOOL):
            array.view(np.uint8)[...] *= rng.integers(1, 256, array.shape, np.uint8)
        execute(library, case.call.prepare, inputs, outputs)
        # An op that only moves elements may keep their bytes, as in NumPy.
        outputs = [array.view(np.uint8) != 0 if array.dtype == BOOL else array for array in outputs]
        return [f"{case}: {fault}" for fault in wrong_values(case, list(map(np.asarray, outputs)))]

    records = [record for record in RECORDS.values() if BOOL in record.dtypes]
    assert_none(with_foreign_bytes(case) for record in records for case in record.cases(rng, BOOL, (5, 19)))
