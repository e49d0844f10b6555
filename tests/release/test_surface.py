"""The public surface is as `surface/` records it."""

import re
import subprocess

import pytest

import surface
from surface import c, ops, python


@pytest.mark.parametrize("part", surface.PARTS)
def test_the_surface_is_as_recorded(part):
    if complaint := surface.complaint(surface.file_of(part), set(surface.PARTS[part]())):
        pytest.fail(complaint, pytrace=False)


def test_the_shipped_library_exports_the_recorded_functions_alone(archive):
    listing = subprocess.check_output(["nm", "--dynamic", "--defined-only", archive / "lib/libndops.so"], text=True)
    recorded = re.findall(r"^function (\w+)", surface.file_of("c").read_text(), re.MULTILINE)
    assert {line.split()[-1] for line in listing.splitlines()} == set(recorded)


def test_recording_accepts_an_addition_but_never_a_loss(tmp_path):
    file = tmp_path / "part.txt"
    file.write_text("b\n")
    assert re.fullmatch(r".*`make surface`:\n  \+ a", surface.complaint(file, {"a", "b"}))
    surface.add(file, {"a"})
    assert file.read_text() == "a\nb\n"
    assert re.fullmatch(r".*breaks users.*\n  - b", surface.complaint(file, {"a"}))
    assert not surface.complaint(file, {"a", "b"})


def test_the_headers_facts():
    header = """#define A 1 // One.
typedef enum E { B = 2, } E;
typedef struct S { int x; } S;
typedef void (*F)(void *owner);
#ifdef __cplusplus
extern "C" {
#endif
/** Gives; takes. */
const struct S *f(const int64_t *const *x,
                  int count);
int g(void);
}
"""
    assert list(c.facts(header)) == [
        "constant A = 1",
        "type enum E { B = 2, } E",
        "type struct S { int x; } S",
        "type void (*F)(void *)",
        "function f(const int64_t *const *, int) -> const S *",
        "function g(void) -> int",
    ]


@pytest.mark.parametrize(("required", "only_adds"), [(False, True), (True, False)])
def test_an_op_may_gain_only_an_optional_argument(required, only_adds):
    x = {"name": "x", "count": "one"}
    op = {"name": "f", "hash": 1, "synonyms": [], "inputs": [x], "outputs": [x], "arguments": []}
    argument = {"name": "a", "type": "int", "required": required, "default": None, "sources": ["iArgs[0]"]}
    assert (set(ops.named_op(op)) < set(ops.named_op(op | {"arguments": [argument]}))) == only_adds


@pytest.mark.parametrize(
    ("changed", "only_adds"),
    [
        (lambda x, a=1, b=2: None, True),
        (lambda x, b=2, a=1: None, False),
        (lambda x, a=2: None, False),
        (lambda x, *, a=1: None, False),
        (lambda x, a=1, *, b: None, False),
        (lambda y, a=1: None, False),
    ],
)
def test_a_python_function_may_gain_only_a_last_option(changed, only_adds):
    assert (set(python.signature("f", lambda x, a=1: None)) < set(python.signature("f", changed))) == only_adds
