"""Builds the library, and puts it and the generated modules into the package."""

import os
import re
import subprocess
import sys
import sysconfig
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class LibraryHook(BuildHookInterface):  # type: ignore[misc]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        root = Path(self.root)
        target = root / os.environ.get("CARGO_TARGET_DIR", "target")
        subprocess.run(["cargo", "build", "--release", "--locked"], cwd=root, check=True)
        library = target / "release" / "libndops.so"
        # The checkout may be in use, so nothing is written beside its modules.
        parts = target / "wheel"
        generated = {
            "_abi.py": ("ctypes", root / "include/ndops.h"),
            "ops.py": ("python", library),
            "NOTICES": ("notices", root / "Cargo.toml"),
        }
        for name, (kind, source) in generated.items():
            command = [sys.executable, "-m", "generator", kind, str(source), str(parts / name)]
            subprocess.run(command, cwd=root / "bindings", check=True)
        for part in (library, *(parts / name for name in generated)):
            build_data["force_include"][str(part)] = f"ndops/{part.name}"
        # Any Python 3 can load it through ctypes.
        build_data |= {"pure_python": False, "tag": f"py3-none-{_platform(library)}"}


def _platform(library: Path) -> str:
    """Names the oldest glibc that can load the library, so that pip refuses the wheel on an older one."""
    platform = sysconfig.get_platform().replace("-", "_").replace(".", "_")
    headers = subprocess.check_output(["objdump", "--private-headers", library], text=True)
    # Packed relocations came with glibc 2.36, and have a name in place of that number.
    minors = re.findall(r"GLIBC_2\.(\d+)", headers.replace("GLIBC_ABI_DT_RELR", "GLIBC_2.36"))
    return platform.replace("linux", f"manylinux_2_{max(map(int, minors))}") if minors else platform
