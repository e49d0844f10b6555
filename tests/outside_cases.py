"""Runs a folder of outside cases for the ops that are registered: `python outside_cases.py LIBRARY FOLDER`."""

import subprocess
import sys
from pathlib import Path

from driver import Library

if __name__ == "__main__":
    library, folder = Library(sys.argv[1]), Path(sys.argv[2])
    ops = sorted(library.custom_ops.keys() & {path.stem for path in (folder / "libnd4j").glob("*.jsonl")})
    runner = [sys.executable, folder / "run_cases.py", library.path, folder / "libnd4j"]
    sys.exit(
        subprocess.call([*runner, "--verbose", "--skip", Path(__file__).with_name("skipped_cases.txt"), "--op", *ops])
    )
