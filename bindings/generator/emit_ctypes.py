"""Writes a Python module of ctypes signatures."""

from collections.abc import Sequence

from .header import CType, Function, HeaderError

_SCALARS = {
    "bool": "c_bool",
    "char": "c_char",
    "int": "c_int",
    "unsigned int": "c_uint",
    "float": "c_float",
    "double": "c_double",
    "size_t": "c_size_t",
    "uintptr_t": "c_size_t",
    "intptr_t": "c_ssize_t",
    **{f"{sign}int{bits}_t": f"c_{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)},
}

_PREAMBLE = '''"""ctypes signatures of the ndops C ABI. Generated from the header: do not edit."""

import ctypes
from typing import Any

# name: (result type, parameter types)
SIGNATURES: dict[str, tuple[Any, list[Any]]] = {
'''


def emit(functions: Sequence[Function]) -> str:
    return _PREAMBLE + "".join(_entry(function) for function in functions) + "}\n"


def _entry(function: Function) -> str:
    parameters = ", ".join(_ctype(parameter.type) for parameter in function.parameters)
    return f'    "{function.name}": ({_ctype(function.returns)}, [{parameters}]),\n'


def _ctype(c_type: CType) -> str:
    if c_type == CType("char", pointers=1, const=True):
        return "ctypes.c_char_p"
    if c_type.pointers:
        return "ctypes.c_void_p"
    if c_type.base == "void":
        return "None"
    if c_type.base not in _SCALARS:
        raise HeaderError(f"no ctypes equivalent of {c_type.base}")
    return f"ctypes.{_SCALARS[c_type.base]}"
