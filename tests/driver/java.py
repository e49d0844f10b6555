"""Builds the ND4J programs as a Maven project of their own, on either backend, and runs them."""

import json
import os
import shutil
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

REPOSITORY = Path(__file__).resolve().parents[2]
PROGRAMS = REPOSITORY / "bindings" / "java" / "programs"
DIGITS = REPOSITORY / "examples" / "data" / "digits.csv"
# `make java` installs the jars here.
MAVEN_REPOSITORY = REPOSITORY / "build" / "maven"

LATEST, PREVIOUS = "1.0.0-M2.1", "1.0.0-M2"
Backend = Literal["ndops", "stock"]

_FINDING = "finding "
_WARNINGS_ONLY = "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn"


def build(project: Path, *options: str) -> str:
    """Compiles a Maven project, and returns its class path."""
    maven = ["mvn", "--batch-mode", _WARNINGS_ONLY, f"-Dmaven.repo.local={MAVEN_REPOSITORY}", *options]
    subprocess.run(
        [*maven, "compile", "dependency:build-classpath", "-Dmdep.outputFile=class-path"], cwd=project, check=True
    )
    return os.pathsep.join([str(project / "target" / "classes"), (project / "class-path").read_text()])


@dataclass(frozen=True)
class Programs:
    folder: Path
    class_path: str

    @classmethod
    def build_in(cls, folder: Path, backend: Backend, version: str = LATEST, *options: str) -> "Programs":
        shutil.copytree(PROGRAMS, folder, dirs_exist_ok=True)
        return cls(folder, build(folder, f"-P{backend}", f"-Dnd4j.version={version}", *options))

    def command(self, program: str, *arguments: object, options: Sequence[str] = (), java: str = "java") -> list[str]:
        properties = {"digits": DIGITS, "org.bytedeco.javacpp.cachedir": self.folder / "javacpp"}
        settings = [f"-D{name}={value}" for name, value in properties.items()]
        return [java, *settings, *options, "-cp", self.class_path, f"programs.{program}", *map(str, arguments)]

    def findings(self, program: str, *arguments: object, **settings: Any) -> dict[str, Any]:
        """What a program reports, by name. An exception in it is one here."""
        command = self.command(program, *arguments, **settings)
        output = subprocess.run(command, cwd=self.folder, stdout=subprocess.PIPE, text=True, check=True).stdout
        lines = [json.loads(line.removeprefix(_FINDING)) for line in output.splitlines() if line.startswith(_FINDING)]
        if thrown := [f"{line['name']}: {line['thrown']}" for line in lines if "thrown" in line]:
            raise RuntimeError("\n".join(thrown))
        return {line["name"]: line["value"] for line in lines}
