"""The ops' declarations, as the library describes them."""

import json
from typing import Any

from ._library import c

Declaration = dict[str, Any]

_declarations: dict[str, Declaration] = {}


def declaration(op: str) -> Declaration | None:
    """By name or synonym."""
    if op not in _declarations:
        # A program may register ops at any time.
        listed = json.loads(c.ndops_schema())
        _declarations.update({name: each for each in listed for name in (each["name"], *each["synonyms"])})
    return _declarations.get(op)
