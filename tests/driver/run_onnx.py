"""The C and Java examples that run an ONNX model on npy files. They take the same arguments."""

import subprocess
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from .java import MAVEN_REPOSITORY, PROGRAMS, REPOSITORY
from .library import Library
from .shape_info import Array

Command = Sequence[str | Path]


def c_command(library: Library) -> Command:
    """`make build/run_onnx` builds it. It runs on the library under test, whichever it was linked with."""
    return ["env", f"LD_PRELOAD={library.path}", REPOSITORY / "build" / "run_onnx"]


def java_command(library: Library) -> Command:
    """`make java` builds the jar."""
    version = library.c.ndops_version().decode()
    jar = MAVEN_REPOSITORY / "org" / "ndops" / "ndops" / version / f"ndops-{version}.jar"
    return ["java", "-cp", jar, PROGRAMS / "onnx" / "RunOnnx.java"]


def run(command: Command, model: Path, inputs: Sequence[Array], folder: Path) -> list[Array]:
    """The outputs, which must be as the program lists them. A failure raises its message."""
    files = [folder / f"input{index}.npy" for index in range(len(inputs))]
    for file, array in zip(files, inputs, strict=True):
        np.save(file, array)
    ended = subprocess.run([*command, model.resolve(), *files], cwd=folder, capture_output=True, text=True)
    if ended.returncode != 0:
        raise RuntimeError(f"status {ended.returncode}: {ended.stderr}")
    lines = ended.stdout.splitlines()
    outputs = [np.load(folder / f"output{index}.npy") for index in range(len(lines))]
    assert lines == [f"output{index}.npy: {each.dtype} {list(each.shape)}" for index, each in enumerate(outputs)]
    return outputs
