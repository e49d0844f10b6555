"""Writes the table of the ONNX operators that can be imported, between two markers in a page."""

import ctypes
from collections.abc import Sequence
from itertools import groupby
from pathlib import Path

_START = "<!-- `make reference` writes from here -->\n"
_END = "<!-- to here -->\n"


def read_operators(library: Path) -> list[str]:
    function = ctypes.CDLL(str(library.resolve())).ndops_onnx_operators
    function.restype = ctypes.c_char_p
    names: bytes = function()
    return names.decode().split()


def emit(operators: Sequence[str], page: str) -> str:
    before, rest = page.split(_START)
    _, after = rest.split(_END)
    letters = groupby(sorted(operators, key=str.lower), key=lambda name: name[0])
    rows = "".join(f"| {letter} | {', '.join(names)} |\n" for letter, names in letters)
    return f"{before}{_START}\n| | The {len(operators)} operators |\n|---|---|\n{rows}\n{_END}{after}"
