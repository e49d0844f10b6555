"""The modules that hold the groups beyond the core, found by name so that a worker loads only its own library."""

from importlib import import_module
from importlib.util import find_spec
from typing import Any

from benches.arrays import Array
from benches.rows import GROUPS, Row


def suite_rows() -> tuple[Row, ...]:
    suites = dict.fromkeys(group.suite for group in GROUPS if group.suite)
    return tuple(row for suite in suites for row in import_module(f"benches.{suite}").ROWS)


def suite_answer(row: Row, inputs: list[Array]) -> Any:
    return import_module(f"benches.{row.group.suite}").answer(row, inputs)


def suite_forms(library: str, row: Row, *operands: object) -> dict[str, Any]:
    """A library's ways to do the row, by name."""
    module = f"benches.peers.{row.group.suite}_{library}"
    return dict(import_module(module).forms(row, *operands)) if find_spec(module) else {}
