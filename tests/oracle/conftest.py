import os
from pathlib import Path

import pytest

from driver import Library


@pytest.fixture(scope="session")
def libnd4j():
    """Call its ops only through `isolation`: they can kill the process, and their threads do not survive a fork."""
    if "LIBND4J_DIR" not in os.environ:
        pytest.fail("set LIBND4J_DIR to the folder that tests/oracle/fetch.py filled")
    # Its binomial draws race on more than one thread.
    os.environ.update(SD_MAX_THREADS="1", SD_MASTER_THREADS="1")
    return Library(Path(os.environ["LIBND4J_DIR"]) / "libnd4jcpu.so")
