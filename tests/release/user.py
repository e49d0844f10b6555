"""Somebody who has the files of `make dist`, a home folder, and neither the checkout nor Rust."""

import os
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from driver.java import MAVEN_REPOSITORY
from manual import REPOSITORY

DIST = REPOSITORY / "build" / "dist"
_WAYS_TO_THE_CHECKOUT = ("CLASSPATH", "LD_LIBRARY_PATH", "MAKEFLAGS", "NDOPS_LIBRARY", "PYTHONPATH", "VIRTUAL_ENV")


@dataclass(frozen=True)
class User:
    home: Path
    environment: dict[str, str]

    @classmethod
    def at(cls, home: Path) -> Self:
        shutil.copytree(DIST, home, dirs_exist_ok=True)
        _link_programs(home / "bin")
        _link_maven_downloads(home / ".m2" / "repository")
        inherited = {name: value for name, value in os.environ.items() if name not in _WAYS_TO_THE_CHECKOUT}
        return cls(home, inherited | {"PATH": f"{home / 'venv' / 'bin'}:{home / 'bin'}"})

    def file(self, pattern: str) -> Path:
        (found,) = self.home.glob(pattern)
        return found

    def run(self, *command: str | Path, cwd: Path | None = None, **environment: str | Path) -> str:
        settings = self.environment | {name: str(value) for name, value in environment.items()}
        done = subprocess.run(command, cwd=cwd or self.home, env=settings, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def shell(self, script: str) -> str:
        # Only the shell moves house: pip and Maven may need the settings in the real home.
        return self.run("bash", "-euo", "pipefail", "-c", script.replace("~/", f"{self.home}/"))


def _link_programs(folder: Path) -> None:
    folder.mkdir()
    (folder / "cmake").symlink_to(Path(sys.executable).with_name("cmake"))
    for program in (program for path in os.get_exec_path() for program in Path(path).absolute().glob("*")):
        link = folder / program.name
        if not program.name.startswith(("cargo", "rust")) and not link.is_symlink():
            link.symlink_to(program)


def _link_maven_downloads(repository: Path) -> None:
    """Shares all that the build has fetched, and nothing that it has installed."""
    (repository / "org").mkdir(parents=True)
    for group in [*MAVEN_REPOSITORY.glob("*"), *MAVEN_REPOSITORY.glob("org/*")]:
        path = group.relative_to(MAVEN_REPOSITORY)
        if str(path) not in ("org", "org/ndops"):
            (repository / path).symlink_to(group)
