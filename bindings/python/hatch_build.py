"""Builds the library, and puts it and the generated modules into the package."""

import os
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class LibraryHook(BuildHookInterface):  # type: ignore[misc]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        root = Path(self.root)
        package, target = root / "bindings" / "python" / "ndops", root / os.environ.get("CARGO_TARGET_DIR", "target")
        subprocess.run(["cargo", "build", "--release", "--locked"], cwd=root, check=True)
        library = target / "release" / "libndops.so"
        # A process may have the old file mapped.
        (package / library.name).unlink(missing_ok=True)
        shutil.copy(library, package)
        for kind, source, module in (
            ("ctypes", root / "include" / "ndops.h", "_abi.py"),
            ("python", library, "ops.py"),
        ):
            subprocess.run(
                [sys.executable, "-m", "generator", kind, source, package / module], cwd=root / "bindings", check=True
            )
        # Any Python 3 can load it through ctypes.
        platform = sysconfig.get_platform().replace("-", "_").replace(".", "_")
        build_data |= {"pure_python": False, "tag": f"py3-none-{platform}"}
