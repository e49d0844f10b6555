"""The package installs with its library inside, and works away from the checkout."""

import os
import subprocess
import sys
from pathlib import Path

import ndops

REPOSITORY = Path(__file__).resolve().parents[2]
PROGRAM = "import ndops; print(ndops.__file__, ndops.__version__, ndops.ops.relu(ndops.arange(3) - 1.5).sum())"


def test_a_wheel(tmp_path):
    pip = [sys.executable, "-m", "pip", "--quiet"]
    subprocess.run([*pip, "wheel", "--no-deps", "--wheel-dir", tmp_path, REPOSITORY], check=True)
    (wheel,) = tmp_path.glob("ndops-*-py3-none-linux_*.whl")
    site = tmp_path / "site"
    subprocess.run([*pip, "install", "--no-deps", "--target", site, wheel], check=True)
    printed = subprocess.check_output(
        [sys.executable, "-c", PROGRAM], cwd=tmp_path, env=os.environ | {"PYTHONPATH": str(site)}, text=True
    )
    assert printed.split() == [str(site / "ndops" / "__init__.py"), ndops.__version__, "0.5"]
    assert (site / "ndops" / "py.typed").exists()
