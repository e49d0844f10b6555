"""Many threads at once, and memory over long runs."""

import pytest

from driver.java import LATEST

# A heap that is all resident from the start leaves native memory as the only thing that can grow.
FIXED_HEAP = ["-Xms128m", "-Xmx128m", "-XX:+AlwaysPreTouch", "-Dorg.bytedeco.javacpp.maxphysicalbytes=0"]


@pytest.fixture(scope="module")
def findings(programs):
    return programs("ndops", LATEST).findings("Endure", options=FIXED_HEAP)


def test_eight_threads_each_train_the_same_bits_as_one(findings):
    assert findings["on eight threads"] == [findings["alone"]] * 8


@pytest.mark.parametrize("run", ["short-lived arrays", "new row counts", "training"])
def test_memory_levels_off(findings, run):
    megabytes = findings[f"sizes over {run}"]
    assert megabytes[-1] - max(megabytes[:5]) < 32, megabytes
