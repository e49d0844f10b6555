import subprocess
import sys
from pathlib import Path


def test_every_op_survives_a_cap_on_memory(library):
    command = [sys.executable, Path(__file__).with_name("memory_cap.py"), library.path]
    outcome = subprocess.run(command, capture_output=True, text=True)
    assert outcome.returncode == 0, f"in {outcome.stdout.splitlines()[-1:]}: {outcome.stderr}"
