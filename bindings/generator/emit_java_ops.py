"""Writes `org.ndops.Ops`: for each op, methods that return its results and methods that write into arrays.

What a call may leave out is set on an options object, so that an op can gain an argument without breaking callers.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from . import java
from .schema import Argument, Op, Operand

_TYPES = {"int": "long", "ints": "long[]", "float": "double", "bool": "boolean", "dtype": "DType"}

_FILE = """\
// Generated from the library's schema: do not edit.
package org.ndops;

import java.util.List;
import java.util.function.Consumer;

/**
 * A method for each op. Close the arrays that they return.
 *
 * <p>Optional inputs and arguments are set in a lambda: {{@code Ops.softmax(x, o -> o.axis(0))}}. A bad call throws
 * {{@link NdopsException}}.
 */
public final class Ops {{
    private Ops() {{}}

{returning}
    /** The same ops, writing into the arrays that are passed first. Those may also be inputs. */
    public static final class Into {{
        private Into() {{}}

{writing}    }}

{options}}}
"""

_OPTIONS = """\
/** What a call of {{@code {method}}} may leave out. */
public static final class {name} {{
    private final Call call;

    private {name}(Call call) {{
        this.call = call;
    }}

{setters}}}
"""


@dataclass(frozen=True)
class _Parameter:
    type: str
    name: str
    step: str
    """The method of `Call` that takes it, with `{}` for the parameter."""
    doc: str
    is_optional: bool = False

    def passed(self) -> str:
        return self.step.format(self.name)


def emit(ops: Sequence[Op]) -> str:
    ordered = sorted(ops, key=lambda op: op.name.lower())
    return _FILE.format(
        returning=java.indent("\n".join(map(_returning, ordered))),
        writing=java.indent(java.indent("\n".join(map(_writing, ordered)))),
        options=java.indent("\n".join(filter(None, map(_options, ordered)))),
    )


def _returning(op: Op) -> str:
    tag = f"@return {op.describe_results()}"
    if not op.has_fixed_outputs:
        return _overloads(op, "Results", [], "return {}.results();", [tag])
    if len(op.outputs) == 1:
        return _overloads(op, "NdArray", [], "return {}.result();", [tag])
    return _overloads(op, "Results", [], f"return {{}}.results({len(op.outputs)});", [tag])


def _writing(op: Op) -> str:
    if op.has_fixed_outputs:
        names = [java.identifier(f"{output.name}_out") for output in op.outputs]
        outputs = [
            _Parameter("NdArray", name, "", output.describe_dtypes())
            for name, output in zip(names, op.outputs, strict=True)
        ]
        return _overloads(op, "void", outputs, f"{{}}.into({', '.join(names)});", [])
    outputs = [_Parameter("List<NdArray>", "outputs", "", op.describe_results())]
    return _overloads(op, "void", outputs, "{}.into(outputs.toArray(new NdArray[0]));", [])


def _overloads(op: Op, returns: str, outputs: Sequence[_Parameter], finish: str, tags: Sequence[str]) -> str:
    parameters = _parameters(op)
    required = [*outputs, *(each for each in parameters if not each.is_optional)]
    call = f'new Call("{op.name}")' + "".join(each.passed() for each in required)

    def method(parameters: Sequence[_Parameter], *body: str) -> str:
        doc = java.javadoc(op.doc, [*(f"@param {each.name} {each.doc}" for each in parameters), *tags])
        declared = (f"{each.type} {each.name}" for each in parameters)
        head = java.listed(f"public static {returns} {java.identifier(op.name)}", declared, " {")
        return f"{doc}{head}\n" + java.indent("\n".join(body)) + "\n}\n"

    plain = method(required, finish.format(call))
    optional = [each.name for each in parameters if each.is_optional]
    if not optional:
        return plain
    options = _Parameter(f"Consumer<{_options_name(op)}>", "options", "", f"sets any of {', '.join(optional)}")
    steps = (f"Call call = {call};", f"options.accept(new {_options_name(op)}(call));", finish.format("call"))
    return f"{plain}\n{method([*required, options], *steps)}"


def _options_name(op: Op) -> str:
    return f"{java.type_name(op.name)}Options"


def _options(op: Op) -> str:
    name = _options_name(op)
    setters = [
        f"{java.javadoc(f'Sets {each.name}.', [f'@param {each.name} {each.doc}', '@return these options'])}"
        f"public {name} {each.name}({each.type.replace('[]', '...')} {each.name}) {{\n"
        f"    call{each.passed()};\n    return this;\n}}\n"
        for each in _parameters(op)
        if each.is_optional
    ]
    if not setters:
        return ""
    return _OPTIONS.format(method=java.identifier(op.name), name=name, setters=java.indent("\n".join(setters)))


def _parameters(op: Op) -> list[_Parameter]:
    taken = {operand.name for operand in op.inputs}
    inputs = [_input(index, operand) for index, operand in enumerate(op.inputs)]
    return [*inputs, *(_argument(each, each.name in taken) for each in op.arguments)]


def _input(index: int, operand: Operand) -> _Parameter:
    name, doc = java.identifier(operand.name), operand.describe_dtypes()
    if operand.count == "variadic":
        return _Parameter("List<NdArray>", name, ".inputs({})", doc)
    if operand.count == "optional":
        return _Parameter("NdArray", name, f".input({index}, {{}})", doc, is_optional=True)
    return _Parameter("NdArray", name, ".input({})", doc)


def _argument(argument: Argument, shares_name: bool) -> _Parameter:
    name = java.identifier(f"{argument.name}_value" if shares_name else argument.name)
    doc = f"the argument {argument.name}"
    if argument.default not in (None, []):
        doc += f"; {str(argument.default).lower()} by default"
    return _Parameter(_TYPES[argument.type], name, f'.argument("{argument.name}", {{}})', doc, not argument.required)
