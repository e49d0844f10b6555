"""Builds and runs `small_calls.c`: calls too short to time through ctypes."""

import os
import shlex
import subprocess
from dataclasses import dataclass
from pathlib import Path

SOURCE = Path(__file__).with_suffix(".c")

# By the name that the program prints: a description, and the target in nanoseconds.
CALLS = {
    "legacy_add": ("add of 16 floats, as a legacy op", 100),
    "context_add": ("add of 16 floats, through a reused context", 250),
    "legacy_sum": ("sum of 10 doubles, as a legacy op", None),
}


@dataclass(frozen=True)
class SmallCall:
    description: str
    target_ns: int | None
    median_ns: float


def measure_small_calls(library: Path, include: Path, folder: Path) -> list[SmallCall]:
    """Raises `CalledProcessError` if the program does not build or finds a wrong result; it says why on stderr."""
    program = folder / "small_calls"
    compiler = shlex.split(os.environ.get("CC", "cc"))
    flags = ["-std=c11", "-O2", "-Wall", "-Wextra", "-Werror", f"-I{include}", f"-Wl,-rpath,{library.parent}"]
    subprocess.run([*compiler, *flags, SOURCE, library, "-o", program], check=True)
    printed = subprocess.run([program], check=True, stdout=subprocess.PIPE, text=True).stdout
    return [SmallCall(*CALLS[name], float(figure)) for name, figure in map(str.split, printed.splitlines())]
