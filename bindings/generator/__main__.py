"""Command line: `python -m generator TARGET HEADER OUTPUT`."""

import argparse
from pathlib import Path

from . import emit_ctypes
from .header import HeaderError, parse

EMITTERS = {"ctypes": emit_ctypes.emit}


def main() -> None:
    parser = argparse.ArgumentParser(prog="generator", description="Generate bindings from the C header.")
    parser.add_argument("target", choices=EMITTERS)
    parser.add_argument("header", type=Path)
    parser.add_argument("output", type=Path)
    options = parser.parse_args()
    try:
        source = EMITTERS[options.target](parse(options.header.read_text(encoding="utf-8")))
    except (OSError, HeaderError) as error:
        parser.exit(1, f"{options.header}: {error}\n")
    options.output.parent.mkdir(parents=True, exist_ok=True)
    options.output.write_text(source, encoding="utf-8")


if __name__ == "__main__":
    main()
