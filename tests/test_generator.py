"""The header parser and the ctypes emitter."""

import ctypes
from pathlib import Path

import pytest

from generator import emit_ctypes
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


def test_emitted_module_holds_the_signatures():
    module = {}
    exec(emit_ctypes.emit(parse(HEADER)), module)
    assert module["SIGNATURES"] == {
        "describe": (ctypes.c_char_p, []),
        "fill": (None, [*[ctypes.c_void_p] * 3, ctypes.c_char, ctypes.c_bool]),
    }


@pytest.mark.parametrize("declaration", ["int count;", "void f(int);", "void f(void (*g)(int));", "void f(Pair p);"])
def test_what_cannot_be_bound_is_an_error(declaration):
    with pytest.raises(HeaderError):
        emit_ctypes.emit(parse(declaration))


def test_the_library_exports_every_function_in_the_header(library):
    names = [function.name for function in parse((Path(__file__).parents[1] / "include" / "ndops.h").read_text())]
    assert "execCustomOp2" in names
    assert [name for name in names if not hasattr(library.c, name)] == []
