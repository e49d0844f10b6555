"""Writes `org.ndops.Abi`, a native method for each C function, and the C forwarders behind them."""

from collections.abc import Sequence

from . import java
from .header import CType, Function

# These read the error, so they must not turn it into an exception.
_ERROR_FUNCTIONS = ("lastErrorCode", "lastErrorMessage")

_JAVA = """\
// Generated from ndops.h: do not edit.
package org.ndops;

/**
 * Every function of {{@code ndops.h}}, under its own name. Most programs want {{@link NdArray}} and {{@link Ops}}.
 *
 * <p>A pointer is its address, and null is 0; {{@link Memory}} converts them. A wrong address can crash the JVM.
 * Where a function sets the library's error, its method clears that and throws {{@link NdopsException}}.
 */
public final class Abi {{
    static {{
        NativeLibrary.load();
    }}

    private Abi() {{}}

{methods}}}
"""

_C = """\
/* Generated from ndops.h: do not edit. */
#include "errors.h"

{forwarders}"""


def emit_java(functions: Sequence[Function]) -> str:
    return _JAVA.format(methods=java.indent("\n".join(map(_declaration, functions))))


def emit_c(functions: Sequence[Function]) -> str:
    return _C.format(forwarders="\n".join(map(_forwarder, functions)))


def _declaration(function: Function) -> str:
    head = f"public static native {java.primitive(function.returns)} {function.name}"
    parameters = (f"{java.primitive(each.type)} {java.identifier(each.name)}" for each in function.parameters)
    return f"{java.javadoc(function.doc or function.name)}{java.listed(head, parameters, ';')}\n"


def _jni_type(c_type: CType) -> str:
    return "void" if c_type == CType("void") else f"j{java.primitive(c_type)}"


def _forwarder(function: Function) -> str:
    returns = _jni_type(function.returns)
    parameters = "".join(f", {_jni_type(each.type)} {each.name}" for each in function.parameters)
    arguments = ", ".join(f"(void *){each.name}" if each.type.pointers else each.name for each in function.parameters)
    call = f"{function.name}({arguments});"
    body = [
        call if returns == "void" else f"const {returns} returned = ({returns}){call}",
        *([] if function.name in _ERROR_FUNCTIONS else ["throw_if_failed(env);"]),
        *([] if returns == "void" else ["return returned;"]),
    ]
    symbol = f"Java_org_ndops_Abi_{function.name.replace('_', '_1')}"
    head = f"JNIEXPORT {returns} JNICALL {symbol}(UNUSED JNIEnv *env, UNUSED jclass abi{parameters})"
    return head + " {\n" + java.indent("\n".join(body)) + "\n}\n"
