"""How each library does a row. A module is imported only in the worker process that times it."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from benches.arrays import Array
from benches.rows import Row

if TYPE_CHECKING:
    from driver import Call


@dataclass(frozen=True)
class Form:
    """One way to do a row, with everything that can be prepared ahead already prepared."""

    call: Callable[[], object]
    result: Callable[[object], Array] | None = None
    """Turns what `call` returns into an array, for a form that cannot write to the preallocated output."""
    checked_call: Callable[[], object] | None = None
    """Stands in for `call` when the result is checked, if `call` would not raise on an error."""

    @classmethod
    def of(cls, call: "Call") -> "Form":
        """A call through the C ABI."""
        return cls(call.unchecked, checked_call=call.run)


Forms = dict[str, Form]


@dataclass(frozen=True)
class Settings:
    threads: int
    library: Path | None = None


class Adapter(Protocol):
    def describe(self) -> str:
        """The version, and whatever else decides the library's speed."""

    def forms(self, row: Row, inputs: list[Array], output: Array) -> Forms:
        """Every ordinary way to do the row, by name; the fastest counts. Empty if the library has none."""


def require_threads(library: str, actual: int, wanted: int) -> None:
    if actual != wanted:
        raise RuntimeError(f"{library} runs {actual} threads, not the {wanted} asked for")
