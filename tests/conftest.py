import os
from pathlib import Path

import numpy as np
import pytest

from driver import Library
from records import RECORDS, REPRESENTATIVES
from records.values import seeded

DEFAULT_LIBRARY = Path(__file__).resolve().parents[1] / "target" / "release" / "libndops.so"


@pytest.fixture(scope="session")
def library():
    return Library(os.environ.get("NDOPS_LIBRARY", DEFAULT_LIBRARY))


@pytest.fixture(params=RECORDS)
def record(request):
    return RECORDS[request.param]


@pytest.fixture(params=REPRESENTATIVES)
def representative(request):
    return RECORDS[request.param]


@pytest.fixture(params=[name for name, record in RECORDS.items() if record.custom])
def custom_record(request):
    return RECORDS[request.param]


@pytest.fixture
def rng(request):
    return seeded(request.node.name)


@pytest.fixture(autouse=True)
def _quiet_floating_point():
    """References overflow and divide by zero on purpose."""
    with np.errstate(all="ignore"):
        yield
