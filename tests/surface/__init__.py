"""What users may rely on, as facts of one line each. `surface/*.txt` records them.

A change that keeps every caller working must only add facts, so whatever may grow has a line for each of its parts.
"""

from collections.abc import Callable, Iterator
from pathlib import Path

from . import c, java, ops, python

_REPOSITORY = Path(__file__).resolve().parents[2]
_LIBRARY = _REPOSITORY / "target" / "release" / "libndops.so"
_JAVA = _REPOSITORY / "bindings" / "java"

PARTS: dict[str, Callable[[], Iterator[str]]] = {
    "c": lambda: c.facts((_REPOSITORY / "include" / "ndops.h").read_text(encoding="utf-8")),
    "ops": lambda: ops.facts(_LIBRARY),
    "java": lambda: java.facts(_JAVA / module / "target" / "classes" for module in ("ndops", "ndops-nd4j")),
    "python": python.facts,
}


def file_of(part: str) -> Path:
    return _REPOSITORY / "surface" / f"{part}.txt"


def read(file: Path) -> set[str]:
    return set(file.read_text(encoding="utf-8").splitlines())


def add(file: Path, facts: set[str]) -> None:
    file.write_text("".join(f"{fact}\n" for fact in sorted(read(file) | facts)), encoding="utf-8")


def complaint(file: Path, facts: set[str]) -> str:
    """Why these facts do not match the record; empty if they do."""
    recorded = read(file)
    lost, new = sorted(recorded - facts), sorted(facts - recorded)
    lines = []
    if lost:
        lines += [f"Removing or changing these lines of surface/{file.name} breaks users. Restore them:"]
        lines += [f"  - {fact}" for fact in lost]
    if new:
        lines += [f"These are not in surface/{file.name}. If they are to stay public for good, run `make surface`:"]
        lines += [f"  + {fact}" for fact in new]
    return "\n".join(lines)
