"""Fetches the real libnd4j with Maven: `python tests/oracle/fetch.py build/libnd4j`."""

import argparse
import subprocess
import tempfile
import zipfile
from pathlib import Path, PurePosixPath

ARTIFACTS = (
    "org.nd4j:nd4j-native:1.0.0-M2.1:jar:linux-x86_64",
    "org.bytedeco:openblas:0.3.19-1.5.7:jar:linux-x86_64",
)


def download(artifact: str, folder: Path) -> None:
    command = ["mvn", "--batch-mode", "--quiet", "dependency:copy", f"-Dartifact={artifact}"]
    subprocess.run([*command, f"-DoutputDirectory={folder}"], cwd=folder, check=True)


def unpack_libraries(jar: Path, folder: Path) -> None:
    with zipfile.ZipFile(jar) as archive:
        for member in map(PurePosixPath, archive.namelist()):
            if ".so" in member.suffixes:
                (folder / member.name).write_bytes(archive.read(str(member)))


def main() -> None:
    parser = argparse.ArgumentParser(description="Fetch libnd4jcpu.so and the libraries that it needs.")
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as jars:
        for artifact in ARTIFACTS:
            download(artifact, Path(jars))
        for jar in sorted(Path(jars).glob("*.jar")):
            unpack_libraries(jar, folder)


if __name__ == "__main__":
    main()
