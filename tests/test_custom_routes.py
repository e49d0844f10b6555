"""Shape inference, raw pointers, synonyms, the in-place flag and plans all agree with the context route."""

from dataclasses import replace

import numpy as np
import pytest

from driver import LibraryError, custom
from driver.shape_info import STRING
from records import RECORDS
from records.dtypes import FLOAT32, FLOAT64
from records.matmul import LARGE, operands, product
from records.model import Custom, ones
from running import arrays_of, assert_none, digest, execute, faults, lay_out, results, wrong_values


def custom_cases(record, rng):
    for dtype in record.dtypes:
        yield from (case for case in record.samples(rng, dtype) if isinstance(case.call, Custom))


def shuffled(rng, array):
    """Other data that leaves every output's shape as it was, even one that depends on values."""
    return rng.permutation(array.ravel()).reshape(array.shape)


def test_shape_inference(library, custom_record, rng):
    def wrong_shapes(case):
        inferred = custom.infer(library, case.call.name, case.inputs, case.call.arguments)
        agree = [(each.shape, each.dtype) for each in inferred] == [(e.low.shape, e.low.dtype) for e in case.expected]
        return [] if agree else [f"{case}: inferred {inferred}"]

    cases = [*custom_cases(custom_record, rng), *custom_record.mixed_cases(rng)]
    for shape in ((), (1,), (3, 0)):
        cases += custom_record.cases(rng, custom_record.dtypes[0], shape)
    assert_none(wrong_shapes(case) for case in cases if isinstance(case.call, Custom) and case.inferred)


@pytest.mark.parametrize("name", [name for name, r in RECORDS.items() if r.custom and STRING not in r.dtypes])
def test_raw_pointers(library, name, rng):
    def raw(case):
        def prepare(library, inputs, outputs):
            return custom.prepare_raw(library, case.call.name, inputs, outputs, case.call.arguments)

        return faults(library, case, (str(rng.choice(["c", "every other"])),), prepare)

    cases = custom_cases(RECORDS[name], rng)
    assert_none(raw(case) for case in cases if case.initial is None and not case.call.arguments.d)


def test_raw_route_gives_matmul_a_zeroed_output(library):
    z = np.full((2, 2), 5, FLOAT32)
    custom.prepare_raw(library, "matmul", [ones(2, 3), ones(3, 2)], [z], custom.Arguments(t=[1, 1])).run()
    assert (z == 3).all()


def test_raw_route_cannot_grow_a_string_output(library):
    inputs = [np.array(["one two"], STRING), np.array(" ", STRING)]
    outputs = [np.zeros(4, np.int64), np.array(["", ""], STRING)]
    with pytest.raises(LibraryError, match="compat_string_split"):
        custom.prepare_raw(library, "compat_string_split", inputs, outputs).run()


@pytest.mark.parametrize("prepare", [custom.prepare, custom.prepare_raw])
@pytest.mark.parametrize("name", ["binary.Subtract", "softmax.softmax", "updaters.adam_updater"])
def test_in_place_flag_writes_into_the_inputs(library, name, prepare, rng):
    def flagged(case):
        inputs = arrays_of(lay_out(case)[0])
        prepare(library, case.call.name, inputs, [], case.call.arguments, inplace=True).run()
        return [f"{case}: {fault}" for fault in wrong_values(case, inputs[: len(case.expected)])]

    cases = custom_cases(RECORDS[name], rng)
    assert_none(flagged(case) for case in cases if case.data[0].shape == case.expected[0].low.shape)


def test_a_synonyms_own_hash_finds_the_op(library, rng):
    def by_own_hash(synonym, record):
        case = next(custom_cases(record, rng))
        return faults(library, replace(case, call=Custom(library.c.ndops_op_hash(synonym), case.call.arguments)))

    by_hash = {library.op_hash(name): record for record in RECORDS.values() for name in record.custom}
    assert_none(by_own_hash(name.encode(), by_hash[listed[0]]) for name, listed in library.custom_ops.items())


def plan_differences(library, rng, case, constant):
    """Plans once, then runs on the planned data and on other data. Inputs marked `constant` stay as they are."""
    inputs, outputs = map(arrays_of, lay_out(case))
    flags = constant and [*constant, *[True] * len(case.parameters)]
    plan = custom.Plan(library, case.call.name, custom.Context(library, inputs, outputs, case.call.arguments), flags)

    def prepare(library, inputs, outputs):
        return plan.prepare(custom.Context(library, inputs, outputs, case.call.arguments))

    fixed = constant or [False] * len(case.data)
    other = case.with_data(
        [array if keep else shuffled(rng, array) for array, keep in zip(case.data, fixed, strict=True)]
    )
    found = []
    for run, data in enumerate((case, other)):
        inputs, outputs = map(arrays_of, lay_out(data))
        execute(library, prepare, inputs, outputs)
        if digest(outputs) != digest(results(library, data)):
            found.append(f"{case} with constants {constant}: run {run} differs from the eager call")
    return found


def test_one_plan_runs_twice(library, custom_record, rng):
    def constants(case):
        count = len(case.data)
        # An argument held in an input must be constant, or the plan could not know the output's shape.
        yield [False] * count if case.parameters else None
        yield [position == count - 1 for position in range(count)]

    cases = custom_cases(custom_record, rng)
    assert_none(plan_differences(library, rng, case, constant) for case in cases for constant in constants(case))


@pytest.mark.parametrize("dtype", [FLOAT32, FLOAT64], ids=str)
def test_matmul_with_a_packed_operand(library, dtype, rng):
    cases = (product(*operands(rng, dtype, *sizes), (0, flip)) for sizes in LARGE for flip in (0, 1))
    assert_none(plan_differences(library, rng, case, [False, True]) for case in cases)


@pytest.mark.parametrize("other", [ones(3, 7), ones(3, 5, dtype=FLOAT64)], ids=["shape", "dtype"])
def test_a_plan_refuses_other_inputs(library, other):
    plan = custom.Plan(library, "softmax", custom.Context(library, [ones(3, 5)], [ones(3, 5)]))
    output = other.copy()
    with pytest.raises(LibraryError, match="softmax") as refusal:
        plan.prepare(custom.Context(library, [other], [output])).run()
    assert refusal.value.status != 0
    assert (output == 1).all()
