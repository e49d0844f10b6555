"""The library's lists of ops, and that every op in them has a record."""

import json
from collections import Counter
from dataclasses import replace

import pytest

from driver import LibraryError
from records import RECORDS
from records.dtypes import FLOAT32
from records.model import Legacy
from running import results

RECORDED_NUMBERS = Counter(pair for record in RECORDS.values() for pair in record.legacy)
RECORDED_NAMES = Counter(name for record in RECORDS.values() for name in record.custom)
_WORD = 2**64


def _hash_table():
    state = 0x544B2FBACAAF1684
    for _ in range(256):
        for _ in range(31):
            state ^= state >> 7
            state ^= (state << 11) % _WORD
            state ^= state >> 10
        yield state


_TABLE = list(_hash_table())


def libnd4j_hash(name):
    value = 0xBB40E64DA205B064
    for byte in name.encode("utf-16-le"):
        value = (value * 7664345821815920749) % _WORD ^ _TABLE[byte]
    return value - _WORD if value >= _WORD // 2 else value


@pytest.fixture(scope="module")
def schema(library):
    return json.loads(library.c.ndops_schema())


def test_the_reference_hash_gives_libnd4js_values():
    assert libnd4j_hash("Conv2D") == -1637140380760460323
    assert libnd4j_hash("switch") == -1988317239813741487


def test_listed_hashes(library, schema):
    """A synonym is listed with its original's hash."""
    expected = {name: libnd4j_hash(op["name"]) for op in schema for name in (op["name"], *op["synonyms"])}
    assert {name: listed[0] for name, listed in library.custom_ops.items()} == expected
    assert {op["name"]: op["hash"] for op in schema} == {op["name"]: expected[op["name"]] for op in schema}


def test_hash_function(library):
    names = [*library.custom_ops, "Conv2D"]
    assert [library.c.ndops_op_hash(name.encode()) for name in names] == list(map(libnd4j_hash, names))


def test_no_name_is_listed_twice(library):
    assert library.c.getAllCustomOps().count(b";") == len(library.custom_ops)


def test_schema_describes_each_op(schema):
    fields = {"name", "hash", "synonyms", "doc", "inputs", "outputs", "arguments"}
    assert [op["name"] for op in schema if not (fields <= op.keys() and op["doc"] and op["outputs"])] == []


def test_every_custom_op_has_a_record(library):
    recorded = set(map(libnd4j_hash, RECORDED_NAMES))
    assert [name for name, listed in library.custom_ops.items() if listed[0] not in recorded] == []


def test_no_op_has_two_records():
    assert [op for op, count in (RECORDED_NUMBERS + RECORDED_NAMES).items() if count > 1] == []


@pytest.mark.parametrize("family", sorted({family for family, _ in RECORDED_NUMBERS}))
def test_accepted_legacy_numbers_are_the_recorded_ones(library, family, rng):
    cases = (case for record in RECORDS.values() if record.legacy for case in record.cases(rng, FLOAT32, (3, 4)))
    case = next(case for case in cases if isinstance(case.call, Legacy) and case.call.family == family)

    def accepted(number):
        # These extraParams suit every op: as a mode, 1 is valid.
        try:
            results(library, replace(case, call=replace(case.call, number=number, extra=[1] * 8)))
        except LibraryError:
            return False
        return True

    assert list(filter(accepted, range(100))) == sorted(number for name, number in RECORDED_NUMBERS if name == family)
