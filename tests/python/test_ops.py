"""The generated functions give every op's recorded results."""

import dataclasses
import inspect
import itertools

import numpy as np
import pytest

import ndops
from generator import schema
from records import RECORDS
from records.model import Custom
from running import assert_none, wrong_values
from test_named_calls import by_name, declarations

from .comparing import DTYPES
from .compiling import agree_compiled

NAMES = [name for name, record in RECORDS.items() if record.custom and np.dtype("f8") in record.dtypes]


def typed_call(library, case):
    """The call, or None if it passes as an input what the function takes by keyword."""
    entry = declarations(library)[case.call.name]
    op, inputs = schema._op(entry), list(case.inputs)
    function = getattr(ndops.ops, op.name)
    if op.inputs and op.inputs[-1].count == "variadic":
        inputs[len(op.inputs) - 1 :] = [inputs[len(op.inputs) - 1 :]]
    keywords = {
        name.removesuffix("_").removesuffix("_value"): name
        for name, parameter in inspect.signature(function).parameters.items()
        if parameter.kind is parameter.KEYWORD_ONLY
    }
    keywords |= {name: name for name in keywords.values()}
    named = by_name(entry, case)
    if op.name == "resize_images" and "height" in named and "width" not in named:
        # By position, a lone integer is the method.
        named["method"] = named.pop("height")
    if len(inputs) > len(op.inputs) or not keywords.keys() >= named.keys() or "axis_is_last_input" in named:
        return None
    for argument in op.arguments:
        if argument.type == "dtype" and argument.name in named:
            named[argument.name] = (
                library.c.ndops_dtype_name(named[argument.name]).decode() if named[argument.name] else None
            )
    return lambda: function(*inputs, **{keywords[name]: value for name, value in named.items()})


@pytest.mark.parametrize("name", NAMES)
def test_recorded_results(library, name, rng):
    def faults(case):
        arrays = [*case.inputs, *(each.low for each in case.expected)]
        if not all(each.dtype in DTYPES for each in arrays) or (call := typed_call(library, case)) is None:
            return []
        results = call()
        return [
            f"{case}: {fault}"
            for fault in wrong_values(
                case, [np.asarray(each) for each in (results if isinstance(results, tuple) else [results])]
            )
        ]

    cases = RECORDS[name].samples(rng, np.dtype("f8"))
    assert_none(
        faults(case) for case in cases if isinstance(case.call, Custom) and case.inferred and case.initial is None
    )


@pytest.mark.parametrize("name", NAMES)
def test_compiled_results(library, name, rng):
    def check(case):
        entry = declarations(library)[case.call.name]

        def is_traced(place):
            # Some gradients take their axes in the place of another input.
            return case.inputs[place].dtype.kind == "f" and not entry["inputs"][: place + 1][-1].get("decides_shapes")

        def function(*traced):
            inputs = [(traced if is_traced(place) else case.inputs)[place] for place in range(len(traced))]
            return typed_call(library, dataclasses.replace(case, data=inputs, parameters=()))()

        if entry["repeatable"]:
            agree_compiled(function, *case.inputs)
        else:
            with pytest.raises(ndops.TraceError, match="cannot call it"):
                ndops.compile(function)(*case.inputs)

    def is_typed(case):
        arrays = [*case.inputs, *(each.low for each in case.expected)]
        return (
            isinstance(case.call, Custom) and all(each.dtype in DTYPES for each in arrays) and typed_call(library, case)
        )

    for case in itertools.islice(filter(is_typed, RECORDS[name].samples(rng, np.dtype("f8"))), 2):
        check(case)


def test_every_op_has_a_function(library):
    assert set(ndops.ops.__all__) == {op["name"] for op in declarations(library).values()}


def test_out_and_the_count_of_ops():
    x, before = ndops.asarray([1.0, 2]), ndops.ops_executed()
    assert ndops.ops.multiply(x, [3, 4], out=x) is x and x.tolist() == [3, 8]
    assert ndops.ops_executed() == before + 1


def test_strings():
    pieces = ndops.ops.split_string(["año uno", "dos"], " ")
    assert pieces.tolist() == ["año", "uno", "dos"]


def test_a_refusal_names_the_op_and_the_value():
    with pytest.raises(ndops.NdopsError, match=r"^softmax: .*7"):
        ndops.ops.softmax(ndops.ones(3), axis=7)
