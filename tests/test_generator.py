"""The header parser and the emitters. The C++ tests compile and run what is generated for the real ops."""

import ctypes
import json
import re
from pathlib import Path

import pytest

from generator import emit_cpp, emit_ctypes, emit_java_ops, emit_onnx, emit_reference, schema
from generator.header import CType, Function, HeaderError, Parameter, parse

HEADER = """
/* A comment with a call(); in it. */
#define LIMIT \\
    32
typedef struct Handle Handle;
typedef struct Pair { int first; int second; } Pair;
typedef void *Pointer;
#ifdef __cplusplus
extern "C" {
#endif // __cplusplus
const char *describe(void);
void fill(struct Handle *handle,
          const int64_t *const *shapes,
          Pointer *extra, char order, bool flag);
#ifdef __cplusplus
}  // extern "C"
#endif
"""


def test_parser_resolves_aliases_and_qualifiers():
    describe, fill = parse(HEADER)
    assert describe == Function("describe", CType("char", 1, const=True), ())
    assert fill.parameters == (
        Parameter("handle", CType("Handle", 1)),
        Parameter("shapes", CType("int64_t", 2, const=True)),
        Parameter("extra", CType("void", 2)),
        Parameter("order", CType("char")),
        Parameter("flag", CType("bool")),
    )


def test_parser_keeps_documentation():
    documented, plain = parse("/**\n * One.\n *\n * Two.\n */\nconst char *f(void);\n\nvoid g(void);")
    assert (documented.doc, plain.doc) == ("One.\n\nTwo.", "")


def test_emitted_module_holds_the_signatures():
    module = {}
    exec(emit_ctypes.emit(parse(HEADER)), module)
    assert module["SIGNATURES"] == {
        "describe": (ctypes.c_char_p, []),
        "fill": (None, [*[ctypes.c_void_p] * 3, ctypes.c_char, ctypes.c_bool]),
    }


def test_a_callback_is_a_plain_pointer():
    (function,) = parse("typedef const char *(*Step)(void *state, int count); void f(Step step);")
    assert function.parameters == (Parameter("step", CType("void", 1)),)


@pytest.mark.parametrize("declaration", ["int count;", "void f(int);", "void f(void (*g)(int));", "void f(Pair p);"])
def test_what_cannot_be_bound_is_an_error(declaration):
    with pytest.raises(HeaderError):
        emit_ctypes.emit(parse(declaration))


def test_the_library_exports_every_function_in_the_header(library):
    names = [function.name for function in parse((Path(__file__).parents[1] / "include" / "ndops.h").read_text())]
    assert "execCustomOp2" in names
    assert [name for name in names if not hasattr(library.c, name)] == []


def operand(name, count="one"):
    return {"name": name, "count": count, "dtypes": ["int8"], "like_first_input": False}


def argument(name, kind, *sources, default=None, required=False):
    return {"name": name, "type": kind, "sources": sources, "default": default, "required": required}


@pytest.mark.parametrize(
    ("inputs", "arguments", "parameters"),
    [
        (
            [operand("x"), operand("bias", "optional")],
            [argument("to", "dtype", "dArgs[0]", default="bool"), argument("new", "int", "iArgs[0]", required=True)],
            "const Array &x, int64_t new_, const std::optional<Array> &bias = std::nullopt, DType to = DType::bool_",
        ),
        (
            [operand("x"), operand("axes", "optional")],
            [argument("axes", "ints", "inputs[1]", "iArgs[0]", default=[])],
            "const Array &x, const std::vector<int64_t> &axes = {}",
        ),
        (
            [operand("sizes"), operand("low")],
            [argument("sizes", "ints", "inputs[0]", default=[]), argument("low", "float", "tArgs[0]", "inputs[1]")],
            "const Array &sizes, const Array &low, std::optional<double> low_value = std::nullopt",
        ),
        (
            [operand("parts", "variadic")],
            [
                argument("axis", "int", "inputs[-1] if last", "iArgs[0]", default=-1),
                argument("last", "bool", "bArgs[0]", default=False),
            ],
            "const std::vector<Array> &parts, int64_t axis = -1",
        ),
    ],
    ids=["required first", "an argument replaces an input", "an input replaces an argument", "variadic"],
)
def test_cpp_parameters(inputs, arguments, parameters):
    op = {"name": "or", "doc": "", "inputs": inputs, "outputs": [operand("z", "variadic")], "arguments": arguments}
    header = " ".join(emit_cpp.emit(schema.parse(json.dumps([op]))).split()).replace("( ", "(")
    assert f"inline std::vector<Array> or_({parameters})" in header
    assert f"inline void or_(const std::vector<Array> &outputs, {parameters})" in header


def test_java_methods_have_names_of_their_own(library):
    methods = re.findall(
        r"^    public static \w+ (\w+)\(", emit_java_ops.emit(schema.parse(schema.read(library.path))), re.M
    )
    assert len(set(methods)) == len(json.loads(schema.read(library.path)))


def test_the_op_reference_is_current(library):
    page = Path(__file__).parents[1] / "docs" / "ops.md"
    assert page.read_text() == emit_reference.emit(schema.read(library.path)), "run `make reference`"


def test_the_table_of_onnx_operators_is_current(library):
    page = (Path(__file__).parents[1] / "docs" / "graphs.md").read_text()
    assert page == emit_onnx.emit(emit_onnx.read_operators(library.path), page), "run `make reference`"
    assert page != emit_onnx.emit(["Abs"], page)
