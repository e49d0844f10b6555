"""`ndops_run` and `ndops_run_into` give every op's recorded results, with the arguments passed by name."""

import json
import re
from functools import cache

import pytest

from driver import arrays
from driver.shape_info import STRING
from records import RECORDS
from records.model import Custom
from running import arrays_of, assert_none, lay_out, wrong_values

_SOURCE = re.compile(r"(?P<list>inputs|[tibd]Args)\[(?P<index>\d+)\]")


@cache
def declarations(library):
    return {name: op for op in json.loads(library.c.ndops_schema()) for name in (op["name"], *op["synonyms"])}


def by_name(op, case):
    """The case's positional arguments, under the names that the schema gives their places."""
    lists = dict(zip(("tArgs", "iArgs", "bArgs", "dArgs"), case.call.arguments.as_arrays(), strict=True))
    lists["inputs"] = case.inputs
    named = {}
    for argument in op["arguments"]:
        places = ((place["list"], int(place["index"])) for place in map(_SOURCE.match, argument["sources"]) if place)
        kind, index = next(((kind, index) for kind, index in places if index < len(lists[kind])), ("inputs", 0))
        if kind != "inputs":
            convert = {"ints": lambda rest: rest.tolist(), "float": lambda rest: float(rest[0])}
            named[argument["name"]] = convert.get(argument["type"], lambda rest: int(rest[0]))(lists[kind][index:])
    return named


@pytest.mark.parametrize("name", [name for name, r in RECORDS.items() if r.custom and STRING not in r.dtypes])
def test_named_arguments_reach_their_places(library, name, rng):
    def faults(case):
        call = (library, case.call.name, case.inputs, by_name(declarations(library)[case.call.name], case))
        given = arrays_of(lay_out(case)[1])
        arrays.run_into(*call, given)
        return [f"{case}: {fault}" for outputs in (arrays.run(*call), given) for fault in wrong_values(case, outputs)]

    cases = (case for dtype in RECORDS[name].dtypes for case in RECORDS[name].samples(rng, dtype))
    assert_none(faults(c) for c in cases if isinstance(c.call, Custom) and c.inferred and c.initial is None)
