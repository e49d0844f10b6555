"""The ops' names, hashes, numbers, operands and arguments."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from driver import Library
from records import RECORDS

_RANDOM_GROUP = re.compile(r">>20 (.*?)>>")


def facts(path: Path) -> Iterator[str]:
    library = Library(path)
    for op in json.loads(library.c.ndops_schema()):
        yield from named_op(op)
    # The library lists only some families. test_registry.py holds it to the records' numbers.
    for record in RECORDS.values():
        yield from (f"legacy {family} {number:02}: {record.name}" for family, number in record.legacy)
    (random,) = _RANDOM_GROUP.findall(library.c.getAllOperations().decode())
    yield from (f"legacy random {int(number):02}: {name}" for number, name in re.findall(r":(\d+):(\w+)<<", random))


def named_op(op: dict[str, Any]) -> Iterator[str]:
    name = op["name"]
    # One more of these would break callers, so they share a line.
    needed = [each["name"] for each in op["inputs"] if each["count"] != "optional"]
    needed += [f"{each['name']}=" for each in op["arguments"] if each["required"]]
    yield f"op {name}({', '.join(needed)}) -> {', '.join(map(_operand, op['outputs']))}; hash {op['hash']}"
    yield from (f"op {name} synonym {synonym}" for synonym in op["synonyms"])
    yield from (f"op {name} input {index}: {_operand(each)}" for index, each in enumerate(op["inputs"]))
    for index, each in enumerate(op["arguments"]):
        default = "" if each["default"] in (None, []) else f" = {json.dumps(each['default'])}"
        yield f"op {name} argument {index}: {each['type']} {each['name']}{default} at {' or '.join(each['sources'])}"


def _operand(operand: dict[str, str]) -> str:
    return operand["name"] + {"one": "", "optional": "?", "variadic": "..."}[operand["count"]]
