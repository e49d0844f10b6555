"""The public classes and their members, as javap reads them."""

import re
import subprocess
from collections.abc import Iterable, Iterator
from pathlib import Path

_PACKAGES = ("org/ndops", "org/ndops/nd4j")
_CLASS = re.compile(r"^public (?P<kind>.*?(?:class|interface|enum)) (?P<name>[\w.$]+)(?P<parents>.*)$", re.MULTILINE)
_MEMBER = re.compile(r"^  ((?:public|protected) .*);\n    descriptor: .*\n    flags: (.*)$", re.MULTILINE)
_DECLARATION = re.compile(r"(?P<type>[^(=]*) (?P<name>[\w.$]+)(?P<rest>\(.*| = .*|)")
# Callers cannot tell these, and javap's versions differ over naming Object.
_NOISE = re.compile(r"\b(?:public|native|synchronized) | extends java\.lang\.Object\b")
_FAMILIAR = re.compile(r"\b(?:org\.ndops|java\.lang|java\.util(?:\.function)?)\.")


def facts(class_folders: Iterable[Path]) -> Iterator[str]:
    files = [file for folder in class_folders for package in _PACKAGES for file in (folder / package).glob("*.class")]
    listing = subprocess.check_output(["javap", "-verbose", "-protected", "-constants", *files], text=True)
    for text in listing.split("Classfile "):
        if not (header := _CLASS.search(text)):
            continue
        owner = header["name"]
        yield _shortened(f"{owner}: {header['kind']}{header['parents']}")
        for declaration, flags in _MEMBER.findall(text):
            # Which bridges there are depends on the compiler.
            if "ACC_SYNTHETIC" not in flags:
                yield _shortened(_member(owner, declaration))


def _member(owner: str, declaration: str) -> str:
    parts = _DECLARATION.fullmatch(declaration)
    assert parts, declaration
    if parts["name"] == owner:
        return f"{owner}{parts['rest']}: {parts['type']} constructor"
    return f"{owner}.{parts['name']}{parts['rest']}: {parts['type']}"


def _shortened(fact: str) -> str:
    return re.sub(r", ?", ", ", _FAMILIAR.sub("", _NOISE.sub("", fact))).replace("$", ".")
