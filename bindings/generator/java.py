"""Java's names, types and comments, for the emitters that write it."""

import html
import textwrap
from collections.abc import Iterable

from .header import CType, HeaderError

WIDTH = 120

_RESERVED = """
    abstract assert boolean break byte case catch char class const continue default do double else enum extends false
    final finally float for goto if implements import instanceof int interface long native new null package private
    protected public return short static strictfp super switch synchronized this throw throws transient true try void
    volatile while clone finalize getClass hashCode notify notifyAll toString wait
"""

_PRIMITIVES = {
    "void": "void",
    "bool": "boolean",
    "char": "byte",
    "int": "int",
    "int64_t": "long",
    "uint64_t": "long",
    "float": "float",
    "double": "double",
}


def primitive(c_type: CType) -> str:
    """A pointer is its address."""
    if c_type.pointers:
        return "long"
    if c_type.base not in _PRIMITIVES:
        raise HeaderError(f"no Java equivalent of {c_type.base}")
    return _PRIMITIVES[c_type.base]


def type_name(snake_case: str) -> str:
    return "".join(word[:1].upper() + word[1:] for word in snake_case.split("_"))


def identifier(snake_case: str) -> str:
    name = type_name(snake_case)
    name = name[0].lower() + name[1:]
    return f"{name}_" if name in _RESERVED.split() else name


def javadoc(text: str, tags: Iterable[str] = ()) -> str:
    """A comment for plain text, whose paragraphs are set off by blank lines."""
    paragraphs = [html.escape(each, quote=False).replace("*/", "*&#47;") for each in text.split("\n\n")]
    blocks = [paragraphs[0], *(f"<p>{each}" for each in paragraphs[1:]), *tags]
    lines = [line for block in blocks for line in textwrap.wrap(block, WIDTH - 12)]
    return f"/** {lines[0]} */\n" if len(lines) == 1 else "/**\n" + "".join(f" * {line}\n" for line in lines) + " */\n"


def listed(head: str, items: Iterable[str], tail: str) -> str:
    """`head(items)tail`, folded if it is long."""
    return textwrap.fill(f"{head}({', '.join(items)}){tail}", WIDTH - 8, subsequent_indent=" " * 8)


def indent(code: str) -> str:
    return textwrap.indent(code, "    ")
