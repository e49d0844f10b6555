"""Command line: `python -m generator TARGET SOURCE OUTPUT`."""

import argparse
from collections.abc import Callable
from pathlib import Path

from . import (
    emit_cpp,
    emit_ctypes,
    emit_java_ops,
    emit_jni,
    emit_nd4j,
    emit_notices,
    emit_onnx,
    emit_python,
    emit_reference,
    header,
    schema,
)


def _functions(path: Path) -> list[header.Function]:
    return header.parse(path.read_text(encoding="utf-8"))


def _ops(library: Path) -> list[schema.Op]:
    return schema.parse(schema.read(library))


TARGETS: dict[str, Callable[[Path], str]] = {
    "ctypes": lambda path: emit_ctypes.emit(_functions(path)),
    "jni-java": lambda path: emit_jni.emit_java(_functions(path)),
    "jni-c": lambda path: emit_jni.emit_c(_functions(path)),
    "nd4j": lambda path: emit_nd4j.emit(_functions(path)),
    "cpp": lambda path: emit_cpp.emit(_ops(path)),
    "reference": lambda path: emit_reference.emit(schema.read(path)),
    "python": lambda path: emit_python.emit(_ops(path)),
    "notices": emit_notices.emit,
    "java": lambda path: emit_java_ops.emit(_ops(path)),
}


# These write part of a page, and so take its present text too.
SECTIONS: dict[str, Callable[[Path, str], str]] = {
    "onnx": lambda path, page: emit_onnx.emit(emit_onnx.read_operators(path), page),
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="generator", description="Generate language bindings.")
    parser.add_argument("target", choices=[*TARGETS, *SECTIONS])
    parser.add_argument("source", type=Path, help="the built library, the C header or Cargo.toml, as the target needs")
    parser.add_argument("output", type=Path)
    options = parser.parse_args()
    try:
        if options.target in SECTIONS:
            text = SECTIONS[options.target](options.source, options.output.read_text(encoding="utf-8"))
        else:
            text = TARGETS[options.target](options.source)
    except (OSError, header.HeaderError) as error:
        parser.exit(1, f"{options.source}: {error}\n")
    options.output.parent.mkdir(parents=True, exist_ok=True)
    options.output.write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main()
