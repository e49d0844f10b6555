"""Reads the function declarations of a header in cbindgen's style."""

import re
from dataclasses import dataclass, field

_COMMENT = re.compile(r"/\*.*?\*/|//[^\n]*", re.DOTALL)
_DIRECTIVE = re.compile(r"^[ \t]*#(?:.*\\\n)*.*$", re.MULTILINE)
_LINKAGE = re.compile(r'extern\s+"C"\s*\{')
_BODY = re.compile(r"\{[^{}]*\}")
_FUNCTION = re.compile(r"(?P<head>[\w\s*]+)\((?P<parameters>[^()]*)\)")
_CALLBACK = re.compile(r"typedef [\w\s*]+\(\*(?P<name>\w+)\)\([^()]*\)")
_DOCUMENTED = re.compile(r"/\*\*\n(?P<doc>(?: \*(?: .*)?\n)+) \*/\n(?!typedef)[\w *]+?(?P<name>\w+)\(")
_QUALIFIERS = frozenset({"const", "struct", "enum", "extern"})


class HeaderError(ValueError):
    """The header holds a declaration that the generator does not understand."""


@dataclass(frozen=True)
class CType:
    """A C type with its aliases resolved. `const` qualifies the base type, not a pointer to it.

    A callback counts as a pointer to void.
    """

    base: str
    pointers: int = 0
    const: bool = False


@dataclass(frozen=True)
class Parameter:
    name: str
    type: CType


@dataclass(frozen=True)
class Function:
    name: str
    returns: CType
    parameters: tuple[Parameter, ...]
    doc: str = field(default="", compare=False)


def parse(header: str) -> list[Function]:
    """The header's functions, in order. Anything unrecognised is an error, so that no export is lost silently."""
    aliases: dict[str, CType] = {}
    docs = {match["name"]: re.sub(r"(?m)^ \* ?", "", match["doc"]).strip() for match in _DOCUMENTED.finditer(header)}
    functions = []
    for statement in _statements(header):
        if callback := _CALLBACK.fullmatch(statement):
            aliases[callback["name"]] = CType("void", pointers=1)
        elif statement.startswith("typedef "):
            alias = _declarator(statement.removeprefix("typedef "), aliases)
            aliases[alias.name] = alias.type
        elif not re.fullmatch(r"(struct|enum) \w+", statement):
            functions.append(_function(statement, aliases, docs))
    return functions


def _statements(header: str) -> list[str]:
    code = _LINKAGE.sub(" ", _DIRECTIVE.sub(" ", _COMMENT.sub(" ", header)))
    # With the bodies of types gone, the only brace left is the one that closes `extern "C"`.
    code = _BODY.sub(" ", code).replace("}", " ")
    return [" ".join(statement.split()) for statement in code.split(";") if statement.strip()]


def _function(statement: str, aliases: dict[str, CType], docs: dict[str, str]) -> Function:
    match = _FUNCTION.fullmatch(statement)
    if match is None:
        raise HeaderError(f"not a function declaration: {statement}")
    head = _declarator(match["head"], aliases)
    listed = [] if match["parameters"].strip() in ("", "void") else match["parameters"].split(",")
    return Function(head.name, head.type, tuple(_declarator(text, aliases) for text in listed), docs.get(head.name, ""))


def _declarator(text: str, aliases: dict[str, CType]) -> Parameter:
    *type_tokens, name = re.findall(r"\w+|\*", text)
    base = " ".join(token for token in type_tokens if token != "*" and token not in _QUALIFIERS)
    if not base or not name.isidentifier() or not re.fullmatch(r"[\w\s*]+", text):
        raise HeaderError(f"expected a type and a name: {text.strip()}")
    target = aliases.get(base, CType(base))
    const = target.const or (target.pointers == 0 and "const" in text.split("*")[0].split())
    return Parameter(name, CType(target.base, target.pointers + type_tokens.count("*"), const))
