"""Writes the part of ND4J's `NativeOps` that only converts JavaCPP's pointers. The Java compiler finds what is left."""

from collections.abc import Sequence

from . import java
from .header import CType, Function, Parameter

# The element's type, and the class and element size of a pointer to it.
_TYPED = {
    "bool": ("BooleanPointer", 1),
    "char": ("BytePointer", 1),
    "int": ("IntPointer", 4),
    "int64_t": ("LongPointer", 8),
    "double": ("DoublePointer", 8),
}
_STRING = CType("char", pointers=1, const=True)

# ND4J has no class for this function's descriptor.
_UNDECLARED = ("constantBuffer",)

_FILE = """\
// Generated from ndops.h: do not edit.
package org.ndops.nd4j;

import static org.ndops.nd4j.Pointers.*;

import org.bytedeco.javacpp.*;
import org.nd4j.nativeblas.*;
import org.ndops.Abi;
import org.ndops.Memory;
import org.ndops.internal.Frame;

@SuppressWarnings("rawtypes")
abstract class ForwardingNativeOps implements NativeOps {{
{methods}}}
"""


def emit(functions: Sequence[Function]) -> str:
    shared = [each for each in functions if not each.name.startswith("ndops_") and each.name not in _UNDECLARED]
    return _FILE.format(methods=java.indent("\n".join(map(_method, shared))))


def _pointer_class(c_type: CType) -> tuple[str, int]:
    if c_type.pointers > 1:
        return "PointerPointer", 8
    return (c_type.base, 1) if c_type.base.startswith("Opaque") else _TYPED.get(c_type.base, ("Pointer", 1))


def _type(c_type: CType) -> str:
    if c_type.pointers:
        return "String" if c_type == _STRING else _pointer_class(c_type)[0]
    return "char" if c_type.base == "char" else java.primitive(c_type)


def _is_read(parameter: Parameter) -> bool:
    return not parameter.name.startswith("_")


def _argument(parameter: Parameter) -> str:
    name = java.identifier(parameter.name)
    if not parameter.type.pointers:
        return f"(byte) {name}" if parameter.type.base == "char" else name
    if not _is_read(parameter):
        return "0"
    if parameter.type == _STRING:
        return f"Frame.open().string({name})"
    return f"address({name}, {_pointer_class(parameter.type)[1]})"


def _result(c_type: CType) -> str:
    if c_type == _STRING:
        return "Memory.string(returned)"
    if c_type.pointers:
        return f"returned == 0 ? null : new {_type(c_type)}(at(returned))"
    return "(char) returned" if c_type.base == "char" else "returned"


def _method(function: Function) -> str:
    returns = java.primitive(function.returns)
    target = f"Abi.{function.name}" if returns == "void" else f"{returns} returned = Abi.{function.name}"
    borrowed = [each for each in function.parameters if each.type.pointers and each.type != _STRING and _is_read(each)]
    body = [
        java.listed(target, map(_argument, function.parameters), ";"),
        *(f"keepAlive({java.identifier(each.name)});" for each in borrowed),
        *([] if returns == "void" else [f"return {_result(function.returns)};"]),
    ]
    parameters = (f"{_type(each.type)} {java.identifier(each.name)}" for each in function.parameters)
    head = java.listed(f"public {_type(function.returns)} {function.name}", parameters, " {\n")
    return head + "\n" + java.indent("\n".join(body)) + "\n}\n"
