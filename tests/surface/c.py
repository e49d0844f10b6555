"""The header's constants, types and functions."""

import re
from collections.abc import Iterator

_COMMENT = re.compile(r"/\*.*?\*/|//[^\n]*", re.DOTALL)
_CONSTANT = re.compile(r"^#define (\w+) +(\S.*?) *$", re.MULTILINE)
_DIRECTIVE = re.compile(r'^(#.*|extern "C" \{)$', re.MULTILINE)
_STATEMENT = re.compile(r"(?:[^;{}]|\{[^{}]*\})+(?=;)")
_PARAMETERS = re.compile(r"\([^()]*\)$")
# A caller never writes a parameter's name.
_PARAMETER_NAME = re.compile(r"(?<=[\w*]) ?(?<!\w)\w+(?=[,)])")
_FUNCTION = re.compile(r"(?P<returns>[\w *]+?) ?(?P<name>\w+)(?P<parameters>\(.*\))")


def facts(header: str) -> Iterator[str]:
    code = _COMMENT.sub(" ", header)
    yield from (f"constant {name} = {value}" for name, value in _CONSTANT.findall(code))
    for statement in _STATEMENT.findall(_DIRECTIVE.sub(" ", code)):
        text = _PARAMETERS.sub(lambda listed: _PARAMETER_NAME.sub("", listed[0]), " ".join(statement.split()))
        if not text.startswith("typedef ") and (function := _FUNCTION.fullmatch(text.replace("struct ", ""))):
            yield "function {name}{parameters} -> {returns}".format_map(function)
        else:
            # A structure is one fact, because one more field would change its size.
            yield f"type {text.removeprefix('typedef ')}"
