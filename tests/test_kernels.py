"""At every CPU level, the kernels keep their error bounds and stay inside their arrays."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

LEVELS = ("baseline", "avx2", "avx512")


@pytest.fixture(params=LEVELS)
def run_at_level(request, library):
    """The library reads `NDOPS_CPU` once, so each level needs a process of its own."""
    if LEVELS.index(request.param) >= library.c.optimalLevel():
        pytest.skip(f"this CPU lacks {request.param}")

    def run(script):
        command = [sys.executable, Path(__file__).with_name(script), library.path]
        return subprocess.run(command, env={**os.environ, "NDOPS_CPU": request.param}, capture_output=True, text=True)

    return run


def test_error_bounds(run_at_level):
    outcome = run_at_level("accuracy.py")
    assert outcome.returncode == 0, outcome.stdout + outcome.stderr


def test_guard_pages(run_at_level):
    outcome = run_at_level("guard_pages.py")
    assert outcome.returncode == 0, f"in {outcome.stdout.splitlines()[-1:]}: {outcome.stderr}"
