"""Command line: `python -m generator ctypes HEADER OUTPUT` or `python -m generator cpp LIBRARY OUTPUT`."""

import argparse
from collections.abc import Callable
from pathlib import Path

from . import emit_cpp, emit_ctypes, header, schema

TARGETS: dict[str, Callable[[Path], str]] = {
    "ctypes": lambda path: emit_ctypes.emit(header.parse(path.read_text(encoding="utf-8"))),
    "cpp": lambda path: emit_cpp.emit(schema.parse(schema.read(path))),
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="generator", description="Generate language bindings.")
    parser.add_argument("target", choices=TARGETS)
    parser.add_argument("source", type=Path, help="the C header for ctypes; the built library for cpp")
    parser.add_argument("output", type=Path)
    options = parser.parse_args()
    try:
        text = TARGETS[options.target](options.source)
    except (OSError, header.HeaderError) as error:
        parser.exit(1, f"{options.source}: {error}\n")
    options.output.parent.mkdir(parents=True, exist_ok=True)
    options.output.write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main()
