"""Every op's samples and edge values on both libraries."""

from pathlib import Path

import numpy as np
import pytest

from driver import custom
from isolation import Failure, each_isolated
from records import RECORDS
from records.dtypes import INTEGERS
from records.model import Custom
from running import assert_none, results

from .comparison import Comparison
from .differences import DIFFERENCES, EXTRA_OPS, INFERENCE_DIFFERENCES
from .window_differences import damages_the_heap

COMPATIBILITY = Path(__file__).resolve().parents[2] / "docs" / "compatibility.md"
SHARED = {name: record for name, record in RECORDS.items() if record.legacy or not EXTRA_OPS.issuperset(record.custom)}


def is_shared(case):
    return not (isinstance(case.call, Custom) and case.call.name in EXTRA_OPS)


def cases_of(record, rng):
    for dtype in record.dtypes:
        for case in (*record.samples(rng, dtype), *record.edge_cases(rng, dtype)):
            yield case
            # One zero divisor kills libnd4j, which would leave integer division uncompared.
            if dtype in INTEGERS and any(word in record.name for word in ("Div", "Mod", "Remainder", "Reciprocal")):
                yield case.with_data([np.where(array == 0, 3, array) for array in case.data])


def comparisons(library, libnd4j, record, cases):
    for case, theirs in zip(
        cases, each_isolated(lambda case: results(libnd4j, case), cases, retries=True), strict=True
    ):
        for number, ours in enumerate(results(library, case)):
            outcome = theirs if isinstance(theirs, Failure) else theirs[number]
            yield Comparison(record, case, case.expected[number], ours, outcome)


def unlisted(comparison):
    left = comparison.disagreements()
    for _, applies in DIFFERENCES:
        if not left.any():
            break
        left = left & ~np.asarray(applies(comparison))
    if not left.any():
        return []
    index = tuple(np.argwhere(left)[0].tolist())
    theirs = comparison.failure or comparison.theirs[index]
    return [f"{comparison.case}: at {list(index)} ndops gives {comparison.ours[index]!s}, libnd4j {theirs!s}"]


@pytest.mark.parametrize("record", SHARED.values(), ids=SHARED)
def test_values(library, libnd4j, record, rng):
    cases = [case for case in cases_of(record, rng) if is_shared(case) and not damages_the_heap(record, case)]
    assert_none(map(unlisted, comparisons(library, libnd4j, record, cases)))


@pytest.mark.parametrize("name", [name for name, record in SHARED.items() if not EXTRA_OPS.issuperset(record.custom)])
def test_inferred_shapes(library, libnd4j, name, rng):
    def infer(library, case):
        return [
            (each.shape, each.dtype) for each in custom.infer(library, case.call.name, case.inputs, case.call.arguments)
        ]

    record = SHARED[name]
    cases = [
        case for case in record.samples(rng, record.dtypes[0]) if isinstance(case.call, Custom) and is_shared(case)
    ]
    outcomes = zip(cases, each_isolated(lambda case: infer(libnd4j, case), cases), strict=True)
    # What libnd4j refuses is judged with the values.
    assert_none(
        [] if infer(library, case) == theirs else [f"{case}: libnd4j infers {theirs}"]
        for case, theirs in outcomes
        if not isinstance(theirs, Failure) and not any(applies(case) for _, applies in INFERENCE_DIFFERENCES)
    )


def test_each_difference_is_a_row_of_the_compatibility_page():
    rows = [line.split("|")[1].strip() for line in COMPATIBILITY.read_text().splitlines() if line.startswith("|")]
    subjects = [subject for subject, _ in DIFFERENCES + INFERENCE_DIFFERENCES]
    assert [subject for subject in subjects if not any(row.startswith(subject) for row in rows)] == []
