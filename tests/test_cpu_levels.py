"""Right values at every CPU level, and the same bits on AVX2 and AVX-512."""

import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from running import assert_none

LEVELS = ("baseline", "avx2", "avx512")


@pytest.fixture(scope="module")
def outcomes(library):
    """By level, for those that the library offers on this CPU."""

    def probe(level):
        command = [sys.executable, Path(__file__).with_name("cpu_level_probe.py"), library.path]
        return json.loads(subprocess.check_output(command, env={**os.environ, "NDOPS_CPU": level}))

    best = library.c.ndops_cpu_level().decode()
    offered = LEVELS[: LEVELS.index(best) + 1] if best in LEVELS else LEVELS[:1]
    with ThreadPoolExecutor() as pool:
        return dict(zip(offered, pool.map(probe, offered), strict=True))


@pytest.mark.parametrize("level", LEVELS)
def test_values(outcomes, level):
    if level not in outcomes:
        pytest.skip(f"this CPU lacks {level}")
    assert outcomes[level]["level"] == level
    assert_none([outcomes[level]["faults"]])


def test_avx2_and_avx512_give_the_same_bits(outcomes):
    if "avx512" not in outcomes:
        pytest.skip("this CPU lacks avx512")
    narrow, wide = outcomes["avx2"]["digests"], outcomes["avx512"]["digests"]
    assert_none([call] if narrow[call] != wide[call] else [] for call in narrow)
