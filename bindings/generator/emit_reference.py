"""Writes the op reference: every op with its operands, and where libnd4j's calls put each argument."""

import json
import re
from itertools import groupby
from typing import Any

from .schema import parse_operand

_PAGE = """\
# Ops

Every op that is called by name or hash. `make reference` writes this page from the ops' declarations.

- In C, `ndops_run` takes these names. C++ has `ndops::ops::reduce_sum`, and Java `Ops.reduceSum`.
- An argument is listed with its type, its default, and its places in a call of libnd4j's kind. The first place that is
  filled counts. A list is empty by default, and a dtype without a default is worked out unless it is marked required.
- An op whose name ends in `_bp` or `_grad` gives the gradients of another's inputs from that of its result.

{index}

{entries}"""

_ROLES = {
    "decides_shapes": "its values decide shapes",
    "accumulates": "may be read too",
    "view_of": "a view where strides allow",
    "updates": "may be its input",
}


def emit(schema: str) -> str:
    ops = sorted(json.loads(schema), key=lambda op: op["name"].lower())
    letters = groupby((op["name"] for op in ops), key=lambda name: name[0].upper())
    index = (f"**{letter}** " + ", ".join(f"[{name}](#{name.lower()})" for name in names) for letter, names in letters)
    return _PAGE.format(index="\n\n".join(index), entries="\n".join(map(_entry, ops)))


def _entry(op: dict[str, Any]) -> str:
    lists = {
        "Inputs": map(_operand, op["inputs"]),
        "Outputs": map(_operand, op["outputs"]),
        "Arguments": map(_argument, op["arguments"]),
        "Also named": (f"`{name}`" for name in op["synonyms"]),
    }
    lines = ((title, ", ".join(items)) for title, items in lists.items())
    doc = re.sub(r"([*<\[])", r"\\\1", op["doc"])
    return f"### {op['name']}\n\n{doc}\n\n" + "".join(f"- {title}: {line}\n" for title, line in lines if line)


def _operand(entry: dict[str, Any]) -> str:
    count = {"one": [], "optional": ["optional"], "variadic": ["one or more"]}[entry["count"]]
    roles = [text for role, text in _ROLES.items() if role in entry]
    return f"`{entry['name']}` ({'; '.join([parse_operand(entry).describe_dtypes(), *count, *roles])})"


def _argument(entry: dict[str, Any]) -> str:
    default = "" if entry["default"] in (None, []) else f" = {json.dumps(entry['default'])}"
    places = " or ".join(f"`{source}`" for source in entry["sources"])
    return f"`{entry['name']}{default}` ({'required ' * entry['required']}{entry['type']}; {places})"
